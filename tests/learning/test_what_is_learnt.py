"""What the default learner makes of examples, on the keypoints of the drawn figure's gestures."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from elan_strokes import Quality, Settings, Span
from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.scores import score, work_left
from elan_strokes.core.arrays import means
from elan_strokes.core.timeline import Cover, union
from elan_strokes.demo.gestures import Gestures
from elan_strokes.learning.network import shipped_network
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.proposing import propose
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.channels import describe
from elan_strokes.tracking.keypoint_tracks import tracks_from_keypoints

END = 180_000
LATER = [Span(END // 2, END)]
GESTURES = Gestures(END, 7, "right")
STROKES = [move.span for move in GESTURES.moves if move.span.label == "stroke"]
WHOLE = union(move.span for move in GESTURES.moves)
SCRATCHES = [Span(span.end + 200, span.end + 900) for span in WHOLE[1::2]]


@cache
def recorded(rate=25, scratching=False):
    times = np.arange(0, END, 1000 / rate)
    points = {}
    for side, sign in (("right", -1), ("left", 1)):
        places = np.array([GESTURES.place(side, time) for time in times])
        points[f"{side}_wrist"] = np.column_stack([sign * places.real, places.imag])
        points[f"{side}_shoulder"] = np.tile((sign * 0.14, 0.44), (len(times), 1))
    if scratching:
        points["left_wrist"][:, 1] = 0.4
        for span in SCRATCHES:
            during = (span.start <= times) & (times < span.end)
            points["left_wrist"][during, 1] += 0.06 * np.sin((times[during] - span.start) / 700 * 6 * np.pi)
    return Recording(Path("drawn.csv"), tracks_from_keypoints(times, [points]), frame_ms=1000 / rate)


def run(examples=(), recording=None, rejected=(), estimate=False, **settings):
    recording, method = recording or recorded(), Method(Settings(**settings))
    examples = replace(read_examples(examples), rejected=tuple(rejected))
    subject = recording.subject_of(examples, method.settings)
    return propose(recording, examples, subject, method, estimate=estimate)


def found(result):
    return [proposal.span for proposal in result.proposals]


def kappa(reference, result):
    return score(reference, found(result), LATER).frames.kappa


@pytest.mark.parametrize(("units", "name"), [(STROKES, "strokes"), (WHOLE, "whole gestures")])
def test_five_examples_choose_the_unit(units, name):
    result = run(units[:5])
    assert f"general model of {name}" in result.methods
    assert kappa(units, result) > 0.7


def test_the_context_grows_with_the_examples_length():
    assert run(WHOLE[:5]).settings.context_size > 2 * run(STROKES[:5]).settings.context_size
    assert run(WHOLE[:5], context_size=400).settings.context_size == 400


@pytest.mark.parametrize("extreme", [{"svm_gamma": 100}, {"svm_c": 1e5}, {"context_size": 0}, {}])
@pytest.mark.filterwarnings("error")
def test_extreme_settings_and_one_very_long_example_still_give_a_result(extreme):
    assert run([Span(5000, 60_000)], **extreme).settings.context_size <= 4000


def test_a_unit_can_be_asked_for_without_examples():
    strokes, gestures, signs = (run(unit=unit) for unit in ("auto", "gestures", "signs"))
    assert kappa(STROKES, strokes) > 0.6 > kappa(STROKES, gestures)
    assert kappa(WHOLE, gestures) > 0.6 > kappa(WHOLE, strokes)
    assert any("what signs look like" in sentence for sentence in signs.summary)


def test_the_network_alone_tells_strokes_from_the_phases_around_them():
    """It has never seen this figure, whose gestures come from another generator."""
    signals = describe(recorded().tracks.people[0], "both")
    inside, *edges = shipped_network().decision_function(signals)["strokes"].T
    for label in ("preparation", "stroke", "hold", "retraction"):
        spans = recorded().samples([move.span for move in GESTURES.moves if move.span.label == label])
        assert np.mean((means(inside, spans + 1) > 0) == (label == "stroke")) > 0.85
    for edge, times in zip(edges, recorded().samples(STROKES).T, strict=True):
        peaks = edge.take(times[:, None] + np.arange(-8, 9), mode="clip").argmax(axis=1) - 8
        assert np.mean(abs(peaks - np.median(peaks)) <= 1) > 0.8
        assert 0 <= np.median(peaks) <= 2


def test_false_alarms_get_less_confidence_than_strokes():
    proposals = run(STROKES[:5], recorded(scratching=True), sensitivity=1).proposals
    right = [2 * Cover(STROKES).overlap(each.span) > each.span.duration for each in proposals]
    assert roc_auc_score(right, [each.confidence for each in proposals]) > 0.9


def test_sensitivity_drops_and_adds_doubtful_proposals_and_leaves_the_probability():
    shy, plain, eager = (run(recording=recorded(scratching=True), sensitivity=s) for s in (0.2, 0.5, 0.9))
    assert set(found(shy)) < set(found(plain)) < set(found(eager))
    assert np.array_equal(eager.curves.probability, plain.curves.probability, equal_nan=True)


def test_more_examples_leave_less_to_correct():
    few, many = (work_left(STROKES, found(run(STROKES[:n])), LATER, 80).share for n in (2, 25))
    assert many < min(few, 0.15)


@pytest.mark.parametrize(("rate", "step"), [(25, 40), (50, 20), (100, 10)])
def test_boundaries_lie_on_the_recordings_own_frames(rate, step):
    times = [t for span in found(run(STROKES[:20], recorded(rate))) for t in (span.start, span.end)]
    assert np.gcd.reduce(times) == step


def test_rejections_teach_even_without_examples():
    recording, scratches = recorded(scratching=True), Cover(SCRATCHES)

    def wrong(result):
        return [span for span in found(result) if 2 * scratches.overlap(span) > span.duration]

    before = run(recording=recording)
    after = run(recording=recording, rejected=wrong(before)[:3])
    assert len(wrong(before)) > 10
    assert len(wrong(after)) < len(wrong(before)) / 4
    assert kappa(STROKES, after) > kappa(STROKES, before)
    assert "3 places from which proposals had been removed" in after.methods


def test_the_expected_quality_is_a_range_in_words():
    result = run(STROKES[:12], estimate=True)
    low, high = result.quality.kappa_range
    assert low < kappa(STROKES, result) <= high
    assert f"kappa of {low:.2f} to {high:.2f}" in result.summary[-1]
    assert "of 10 proposals to be false alarms" in result.summary[-1]


def test_ranges_narrow_with_more_examples_but_never_close():
    few, many = (Quality(count, 0.75, 0.5, 0.5) for count in (8, 8000))
    assert few.range_of(0.75) == (0.5, 0.9)
    assert many.range_of(0.75) == (0.6, 0.9)
    assert few.range_of(1) == (0.8, 1)
    assert few.kappa_range[0] < many.kappa_range[0] < 0.45 < 0.55 < many.kappa_range[1] < few.kappa_range[1]
