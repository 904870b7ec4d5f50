from dataclasses import astuple

import numpy as np
import pytest
from sklearn import metrics

from elan_strokes.core.timeline import Span, Tier
from elan_strokes.evaluation.agreement import Agreement
from elan_strokes.evaluation.disagreements import disagreements_of
from elan_strokes.evaluation.two_tiers import compare_tiers

TYPES = ["beat", "deictic", "iconic"]


def two_coders(seed, count=60):
    """Each misses a tenth of the strokes, is up to 150 ms off, and guesses the type of a fifth."""
    chance = np.random.default_rng(seed)
    starts = 1000 + np.cumsum(chance.integers(1100, 3000, count))
    types = chance.choice(TYPES, count)

    def coder(name):
        spans = (
            Span(
                *(start + np.array([0, 700]) + chance.integers(-150, 150, 2)).tolist(),
                str(label if chance.random() < 0.8 else chance.choice(TYPES)),
            )
            for start, label in zip(starts, types, strict=True)
            if chance.random() < 0.9
        )
        return Tier(name, tuple(spans))

    return coder("a"), coder("b")


def agreement_of(*pairs):
    return Agreement({str(index): compare_tiers(*pair) for index, pair in enumerate(pairs)})


def sampled(tiers):
    """Each tier's label every 40 ms, from the first annotation to the last."""
    start, end = min(t.spans[0].start for t in tiers), max(t.spans[-1].end for t in tiers)
    times = [time for time in range(0, end, 40) if time >= start]
    return [
        [next((s.label for s in t.spans if s.start <= time < s.end), "") for time in times] for t in tiers
    ]


def test_pooled_figures_are_those_of_scikit_learn():
    pairs = [two_coders(0), two_coders(1, 25)]
    agreement = agreement_of(*pairs)
    first, second = np.hstack([sampled(pair) for pair in pairs])
    frames, truth, answer = agreement.score().frames, first != "", second != ""
    assert agreement.kappa.value == frames.kappa == pytest.approx(metrics.cohen_kappa_score(truth, answer))
    expected = metrics.precision_recall_fscore_support(truth, answer, average="binary")[:3]
    assert (frames.precision, frames.recall, frames.f1) == pytest.approx(expected)
    for label, score in agreement.by_label().items():
        assert score.frames.kappa == pytest.approx(metrics.cohen_kappa_score(first == label, second == label))

    overlapping = [(a, b) for one, two in pairs for a in one.spans for b in two.spans if a.overlap(b)]
    first, second = ([span.label for span in side] for side in zip(*overlapping, strict=True))
    labels = agreement.labels
    assert labels.kappa.value == pytest.approx(metrics.cohen_kappa_score(first, second))
    assert labels.same.value == pytest.approx(metrics.accuracy_score(first, second))
    table = [[labels.confusion[row, column] for column in TYPES] for row in TYPES]
    assert table == metrics.confusion_matrix(first, second).tolist()

    ends = [a.end for a, _ in overlapping], [b.end for _, b in overlapping]
    boundary = agreement.boundary("end")
    assert boundary.median.value == metrics.median_absolute_error(*ends)
    assert boundary.mean.value == pytest.approx(metrics.mean_absolute_error(*ends))
    assert boundary.lag.value == np.median(np.subtract(ends[1], ends[0]))


def test_every_figure_and_interval_is_the_same_either_way_round():
    first, second = two_coders(2)
    forth, back = agreement_of((first, second)), agreement_of((second, first))
    assert (forth.kappa, forth.event_f1) == (back.kappa, back.event_f1)
    assert forth.kappa.low < forth.kappa.value < forth.kappa.high
    assert forth.work_left(80) == back.work_left(80, reverse=True)
    assert (forth.labels.same, forth.labels.kappa) == (back.labels.same, back.labels.kappa)
    one, other = forth.boundary("start"), back.boundary("start")
    assert (one.median, one.mean) == (other.median, other.mean)
    assert astuple(one.lag) == pytest.approx((-other.lag.value, -other.lag.high, -other.lag.low))
    for forgiven in (1, 2):
        assert forth.score(forgiven).frames.kappa == back.score(forgiven).frames.kappa
    assert disagreements_of(forth.comparisons["0"], 80) == disagreements_of(back.comparisons["0"], 80)


def test_intervals_hold_the_true_kappa_and_narrow_with_more_strokes():
    truth = agreement_of(two_coders(99, 5000)).kappa
    samples = [agreement_of(two_coders(seed, 30)).kappa for seed in range(40)]
    assert sum(each.low <= truth.value <= each.high for each in samples) >= 35
    assert truth.high - truth.low < 0.04 < np.median([each.high - each.low for each in samples]) < 0.35


def test_figures_with_nothing_to_count_are_none():
    apart = agreement_of((Tier("a", (Span(0, 400),)), Tier("b", (Span(800, 1200),))))
    assert (apart.labels, apart.boundary("start"), apart.kappa.low) == (None, None, None)
    alike = agreement_of((Tier("a", (Span(0, 400, "beat"),)), Tier("b", (Span(40, 400, "beat"),))))
    assert (alike.labels.same.value, alike.labels.kappa) == (1, None)


def test_disagreements_that_overlap_share_one_tier():
    first, second = Tier("a", (Span(0, 2000),)), Tier("b", (Span(0, 1200), Span(1500, 2400)))
    assert disagreements_of(compare_tiers(first, second), 200).spans == (
        Span(0, 1500, "a ends 800 ms later"),
        Span(1500, 2400, "only b"),
    )


def test_label_agreement_is_what_elan_gives_without_unmatched_annotations():
    def coder(name, letters, delay):
        times = range(delay, 2000 * len(letters), 2000)
        return Tier(
            name, tuple(Span(t, t + 700, c * 2) for t, c in zip(times, letters, strict=True) if c != "-")
        )

    labels = agreement_of((coder("a", "bbbbbddddiiiiib-d", 0), coder("b", "bbbdiddbdiiiib-i-", 100))).labels
    # As printed by Calculate Inter-Annotator Reliability in ELAN 7.0, whose table counts each pair twice.
    assert (round(labels.kappa.value, 4), round(labels.same.value, 4)) == (0.5692, 0.7143)
    table = [[2 * labels.confusion[row * 2, column * 2] for column in "bdi"] for row in "bdi"]
    assert table == [[6, 2, 2], [2, 6, 0], [2, 0, 8]]
