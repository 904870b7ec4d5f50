"""Filling the time around strokes with the tier's other phases, in an order that gestures can have."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
from scipy.special import softmax

from elan_strokes.core.arrays import Array, Mask, runs
from elan_strokes.learning.learner import Learner
from elan_strokes.learning.svm import Hyperparameters, fit_svm

STROKE, NOTHING = 0, 1
"""The states that every tier has. The tier's other labels follow."""

UNKNOWN = -1

_MAY_FOLLOW = {
    "rest": {"preparation", "stroke"},
    "preparation": {"hold", "stroke"},
    "stroke": {"preparation", "hold", "retraction", "rest"},
    "hold": {"preparation", "stroke", "retraction"},
    "retraction": {"preparation", "stroke", "rest"},
}
_NEVER = -100.0
_FAR = 150
"""Samples from the nearest stroke, beyond which the hands are taken to rest if no example shows a rest."""
_MOST_ROWS = 1200
_SCORE_TO_LOG_ODDS, _WORTH = 1.5, 0.3
"""A moment counts for less than one observation, since its neighbours largely repeat it."""
_SWITCH_COST = 2
"""Log odds, against flicker."""
_SCRAP = 6
"""Samples: as far as two annotators' boundaries commonly differ."""


def phases_around(
    learner: Learner, hyperparameters: Hyperparameters, known: Array, names: Sequence[str], in_stroke: Mask
) -> list[tuple[int, int, int, float]]:
    """The start, end, state and confidence of each phase, over the time that `in_stroke` covers.

    `known` holds each moment's state, or `UNKNOWN`. `names` are those of the states after `NOTHING`.
    """
    count, states = len(in_stroke), len(names) + 2
    known = known.copy()
    known[:count][in_stroke] = STROKE
    distances = _distances(known == STROKE)
    clocks = (5 * np.exp(-np.hstack([distances / 8, distances / 25]).clip(max=30))).astype(np.float32)
    rows = np.flatnonzero(known > STROKE)
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    seen, wanted = (
        np.hstack([learner.features(hyperparameters.reach, at), clocks[at]])
        for at in (rows, np.arange(count))
    )
    scores = np.full((count, states), _NEVER)
    if "rest" not in names:
        scores[:, NOTHING] = np.where(distances[:count].min(axis=1) > _FAR, 5, -1.5)
    for state in np.unique(known[rows]):
        svm = fit_svm(seen, known[rows] == state, hyperparameters.c, hyperparameters.gamma)
        scores[:, state] = _SCORE_TO_LOG_ODDS * svm.decision_function(wanted)[:, 0]
    chances = softmax(scores, axis=1).clip(0.01, 0.99)
    given = np.flatnonzero(known[:count] != UNKNOWN)
    scores[given] = 10 * _NEVER
    scores[given, known[given]] = 0
    path = _best_path(_WORTH * scores, _switch_scores(known, names))
    return [
        (start, end, state, float(chances[start:end, state].mean()))
        for state in range(NOTHING + 1, states)
        for start, end in runs(path == state).tolist()
        # A scrap that runs on from one of the user's own phases is only another opinion of its boundary.
        if not ((known[start:end] == state).any() and (known[start:end] == UNKNOWN).sum() < _SCRAP)
    ]


def _distances(in_stroke: Mask) -> Array:
    """(time, 2): samples since the last stroke, and until the next."""
    moments, places = (
        np.arange(len(in_stroke)),
        np.concatenate([[-(10**9)], np.flatnonzero(in_stroke), [10**9]]),
    )
    following = np.searchsorted(places, moments)
    return np.column_stack([moments - places[following - 1], places[following] - moments])


def _switch_scores(known: Array, names: Sequence[str]) -> Array:
    """(from, to). An order that gestures do not have is allowed only if the tier itself has it."""
    # A phase that the tier lacks hides in its unannotated time.
    phases = [{"stroke"}, {"rest", *_MAY_FOLLOW.keys() - {"stroke", *names}}, *({name} for name in names)]

    def possible(before: set[str], after: set[str]) -> bool:
        return any(b not in _MAY_FOLLOW or b in _MAY_FOLLOW.get(a, b) for a, b in product(before, after))

    counts = np.array([[possible(before, after) for after in phases] for before in phases], float)
    for before, after in pairwise(known[np.flatnonzero(np.diff(known, prepend=UNKNOWN - 1))]):
        counts[before, after] += UNKNOWN not in (before, after)
    np.fill_diagonal(counts, 0)
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    scores: Array = np.where(shares > 0, np.log(shares + 1e-9) - _SWITCH_COST, _NEVER)
    np.fill_diagonal(scores, 0)
    return scores


def _best_path(scores: Array, switches: Array) -> Array:
    """Viterbi."""
    total, came_from = np.zeros(scores.shape[1]), []
    for score in scores:
        ways = total[:, None] + switches
        came_from.append(ways.argmax(axis=0))
        total = ways.max(axis=0) + score
    path = [int(total.argmax())]
    for step in came_from[:0:-1]:
        path.append(int(step[path[-1]]))
    return np.array(path[::-1])
