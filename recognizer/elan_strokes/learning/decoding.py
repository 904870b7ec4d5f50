"""From log odds for each moment to the whole strokes that are expected to leave least to correct."""

import numpy as np
from scipy.special import expit, logit

from elan_strokes.core.arrays import Array, means, smooth
from elan_strokes.learning.durations import Durations
from elan_strokes.learning.parameters import USUAL_LENGTH, Parameters
from elan_strokes.learning.semi_markov import Posteriors, posteriors
from elan_strokes.tracking.tracks import to_mask

NEVER = -1000.0
"""The log odds of being inside a stroke where none may lie."""

_SENSITIVITY_RANGE = 9.0
"""Log odds between the weakest proposal at a sensitivity of 0 and at 1."""
_SECOND_LOOK = 2.0
"""The log odds that are added when looking for further strokes between those that were found."""


def decode(
    logits: Array, durations: Durations, parameters: Parameters, sensitivity: float = 0.5
) -> tuple[Array, Array]:
    """The strokes as rows of (start, end), in fractions of samples, and each moment's probability of one.

    `logits` are (time, inside / start / end). The sensitivity adds and removes strokes, and moves none.
    """
    chances = _weigh(logits, durations, parameters)
    strokes = _choose(chances, durations, parameters)
    least = expit(logit(parameters.threshold) + _SENSITIVITY_RANGE * (0.5 - sensitivity))

    def likely_enough(candidates: Array) -> Array:
        return candidates.compress(means(chances.inside, whole(candidates)) >= least, axis=0)

    if sensitivity < 0.5:
        strokes = likely_enough(strokes)
    elif sensitivity > 0.5:
        margin = durations.pause * np.array([-1, 1])
        taken = to_mask((whole(strokes) + margin).clip(0, len(logits)), len(logits))
        hopeful = np.column_stack([np.where(taken, NEVER, logits[:, 0] + _SECOND_LOOK), logits[:, 1:]])
        further = _choose(_weigh(hopeful, durations, parameters), durations, parameters)
        strokes = np.vstack([strokes, likely_enough(further[means(taken, whole(further)) == 0])])
    return strokes[strokes[:, 0].argsort()], chances.inside


def whole(strokes: Array) -> Array:
    """In whole samples."""
    return strokes.round().astype(np.int64)


def _weigh(logits: Array, durations: Durations, parameters: Parameters) -> Posteriors:
    worth = (parameters.inside_worth / durations.length, parameters.edge_worth, parameters.edge_worth)
    cost = parameters.stroke_cost * (1 - durations.adjoining) * min(1, durations.length / USUAL_LENGTH) ** 2
    return posteriors(logits * worth, durations.of_lengths() * np.exp(-cost), durations.of_gaps())


def _choose(chances: Posteriors, durations: Durations, parameters: Parameters) -> Array:
    """A stroke gains by each probable moment in it, and by the chance that its boundaries are right."""
    tolerance = max(1, parameters.boundary_tolerance * durations.length)
    start, end = (
        parameters.boundary_gain * np.sqrt(2 * np.pi) * tolerance * smooth(edge, tolerance)
        for edge in (chances.start, chances.end)
    )
    gains = (chances.inside - parameters.threshold) / durations.length
    so_far = gains.cumsum() - gains
    opening, closing = start - so_far - parameters.proposal_cost, end + so_far
    starts, ends = _best_spans(opening.tolist(), closing.tolist(), durations.shortest).T
    starts, ends = _summits(opening, starts), _summits(closing, ends)
    # Strokes that meet share their boundary.
    meeting = np.flatnonzero(starts[1:] - ends[:-1] < 1)
    ends[meeting] = starts[meeting + 1] = (ends[meeting] + starts[meeting + 1]) / 2
    return np.column_stack([starts, ends])


def _best_spans(opening: list[float], closing: list[float], shortest: int) -> Array:
    """The spans, none overlapping, with the greatest sum of `opening` at starts and `closing` at ends."""
    best, came_from = [0.0] * len(opening), [-1] * len(opening)
    best_open, start = -np.inf, 0
    for now in range(shortest, len(opening)):
        if (gain := best[now - shortest] + opening[now - shortest]) > best_open:
            best_open, start = gain, now - shortest
        best[now] = best[now - 1]
        if best_open + closing[now] > best[now]:
            best[now], came_from[now] = best_open + closing[now], start
    spans, now = [], len(opening) - 1
    while now > 0:
        if came_from[now] < 0:
            now -= 1
        else:
            spans.append((came_from[now], now))
            now = came_from[now]
    return np.array(spans[::-1], np.int64).reshape(-1, 2)


def _summits(values: Array, places: Array) -> Array:
    """The top of the parabola through each place and its neighbours, within half a sample."""
    before, at, after = (values.take(places + step, mode="clip") for step in (-1, 0, 1))
    offsets = (after - before) / (2 * np.maximum(2 * at - before - after, 1e-9))
    summits: Array = (places + offsets.clip(-0.49, 0.49)).clip(min=0)
    return summits
