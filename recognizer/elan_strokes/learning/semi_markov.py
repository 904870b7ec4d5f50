"""Summing over every way to lay strokes over the time: the forward-backward pass of a semi-Markov model."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from elan_strokes.core.arrays import Array

_WINDOW, _LEAST_MARGIN = 900, 60
"""Overlapping windows are solved side by side, since a loop over an hour's moments would be slow."""

_RESCALE_EVERY, _INSIDE_LIMITS, _EDGE_LIMIT = 16, (-12, 4), 12
"""Within these limits of the scores, so many steps cannot overflow."""


class Posteriors(NamedTuple):
    """Probabilities at each moment. A start or an end lies before its moment."""

    inside: Array
    start: Array
    end: Array


def posteriors(scores: Array, lengths: Array, gaps: Array) -> Posteriors:
    """A way's weight is the exponential of its strokes' `scores`, which are (time, inside / start / end).

    It is multiplied by `lengths`, from 1 up, for each stroke, and by `gaps`, from 0 up, for each short gap.
    """
    count, margin = len(scores), max(_LEAST_MARGIN, len(lengths))
    window = min(count, _WINDOW)
    windows = -(-count // window)

    def windowed(values: Array, outside: float) -> Array:
        padded = np.pad(values.astype(float), (margin, margin + 1 + -count % window), constant_values=outside)
        return sliding_window_view(padded, window + 2 * margin + 1)[::window][:windows].T

    inside = windowed(scores[:, 0].clip(*_INSIDE_LIMITS), _INSIDE_LIMITS[0])
    start, end = (windowed(edge.clip(-_EDGE_LIMIT, _EDGE_LIMIT), 0) for edge in scores.T[1:])
    # Going backwards is the same sum, with the two ends of a stroke swapped.
    ready, closed = _forward(
        np.hstack([inside, np.roll(inside[::-1], -1, axis=0)]),
        np.hstack([start, end[::-1]]),
        np.hstack([end, start[::-1]]),
        lengths,
        gaps,
    )
    total = np.logaddexp(0, np.logaddexp.reduce(closed[:, :windows]))
    starts = np.exp(ready[:, :windows] + closed[::-1, windows:] - total)
    ends = np.exp(closed[:, :windows] + ready[::-1, windows:] - total)
    parts = ((starts - ends).cumsum(axis=0), starts, ends)
    return Posteriors(*(part[margin : margin + window].T.ravel()[:count].clip(0, 1) for part in parts))


def _forward(inside: Array, start: Array, end: Array, lengths: Array, gaps: Array) -> tuple[Array, Array]:
    """Log sums of the weights of all ways to be ready for a stroke at each moment, and to end one there.

    The sums are plain products, rescaled now and then: logarithms at every step would be ten times slower.
    """
    (count, windows), longest, pause = inside.shape, len(lengths), len(gaps)
    lengths, gaps = lengths[::-1].copy(), gaps[::-1].copy()
    opened, closed = np.zeros((count + longest, windows)), np.zeros((count + pause, windows))
    free, log_scale = np.ones(windows), np.zeros(windows)
    log_ready, log_closed = np.empty((2, count, windows))
    for first in range(0, count, _RESCALE_EVERY):
        last = min(count, first + _RESCALE_EVERY)
        so_far = np.exp(np.vstack([np.zeros(windows), inside[first:last].cumsum(axis=0)]))
        opening, closing = np.exp(start[first:last]) / so_far[:-1], np.exp(end[first:last]) * so_far[:-1]
        ready = np.empty_like(opening)
        for step, now in enumerate(range(first, last)):
            closed[now + pause] = lengths @ opened[now : now + longest] * closing[step]
            free += closed[now]
            ready[step] = free + gaps @ closed[now + 1 : now + pause + 1]
            opened[now + longest] = ready[step] * opening[step]
        log_ready[first:last] = np.log(ready + 1e-300) + log_scale
        log_closed[first:last] = np.log(closed[first + pause : last + pause] + 1e-300) + log_scale
        under_way, just_closed = opened[last : last + longest], closed[last : last + pause]
        under_way *= so_far[-1]
        scale = free + under_way.sum(axis=0) + just_closed.sum(axis=0)
        for sums in (free, under_way, just_closed):
            sums /= scale
        log_scale += np.log(scale)
    return log_ready, log_closed
