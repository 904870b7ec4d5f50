"""How far to trust the prior and the examples, judged on examples that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.learning.logistic import balanced, fit_logistic, log_loss, penalty, with_intercept
from elan_strokes.learning.parameters import Belief, Parameters


@dataclass(frozen=True)
class Blend:
    coef: Array
    """Of the prior's log odds, of the examples' score, and the intercept."""

    def decision_function(self, prior: Array, scores: Array) -> Array:
        logits: Array = with_intercept(prior, scores) @ self.coef
        return logits

    @property
    def trust(self) -> float:
        """The prior's share."""
        return float(self.coef[0] / (self.coef[:2].sum() + 1e-9))


def fit_blend(
    prior: Array,
    scores: Array,
    y: Mask,
    observations: float,
    beliefs: Sequence[Belief],
    parameters: Parameters,
    odds: float = 1.0,
) -> Blend:
    """The mean of the fits under each belief, as far as they explain `y`. The true rows get these `odds`."""
    features, sample_weight = with_intercept(prior, scores), balanced(y, odds) * observations
    fits, costs = [], []
    for belief in beliefs:
        expected = np.array([belief.of_prior, belief.of_examples, np.log(odds)])
        spread = np.array([belief.spread_of_prior, belief.spread_of_examples, parameters.spread_of_intercept])
        fits.append(fit_logistic(features, y, sample_weight, expected, spread))
        loss = log_loss(features @ fits[-1], y, sample_weight) + penalty(fits[-1], expected, spread)
        costs.append(loss + belief.log_odds_against)
    coef = softmax(-np.array(costs)) @ fits
    coef[:2] = coef[:2].clip(min=0)
    return Blend(coef)
