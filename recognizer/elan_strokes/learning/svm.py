"""The RBF SVM, with its kernel as matrix products, and the choice of its settings on blocks of time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from elan_strokes.core.arrays import Array, Mask


class Hyperparameters(NamedTuple):
    reach: float
    """Of the context, in samples."""
    c: float
    gamma: float


Given = Mapping[str, float]
"""The fields of a `Hyperparameters` that the user has set."""


@dataclass(frozen=True)
class TrainingRows:
    """The moments to train on. Neighbours are nearly copies, so they are held out only in whole blocks."""

    rows: Array
    truth: Mask
    blocks: Array


@dataclass(frozen=True)
class Svm:
    """One machine on all of a sample, and one without each of its blocks."""

    vectors: Array
    gamma: float
    weights: Array
    """(vector, machine). The whole machine is the last."""
    biases: Array

    def scores(self, features: Array) -> Array:
        """(row, machine)."""
        pieces = np.array_split(features, 1 + len(features) // 512)
        scores: Array = np.concatenate(
            [kernel(piece, self.vectors, self.gamma) @ self.weights for piece in pieces]
        )
        return scores + self.biases


def kernel(first: Array, second: Array, gamma: float) -> Array:
    values: Array = first @ (2 * gamma * second.T)
    values -= gamma * np.square(first).sum(axis=1)[:, None]
    values -= gamma * np.square(second).sum(axis=1)
    return np.exp(values.clip(-40, 0, out=values), out=values)


def fit_svm(features: Array, sample: TrainingRows, c: float, gamma: float) -> tuple[Svm, Array]:
    """The machines for the sample's `features`, and each row's score from the one that did not see it."""
    from sklearn import config_context, svm  # A second that runs without examples need not wait.

    similarity = kernel(features, features, gamma).astype(float)
    machines = sample.blocks.max() + 2
    weights, biases = np.zeros((len(features), machines), np.float32), np.zeros(machines, np.float32)
    for machine in range(machines):
        seen = np.flatnonzero(sample.blocks != machine)
        truth = sample.truth[seen]
        if truth.any() and not truth.all():
            with config_context(assume_finite=True, skip_parameter_validation=True):
                fitted = svm.SVC(C=c, kernel="precomputed", class_weight="balanced", tol=0.01).fit(
                    similarity.take(seen, 0).take(seen, 1), truth
                )
            weights[seen[fitted.support_], machine], biases[machine] = (
                fitted.dual_coef_[0],
                fitted.intercept_[0],
            )
    held_out = (similarity @ weights + biases)[np.arange(len(features)), sample.blocks]
    used = weights.any(axis=1)
    return Svm(features[used], gamma, weights[used], biases), held_out


def choose(
    given: Given, default: Hyperparameters, log_loss: Callable[[Hyperparameters], float], margin: float
) -> Hyperparameters:
    """Try each open value lower and higher in turn. A change must win by the margin, as examples are few."""
    chosen, log_loss = default._replace(**given), cache(log_loss)
    for name, factor in (("reach", 1.6), ("c", 4.0), ("gamma", 3.0)):
        if name not in given:
            value = getattr(chosen, name)
            best = min(
                (chosen._replace(**{name: other}) for other in (value / factor, value * factor)), key=log_loss
            )
            chosen = best if log_loss(best) < log_loss(chosen) - margin else chosen
    return chosen
