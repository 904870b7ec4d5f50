"""How good a result is likely to be: the user's examples are held out in blocks, and found again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from elan_strokes.annotations.scores import FRAME_MS, pair_up, score
from elan_strokes.core.arrays import Array, Mask, means, runs
from elan_strokes.core.results import Quality
from elan_strokes.core.timeline import Span
from elan_strokes.learning.decoding import whole
from elan_strokes.learning.learner import Learner, Prediction
from elan_strokes.learning.logistic import fit_logistic, with_intercept
from elan_strokes.learning.strength import strengths_of
from elan_strokes.learning.targets import Targets
from elan_strokes.tracking.tracks import to_mask

FEWEST_EXAMPLES = 8
"""With fewer, the range of the expected quality would run from useless to perfect."""
_FEWEST_SCORED = 6
_BLOCKS = 3
"""Each costs one more fit."""
_SHARES = (0.15, 0.3, 0.5, 0.75, 1)
"""Of the examples, for the points of a learning curve."""
_CALIBRATION, _SPREAD_OF_CALIBRATION = np.array([1.0, 0.0]), np.array([0.4, 0.5])
"""Slope and intercept from a proposal's strength to a tier's own log odds, and how tiers differ in them."""
_LEAST_SLOPE = 0.2
"""So that a chance result of the trial cannot reverse the order of the proposals."""
_SURE = 0.99


@dataclass(frozen=True)
class Trial:
    quality: Quality | None
    strengths: Sequence[float] = ()
    """Of the proposals that could be judged."""
    right: Sequence[bool] = ()

    def confidence(self, prediction: Prediction, strokes: Array) -> Array:
        """The probability that most of a proposal lies within what the annotator would call a stroke."""
        slope, intercept = fit_logistic(
            with_intercept(np.array(self.strengths)),
            np.array(self.right),
            np.ones(len(self.right)),
            _CALIBRATION,
            _SPREAD_OF_CALIBRATION,
        )
        result: Array = expit(max(slope, _LEAST_SLOPE) * strengths_of(prediction, strokes) + intercept)
        return result.clip(1 - _SURE, _SURE)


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
        return Trial(None)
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
        strength.append(strengths_of(prediction, found[-1]))
    proposals = np.concatenate(found)
    count = len(mine.strokes) if share is None else round(float(np.mean(learnt_from)))
    touched = float((means(to_mask(proposals, len(targets)), mine.strokes) > 0).mean())
    # Where only the examples are known, a false alarm cannot be told from a stroke that was left out.
    scored = mine.strokes[mine.follow(complete)]
    if len(scored) < _FEWEST_SCORED:
        return Trial(Quality(count, touched, None, None))
    region = complete | to_mask(scored, len(targets))
    scores = score(_spans(mine.strokes), _spans(proposals), _spans(runs(region)))
    judged = means(region, proposals) > 0.9
    precision = len(pair_up(_spans(mine.strokes), _spans(proposals[judged]))) / max(1, int(judged.sum()))
    quality = Quality(count, touched, scores.frames.kappa, scores.events.f1, precision)
    right = means(mine.truth, proposals[judged]) > 0.5
    return Trial(quality, np.concatenate(strength)[judged].tolist(), right.tolist())


def learning_curve(experiment: Experiment) -> list[Quality]:
    """The quality when ever more of the examples outside each block are learnt from."""
    trials = (hold_out(experiment, share) for share in _SHARES)
    return list({trial.quality.strokes: trial.quality for trial in trials if trial.quality}.values())


def _spans(samples: Array) -> list[Span]:
    return [Span(*pair) for pair in (FRAME_MS * samples).tolist()]
