"""Whole runs on drawn videos."""

import pickle
import shutil
from dataclasses import replace
from itertools import pairwise

import av
import numpy as np
import pytest

from elan_strokes import Settings, Span, StrokesError, Tier, detect, evaluate
from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.annotations.scores import score
from elan_strokes.core.timeline import Cover, MediaOffset, intersect, shift, subtract, total
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.documents.eaf import Document
from elan_strokes.signals.subject import Subject

PAIR = Scene(70_000, seed=4, people=2, hand="mixed")
STROKES = PAIR.strokes()
WHOLE = Span(0, PAIR.duration_ms)
LATER = Span(STROKES[11].end, WHOLE.end)
ZERO = MediaOffset(0, "as drawn")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(PAIR, tmp_path_factory.mktemp("pair") / "pair.mp4", (426, 240))


@pytest.fixture(scope="module")
def opening(video):
    return run(video, STROKES[:12])


def run(video, examples=(), reviewed=(), linked=ZERO, **settings):
    return detect(video, examples, reviewed=reviewed, linked=linked, settings=Settings(**settings))


def proposed(detection):
    return [Span(s.start, s.end, s.label) for s in detection.strokes if s.source == "proposal"]


def kappa(detection, truth=STROKES, region=(LATER,)):
    return score(truth, proposed(detection), region).frames.kappa


def test_an_annotated_opening_gives_the_rest(opening, video):
    assert kappa(opening) > 0.7
    assert opening.subject == Subject(1, 2, "both")
    assert opening.tiers[0].name == "person1-both"
    assert opening.quality.kappa == pytest.approx(kappa(opening), abs=0.2)
    assert opening.warnings == ()
    assert run(video, STROKES[:12]).tiers == opening.tiers


def test_a_detection_is_plain_data(opening):
    copy = pickle.loads(pickle.dumps(opening))
    assert (copy.tiers, copy.strokes, copy.summary) == (opening.tiers, opening.strokes, opening.summary)
    assert copy.learning_curve()[-1].kappa == opening.quality.kappa


def test_scattered_examples_do_too_but_cannot_count_false_alarms(video):
    detection = run(video, STROKES[::3])
    assert kappa(detection, region=subtract([WHOLE], STROKES[::3])) > 0.6
    assert detection.quality.kappa is None


def test_a_few_reviewed_stretches_do_not_undo_an_annotated_opening(video):
    checked = [Span(50_000, 53_000)]
    assert run(video, [*STROKES[:12], *intersect(STROKES, checked)], checked).quality.kappa > 0.5


def test_no_examples_give_something_useful(video):
    detection = run(video)
    assert kappa(detection) > 0.45
    assert detection.quality is None
    assert "too few" in detection.summary[-1]


def test_a_stroke_skipped_in_the_opening_is_proposed_unless_that_time_was_reviewed(video):
    examples = STROKES[:5] + STROKES[6:12]
    assert Cover(proposed(run(video, examples))).overlap(STROKES[5])
    checked = [Span(0, LATER.start)]
    assert not intersect(proposed(run(video, examples, checked)), checked)


@pytest.mark.parametrize(("person", "hand"), [(2, "right"), (1, "left")])
def test_the_examples_tell_the_person_and_the_hand(video, person, hand):
    own = PAIR.strokes(person, hand)
    other_hand = subtract(PAIR.phases(person), PAIR.phases(person, hand))
    detection = run(video, own[:6])
    assert detection.subject == Subject(person, 2, hand)
    assert total(intersect(proposed(detection), other_hand)) < 200
    assert total(subtract(proposed(detection), PAIR.phases(person))) < 400
    assert kappa(detection, own, subtract([WHOLE], own[:6])) > 0.5


def test_person_and_hand_can_be_set(video):
    detection = run(video, person=2, hand="left")
    assert detection.tiers[0].name == "person2-left"
    assert total(subtract(proposed(detection), PAIR.phases(2, "left"))) < 0.1 * total(proposed(detection))
    with pytest.raises(StrokesError, match="only 2 people"):
        run(video, person=3)


@pytest.mark.parametrize("phase", ["hold", "retraction"])
def test_the_examples_overrule_the_prior(video, phase):
    wanted = [replace(span, label="") for span in PAIR.phases() if span.label == phase]
    detection = run(video, wanted[:10], person=1)
    assert kappa(detection, wanted, [Span(wanted[9].end, WHOLE.end)]) > 0.55


def test_the_annotators_lag_carries_over(video):
    late = shift(STROKES, 240)
    detection = run(video, late[:12])
    assert kappa(detection, late) > max(0.65, kappa(detection) + 0.2)
    assert any("ms later than is usual" in sentence for sentence in detection.summary)


