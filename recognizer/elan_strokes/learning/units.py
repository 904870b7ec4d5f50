"""Whether a tier holds strokes, whole gestures or signs: by which prior explains its examples best."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.learning.habits import Lag, find_lag
from elan_strokes.learning.logistic import balanced, fit_logistic, log_loss, penalty, with_intercept
from elan_strokes.learning.parameters import Parameters
from elan_strokes.learning.prior import Prior
from elan_strokes.learning.targets import Targets, spread_over

_OBSERVATIONS = 3
"""For each example: half as many as in the blend, since each prior has already had its lags fitted."""
_SLOPE_AND_INTERCEPT, _THEIR_SPREADS = np.array([1.0, 0.0]), np.array([0.3, 0.7])
"""How a prior's log odds may differ from an annotator's of the same unit."""
_MOST_ROWS = 2000
_USUAL_TRIM = 10
"""Samples. Whole gestures may run on, but one that the lags must cut short by much more is its stroke."""


class Choice(NamedTuple):
    prior: Prior
    lag: Lag


def choose_unit(logits: Mapping[Prior, Array], targets: Targets, parameters: Parameters) -> Choice:
    """From each prior's log odds. Without examples it is the first."""
    strokes = targets.strokes
    if not len(strokes):
        return Choice(next(iter(logits)), Lag())
    rows = spread_over((targets.certain | targets.near()) & ~targets.ignored | targets.truth, _MOST_ROWS)
    y = targets.truth[rows]
    sample_weight = balanced(y) * _OBSERVATIONS * len(strokes)

    def cost(choice: Choice) -> float:
        design = choice.prior.design
        features = with_intercept(choice.lag.applied_to(logits[choice.prior])[rows, 0])
        coef = fit_logistic(features, y, sample_weight, _SLOPE_AND_INTERCEPT, _THEIR_SPREADS)
        trim = max(0, choice.lag.start - choice.lag.end) * (design.unit == "gestures")
        return (
            log_loss(features @ coef, y, sample_weight)
            + penalty(coef, _SLOPE_AND_INTERCEPT, _THEIR_SPREADS)
            + design.durations.log_loss(strokes)
            + (trim / _USUAL_TRIM) ** 2 / 2
            + parameters.against_other_units * (design.unit != "strokes")
        )

    choices = (
        Choice(prior, find_lag(each, strokes, prior.design.durations.length, parameters.lag_evidence))
        for prior, each in logits.items()
    )
    return min(choices, key=cost)
