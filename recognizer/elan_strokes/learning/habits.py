"""How an annotator places strokes against the motion: the lag, and where the boundaries fall."""

import numpy as np
from scipy.special import expit

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.learning.logistic import balanced, fit_logistic, with_constant
from elan_strokes.learning.prior import part_masks
from elan_strokes.learning.targets import Targets

_LAGS = range(-8, 13)
_BEND = 0.35
"""How far each coefficient of an edge is expected to differ between annotators."""


def find_lag(prior: Array, targets: Targets) -> int:
    """By how many samples the examples trail what the prior sees. It takes clear signs to leave zero."""
    inside, beside = np.flatnonzero(targets.truth), np.flatnonzero(targets.near(20) & ~targets.truth)
    starts, ends = targets.strokes.T

    def fit(lag: int) -> float:
        def mean(moments: Array, part: int) -> float:
            return float(expit(prior[:, part].take(moments - lag, mode="clip")).sum()) / max(1, len(moments))

        contrast = mean(inside, 0) - mean(beside, 0) + (mean(starts, 1) + mean(ends, 2)) / 2
        return 4 * len(starts) * contrast - (lag / 10) ** 2 - 0.75 * min(abs(lag), 2)

    return max(_LAGS, key=fit)


def edge_logits(prior: Array, features: Array, targets: Targets, known: Mask, trust: float) -> list[Array]:
    """The log odds of a start and of an end at each moment: the prior's, bent towards the examples'."""
    moments = np.flatnonzero(known)
    spread = np.full(features.shape[1] + 2, _BEND)
    expected = np.zeros_like(spread)
    expected[0] = trust
    edges = []
    for part, truth in enumerate(part_masks(targets.strokes, len(targets))[1:], 1):
        rows = np.union1d(moments[:: 1 + len(moments) // 4000], np.flatnonzero(truth & known))
        weights = balanced(truth[rows]) * len(targets.strokes)
        seen = with_constant(prior[rows, part], features[rows])
        fitted = fit_logistic(seen, truth[rows], weights, expected, spread).astype(np.float32)
        edges.append(fitted[0] * prior[:, part] + features @ fitted[1:-1] + fitted[-1])
    return edges
