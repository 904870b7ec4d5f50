"""Giving proposed strokes the types that the examples have, such as beat and iconic."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from elan_strokes.core.arrays import Array, means


def stroke_types(signals: Array, examples: Array, labels: Sequence[str], strokes: Array) -> list[str]:
    """A label for each stroke: the commonest, unless telling them apart works on held-out examples.

    It is empty where even the best guess is mostly wrong, as among glosses.
    """
    from sklearn.linear_model import LogisticRegression

    def describe(spans: Array) -> Array:
        wider = (spans + np.array([-6, 0])).clip(0)
        columns = [means(column, wider) for column in signals.T]
        return np.column_stack([*columns, 2 * np.log(np.maximum(1, spans[:, 1] - spans[:, 0]))])

    def guess(known: Array, wanted: Array) -> list[str]:
        common = {label for label, count in Counter(truth[known]).most_common(12) if count > 1}
        known = known & np.isin(truth, list(common))
        if len(common) < 2 or not len(wanted):
            return [commonest] * len(wanted)
        model = LogisticRegression(C=0.5, max_iter=300).fit(features[known], truth[known])
        return [str(label) for label in model.predict(wanted)]

    truth, features = np.array(labels), describe(examples)
    commonest, count = Counter(labels).most_common(1)[0]
    blocks = np.arange(len(truth)) * 5 // len(truth)
    held_out = [label for block in range(5) for label in guess(blocks != block, features[blocks == block])]
    right = int((truth == np.array(held_out)).sum())
    if max(right, count) < len(truth) / 4:
        return [""] * len(strokes)
    return guess(blocks >= 0, describe(strokes)) if right > count else [commonest] * len(strokes)