@pytest.mark.parametrize("method", ["adaptive", "paper"])
def test_each_setting_takes_effect(video, method):
    usual = {"method": method, "skin_roi": PAIR.skin_roi((426, 240)) if method == "paper" else ""}
    plain = run(video, STROKES[:6], **usual)
    for name, value in {"context_size": 120, "svm_c": 0.01, "svm_gamma": 0.2}.items():
        changed = run(video, STROKES[:6], **usual, **{name: value})
        assert getattr(changed.settings, name) == value
        assert proposed(changed) != proposed(plain)


def test_sensitivity_moves_the_threshold_of_the_papers_method(video):
    paper = {"method": "paper", "skin_roi": PAIR.skin_roi((426, 240))}
    shy, plain, eager = (
        total(proposed(run(video, STROKES[:6], **paper, sensitivity=s))) for s in (0.2, 0.5, 0.8)
    )
    assert shy < plain < eager


def test_the_settings_as_used_repeat_the_run(opening, video):
    assert proposed(detect(video, STROKES[:12], settings=opening.settings)) == proposed(opening)


def test_results_land_on_the_annotation_timeline(video):
    examples = shift(STROKES[2:12], -4013)
    detection = run(video, examples, linked=MediaOffset(4013, "as linked"))
    assert kappa(detection, shift(STROKES, -4013), shift([LATER], -4013)) > 0.65
    assert all(
        0 <= span.start < span.end <= WHOLE.end - 4013 for tier in detection.tiers for span in tier.spans
    )
    assert detection.curves.times[0] >= 0


def test_an_unmistakable_offset_is_adopted_only_without_a_document(video):
    examples = shift(STROKES[2:18], -4000)
    assert run(video, examples, linked=None).offset.milliseconds == pytest.approx(4000, abs=120)
    kept = run(video, examples)
    assert kept.offset == ZERO
    assert any("media_offset" in warning and "would fit" in warning for warning in kept.warnings)
    assert run(video, examples, linked=None).quality is None
    with pytest.raises(StrokesError, match=r"offset is not known.*media_offset"):
        run(video, examples[:6], linked=None)


@pytest.mark.parametrize("phase", ["preparation", "stroke", "hold", "retraction"])
def test_no_offset_is_invented_for_examples_that_are_in_place(video, phase):
    examples = [replace(span, label="") for span in PAIR.phases() if span.label == phase][:14]
    assert run(video, examples, linked=None).offset.milliseconds == 0


def test_no_offset_is_adopted_in_a_looped_video(tmp_path):
    scene = Scene(30_000, seed=8)
    with av.open(tmp_path / "loop.mp4", "w") as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast"}, width=192, height=144)
        for time in range(0, 90_000, 100):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(scene.draw(time % 30_000, (192, 144)))))
        container.mux(stream.encode())
    assert run(tmp_path / "loop.mp4", scene.strokes()[2:], linked=None).offset.milliseconds == 0
    with pytest.raises(StrokesError, match="offset is not known"):
        run(tmp_path / "loop.mp4", shift(scene.strokes()[2:], -2000), linked=None)


def test_a_typed_offset_wins_with_a_warning(video):
    detection = run(video, STROKES[:3], linked=MediaOffset(2000, "read from a.eaf"), media_offset=0)
    assert detection.offset.milliseconds == 0
    assert "2000" in detection.warnings[0]


@pytest.mark.parametrize("example", [Span(1.2, 1.75), (1200, 1750)])
def test_examples_are_spans_in_milliseconds(video, example):
    with pytest.raises(StrokesError, match="whole milliseconds"):
        detect(video, [example])


def test_examples_past_the_end(video):
    past = Span(80_000, 80_500, "stroke")
    detection = run(video, [STROKES[0], past])
    assert past in detection.tiers[0].spans
    assert detection.strokes[-1].peak_speed is None
    assert "does not show 1" in detection.warnings[0]
    with pytest.raises(StrokesError, match="All the examples lie outside"):
        run(video, [past])
    with pytest.raises(StrokesError, match="offset of 70000 ms lies past the end"):
        run(video, media_offset=70_000)


def test_phases_come_with_the_tiers_labels_in_a_possible_order(video):
    given = intersect(PAIR.phases(), [Span(0, LATER.start)])
    detection = run(video, given, find="labels")
    found = [
        replace(span, label=unmark(span.label)) for span in detection.tiers[0].spans if is_marked(span.label)
    ]
    for phase in ("preparation", "stroke", "hold", "retraction"):
        sides = ([span for span in side if span.label == phase] for side in (PAIR.phases(), found))
        assert score(*sides, [LATER]).frames.f1 > 0.55
    orders = {(before.label, after.label) for before, after in pairwise(found) if before.end == after.start}
    assert not orders & {("retraction", "hold"), ("preparation", "retraction")}
    assert all(before.end <= after.start for before, after in pairwise(detection.tiers[0].spans))


