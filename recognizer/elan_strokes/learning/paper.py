"""The paper's learner: an RBF SVM on each moment's features and those of its neighbours."""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from elan_strokes.arrays import Array, Mask, ahead, runs, smooth
from elan_strokes.learning.evidence import Evidence
from elan_strokes.learning.outcome import Outcome
from elan_strokes.learning.svm import Given, Tuning, fit_svm

_REACH = 10
_NEIGHBOURS = 7


class PaperLearner:
    def __init__(self, corners: Array, visible: Mask, given: Given, sensitivity: float) -> None:
        reach = given.get("reach", _REACH)
        steps = np.unique(np.linspace(-reach, reach, _NEIGHBOURS).round().astype(int))
        # Each neighbour stands for the frames around it, so that a wide context skips none.
        corners = smooth(corners, max(0.1, reach / _NEIGHBOURS))
        standard = (corners - corners.mean(axis=0)) / (corners.std(axis=0) + 1e-3)
        self.features = np.hstack([ahead(standard, step) for step in steps])
        self.tuning = Tuning(reach, 5.0, 1 / self.features.shape[1])._replace(**given)
        self.visible, self.threshold = visible, 2 * (0.5 - sensitivity)

    def complete(self, evidence: Evidence) -> Mask:
        """The paper knows only frames that are annotated in full: by default, all up to the last example."""
        opening = evidence.unsure & (np.arange(len(evidence)) < evidence.strokes[:, 1].max(initial=0))
        complete: Mask = (evidence.certain if evidence.certain.any() else opening) & ~evidence.ignored
        return complete

    def learn(self, evidence: Evidence, start: int, end: int) -> Outcome:
        sample = evidence.sample((self.complete(evidence) | evidence.near()) * 1.0, 2000)
        svm, _ = fit_svm(self.features[sample.rows], sample, self.tuning.c, self.tuning.gamma)
        scores = np.pad(svm.scores(self.features[start:end])[:, -1], (start, len(evidence) - end), "edge")
        found = ndimage.median_filter((scores > self.threshold) & self.visible, 5)
        return Outcome(runs(found), expit(2 * scores), self.tuning)
