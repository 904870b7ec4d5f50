"""The default learner: machines fitted to the user's examples, with a prior as far as they bear it out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from elan_strokes.core.arrays import Array, Mask, resample
from elan_strokes.learning.blend import fit_blend
from elan_strokes.learning.decoding import NEVER, decode, whole
from elan_strokes.learning.durations import Durations
from elan_strokes.learning.general_model import general_logits
from elan_strokes.learning.learner import Prediction
from elan_strokes.learning.network import Network
from elan_strokes.learning.own_model import OwnModel
from elan_strokes.learning.parameters import USUAL_LENGTH, Parameters
from elan_strokes.learning.prior import Prior, by_unit
from elan_strokes.learning.svm import Hyperparameters, Overrides, fit_svm
from elan_strokes.learning.targets import Targets, of_both_classes, typical_length
from elan_strokes.learning.units import choose_unit
from elan_strokes.signals.channels import FIRST_FINGER, has_fingers, signal, stillness
from elan_strokes.signals.context import Context

_MARGIN = 100
"""Samples decoded beyond the wanted stretch, so that a stroke at its end is seen whole."""
_SCORES_IN_A_STROKE, _LONGEST_STRIDE = 5, 3
"""The machines score so many moments of a typical stroke. Those between are interpolated."""
_WRONG_HAND_IN_PRIOR, _WRONG_HAND = -5, -3
"""Log odds where only the hand moves that the tier is not about. Examples can outweigh the first."""
_IN_EXAMPLE, _BESIDE_EXAMPLE = 3, -6
"""Log odds. The examples stand as they are, so what lies next to them is judged with that in mind."""
_FAINTEST, _FAINT_SHARE = 0.06, 0.25
"""The most that an unlabelled moment weighs, and that all of them do against the examples."""
_ORDINARY_ODDS = (0.3, 0.75)
"""Kappa is best with the classes about even, so only odds of a stroke beyond these shift the result."""
_BIAS_IN_GAPS = 0.75
"""Log odds for a stroke in a gap. To take a skipped one for none does more harm than to doubt a gap."""
_MOST_REJECTED_ROWS = 600
_WIDEST_REACH = 100
"""Samples. Four seconds away, nothing tells about a boundary."""


class AdaptiveLearner:
    def __init__(
        self,
        signals: Array,
        visible: Mask,
        priors: Sequence[Prior],
        network: Network,
        parameters: Parameters,
        given: Overrides,
        sensitivity: float,
    ) -> None:
        self._parameters, self._given, self._sensitivity = parameters, given, sensitivity
        # Signals that are 0 throughout would only cost time.
        self._context = Context(signals if has_fingers(signals) else signals[:, :FIRST_FINGER].copy())
        self._still = stillness(signals)
        wrong_hand = signal(signals, "wrong_hand")
        self._bias = np.where(visible, _WRONG_HAND * wrong_hand, NEVER)
        usable = by_unit(priors, signals[visible]).values()
        self._logits = general_logits(signals, self._context, usable, network, parameters)
        for logits in self._logits.values():
            logits[:, 0] += _WRONG_HAND_IN_PRIOR * wrong_hand
        self._prior_strokes: dict[Prior, Array] = {}

    def complete(self, targets: Targets) -> Mask:
        return self._complete(targets, choose_unit(self._logits, targets, self._parameters).prior)

    def features(self, reach: float, moments: Array) -> Array:
        return self._context.features(reach, moments)

    def learn(self, targets: Targets, start: int, end: int) -> Prediction:
        wanted = np.arange(max(0, start - _MARGIN), min(len(targets), end + _MARGIN))
        prior, lag = choose_unit(self._logits, targets, self._parameters)
        durations, examples = prior.design.durations, len(targets.strokes)
        hyperparameters = None
        if examples:
            durations = durations.fitted_to(targets.strokes)
            hyperparameters = self._hyperparameters(durations)
            logits, trust = self._blended(
                lag.applied_to(self._logits[prior]),
                targets,
                self._complete(targets, prior),
                durations,
                wanted,
            )
        else:
            logits, trust = self._logits[prior][wanted], 1.0
            likeness = self._like_the_rejected(prior, targets, wanted)
            if likeness is not None:
                hyperparameters = self._hyperparameters(durations)
                logits -= likeness[:, None] * (logits + self._parameters.rejection_log_odds).clip(min=0)
        logits[:, 0] += self._bias[wanted]
        strokes, probability = decode(logits, durations, self._parameters, self._sensitivity)
        unwanted = (wanted[0], len(targets) - 1 - wanted[-1])
        probability, logits = np.pad(probability, unwanted), np.pad(logits, (unwanted, (0, 0)))
        unit = prior.design.unit
        return Prediction(
            strokes + wanted[0], probability, logits, hyperparameters, examples, unit, lag, trust
        )

    def _hyperparameters(self, durations: Durations) -> Hyperparameters:
        parameters = self._parameters
        reach = round(parameters.reach * (durations.length / USUAL_LENGTH) ** parameters.reach_exponent)
        return Hyperparameters(min(reach, _WIDEST_REACH), parameters.c, parameters.gamma)._replace(
            **self._given
        )

    def _strokes_of(self, prior: Prior) -> Array:
        if prior not in self._prior_strokes:
            strokes, _ = decode(
                self._logits[prior] + (_BIAS_IN_GAPS, 0, 0), prior.design.durations, self._parameters
            )
            self._prior_strokes[prior] = whole(strokes)
        return self._prior_strokes[prior]

    def _complete(self, targets: Targets, prior: Prior) -> Mask:
        # If even with nothing skipped no gap would be added, the prior's strokes need not be decoded.
        possible = (targets.full_gaps(targets.strokes[:0]) & ~targets.certain).any()
        full = targets.full_gaps(self._strokes_of(prior)) if possible else False
        complete: Mask = (targets.certain | full) & ~targets.ignored
        return complete

    def _blended(
        self, prior: Array, targets: Targets, complete: Mask, durations: Durations, wanted: Array
    ) -> tuple[Array, float]:
        """The log odds of each part at the wanted moments, and the prior's share in them."""
        parameters = self._parameters
        known = (complete | targets.near()) & ~targets.ignored | targets.truth
        sample_weight = self._sample_weight(prior[:, 0], targets, known)
        emphasis = np.where(targets.corrected, parameters.correction_weight, 1)
        model = OwnModel(
            self._context, targets, sample_weight * emphasis, self._hyperparameters(durations), parameters
        )

        stride = int(np.clip(durations.length / _SCORES_IN_A_STROKE, 1, _LONGEST_STRIDE))
        moments = wanted[::stride]
        # A gap that only seemed annotated in full may hide a stroke: ask the fits that never saw it.
        guessed = (complete & ~targets.certain)[moments] & (len(targets.strokes) > 1)
        scores = model.decision_function(moments, np.where(guessed, targets.folds_of(moments), -1))
        scores = resample(wanted, moments, scores)

        sure = known[model.rows]
        rows, held_out, y = model.rows[sure], model.held_out[sure], model.y[sure]
        examples = len(targets.strokes)
        inside = fit_blend(
            prior[rows, 0],
            held_out[:, 0],
            y[:, 0],
            parameters.observations * examples,
            parameters.inside_beliefs,
            parameters,
            _unusual_odds(targets, complete, sample_weight),
        )
        logits = [inside.decision_function(prior[wanted, 0], scores[:, 0])]
        # Other tiers show the annotator's habits, but other people move in their own ways.
        theirs = targets.elsewhere[targets.strokes[:, 0]].sum()
        doubt = theirs / examples * parameters.doubt_elsewhere / (parameters.doubt_elsewhere + examples)
        logits[0] += doubt * min(1, 2 * inside.coef[0]) * (prior[wanted, 0] - logits[0])
        # A prior that misses the insides knows no more about the edges.
        belief = parameters.edge_belief
        belief = replace(belief, of_prior=min(belief.of_prior, inside.coef[0]))
        for part in (1, 2):
            edge = fit_blend(prior[rows, part], held_out[:, part], y[:, part], examples, [belief], parameters)
            logits.append(edge.decision_function(prior[wanted, part], scores[:, part]))
        beside = targets.near(min(3, durations.pause))[wanted] * max(0, 1 - 3 * durations.adjoining)
        logits[0] = np.where(targets.truth[wanted], _IN_EXAMPLE, logits[0] + _BESIDE_EXAMPLE * beside)
        return np.column_stack(logits), inside.trust

    def _sample_weight(self, prior: Array, targets: Targets, known: Mask) -> Array:
        # Long pauses must not crowd out the movements that are no strokes, which are the hard cases.
        idle, busy = (known & ~targets.truth & side for side in (self._still, ~self._still))
        weights = np.where(idle, min(1, max(busy.sum(), targets.truth.sum() / 2) / (idle.sum() + 1)), known)
        # Unlabelled time may hide strokes. It counts faintly as none, and only where the prior sees none.
        unlabelled = expit(-2 * prior) * ~known * ~targets.ignored
        faint: Array = unlabelled * min(
            _FAINTEST, _FAINT_SHARE * targets.truth.sum() / (unlabelled.sum() + 1)
        )
        return weights + faint

    def _like_the_rejected(self, prior: Prior, targets: Targets, wanted: Array) -> Array | None:
        """From 0 to 1: how far a moment is like the prior's known mistakes, and unlike its other strokes."""
        predicted = (self._logits[prior][:, 0] > 0) & ~targets.ignored
        wrong = (predicted | targets.corrected) & targets.certain
        if not wrong.any() or not (predicted & ~wrong).any():
            return None
        reach, c, gamma = self._hyperparameters(prior.design.durations)
        rows = of_both_classes(predicted | wrong, wrong, _MOST_REJECTED_ROWS)
        features, moments = self.features(reach, rows), wanted[::2]
        svm = fit_svm(features, wrong[rows], c * self._parameters.rejection_c, gamma)
        typical = svm.decision_function(features[wrong[rows]]).mean()
        scores = svm.decision_function(self.features(reach, moments))[:, 0]
        return resample(wanted, moments, scores / max(typical, 1e-3)).clip(0, 1)


def _unusual_odds(targets: Targets, complete: Mask, sample_weight: Array) -> float:
    """How far the odds of a stroke, in time that is annotated in full, lie beyond the ordinary."""
    inside = np.diff(targets.strokes[targets.follow(complete)]).sum()
    # Two imagined strokes at even odds of one to two, since few examples say little.
    imagined = 2 * typical_length(targets.strokes)
    odds = (inside + imagined) / (sample_weight @ (complete & ~targets.truth) + 2 * imagined)
    return float(odds / np.clip(odds, *_ORDINARY_ODDS))
