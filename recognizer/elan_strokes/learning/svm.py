"""The RBF SVM, with its kernel as matrix products, and the choice of its settings on blocks of time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import sklearn
from sklearn.svm import SVC

from elan_strokes.arrays import Array, Mask
from elan_strokes.learning.logistic import balanced


@dataclass(frozen=True)
class Tuning:
    """None leaves a value to be chosen."""

    reach: float | None = None
    """Of the context, in samples."""
    c: float | None = None
    gamma: float | None = None


@dataclass(frozen=True)
class Sample:
    """The moments to train on. Neighbours are nearly copies, so they are held out only in whole blocks."""

    rows: Array
    truth: Mask
    weights: Array
    blocks: Array

    def __getitem__(self, which: Array) -> "Sample":
        return Sample(self.rows[which], self.truth[which], self.weights[which], self.blocks[which])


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


def fit_svm(features: Array, sample: Sample, c: float, gamma: float) -> tuple[Svm, Array]:
    """The machines, and each row's score from the one that did not see its block. `features` are the rows'."""
    similarity = kernel(features, features, gamma).astype(float)
    machines = sample.blocks.max() + 2
    weights, biases = np.zeros((len(features), machines), np.float32), np.zeros(machines, np.float32)
    for machine in range(machines):
        seen = np.flatnonzero(sample.blocks != machine)
        truth, given = sample.truth[seen], sample.weights[seen]
        if truth.any() and not truth.all():
            with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                fitted = SVC(C=c, kernel="precomputed", tol=0.01).fit(
                    similarity.take(seen, 0).take(seen, 1), truth, balanced(truth, given) * given.sum()
                )
            weights[seen[fitted.support_], machine], biases[machine] = (
                fitted.dual_coef_[0],
                fitted.intercept_[0],
            )
    held_out = (similarity @ weights + biases)[np.arange(len(features)), sample.blocks]
    used = weights.any(axis=1)
    return Svm(features[used], gamma, weights[used], biases), held_out


def choose(given: Tuning, default: Tuning, quality: Callable[[Tuning], float], margin: float) -> Tuning:
    """Try each open value lower and higher in turn. A change must win by the margin, as examples are few."""
    chosen = {name: vars(default)[name] if value is None else value for name, value in vars(given).items()}
    best = None
    for name, factor in (("reach", 1.8), ("c", 4.0), ("gamma", 3.0)):
        if vars(given)[name] is None:
            best = quality(Tuning(**chosen)) if best is None else best
            trials = [chosen | {name: chosen[name] * change} for change in (1 / factor, factor)]
            results = [quality(Tuning(**trial)) for trial in trials]
            if max(results) > best + margin:
                best, chosen = max(results), trials[int(np.argmax(results))]
    return Tuning(**chosen)
