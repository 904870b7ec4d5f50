"""Which stretches to review next: those where the learner is least sure."""

import numpy as np

from elan_strokes.core.arrays import Array, Mask

_LENGTH = 75
"""Samples: three seconds, about one gesture with its surroundings."""
_LEAST_DOUBT = 0.5
"""As much as two moments at even odds. Less is not worth a look."""


def review_next(probability: Array, strokes: Array, settled: Mask, most: int) -> Array:
    """Rows of (start, end), in order: about three seconds each, cutting no stroke and no settled time."""
    doubt = np.where(settled, -np.inf, probability * (1 - probability))
    if len(doubt) < _LENGTH:
        return np.empty((0, 2), np.int64)
    worth = np.lib.stride_tricks.sliding_window_view(doubt, _LENGTH).sum(axis=1)
    stretches: list[tuple[int, int]] = []
    while len(stretches) < most and worth.max() > _LEAST_DOUBT:
        start = int(worth.argmax())
        touched = strokes[(strokes[:, 1] > start) & (strokes[:, 0] < start + _LENGTH)]
        start, end = touched.min(initial=start), touched.max(initial=start + _LENGTH)
        stretches.append((start, end))
        worth[max(0, start - _LENGTH + 1) : end] = -np.inf
    return np.array(sorted(stretches), np.int64).reshape(-1, 2)
