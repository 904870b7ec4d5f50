"""From scores for each moment to whole strokes, with a semi-Markov model.

Every way to lay strokes over the time is scored by what lies inside them, by their edges, their lengths
and their gaps. Summing over all ways gives the probability of a stroke, and of a start, at each moment.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elan_strokes.core.arrays import Array, runs

_WINDOW = 600
_SHORTEST = 3
_WORTH = np.array([0.25, 0.5, 0.5])
"""Of the log odds for inside, start and end. Neighbouring moments largely repeat each other's targets."""

_COST = 2.5
"""Of each stroke, so that a doubtful flicker is none."""


@dataclass(frozen=True)
class Durations:
    """How long strokes last, as a log-normal in samples, and how closely they follow each other."""

    log_length: float = float(np.log(17))
    spread: float = 0.6
    adjoining: float = 0.05
    """The share that follow straight on another."""
    pause: int = 5
    """The shortest gap that is usual between strokes that do not adjoin."""

    @classmethod
    def of(cls, strokes: Array) -> "Durations":
        """The examples' durations, drawn towards the usual one as far as they are few."""
        usual, logs = cls(), np.log(strokes[:, 1] - strokes[:, 0])
        mean = (logs.sum() + 0.7 * usual.log_length) / (len(logs) + 0.7)
        spread = np.sqrt((np.square(logs - mean).sum() + 3 * usual.spread**2) / (len(logs) + 3))
        gaps = strokes[1:, 0] - strokes[:-1, 1]
        adjoining = ((gaps < _SHORTEST).sum() + 0.2) / (len(logs) + 3)
        pause = np.clip(0.7 * np.quantile(np.append(gaps[gaps >= _SHORTEST], 20), 0.1), _SHORTEST, 12)
        return cls(float(mean), float(max(spread, 0.25)), float(adjoining), round(pause))

    def shorter_by(self, spreads: float) -> int:
        return max(_SHORTEST, round(np.exp(self.log_length - spreads * self.spread)))

    def length_scores(self) -> Array:
        """For lengths from 1 up."""
        lengths = np.arange(1, np.clip(np.exp(self.log_length + 3 * self.spread), 10, 500))
        scores = -0.5 * ((np.log(lengths) - self.log_length) / self.spread) ** 2 - np.log(
            2.5 * lengths * self.spread
        )
        return np.where(lengths < _SHORTEST, -30, scores - _COST * (1 - self.adjoining))


def decode(logits: Array, durations: Durations) -> tuple[Array, Array]:
    """The strokes as rows of (start, end), and the probability of a stroke at each moment."""
    # Between strokes that follow straight on each other, only the edges show where one ends.
    edges = 1 + 2.5 * durations.adjoining
    inside, start, end = (logits * _WORTH * (1, edges, edges)).T
    probability, starts = posteriors(
        inside, start, end, durations.length_scores(), durations.pause, np.log(durations.adjoining)
    )
    strokes = [
        piece
        for start, end in runs(probability > 0.4)
        if end - start >= durations.shorter_by(2)
        for piece in _split(start, end, starts, durations)
    ]
    return np.array(strokes, np.int64).reshape(-1, 2), probability


def _split(start: int, end: int, starts: Array, durations: Durations) -> list[tuple[int, int]]:
    """Part strokes that run into each other where a new one probably starts."""
    least = durations.shorter_by(1.5)
    pieces, todo = [], [(start, end)]
    while todo:
        start, end = todo.pop()
        nearby = np.convolve(starts[start:end], [0.7, 0.9, 1, 0.9, 0.7], "same")[
            least : end - start - least + 1
        ]
        surplus = max(0.0, (np.log(end - start) - durations.log_length) / durations.spread - 1)
        if len(nearby) and nearby.max() > max(0.05, 0.9 - durations.adjoining * (1.1 + 0.6 * surplus)):
            cut = start + least + int(nearby.argmax())
            todo += [(cut, end), (start, cut)]
        else:
            pieces.append((start, end))
    return pieces


def posteriors(
    inside: Array, start: Array, end: Array, lengths: Array, pause: int, log_adjoining: float
) -> tuple[Array, Array]:
    """Overlapping windows are solved side by side, since a loop over an hour's moments would be slow."""
    count, margin = len(inside), max(100, len(lengths))
    windows = -(-count // _WINDOW)

    def windowed(values: Array, outside: float) -> Array:
        padded = np.pad(
            values.astype(float), (margin, margin + 1 + -count % _WINDOW), constant_values=outside
        )
        return sliding_window_view(padded, _WINDOW + 2 * margin + 1)[::_WINDOW][:windows].T

    so_far = windowed(inside, -3)
    so_far = so_far.cumsum(axis=0) - so_far
    opening, closing = windowed(start, 0) - so_far, windowed(end, 0) + so_far
    # Going backwards is the same sum, with the two ends of a stroke swapped.
    both_ways = np.hstack([opening, closing[::-1]]), np.hstack([closing, opening[::-1]])
    ready, closed = _forward(*both_ways, lengths, pause, log_adjoining)
    total = np.logaddexp(0, np.logaddexp.reduce(closed[:, :windows]))
    starts = np.exp(ready[:, :windows] + closed[::-1, windows:] - total)
    ends = np.exp(closed[:, :windows] + ready[::-1, windows:] - total)
    probability, starts = (
        v[margin : margin + _WINDOW].T.ravel()[:count] for v in ((starts - ends).cumsum(axis=0), starts)
    )
    return probability.clip(0, 1), starts


def _forward(
    opening: Array, closing: Array, lengths: Array, pause: int, log_adjoining: float
) -> tuple[Array, Array]:
    """Log sums of the scores of all ways to be ready for a stroke at each moment, and to end one there.

    A stroke that starts less than `pause` after another has `log_adjoining` added to its score.
    """
    longest, backwards = len(lengths), lengths[::-1, None]
    free, ready, closed = np.zeros_like(opening), np.zeros_like(opening), np.full_like(opening, -np.inf)
    log_pausing = np.log1p(1e-12 - np.exp(log_adjoining))
    opened = np.full((len(opening) + longest, opening.shape[1]), -1e9)
    opened[longest] = opening[0]
    for now in range(1, len(opening)):
        ways = opened[now : now + longest] + backwards
        best = ways.max(axis=0)
        closed[now] = best + np.log(np.exp((ways - best).clip(min=-40)).sum(axis=0)) + closing[now]
        free[now] = np.logaddexp(free[now - 1], closed[now])
        ready[now] = np.logaddexp(free[now] + log_adjoining, free[max(0, now - pause)] + log_pausing)
        opened[now + longest] = ready[now] + opening[now]
    return ready, closed
