"""The default learner: an SVM on the user's examples, with the prior as far as they bear it out."""

from functools import cache

import numpy as np
from scipy.special import expit

from elan_strokes.arrays import Array, Mask, ahead, resample
from elan_strokes.learning.blend import Blend, fit_blend
from elan_strokes.learning.decoding import Rhythm, decode
from elan_strokes.learning.evidence import Evidence
from elan_strokes.learning.features import CONTEXT, around_edges, general, in_context, signal, stillness
from elan_strokes.learning.habits import edge_logits, find_lag
from elan_strokes.learning.outcome import Outcome
from elan_strokes.learning.prior import Prior
from elan_strokes.learning.svm import Given, Sample, Svm, Tuning, choose, fit_svm

_DEFAULT = Tuning(CONTEXT, 1.0, 0.003)
_MOST_ROWS, _MOST_ROWS_TO_TUNE = 1600, 600
_MARGIN = 100
"""Samples decoded beyond the wanted stretch, so that a stroke at its end is seen whole."""


class AdaptiveLearner:
    def __init__(self, signals: Array, visible: Mask, prior: Prior, given: Given, sensitivity: float) -> None:
        self.given = given
        self.prior = prior.logits(signals)
        other_hand = signal(signals, "other_hand_alone")
        self.prior[:, 0] -= 5 * other_hand
        self.suspects = decode(self.prior, Rhythm())[0]
        self._nudge = np.where(visible, -3 * other_hand, -50)
        self._eagerness = 6 * (sensitivity - 0.5)
        self._still = stillness(signals)
        self._edge_features = around_edges(general(signals))
        self._in_context = cache(lambda reach: in_context(signals, reach))

    def complete(self, evidence: Evidence) -> Mask:
        complete: Mask = (evidence.certain | evidence.full_gaps(self.suspects)) & ~evidence.ignored
        return complete

    def features(self, reach: float, moments: Array) -> Array:
        """What the SVM sees."""
        features: Array = self._in_context(reach)[moments]
        return features

    def learn(self, evidence: Evidence, start: int, end: int) -> Outcome:
        wanted = slice(max(0, start - _MARGIN), min(len(evidence), end + _MARGIN))
        examples = len(evidence.strokes)
        if not examples:
            return Outcome(*self._decode(self.prior, Rhythm(), wanted), trust=1)
        lag = find_lag(self.prior, evidence)
        prior = ahead(self.prior, -lag)
        complete = self.complete(evidence)
        known = (complete | evidence.near()) & ~evidence.ignored
        weights = self._weights(prior[:, 0], evidence, known)
        odds = _odds(evidence, complete, weights)

        def train(tuning: Tuning, sample: Sample) -> tuple[Svm, Blend]:
            svm, held_out = fit_svm(self.features(tuning.reach, sample.rows), sample, tuning.c, tuning.gamma)
            sure = known[sample.rows]
            return svm, fit_blend(
                prior[sample.rows[sure], 0], held_out[sure], sample.truth[sure], examples, odds
            )

        few = evidence.sample(weights, _MOST_ROWS_TO_TUNE)
        tuning = choose(self.given, _DEFAULT, lambda trial: train(trial, few)[1].misfit, 0.4 * examples**0.5)
        svm, blend = train(tuning, evidence.sample(weights, _MOST_ROWS))

        moments = np.arange(wanted.start, wanted.stop, 2)
        # A gap that only seemed annotated in full may hide a stroke: ask the machine that never saw it.
        guessed = (complete & ~evidence.certain)[moments] & (examples > 1)
        machines = np.where(guessed, evidence.blocks_of(moments), -1)
        scores = svm.scores(self.features(tuning.reach, moments))[np.arange(len(moments)), machines]
        inside = blend.logits(prior[:, 0], resample(np.arange(len(evidence)), moments, scores))
        edges = edge_logits(prior, self._edge_features, evidence, known, min(1, blend.of_prior / 0.8))
        rhythm, logits = Rhythm.of(evidence.strokes), np.column_stack([inside, *edges])
        # The examples stand as they are, so what lies next to them is judged with that in mind.
        logits[evidence.truth, 0] = 3
        logits[evidence.near(3) & ~evidence.truth, 0] -= 6 * max(0, 1 - 3 * rhythm.adjoining)
        trust = blend.of_prior / (blend.of_prior + blend.of_svm + 1e-9)
        return Outcome(*self._decode(logits, rhythm, wanted), tuning, lag, trust)

    def _weights(self, prior: Array, evidence: Evidence, known: Mask) -> Array:
        """How much each moment counts in training."""
        # Long pauses must not crowd out the movements that are no strokes, which are the hard cases.
        idle, busy = (known & ~evidence.truth & side for side in (self._still, ~self._still))
        weights = np.where(idle, min(1, max(busy.sum(), evidence.truth.sum() / 2) / (idle.sum() + 1)), known)
        # Unlabelled time may hide strokes. It counts faintly as none, and only where the prior sees none.
        unlabelled = expit(-2 * prior) * ~known * ~evidence.ignored
        faint: Array = unlabelled * min(0.06, evidence.truth.sum() / 4 / (unlabelled.sum() + 1))
        return weights + faint

    def _decode(self, logits: Array, rhythm: Rhythm, wanted: slice) -> tuple[Array, Array]:
        nudged = logits[wanted].copy()
        nudged[:, 0] += self._nudge[wanted]
        strokes, probability = decode(nudged, rhythm)
        if self._eagerness:
            nudged[:, 0] += self._eagerness
            strokes, _ = decode(nudged, rhythm)
        return strokes + wanted.start, np.pad(probability, (wanted.start, len(logits) - wanted.stop))


def _odds(evidence: Evidence, complete: Mask, weights: Array) -> float:
    """Of a stroke, among the examples that follow time annotated in full. Few of them say little."""
    lengths = np.diff(evidence.strokes[evidence.follow(complete)])
    return float((lengths.sum() + 30) / (weights @ (complete & ~evidence.truth) + 60))
