"""Logistic regression that starts from a belief, which scikit-learn's cannot."""

import numpy as np
from scipy.special import expit

from elan_strokes.core.arrays import Array, Mask


def fit_logistic(features: Array, truth: Array, weights: Array, expected: Array, spread: Array) -> Array:
    """The likeliest coefficients, if each was `expected` give or take its `spread` before seeing the data."""
    features = features.astype(float)
    precision = 1 / np.square(spread)

    def loss(coefficients: Array) -> float:
        surprise = float(precision @ (coefficients - expected) ** 2 / 2)
        return log_loss(features @ coefficients, truth, weights) + surprise

    coefficients = np.array(expected, float)
    for _ in range(25):
        probability = expit(features @ coefficients)
        slope = features.T @ (weights * (probability - truth)) + precision * (coefficients - expected)
        curvature = (features.T * (weights * probability * (1 - probability))) @ features + np.diag(precision)
        step, before = np.linalg.solve(curvature, slope), loss(coefficients)
        # Newton's method overshoots when it starts from a confident and wrong belief.
        while abs(step).max() > 1e-3 and loss(coefficients - step) > before:
            step /= 2
        coefficients -= step
        if abs(step).max() <= 1e-3:
            break
    return coefficients


def log_loss(logits: Array, truth: Array, weights: Array) -> float:
    """The negative log likelihood."""
    return float(weights @ (np.logaddexp(0, logits) - truth * logits))


def balanced(truth: Mask, odds: float = 1.0) -> Array:
    """Weights that add up to 1, and give the true rows together these odds."""
    return np.where(truth, odds / max(1, truth.sum()), 1 / max(1, (~truth).sum())) / (1 + odds)


def with_constant(*columns: Array) -> Array:
    return np.column_stack([*columns, np.ones(len(columns[0]), np.float32)])
