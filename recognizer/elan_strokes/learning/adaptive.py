"""The default learner: an SVM on the user's examples, with the prior as far as they bear it out."""

from functools import cache

import numpy as np
from scipy.special import expit

from elan_strokes.core.arrays import Array, Mask, ahead, resample
from elan_strokes.learning.blend import Blend, fit_blend
from elan_strokes.learning.decoding import Durations, decode
from elan_strokes.learning.habits import edge_logits, find_lag
from elan_strokes.learning.learner import Prediction
from elan_strokes.learning.prior import Prior
from elan_strokes.learning.svm import Given, Hyperparameters, Svm, TrainingRows, choose, fit_svm
from elan_strokes.learning.targets import Targets
from elan_strokes.signals.channels import CONTEXT, around_edges, general, in_context, signal, stillness

_DEFAULT = Hyperparameters(CONTEXT, 1.0, 0.003)
_MOST_ROWS, _MOST_ROWS_TO_TUNE = 1600, 600
_MARGIN = 100
"""Samples decoded beyond the wanted stretch, so that a stroke at its end is seen whole."""


class AdaptiveLearner:
    def __init__(self, signals: Array, visible: Mask, prior: Prior, given: Given, sensitivity: float) -> None:
        self.given = given
        self.prior = prior.logits(signals)
        other_hand = signal(signals, "other_hand_alone")
        self.prior[:, 0] -= 5 * other_hand
        self.prior_strokes = decode(self.prior, Durations())[0]
        self._bias = np.where(visible, -3 * other_hand, -50)
        self._sensitivity_bias = 6 * (sensitivity - 0.5)
        self._still = stillness(signals)
        self._edge_features = around_edges(general(signals))
        self._in_context = cache(lambda reach: in_context(signals, reach))

    def complete(self, targets: Targets) -> Mask:
        complete: Mask = (targets.certain | targets.full_gaps(self.prior_strokes)) & ~targets.ignored
        return complete

    def features(self, reach: float, moments: Array) -> Array:
        features: Array = self._in_context(reach)[moments]
        return features

    def learn(self, targets: Targets, start: int, end: int) -> Prediction:
        wanted = slice(max(0, start - _MARGIN), min(len(targets), end + _MARGIN))
        examples = len(targets.strokes)
        if not examples:
            return Prediction(*self._decode(self.prior, Durations(), wanted), trust=1)
        lag = find_lag(self.prior, targets)
        prior = ahead(self.prior, -lag)
        complete = self.complete(targets)
        known = (complete | targets.near()) & ~targets.ignored
        weights = self._weights(prior[:, 0], targets, known)
        odds = _odds(targets, complete, weights)

        def train(hyperparameters: Hyperparameters, sample: TrainingRows) -> tuple[Svm, Blend]:
            svm, held_out = fit_svm(
                self.features(hyperparameters.reach, sample.rows),
                sample,
                hyperparameters.c,
                hyperparameters.gamma,
            )
            sure = known[sample.rows]
            return svm, fit_blend(
                prior[sample.rows[sure], 0], held_out[sure], sample.truth[sure], examples, odds
            )

        few = targets.sample(weights, _MOST_ROWS_TO_TUNE)
        hyperparameters = choose(
            self.given, _DEFAULT, lambda trial: train(trial, few)[1].log_loss, 0.4 * examples**0.5
        )
        svm, blend = train(hyperparameters, targets.sample(weights, _MOST_ROWS))

        moments = np.arange(wanted.start, wanted.stop, 2)
        # A gap that only seemed annotated in full may hide a stroke: ask the machine that never saw it.
        guessed = (complete & ~targets.certain)[moments] & (examples > 1)
        machines = np.where(guessed, targets.blocks_of(moments), -1)
        scores = svm.scores(self.features(hyperparameters.reach, moments))[np.arange(len(moments)), machines]
        inside = blend.logits(prior[:, 0], resample(np.arange(len(targets)), moments, scores))
        edges = edge_logits(prior, self._edge_features, targets, known, min(1, blend.of_prior / 0.8))
        durations, logits = Durations.of(targets.strokes), np.column_stack([inside, *edges])
        # The examples stand as they are, so what lies next to them is judged with that in mind.
        logits[targets.truth, 0] = 3
        logits[targets.near(3) & ~targets.truth, 0] -= 6 * max(0, 1 - 3 * durations.adjoining)
        trust = blend.of_prior / (blend.of_prior + blend.of_svm + 1e-9)
        return Prediction(*self._decode(logits, durations, wanted), hyperparameters, lag, trust)

    def _weights(self, prior: Array, targets: Targets, known: Mask) -> Array:
        """How much each moment counts in training."""
        # Long pauses must not crowd out the movements that are no strokes, which are the hard cases.
        idle, busy = (known & ~targets.truth & side for side in (self._still, ~self._still))
        weights = np.where(idle, min(1, max(busy.sum(), targets.truth.sum() / 2) / (idle.sum() + 1)), known)
        # Unlabelled time may hide strokes. It counts faintly as none, and only where the prior sees none.
        unlabelled = expit(-2 * prior) * ~known * ~targets.ignored
        faint: Array = unlabelled * min(0.06, targets.truth.sum() / 4 / (unlabelled.sum() + 1))
        return weights + faint

    def _decode(self, logits: Array, durations: Durations, wanted: slice) -> tuple[Array, Array]:
        biased = logits[wanted].copy()
        biased[:, 0] += self._bias[wanted]
        strokes, probability = decode(biased, durations)
        if self._sensitivity_bias:
            biased[:, 0] += self._sensitivity_bias
            strokes, _ = decode(biased, durations)
        return strokes + wanted.start, np.pad(probability, (wanted.start, len(logits) - wanted.stop))


def _odds(targets: Targets, complete: Mask, weights: Array) -> float:
    """Of a stroke, among the examples that follow time annotated in full. Few of them say little."""
    lengths = np.diff(targets.strokes[targets.follow(complete)])
    return float((lengths.sum() + 30) / (weights @ (complete & ~targets.truth) + 60))
