"""How an annotator places boundaries against the motion. Starts and ends each have their own lag."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import expit, softmax

from elan_strokes.core.arrays import Array, ahead
from elan_strokes.learning.parameters import USUAL_LENGTH

_EARLIEST, _LATEST, _SPREAD = -8, 12, 7
"""Samples. Annotators of strokes trail the motion by up to 300 ms. Those of shorter units trail it less."""
_LATEST_SHARE, _SPREAD_SHARE = 0.6, 0.23
"""The same as shares of the length, for long units: whole gestures may run on for a second."""
_SPREAD_OF_DIFFERENCE = 0.2
"""Between the two lags, as a share of the length."""
_BESIDE = (3, 20)
"""The least and the most samples on each side of a boundary that are compared."""


class Lag(NamedTuple):
    """By how many samples the boundaries trail those of the prior."""

    start: int = 0
    end: int = 0

    def applied_to(self, logits: Array) -> Array:
        """The log odds of (time, inside / start / end), as this annotator would have them."""
        widen = ndimage.maximum_filter1d if self.end > self.start else ndimage.minimum_filter1d
        inside = widen(logits[:, 0], abs(self.end - self.start) + 1)
        shifts = ((self.start + self.end) // 2, self.start, self.end)
        parts = (inside, logits[:, 1], logits[:, 2])
        return np.column_stack([ahead(part, -by) for part, by in zip(parts, shifts, strict=True)])


def find_lag(logits: Array, strokes: Array, usual_length: float, evidence: float) -> Lag:
    """The mean over all pairs of lags, weighed by how well the prior's `logits` then fit the examples."""
    scale = min(1, usual_length / USUAL_LENGTH)
    lags = np.arange(round(_EARLIEST * scale), round(max(_LATEST * scale, _LATEST_SHARE * usual_length)) + 1)
    starts, ends = strokes.T
    width = int(np.clip(np.median(ends - starts), *_BESIDE))
    gaps = np.concatenate([[width], starts[1:] - ends[:-1], [width]]).clip(0, width)
    within = np.minimum(width, ends - starts)
    so_far = np.append(0, (expit(logits[:, 0]) - 0.5).cumsum(dtype=float))

    def at(values: Array, moments: Array) -> Array:
        return values.take(moments[:, None] - lags, mode="clip")

    def rise(moments: Array, before: Array, after: Array) -> Array:
        earlier, now, later = (at(so_far, each) for each in (moments - before, moments, moments + after))
        difference: Array = (later - now) - (now - earlier)
        return difference / width

    of_start = (expit(at(logits[:, 1], starts)) + rise(starts, gaps[:-1], within)).sum(axis=0)
    of_end = (expit(at(logits[:, 2], ends)) - rise(ends, within, gaps[1:])).sum(axis=0)
    start, end = np.meshgrid(lags, lags, indexing="ij")
    unusual = ((start + end) / 2 / max(_SPREAD * scale, _SPREAD_SHARE * usual_length)) ** 2
    unusual += ((start - end) / (_SPREAD_OF_DIFFERENCE * usual_length)) ** 2
    chances = softmax(evidence * (of_start[:, None] + of_end) - unusual / 2)
    return Lag(round((chances * start).sum()), round((chances * end).sum()))