def test_an_unlabelled_phase_is_never_proposed_since_it_would_come_back_as_a_stroke(video):
    renamed = {"stroke": "stroke", "preparation": "valmistelu", "hold": "", "retraction": ""}
    given = [
        replace(span, label=renamed[span.label]) for span in intersect(PAIR.phases(), [Span(0, LATER.start)])
    ]
    (tier, *_) = run(video, given, find="labels", stroke_labels=("stroke",)).tiers
    labels = {unmark(span.label) for span in tier.spans if is_marked(span.label)}
    assert labels == {"stroke", "valmistelu"}


def test_stretches_to_review(video):
    checked = [Span(0, LATER.start)]
    _, review = run(video, STROKES[:12], checked).tiers
    assert review.name == "person1-both-review-next"
    assert 1 <= len(review.spans) <= 3
    assert all(2000 < span.duration < 5000 and span.start >= LATER.start for span in review.spans)
    assert len(run(video, STROKES[:12], review_next=0).tiers) == 1
    finished = run(video, STROKES, [WHOLE])
    assert len(finished.tiers) == 1
    assert "only your own work" in finished.summary[-2]


def test_learning_from_another_recording_but_never_from_this_one(video, tmp_path):
    def retractions(scene):
        return tuple(replace(span, label="back") for span in scene.phases() if span.label == "retraction")

    def annotate(name, path, spans):
        document = Document.new(path)
        document.add_tier(Tier("returns", spans))
        document.write(tmp_path / name)

    annotate("copy.eaf", shutil.copy(video, tmp_path / "copy.mp4"), retractions(PAIR))
    alone = run(video, learn_from=str(tmp_path), learn_from_tier="returns")
    assert proposed(alone) == proposed(run(video))
    assert "nothing was learnt" in alone.warnings[0]

    other = Scene(30_000, seed=9, hand="mixed")
    annotate("other.eaf", write_video(other, tmp_path / "other.mp4"), retractions(other))
    taught = run(video, learn_from=str(tmp_path), learn_from_tier="returns")
    assert kappa(taught, retractions(PAIR), [WHOLE]) > 0.6
    assert {span.label for span in proposed(taught)} == {"back"}


def test_the_stroke_table_does_not_depend_on_the_resolution(tmp_path):
    scene = Scene(10_000, seed=3, hand="left")
    small, large = (
        [
            s
            for s in run(write_video(scene, tmp_path / f"{size[0]}.mp4", size), scene.strokes()).strokes
            if s.source == "example"
        ]
        for size in ((320, 240), (640, 480))
    )
    assert {stroke.hand for stroke in small} == {"left"}
    for a, b in zip(small, large, strict=True):
        assert (a.peak_speed, a.size) == pytest.approx((b.peak_speed, b.size), rel=0.25)
        assert a.peak_time == pytest.approx((a.start + a.end) / 2, abs=100)


def test_nothing_is_proposed_where_nobody_gestures(tmp_path):
    idle = write_video(Scene(1500), tmp_path / "idle.mp4")
    assert not Scene(1500).phases()
    detection = run(idle)
    assert detection.strokes == ()
    assert np.nanmax(detection.curves.probability) < 0.2
    with_examples = run(idle, [Span(100, 400)])
    assert proposed(with_examples) == []
    assert "No movement" in with_examples.warnings[0]


def test_the_papers_method_learns_a_drawn_figure(tmp_path):
    scene = Scene(40_000, seed=5)
    video, examples = write_video(scene, tmp_path / "one.mp4"), scene.strokes()[:11]
    detection = run(video, examples, method="paper", skin_roi=scene.skin_roi((320, 240)))
    assert kappa(detection, scene.strokes(), [Span(examples[-1].end, 40_000)]) > 0.3


@pytest.mark.parametrize(
    ("examples", "settings", "cause"),
    [
        ((), {"skin_roi": "1,1,9,9"}, "needs examples"),
        (STROKES, {}, "needs a rectangle"),
        (STROKES, {"find": "labels"}, "only strokes"),
    ],
)
def test_what_the_papers_method_cannot_do(video, examples, settings, cause):
    with pytest.raises(StrokesError, match=cause):
        run(video, examples, method="paper", **settings)


@pytest.mark.parametrize(
    ("settings", "f1", "least_kappa"),
    [(Settings(method="paper", skin_roi="84,147,14,8"), 0.60, 0.42), (Settings(), 0.82, 0.75)],
)
def test_the_papers_own_recording(shared, settings, f1, least_kappa):
    frames = (
        evaluate(shared / "bench/elan-demo.eaf", training_tier="W-RGph", settings=settings).score().frames
    )
    assert frames.f1 >= f1
    assert frames.kappa >= least_kappa
