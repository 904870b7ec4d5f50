"""Logistic regression that starts from a belief, which scikit-learn's cannot."""

import numpy as np
from scipy.special import expit

from elan_strokes.core.arrays import Array, Mask

_MAX_ITER, _TOLERANCE = 25, 1e-3


def fit_logistic(features: Array, y: Array, sample_weight: Array, expected: Array, spread: Array) -> Array:
    """The likeliest coefficients, if each was `expected` give or take its `spread` before seeing the data."""
    features = features.astype(float)
    precision = 1 / np.square(spread)

    def loss(coef: Array) -> float:
        return log_loss(features @ coef, y, sample_weight) + penalty(coef, expected, spread)

    coef = np.array(expected, float)
    for _ in range(_MAX_ITER):
        probability = expit(features @ coef)
        slope = features.T @ (sample_weight * (probability - y)) + precision * (coef - expected)
        curvature = (features.T * (sample_weight * probability * (1 - probability))) @ features
        step, before = np.linalg.solve(curvature + np.diag(precision), slope), loss(coef)
        # Newton's method overshoots when it starts from a confident and wrong belief.
        while abs(step).max() > _TOLERANCE and loss(coef - step) > before:
            step /= 2
        coef -= step
        if abs(step).max() <= _TOLERANCE:
            break
    return coef


def log_loss(logits: Array, y: Array, sample_weight: Array) -> float:
    """The negative log likelihood."""
    return float(sample_weight @ (np.logaddexp(0, logits) - y * logits))


def penalty(coef: Array, expected: Array, spread: Array) -> float:
    """The negative log of the belief in these coefficients."""
    return float(np.square((coef - expected) / spread).sum() / 2)


def balanced(y: Mask, odds: float = 1.0) -> Array:
    """Sample weights that add up to 1, and give the true rows together these odds."""
    return np.where(y, odds / max(1, y.sum()), 1 / max(1, (~y).sum())) / (1 + odds)


def with_intercept(*columns: Array) -> Array:
    return np.column_stack([*columns, np.ones(len(columns[0]), np.float32)])
