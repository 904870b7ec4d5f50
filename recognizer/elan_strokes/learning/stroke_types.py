"""Giving proposed strokes the types that the examples have, such as beat and iconic."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr

from elan_strokes.core.arrays import Array, Mask, means

_FOLDS = 5
_MOST_TYPES = 12
"""Among more, as among glosses, the rare ones have too few examples."""
_LEAD = 6
"""Samples before a stroke that belong to it: annotations tend to trail the motion."""
_C = 0.5
_MOST_CHANCE = 0.05
"""That a model which is no better than the commonest type would win as clearly, in a sign test."""


def stroke_types(signals: Array, examples: Array, labels: Sequence[str], strokes: Array) -> list[str]:
    """A label for each stroke, if on held-out examples that clearly beats always giving the commonest.

    Otherwise the labels are empty: a type that is mere guesswork takes longer to check than to enter.
    """
    from sklearn.linear_model import LogisticRegression

    def describe(spans: Array) -> Array:
        columns = [means(column, (spans - (_LEAD, 0)).clip(0)) for column in signals.T]
        return np.column_stack([*columns, 2 * np.log(np.maximum(1, spans[:, 1] - spans[:, 0]))])

    def predict(known: Mask, wanted: Array) -> Array:
        common = [label for label, count in Counter(y[known]).most_common(_MOST_TYPES) if count > 1]
        known = known & np.isin(y, common)
        if len(common) < 2 or not len(wanted):
            return np.full(len(wanted), commonest)
        return np.array(LogisticRegression(C=_C, max_iter=300).fit(features[known], y[known]).predict(wanted))

    y, features, commonest = np.array(labels), describe(examples), Counter(labels).most_common(1)[0][0]
    folds = np.arange(len(y)) * _FOLDS // len(y)
    right = y == np.concatenate([predict(folds != fold, features[folds == fold]) for fold in range(_FOLDS)])
    wins, losses = (right & (y != commonest)).sum(), (~right & (y == commonest)).sum()
    if bdtr(losses, wins + losses, 0.5) > _MOST_CHANCE:
        return [""] * len(strokes)
    return [str(label) for label in predict(folds >= 0, describe(strokes))]
