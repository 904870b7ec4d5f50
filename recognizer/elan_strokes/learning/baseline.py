"""The paper's learner: an RBF SVM on each moment's features and those of its neighbours."""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from elan_strokes.core.arrays import Array, Mask, ahead, runs, smooth
from elan_strokes.learning.learner import Prediction
from elan_strokes.learning.svm import Hyperparameters, Overrides, fit_svm
from elan_strokes.learning.targets import Targets, of_both_classes

_REACH, _NEIGHBOURS, _C = 10, 7, 5.0
"""The paper states none of these. The context is in samples each way, seen at so many moments."""
_FLANK, _MOST_ROWS = 7, 2000
_MEDIAN_SAMPLES = 5
"""Against flicker."""


class PaperLearner:
    def __init__(self, corners: Array, visible: Mask, given: Overrides, sensitivity: float) -> None:
        reach = given.get("reach", _REACH)
        steps = np.unique(np.linspace(-reach, reach, _NEIGHBOURS).round().astype(int))
        # Each neighbour stands for the frames around it, so that a wide context skips none.
        corners = smooth(corners, max(0.1, reach / _NEIGHBOURS))
        standard = (corners - corners.mean(axis=0)) / (corners.std(axis=0) + 1e-3)
        self._features = np.hstack([ahead(standard, step) for step in steps])
        self.hyperparameters = Hyperparameters(reach, _C, 1 / self._features.shape[1])._replace(**given)
        self.visible, self.threshold = visible, 2 * (0.5 - sensitivity)

    def complete(self, targets: Targets) -> Mask:
        """The paper knows only frames that are annotated in full: by default, all up to the last example."""
        opening = targets.unreviewed & (np.arange(len(targets)) < targets.strokes[:, 1].max(initial=0))
        complete: Mask = (targets.certain if targets.certain.any() else opening) & ~targets.ignored
        return complete

    def features(self, reach: float, moments: Array) -> Array:
        return self._features.take(moments, axis=0)

    def learn(self, targets: Targets, start: int, end: int) -> Prediction:
        rows = of_both_classes(self.complete(targets) | targets.near(_FLANK), targets.truth, _MOST_ROWS)
        _, c, gamma = self.hyperparameters
        svm = fit_svm(self._features[rows], targets.truth[rows], c, gamma)
        scores = svm.decision_function(self._features[start:end])[:, 0]
        scores = np.pad(scores, (start, len(targets) - end), "edge")
        found = ndimage.median_filter((scores > self.threshold) & self.visible, _MEDIAN_SAMPLES)
        logits = np.outer(scores, (2, 0, 0))
        return Prediction(
            runs(found), expit(logits[:, 0]), logits, self.hyperparameters, len(targets.strokes)
        )
