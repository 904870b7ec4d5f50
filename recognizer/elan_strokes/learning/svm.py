"""Machines with the RBF kernel: the SVM, and the ridge regression that stands beside it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from elan_strokes.core.arrays import Array, Mask

_ROWS_AT_ONCE = 256
"""So that a piece of the kernel stays in the processor's cache."""
_JITTER = 1e-3
"""On the diagonal of the landmarks' kernel, as some of them are near copies."""
_LEAST_ALPHA = 1e-6
"""For each row. Less would be lost in the rounding of single precision."""


class Hyperparameters(NamedTuple):
    reach: float
    """Of the context, in samples."""
    c: float
    gamma: float


Overrides = Mapping[str, float]
"""The fields of a `Hyperparameters` that the user has set."""


@dataclass(frozen=True)
class KernelMachine:
    """Several fits that share their vectors: one without each fold, and last the one on all rows."""

    vectors: Array
    gamma: float
    dual_coef: Array
    """(vector, fit, output)."""
    intercept: Array
    """(fit, output)."""

    def decision_function(self, features: Array, folds: Array | None = None) -> Array:
        """(row, output). A row with a fold other than -1 is scored by the fit that did not see that fold."""
        flat = self.dual_coef.reshape(len(self.vectors), self.intercept.size)
        pieces = np.array_split(features, 1 + len(features) // _ROWS_AT_ONCE)
        scores = np.concatenate([rbf_kernel(piece, self.vectors, self.gamma) @ flat for piece in pieces])
        scores = scores.reshape(len(features), *self.intercept.shape) + self.intercept
        chosen: Array = scores[np.arange(len(features)), -1 if folds is None else folds]
        return chosen


def rbf_kernel(first: Array, second: Array, gamma: float) -> Array:
    """As scikit-learn's, which computes in double precision and takes three times as long."""
    values: Array = (2 * gamma * first) @ second.T
    values -= gamma * np.einsum("ij,ij->i", first, first)[:, None]
    values -= gamma * np.einsum("ij,ij->i", second, second)
    return np.exp(values.clip(-40, 0, out=values), out=values)


def _training_sets(count: int, folds: Array | None, fold_count: int) -> list[Array]:
    without = [] if folds is None else [np.flatnonzero(folds != fold) for fold in range(fold_count)]
    return [*without, np.arange(count)]


def fit_svm(
    features: Array, y: Mask, c: float, gamma: float, folds: Array | None = None, fold_count: int = 0
) -> KernelMachine:
    """A fit that sees only one class scores 0."""
    from sklearn import config_context, svm  # A second that runs without examples need not wait.

    similarity = rbf_kernel(features, features, gamma).astype(float)
    sets = _training_sets(len(y), folds, fold_count)
    dual_coef, intercept = np.zeros((len(y), len(sets), 1), np.float32), np.zeros((len(sets), 1), np.float32)
    for fit, seen in enumerate(sets):
        if y[seen].any() and not y[seen].all():
            with config_context(assume_finite=True, skip_parameter_validation=True):
                model = svm.SVC(C=c, kernel="precomputed", class_weight="balanced", tol=0.01)
                model.fit(similarity.take(seen, 0).take(seen, 1), y[seen])
            dual_coef[seen[model.support_], fit], intercept[fit] = model.dual_coef_.T, model.intercept_
    support = dual_coef.any(axis=(1, 2))
    return KernelMachine(features[support], gamma, dual_coef[support], intercept)


def fit_ridge(
    features: Array, y: Array, alpha: float, landmarks: Array, gamma: float, folds: Array, fold_count: int
) -> tuple[KernelMachine, Array]:
    """Kernel ridge regression by Nyström's method, and each row's scores from the fit that did not see it.

    Its cost grows only in step with the rows, so it can learn from ten times as many as the SVM.
    """
    from sklearn import config_context, linear_model

    exact, alpha = landmarks.astype(float), max(alpha, _LEAST_ALPHA * len(y))
    among = rbf_kernel(exact, exact, gamma) + _JITTER * np.eye(len(landmarks))
    whitening = linalg.inv(linalg.cholesky(among)).astype(np.float32)
    mapped = rbf_kernel(features, landmarks, gamma) @ whitening
    sets = _training_sets(len(y), folds, fold_count)
    coef = np.zeros((len(landmarks), len(sets), y.shape[1]), np.float32)
    intercept, held_out = np.zeros(coef.shape[1:], np.float32), np.zeros_like(y)
    for fit, seen in enumerate(sets):
        if len(seen):
            with config_context(assume_finite=True, skip_parameter_validation=True):
                model = linear_model.Ridge(alpha, copy_X=False, solver="cholesky").fit(mapped[seen], y[seen])
            coef[:, fit], intercept[fit] = model.coef_.T, model.intercept_
            held_out[folds == fit] = mapped[folds == fit] @ coef[:, fit] + intercept[fit]
    return KernelMachine(landmarks, gamma, np.tensordot(whitening, coef, 1), intercept), held_out
