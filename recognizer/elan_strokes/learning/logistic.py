"""Logistic regression that starts from a belief, which scikit-learn's cannot."""

import numpy as np
from scipy.special import expit

from elan_strokes.arrays import Array, Mask


def fit_logistic(features: Array, truth: Array, weights: Array, expected: Array, spread: Array) -> Array:
    """The likeliest coefficients, if each was `expected` give or take its `spread` before seeing the data."""
    features = features.astype(float)
    precision = 1 / np.square(spread)

    def loss(coefficients: Array) -> float:
        logits = features @ coefficients
        misfit = weights @ (np.logaddexp(0, logits) - truth * logits)
        return float(misfit + precision @ (coefficients - expected) ** 2 / 2)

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


def balanced(truth: Mask, weights: Array | float = 1.0) -> Array:
    """The weights, scaled so that those of each class add up to a half."""
    of_true, of_false = (max(float((weights * side).sum()), 1e-9) for side in (truth, ~truth))
    result: Array = weights * np.where(truth, 0.5 / of_true, 0.5 / of_false)
    return result


def with_constant(*columns: Array) -> Array:
    return np.column_stack([*columns, np.ones(len(columns[0]), np.float32)])
