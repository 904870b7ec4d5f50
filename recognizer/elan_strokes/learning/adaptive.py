"""The default learner: an SVM on the user's examples, with the prior as far as they bear it out."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from elan_strokes.arrays import Array, Mask, ahead, resample
from elan_strokes.learning.decoding import Rhythm, decode
from elan_strokes.learning.evidence import Evidence
from elan_strokes.learning.features import CONTEXT, GENERAL, SIGNALS, around_edges, in_context
from elan_strokes.learning.logistic import balanced, fit_logistic, with_constant
from elan_strokes.learning.outcome import Outcome
from elan_strokes.learning.prior import Prior, targets
from elan_strokes.learning.svm import Sample, Tuning, choose, fit_svm

_DEFAULT = Tuning(CONTEXT, 1.0, 0.003)
_MOST_ROWS, _MOST_ROWS_TO_TUNE = 1600, 600
BLEND = (0.8, 1.0, 0.0)
SPREAD = (0.5, 1.2, 0.3)
UNL = 0.3
BOWN = 0.45
BR = 0.4
MARGIN = 0.3
LAGSD = 5
ALONE = 1.2
STACK = 3
ETRUST = 0.3


class AdaptiveLearner:
    def __init__(
        self, signals: Array, visible: Mask, prior: Prior, given: Tuning, sensitivity: float
    ) -> None:
        self.visible, self.given = visible, given
        self.eagerness = 6 * (sensitivity - 0.5)
        self.prior = prior.logits(signals)
        self.edge_features = around_edges(signals[:, : len(GENERAL)])
        self.features = cache(lambda reach: in_context(signals, reach))
        self.suspects = decode(self.prior * (ALONE, 1, 1) - (0.5, 0, 0), Rhythm())[0]

    def complete(self, evidence: Evidence) -> Mask:
        complete: Mask = (evidence.certain | evidence.full_gaps(self.suspects)) & ~evidence.ignored
        return complete

    def learn(self, evidence: Evidence, start: int, end: int) -> Outcome:
        if not len(evidence.strokes):
            return self._decode(self.prior * (ALONE, 1, 1), Rhythm(), start, end, self.given, 0, 1.0)
        lag = find_lag(self.prior, evidence)
        prior = ahead(self.prior, -lag)
        full = evidence.full_gaps(self.suspects)
        known = (evidence.certain | evidence.near() | full) & ~evidence.ignored
        weights = _weights(prior[:, 0], evidence, known)
        count = len(evidence.strokes)

        def blend(sample: Sample, held_out: Array) -> tuple[Array, float]:
            sure = known[sample.rows]
            x, truth = with_constant(prior[sample.rows, 0], held_out)[sure], sample.truth[sure]
            weight = balanced(truth) * STACK * count
            coefficients = fit_logistic(x, truth, weight, np.array(BLEND), np.array(SPREAD))
            coefficients[:2] = coefficients[:2].clip(min=0)
            logits = x @ coefficients
            return coefficients, -float(weight @ (np.logaddexp(0, logits) - truth * logits))

        def train(tuning: Tuning, sample: Sample):
            return fit_svm(self.features(tuning.reach)[sample.rows], sample, tuning.c, tuning.gamma)

        small = evidence.sample(weights, _MOST_ROWS_TO_TUNE)
        tuning = choose(
            self.given, _DEFAULT, lambda t: blend(small, train(t, small)[1])[1], MARGIN * count**0.5
        )
        sample = evidence.sample(weights, _MOST_ROWS)
        svm, held_out = train(tuning, sample)
        (of_prior, of_svm, bias), _ = blend(sample, held_out)

        moments = np.arange(max(0, start - 100), min(len(evidence), end + 100), 2)
        # In gaps that were only guessed to be empty, ask the machine that was not told so.
        blocks = np.searchsorted(evidence.block_edges(4), moments, side="right")
        machine = np.where((full & ~evidence.certain)[moments] & (count > 1), blocks, -1)
        scores = svm.scores(self.features(tuning.reach)[moments])[np.arange(len(moments)), machine]
        inside = of_prior * prior[:, 0] + of_svm * resample(np.arange(len(evidence)), moments, scores) + bias
        complete = (evidence.certain | full) & ~evidence.ignored
        share = (evidence.truth.sum() + 50) / ((complete | evidence.truth).sum() + 100)
        if evidence.certain.any():
            inside += BR * np.log(np.clip(share / (1 - share), 0.2, 2))
        edges = self._edges(prior, evidence, known, min(1, of_prior / BLEND[0]))
        trust = of_prior / (of_prior + of_svm + 1e-9)
        return self._decode(
            np.column_stack([inside, *edges]), Rhythm.of(evidence.strokes), start, end, tuning, lag, trust
        )

    def _edges(self, prior: Array, evidence: Evidence, known: Mask, trust: float) -> list[Array]:
        edges = []
        for part, truth in enumerate(targets(evidence.strokes, len(evidence))[1:], 1):
            rows = np.flatnonzero(known)
            rows = np.union1d(rows[:: 1 + len(rows) // 4000], np.flatnonzero(truth & known))
            x = with_constant(prior[rows, part], self.edge_features[rows])
            expected, spread = np.zeros(x.shape[1]), np.full(x.shape[1], BOWN)
            expected[0], spread[0] = trust, ETRUST
            c = fit_logistic(x, truth[rows], balanced(truth[rows]) * len(evidence.strokes), expected, spread)
            edges.append(c[0] * prior[:, part] + self.edge_features @ c[1:-1].astype(np.float32) + c[-1])
        return edges

    def _decode(
        self, logits: Array, rhythm: Rhythm, start: int, end: int, tuning: Tuning, lag: int, trust: float
    ) -> Outcome:
        first, last = max(0, start - 100), min(len(logits), end + 100)
        eager = logits[first:last] + (self.eagerness, 0, 0)
        eager[~self.visible[first:last], 0] = -50
        strokes, probability = decode(eager, rhythm)
        return Outcome(
            strokes + first,
            np.pad(probability, (first, len(logits) - last)),
            logits[:, 0],
            tuning,
            lag,
            trust,
        )


def find_lag(prior: Array, evidence: Evidence) -> int:
    """By how many samples the examples trail what the prior sees."""
    inside, beside = np.flatnonzero(evidence.truth), np.flatnonzero(evidence.near(12) & ~evidence.truth)
    starts, ends = evidence.strokes.T

    def fit(lag: int) -> float:
        def mean(moments: Array, part: int) -> float:
            return float(prior[:, part].take(moments - lag, mode="clip").sum()) / max(1, len(moments))

        contrast = mean(inside, 0) - mean(beside, 0) + (mean(starts, 1) + mean(ends, 2)) / 2
        return len(starts) * contrast - (lag / LAGSD) ** 2 / 2

    return max(range(-8, 13), key=fit)


def _weights(prior: Array, evidence: Evidence, known: Mask) -> Array:
    truth = evidence.truth[known]
    trust, _ = fit_logistic(
        with_constant(prior[known]),
        truth,
        balanced(truth) * STACK * len(evidence.strokes),
        np.array([1.0, 0]),
        np.array([0.5, 1]),
    )
    unlabelled = expit(-2 * max(0, trust) * prior) ** NW * ~known * ~evidence.ignored
    unlabelled *= min(UNL, UNL2 * evidence.truth.sum() / (unlabelled.sum() + 1e-9))
    return np.where(known, 1, unlabelled)


NW = 1
UNL2 = 1
