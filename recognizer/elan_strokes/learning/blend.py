"""How far to trust the prior and the SVM, judged on examples that the SVM did not see."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.learning.logistic import balanced, fit_logistic, log_loss, with_constant

_OBSERVATIONS = 6
"""About how many independent observations one example and its surroundings are worth."""

# Either the tier holds strokes much like anybody's, or something else, such as signs or whole gestures.
# For each: the expected weights of prior, SVM and constant, their spreads, and the log odds against it.
BELIEFS = (
    ((1.0, 0.6, 0.0), (0.3, 0.8, 0.2), 0.0),
    ((0.0, 2.0, 0.0), (0.4, 1.0, 0.5), 2.0),
)
_ORDINARY_ODDS = (0.3, 0.75)


@dataclass(frozen=True)
class Blend:
    of_prior: float
    of_svm: float
    constant: float
    log_loss: float
    """How badly it explains the held-out examples."""

    def logits(self, prior: Array, svm: Array) -> Array:
        return self.of_prior * prior + self.of_svm * svm + self.constant


def fit_blend(prior: Array, held_out: Array, truth: Mask, examples: int, odds: float) -> Blend:
    """`odds` are those of a stroke in time that is annotated in full."""
    # Kappa is best with the classes about even. Only a very rare or very common stroke shifts the odds.
    odds_ratio = odds / np.clip(odds, *_ORDINARY_ODDS)
    weights, features = balanced(truth, odds_ratio) * _OBSERVATIONS * examples, with_constant(prior, held_out)
    fits, costs = [], []
    for usual, spread, against in BELIEFS:
        expected = np.add(usual, (0, 0, np.log(odds_ratio)))
        fits.append(fit_logistic(features, truth, weights, expected, np.array(spread)))
        surprise = np.square((fits[-1] - expected) / spread).sum() / 2
        costs.append(log_loss(features @ fits[-1], truth, weights) + surprise + against)
    of_prior, of_svm, constant = softmax(-np.array(costs)) @ fits
    return Blend(max(0.0, float(of_prior)), max(0.0, float(of_svm)), float(constant), min(costs))
