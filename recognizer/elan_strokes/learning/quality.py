"""How good a result is likely to be: the user's examples are held out in blocks, and found again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from elan_strokes.annotations.scores import FRAME_MS, score
from elan_strokes.core.arrays import Array, Mask, means, runs
from elan_strokes.core.results import Quality
from elan_strokes.core.timeline import Span
from elan_strokes.learning.decoding import whole
from elan_strokes.learning.learner import Learner, Prediction
from elan_strokes.learning.logistic import fit_logistic, with_intercept
from elan_strokes.learning.targets import Targets
from elan_strokes.tracking.tracks import to_mask

FEWEST_EXAMPLES = 8
_BLOCKS = 3
USUAL_CALIBRATION = np.array([0.6, -0.15])
"""Slope and constant from a proposal's strength to its confidence, as on the benchmark cases."""


@dataclass(frozen=True)
class Trial:
    quality: Quality | None
    calibration: Array

    def confidence(self, prediction: Prediction, strokes: Array) -> Array:
        """The probability that most of a proposal lies within what the annotator would call a stroke."""
        slope, constant = self.calibration
        result: Array = expit(max(slope, 0.1) * _strengths(prediction, strokes) + constant)
        return result.clip(0.01, 0.99)


@dataclass(frozen=True)
class Experiment:
    """What a held-out test needs."""

    learner_for: Callable[[Targets], Learner]
    """Chooses person and hand too, from those targets alone."""
    targets: Targets
    blind: Mask
    """Over the user's own recording, which comes first: where no proposal has shaped the annotations."""


def hold_out(experiment: Experiment, share: float | None = None) -> Trial:
    """Find the strokes that were made by hand again. Learn from a `share` of the other examples.

    Each block is found by a learner that chose everything, its settings too, without that block.
    """
    targets, own = experiment.targets, len(experiment.blind)
    blind = np.pad(experiment.blind, (0, len(targets) - own))
    mine = replace(targets, strokes=targets.strokes[means(~blind, targets.strokes) == 0])
    if len(mine.strokes) < FEWEST_EXAMPLES:
        return Trial(None, USUAL_CALIBRATION)
    complete = experiment.learner_for(targets).complete(targets) & blind
    last = np.flatnonzero(complete | mine.truth)[-1] + 1
    found, strength, learnt_from = [], [], []
    for start, end in pairwise([0, *mine.block_edges(_BLOCKS), last]):
        training = targets.without(start, end)
        left = training.strokes[training.strokes[:, 0] < own]
        learnt_from.append(max(1, round((share or 1) * len(left))))
        if learnt_from[-1] < len(left):
            training = training.without(left[learnt_from[-1], 0], own)
        prediction = experiment.learner_for(training).learn(training, start, end)
        strokes = whole(prediction.strokes).clip(start, end)
        found.append(strokes[strokes[:, 1] - strokes[:, 0] > 1])
        strength.append(_strengths(prediction, found[-1]))
    proposals = np.concatenate(found)
    touched = means(to_mask(proposals, len(targets)), mine.strokes) > 0
    kappa = event_f1 = None
    calibration = USUAL_CALIBRATION
    # Where only the examples are known, a false alarm cannot be told from a stroke that was left out.
    scored = mine.strokes[mine.follow(complete)]
    if len(scored) >= 0.75 * FEWEST_EXAMPLES:
        region = complete | to_mask(scored, len(targets))
        judged = means(region, proposals) > 0.9
        scores = score(_spans(mine.strokes), _spans(proposals), _spans(runs(region)))
        kappa, event_f1 = scores.frames.kappa, scores.events.f1
        right = means(mine.truth, proposals[judged]) > 0.5
        strengths = with_intercept(np.concatenate(strength)[judged])
        calibration = fit_logistic(strengths, right, np.ones(len(right)), calibration, np.array([0.3, 0.5]))
    count = len(mine.strokes) if share is None else round(float(np.mean(learnt_from)))
    return Trial(Quality(count, float(touched.mean()), kappa, event_f1), calibration)


def learning_curve(experiment: Experiment) -> list[Quality]:
    """The quality when ever more of the examples outside each block are learnt from."""
    trials = (hold_out(experiment, share) for share in (0.15, 0.3, 0.5, 0.75, 1))
    return list({trial.quality.strokes: trial.quality for trial in trials if trial.quality}.values())


def _strengths(prediction: Prediction, strokes: Array) -> Array:
    """The log odds of each stroke's mean probability."""
    result: Array = logit(means(prediction.probability, strokes).clip(0.01, 0.99))
    return result


def _spans(samples: Array) -> list[Span]:
    return [Span(*pair) for pair in (FRAME_MS * samples).tolist()]
