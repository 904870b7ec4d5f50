"""The learner's parts, on numbers whose right answer can be worked out."""

from functools import reduce

import numpy as np
import pytest
from sklearn.svm import SVC

from elan_strokes.core.arrays import runs, smooth
from elan_strokes.learning.decoding import decode, whole
from elan_strokes.learning.durations import Durations
from elan_strokes.learning.habits import Lag, find_lag
from elan_strokes.learning.learner import Prediction
from elan_strokes.learning.logistic import fit_logistic, with_intercept
from elan_strokes.learning.network import Layer, shipped_network
from elan_strokes.learning.parameters import Parameters
from elan_strokes.learning.prior import Prior, shipped_priors
from elan_strokes.learning.review_next import review_next
from elan_strokes.learning.semi_markov import posteriors
from elan_strokes.learning.strength import strengths_of
from elan_strokes.learning.stroke_types import stroke_types
from elan_strokes.learning.svm import fit_ridge, fit_svm
from elan_strokes.learning.targets import Targets, of_both_classes, part_masks
from elan_strokes.learning.training import TrainingSet
from elan_strokes.learning.units import choose_unit
from elan_strokes.signals.channels import FINGERS, SIGNALS, has_fingers, signal
from elan_strokes.signals.context import PLACES, Context

USUAL = Durations(17, 0.6)


def logits_for(strokes, count, strength=3.0):
    return np.where(part_masks(np.array(strokes), count), strength, -strength)


def found_in(logits, durations=USUAL, sensitivity=0.5):
    return decode(logits, durations, Parameters(), sensitivity)[0]


def targets(strokes, count):
    nowhere = np.zeros(count, bool)
    return Targets(np.array(strokes), nowhere, nowhere, ~nowhere, nowhere, nowhere)


def test_posteriors_equal_the_sum_over_all_ways():
    inside, start, end = np.random.default_rng(0).normal(size=(3, 7))
    lengths = np.array([-1.0, 0.5, -0.3])

    def ways(moment, since=9):
        if moment == 7:
            yield 0.0, []
            return
        yield from ways(moment + 1, since + 1)
        for last in range(moment + 1, min(7, moment + 3) + 1):
            own = (
                start[moment]
                + inside[moment:last].sum()
                + np.append(end, 0)[last]
                + lengths[last - moment - 1]
            )
            yield from (
                (own + rest - 1.5 * (since < 2), [*range(moment, last), *covered])
                for rest, covered in ways(last, 0)
            )

    expected = sum(np.exp(score) * np.isin(range(7), covered) for score, covered in ways(0))
    expected /= sum(np.exp(score) for score, _ in ways(0))
    walled = np.column_stack([np.pad(inside, 12, constant_values=-60), np.pad(start, 12), np.pad(end, 12)])
    found = posteriors(walled, np.exp(lengths), np.exp([-1.5, -1.5])).inside[12:-12]
    assert found == pytest.approx(expected, abs=1e-3)


def test_strokes_are_whole_across_the_decoders_windows():
    strokes = [[start, start + 15] for start in range(30, 2900, 47)]
    assert whole(found_in(logits_for(strokes, 3000))).tolist() == strokes


def test_certainty_over_a_long_time_does_not_overflow():
    strokes = [[start, start + 400] for start in range(30, 2500, 500)]
    found = found_in(logits_for(strokes, 3000, 1000.0), Durations(400, 0.3))
    assert abs(found - strokes).max() <= 28  # The width of an edge.


def test_a_flicker_is_neither_a_stroke_nor_a_gap():
    logits = logits_for([[40, 60]], 200)
    logits[[49, 50], 0], logits[[120, 121], 0] = -3, 3
    assert whole(found_in(logits)).tolist() == [[40, 60]]


def test_back_to_back_strokes_stay_apart_for_an_annotator_who_has_them():
    strokes = np.array([[start, start + 12] for start in range(20, 140, 12)])
    found = found_in(logits_for(strokes, 200), USUAL.fitted_to(strokes))
    assert abs(found - strokes).max() <= 1
    assert (found[1:, 0] >= found[:-1, 1]).all()


