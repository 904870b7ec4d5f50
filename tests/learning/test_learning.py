"""The learner's parts, on numbers whose right answer can be worked out."""

import numpy as np
import pytest
from sklearn.svm import SVC

from elan_strokes.learning import decoding
from elan_strokes.learning.decoding import Durations, decode
from elan_strokes.learning.habits import find_lag
from elan_strokes.learning.logistic import fit_logistic, with_constant
from elan_strokes.learning.prior import part_masks
from elan_strokes.learning.review_next import review_next
from elan_strokes.learning.stroke_types import stroke_types
from elan_strokes.learning.svm import Hyperparameters, TrainingRows, choose, fit_svm
from elan_strokes.learning.targets import Targets


def logits_for(strokes, count, strength=3):
    return (
        np.column_stack(
            [np.where(part, strength, -strength) for part in part_masks(np.array(strokes), count)]
        )
        * 1.0
    )


def targets(strokes, count):
    nowhere = np.zeros(count, bool)
    return Targets(np.array(strokes), nowhere, nowhere, ~nowhere)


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
    walled = [np.pad(inside, 5, constant_values=-60), np.pad(start, 5), np.pad(end, 5)]
    assert decoding.posteriors(*walled, lengths, 2, -1.5)[0][5:-5] == pytest.approx(expected, abs=1e-6)


def test_strokes_are_whole_across_the_decoders_windows():
    strokes = [[start, start + 15] for start in range(30, 1900, 47)]
    found, _ = decode(logits_for(strokes, 2000), Durations())
    assert abs(found - strokes).max() <= 1


def test_a_flicker_is_neither_a_stroke_nor_a_gap():
    logits = logits_for([[40, 60]], 200)
    logits[[49, 50], 0], logits[[120, 121], 0] = -3, 3
    (found,), _ = decode(logits, Durations())
    assert abs(found - [40, 60]).max() <= 1


def test_back_to_back_strokes_stay_apart_for_an_annotator_who_has_them():
    strokes = np.array([[start, start + 12] for start in range(20, 140, 12)])
    found, _ = decode(logits_for(strokes, 200), Durations.of(strokes))
    assert abs(found - strokes).max() <= 1


@pytest.mark.parametrize("lag", [-4, 0, 7])
def test_the_lag(lag):
    strokes = np.array([[start, start + 15] for start in range(30, 500, 60)])
    assert find_lag(logits_for(strokes, 600), targets(strokes + lag, 600)) == lag


def test_gaps_count_as_annotated_only_if_few_suspects_were_skipped():
    prior_strokes = np.array([[start, start + 15] for start in range(30, 1800, 60)])
    opening, scattered = (
        targets(given, 1900).full_gaps(prior_strokes) for given in (prior_strokes[:6], prior_strokes[::3])
    )
    assert opening[:330].sum() == 330 - 5 * 15
    assert not opening[330:].any()
    assert not scattered.any()


def test_the_sample_is_bounded_and_held_out_in_whole_blocks():
    known = targets([[start, start + 15] for start in range(30, 90_000, 60)], 90_000)
    sample = known.sample(np.ones(90_000), 1000)
    assert len(sample.rows) == 1000
    assert sample.truth.sum() == 500
    in_order = sample.blocks[np.argsort(sample.rows)]
    assert np.count_nonzero(np.diff(in_order)) == 3


def test_the_svm_is_scikit_learns_and_holds_blocks_out():
    features = np.random.default_rng(0).normal(size=(120, 4)).astype(np.float32)
    truth, blocks = features[:, 0] * features[:, 1] > 0, np.arange(120) // 40
    svm, held_out = fit_svm(features, TrainingRows(np.arange(120), truth, blocks), 2.0, 0.3)
    plain = SVC(C=2.0, gamma=0.3, class_weight="balanced")
    assert svm.scores(features)[:, -1] == pytest.approx(
        plain.fit(features, truth).decision_function(features), abs=0.05
    )
    assert held_out[:40] == pytest.approx(
        plain.fit(features[40:], truth[40:]).decision_function(features[:40]), abs=0.05
    )


def test_only_open_settings_are_chosen_and_only_for_a_clear_gain():
    def log_loss(hyperparameters):
        return (
            -5 * np.log(hyperparameters.c)
            - 5 * np.log(hyperparameters.gamma)
            + 0.1 * np.log(hyperparameters.reach)
        )

    assert choose({"gamma": 0.5}, Hyperparameters(20, 1, 0.003), log_loss, margin=1) == Hyperparameters(
        20, 4, 0.5
    )


def test_data_overrule_a_confident_wrong_belief():
    x = np.linspace(-20, 20, 400)
    slope, _ = fit_logistic(with_constant(x), x < 0, np.ones(400), np.array([3.0, 0]), np.ones(2))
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
    assert stroke_types(0 * signals, strokes, ["beat"] * 4 + ["iconic"] * 16, strokes[:2]) == ["iconic"] * 2
    assert stroke_types(signals, strokes, [f"GLOSS{n}" for n in range(20)], strokes[:2]) == ["", ""]
