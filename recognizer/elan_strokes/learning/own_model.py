"""What the user's examples teach by themselves, without the prior."""

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.learning.parameters import Parameters
from elan_strokes.learning.svm import Hyperparameters, fit_ridge, fit_svm
from elan_strokes.learning.targets import Targets, of_both_classes, part_masks, spread_over, typical_length
from elan_strokes.signals.context import Context

_MOST_SVM_ROWS, _MOST_RIDGE_ROWS, _MOST_LANDMARKS = 800, 6000, 400
"""These keep a run within a second. Doubling them gains nothing up to `_MANY` examples."""
_MANY, _MOST_GROWTH = 400, 4
"""Beyond so many examples the ridge's rows grow in step with them, and the others with their root."""
_ROWS_IN_A_STROKE = 10
"""More are near copies."""
_ROWS_AT_ONCE = 8192
_SVM_SCALE, _RIDGE_SCALE = 1.5, 2.0
"""They bring both scores to about the size of log odds."""


class OwnModel:
    """An SVM for the inside of a stroke, and a ridge regression for its inside, start and end."""

    def __init__(
        self,
        context: Context,
        targets: Targets,
        sample_weight: Array,
        hyperparameters: Hyperparameters,
        parameters: Parameters,
    ) -> None:
        reach, c, gamma = hyperparameters
        self._context, self._reach, self._svm_share = context, reach, parameters.svm_share
        fold_count = int(targets.folds_of(np.array(len(targets)))) + 1
        growth = np.clip(len(targets.strokes) / _MANY, 1, _MOST_GROWTH)

        few = of_both_classes(sample_weight, targets.truth, round(_MOST_SVM_ROWS * growth**0.5))
        self._svm = fit_svm(
            context.features(reach, few), targets.truth[few], c, gamma, targets.folds_of(few), fold_count
        )

        step = max(1, typical_length(targets.strokes) / _ROWS_IN_A_STROKE)
        self.rows = spread_over(sample_weight, round(_MOST_RIDGE_ROWS * growth), step)
        """The moments that were learnt from."""
        self.y = part_masks(targets.strokes, len(targets))[self.rows]
        features, folds = context.features(reach, self.rows), targets.folds_of(self.rows)
        standard = (self.y - self.y.mean(axis=0)) / np.sqrt(self.y.var(axis=0) + 1e-3)
        self._ridge, held_out = fit_ridge(
            features,
            _RIDGE_SCALE * standard.astype(np.float32),
            parameters.ridge_alpha / c * len(self.rows) / len(targets.strokes),
            features[spread_over(np.ones(len(features)), round(_MOST_LANDMARKS * growth**0.5), 2)],
            gamma,
            folds,
            fold_count,
        )
        self.held_out = self._with_svm(held_out, features, folds)
        """(row, part): the scores from fits that did not see the row's fold."""

    def decision_function(self, moments: Array, folds: Array) -> Array:
        """(moment, part), by the fits that did not see each moment's fold. With -1, by those that saw all."""
        scores = []
        for first in range(0, len(moments), _ROWS_AT_ONCE):
            piece = slice(first, first + _ROWS_AT_ONCE)
            features = self._context.features(self._reach, moments[piece])
            ridge = self._ridge.decision_function(features, folds[piece])
            scores.append(self._with_svm(ridge, features, folds[piece]))
        return np.concatenate(scores)

    def _with_svm(self, scores: Array, features: Array, folds: Array) -> Array:
        svm = _SVM_SCALE * self._svm.decision_function(features, folds)[:, 0]
        scores[:, 0] += self._svm_share * (svm - scores[:, 0])
        return scores
