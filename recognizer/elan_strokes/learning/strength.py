"""The log odds that a proposal is right, as they were on the benchmark cases."""

from typing import NamedTuple

import numpy as np

from elan_strokes.core.arrays import Array, means
from elan_strokes.core.settings import Unit
from elan_strokes.learning.learner import Prediction
from elan_strokes.learning.logistic import with_intercept


class _Coefficients(NamedTuple):
    inside: float
    edges: float
    log_length: float
    intercept: float


_OF_UNIT: dict[Unit, _Coefficients] = {
    "strokes": _Coefficients(0.6, 0.3, 0.0, -0.5),
    "gestures": _Coefficients(0.6, 0.05, 0.0, 0.7),
    "signs": _Coefficients(0.1, 0.06, 0.55, -0.2),
}
_LONG_ENOUGH = 10
"""Samples. A very short proposal is doubtful, but a very long one is no surer."""
_SUREST = 9
"""Log odds, so that a few unseen moments do not outweigh the rest."""


def strengths_of(prediction: Prediction, strokes: Array) -> Array:
    """Decoding makes nearly every proposal look certain, so this uses the log odds before it."""
    inside, start, end = prediction.logits.clip(-_SUREST, _SUREST).T
    edges = start.take(strokes[:, 0], mode="clip") + end.take(strokes[:, 1], mode="clip")
    log_lengths = np.log((strokes[:, 1] - strokes[:, 0]).clip(1, _LONG_ENOUGH))
    result: Array = with_intercept(means(inside, strokes), edges, log_lengths) @ _OF_UNIT[prediction.unit]
    return result