def test_a_boundary_may_lie_between_samples():
    early, late = (smooth(logits_for([[start, 60]], 200), 1) for start in (40, 41))
    (first, _), (between, _), (last, _) = (found_in(each)[0] for each in (early, (early + late) / 2, late))
    assert last - first == pytest.approx(1, abs=0.05)
    assert between - first == pytest.approx(0.5, abs=0.15)


def test_sensitivity_adds_strokes_and_moves_none():
    logits = smooth(np.random.default_rng(0).normal(size=(4000, 3)), 4) * 8 - (0.5, 1, 1)
    found = [set(map(tuple, found_in(logits, sensitivity=each))) for each in (0, 0.3, 0.5, 0.7, 1)]
    assert found[0] < found[1] < found[2] < found[3] < found[4]
    assert (np.diff(np.ravel(sorted(found[4]))) >= 0).all()


@pytest.mark.parametrize("lag", [(-4, -4), (0, 0), (7, 7), (1, 6), (3, -2)])
def test_starts_and_ends_each_have_their_lag(lag):
    strokes = np.array([[start, start + 16] for start in range(30, 500, 60)])
    logits = logits_for(strokes, 600)
    assert find_lag(logits, strokes + lag, 17, 4) == pytest.approx(lag, abs=1)
    assert (runs(Lag(*lag).applied_to(logits)[:, 0] > 0) == strokes + lag).all()


def test_examples_that_fit_a_gesture_only_with_both_ends_cut_off_are_strokes():
    of_strokes, of_gestures = shipped_priors()[:2]
    strokes = np.array([[start, start + 40] for start in range(50, 600, 120)])
    evident = {of_strokes: logits_for(strokes, 700, 1.5), of_gestures: logits_for(strokes, 700)}
    wider = evident | {of_gestures: logits_for(strokes + np.array([-10, 8]), 700)}
    assert choose_unit(evident, targets(strokes, 700), Parameters()).prior is of_gestures
    assert choose_unit(wider, targets(strokes, 700), Parameters()).prior is of_strokes


def test_a_prior_is_a_weighted_sum_of_the_context_and_survives_being_stored():
    context = Context(np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32))
    coef = np.random.default_rng(1).normal(size=(len(PLACES), 4, 3))
    expected = context.features(20, np.arange(300)) @ coef.reshape(-1, 3)
    assert context.weighted_sum(20, coef) == pytest.approx(expected, abs=1e-4)
    for prior in shipped_priors():
        assert (Prior.from_table(prior.as_table()).coef == prior.coef).all()


def test_a_layer_is_a_convolution_with_spaced_taps():
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(50, 1)), rng.normal(size=3)
    expected = np.correlate(values[:, 0], np.insert(weights, (1, 1, 2, 2), 0), "same") + 2
    assert Layer(weights[:, None, None], np.array([2.0]), 3).respond(values)[:, 0] == pytest.approx(expected)


def test_the_network_judges_a_moment_alike_wherever_it_lies_in_a_long_recording():
    signals = smooth(np.random.default_rng(0).normal(size=(3000, len(SIGNALS))), 3).astype(np.float32) * 3
    entire, later = (shipped_network().decision_function(signals[start:]) for start in (0, 500))
    for unit in ("strokes", "gestures"):
        assert entire[unit].std(axis=0).min() > 0.3
        assert later[unit][40:] == pytest.approx(entire[unit][540:], abs=1e-3)


def test_gaps_count_as_annotated_only_if_few_strokes_of_the_prior_were_skipped():
    prior_strokes = np.array([[start, start + 15] for start in range(30, 1800, 60)])
    opening, scattered = (
        targets(given, 1900).full_gaps(prior_strokes) for given in (prior_strokes[:6], prior_strokes[::3])
    )
    assert opening[:330].sum() == 330 - 5 * 15
    assert not opening[330:].any()
    assert not scattered.any()


