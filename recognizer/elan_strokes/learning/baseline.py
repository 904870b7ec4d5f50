"""The paper's learner: an RBF SVM on each moment's features and those of its neighbours."""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from elan_strokes.core.arrays import Array, Mask, ahead, runs, smooth
from elan_strokes.learning.learner import Prediction
from elan_strokes.learning.svm import Given, Hyperparameters, fit_svm
from elan_strokes.learning.targets import Targets

_REACH = 10
_NEIGHBOURS = 7


class PaperLearner:
    def __init__(self, corners: Array, visible: Mask, given: Given, sensitivity: float) -> None:
        reach = given.get("reach", _REACH)
        steps = np.unique(np.linspace(-reach, reach, _NEIGHBOURS).round().astype(int))
        # Each neighbour stands for the frames around it, so that a wide context skips none.
        corners = smooth(corners, max(0.1, reach / _NEIGHBOURS))
        standard = (corners - corners.mean(axis=0)) / (corners.std(axis=0) + 1e-3)
        self._features = np.hstack([ahead(standard, step) for step in steps])
        self.hyperparameters = Hyperparameters(reach, 5.0, 1 / self._features.shape[1])._replace(**given)
        self.visible, self.threshold = visible, 2 * (0.5 - sensitivity)

    def complete(self, targets: Targets) -> Mask:
        """The paper knows only frames that are annotated in full: by default, all up to the last example."""
        opening = targets.unreviewed & (np.arange(len(targets)) < targets.strokes[:, 1].max(initial=0))
        complete: Mask = (targets.certain if targets.certain.any() else opening) & ~targets.ignored
        return complete

    def features(self, reach: float, moments: Array) -> Array:
        return self._features.take(moments, axis=0)

    def learn(self, targets: Targets, start: int, end: int) -> Prediction:
        sample = targets.sample((self.complete(targets) | targets.near()) * 1.0, 2000)
        svm, _ = fit_svm(
            self._features[sample.rows], sample, self.hyperparameters.c, self.hyperparameters.gamma
        )
        scores = np.pad(svm.scores(self._features[start:end])[:, -1], (start, len(targets) - end), "edge")
        found = ndimage.median_filter((scores > self.threshold) & self.visible, 5)
        return Prediction(runs(found), expit(2 * scores), self.hyperparameters)