@pytest.mark.parametrize("fingers", [(True, True), (True, False), (False, True), (True, False, True)])
def test_fingers_are_learnt_from_only_if_every_recording_shows_them(fingers):
    def training_set(shown):
        signals = np.tile([float(shown or name not in FINGERS) for name in SIGNALS], (100, 1))
        return TrainingSet(signals, targets([[20, 40]], 100), [])

    parts = list(map(training_set, fingers))
    joined = reduce(TrainingSet.followed_by, parts)
    assert has_fingers(joined.signals) == all(fingers)
    assert signal(joined.signals, "speed").sum() == 100 * len(fingers)
    assert tuple(has_fingers(part.signals) for part in parts) == fingers


def test_a_very_long_sign_is_no_surer_than_a_usual_one():
    prediction = Prediction(np.empty((0, 2)), np.ones(700), np.ones((700, 3)), unit="signs")
    flicker, usual, endless = strengths_of(prediction, np.array([[0, 2], [10, 20], [30, 680]]))
    assert flicker < usual == pytest.approx(endless)


def test_the_sample_is_bounded_and_held_out_in_whole_blocks():
    known = targets([[start, start + 15] for start in range(30, 90_000, 60)], 90_000)
    rows = of_both_classes(np.ones(90_000), known.truth, 1000)
    assert len(rows) == 1000
    assert known.truth[rows].sum() == 500
    assert np.count_nonzero(np.diff(known.folds_of(np.sort(rows)))) == 3


def test_the_svm_is_scikit_learns_and_holds_folds_out():
    features = np.random.default_rng(0).normal(size=(120, 4)).astype(np.float32)
    y, folds = features[:, 0] * features[:, 1] > 0, np.arange(120) // 40
    svm, plain = fit_svm(features, y, 2.0, 0.3, folds, 3), SVC(C=2.0, gamma=0.3, class_weight="balanced")
    assert svm.decision_function(features)[:, 0] == pytest.approx(
        plain.fit(features, y).decision_function(features), abs=0.05
    )
    assert svm.decision_function(features, folds)[:40, 0] == pytest.approx(
        plain.fit(features[40:], y[40:]).decision_function(features[:40]), abs=0.05
    )


def test_the_ridge_regression_scores_a_fold_without_seeing_it():
    features = np.random.default_rng(0).normal(size=(300, 2)).astype(np.float32)
    y, folds = np.sin(2 * features), np.arange(300) // 100
    flipped = np.where(folds[:, None] == 0, -y, y)
    ridge, held_out = fit_ridge(features, flipped, 0.01, features[::3], 0.5, folds, 3)
    assert abs(held_out - y)[:100].mean() < 0.05
    assert ridge.decision_function(features, folds) == pytest.approx(held_out, abs=0.01)


def test_data_overrule_a_confident_wrong_belief():
    x = np.linspace(-20, 20, 400)
    slope, _ = fit_logistic(with_intercept(x), x < 0, np.ones(400), np.array([3.0, 0]), np.ones(2))
    assert slope < -0.5


def test_review_goes_where_the_doubt_is_and_cuts_no_stroke():
    probability, settled = np.zeros(1000), np.arange(1000) < 300
    probability[100:175] = probability[600:675] = 0.5
    assert review_next(probability, np.array([[660, 690]]), settled, 3).tolist() == [[600, 690]]


def test_types_are_told_apart_only_when_that_works():
    strokes = np.array([[start, start + 10] for start in range(10, 600, 30)])
    signals = np.zeros((700, 2))
    for start, end in strokes[::2]:
        signals[start:end, 0] = 3
    assert stroke_types(signals, strokes, ["beat", "iconic"] * 10, strokes[:2]) == ["beat", "iconic"]
    assert stroke_types(0 * signals, strokes, ["beat"] * 4 + ["iconic"] * 16, strokes[:2]) == ["", ""]
    assert stroke_types(signals, strokes, [f"GLOSS{n}" for n in range(20)], strokes[:2]) == ["", ""]
