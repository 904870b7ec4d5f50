"""What the user tells the tracker, and what a run does where the tracker could not see."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from elan_strokes import Settings, Span, StrokesError, detect
from elan_strokes.core.timeline import MediaOffset, intersect, total
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.pipeline.corrections import corrected, swapped_stretches
from elan_strokes.signals.subject import Subject

SIZE = (320, 180)
COVERED = Span(12_000, 16_000)
LEFT_BOX, RIGHT_BOX = "20,10,120,165", "180,10,120,165"


@dataclass(frozen=True)
class Curtained(Scene):
    """A curtain hides the first person for a while."""

    def draw(self, time_ms, size):
        picture = super().draw(time_ms, size)
        if COVERED.start <= time_ms < COVERED.end:
            picture[:, 30:130] = (90, 110, 120)
        return picture


PAIR = Curtained(24_000, seed=4, people=2)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(PAIR, tmp_path_factory.mktemp("curtain") / "pair.mp4", SIZE)


def run(video, examples=(), offset=0, **settings):
    return detect(video, examples, linked=MediaOffset(offset, "as drawn"), settings=Settings(**settings))


@pytest.fixture(scope="module")
def plain(video):
    return run(video, person=1)


def test_lost_time_is_a_gap_in_the_curves_and_is_offered_for_review(plain):
    curves = plain.curves
    hidden = (curves.times > COVERED.start + 300) & (curves.times < COVERED.end - 300)
    clear = (curves.times < COVERED.start - 500) | (curves.times > COVERED.end + 500)
    for values in (curves.probability, curves.left_speed, curves.right_speed):
        assert np.isnan(values[hidden]).all()
        assert not np.isnan(values[clear]).any()
    inner = Span(COVERED.start + 300, COVERED.end - 300)
    assert not any(inner.overlap(Span(stroke.start, stroke.end)) for stroke in plain.strokes)
    assert total(intersect(plain.tiers[1].spans, [inner])) == inner.duration
    assert any(f"lost for {share}%" in sentence for sentence in plain.summary for share in range(15, 21))


def test_the_other_person_is_not_lost_meanwhile(video):
    detection = run(video, person=2)
    assert not np.isnan(detection.curves.probability).any()
    assert not any("lost" in sentence for sentence in detection.summary)


def test_an_example_in_lost_time_is_kept_but_not_learnt_from(video):
    examples = PAIR.strokes()[:2]
    without, with_it = (
        run(video, e, person=1, hand="both") for e in (examples, [*examples, Span(13_500, 14_500)])
    )
    assert "does not show 1 of the examples" in with_it.warnings[0]
    assert (13_500, 14_500) in [(stroke.start, stroke.end) for stroke in with_it.strokes]
    np.testing.assert_allclose(with_it.curves.probability, without.curves.probability, atol=1e-6)


@pytest.mark.parametrize(
    ("box", "person"),
    [(LEFT_BOX, 1), (RIGHT_BOX, 2), (f"{RIGHT_BOX}@3.5", 2), ("240,110", 2), ("0.6,0,0.3,1", 2)],
)
def test_a_box_chooses_the_person(plain, box, person):
    settings = Settings(person_box=box)
    assert corrected(plain.recording, settings).subject_of(plain.results[0].examples, settings) == Subject(
        person, 2, "both"
    )


def test_a_box_reaches_the_run(video):
    assert run(video, person_box=RIGHT_BOX).subject.person == 2


def test_mirrored_video_has_left_and_right_the_other_way_round(video, plain):
    curves = run(video, person=1, mirrored="yes").curves
    assert np.nanmean(plain.curves.right_speed) > 3 * np.nanmean(plain.curves.left_speed)
    np.testing.assert_array_equal(curves.left_speed, plain.curves.right_speed)
    np.testing.assert_array_equal(curves.right_speed, plain.curves.left_speed)


def test_hands_are_swapped_in_annotation_time(video):
    usual, swapped = (run(video, offset=2000, person=1, swap_hands=text).curves for text in ("", "3-6"))
    inside, outside = abs(usual.times - 4500) < 1300, abs(usual.times - 4500) > 1700
    np.testing.assert_array_equal(swapped.left_speed[inside], usual.right_speed[inside])
    np.testing.assert_array_equal(swapped.left_speed[outside], usual.left_speed[outside])
    assert usual.right_speed[inside].max() > 1


def test_corrections_replace_each_other(plain):
    changed = corrected(plain.recording, Settings(mirrored="yes", swap_hands="1-2", person_box=RIGHT_BOX))
    tracks = corrected(changed, Settings()).tracks
    assert tracks.boxed is None
    np.testing.assert_array_equal(tracks.people[0].hands, plain.recording.tracks.people[0].hands)


def test_a_box_chooses_among_keypoints_too(plain):
    recording = replace(
        plain.recording, tracks=replace(plain.recording.tracks, with_box=None), uncorrected=None
    )
    assert corrected(recording, Settings(person_box=RIGHT_BOX)).tracks.boxed == 1
    with pytest.raises(StrokesError, match="none of the keypoints"):
        corrected(recording, Settings(person_box="0,0,9,9"))


@pytest.mark.parametrize("text", ["12.5-20, 1:02-1:10.5", "12,5 - 20; 62-70,5", "12.5-20,00:01:02.000-70.5s"])
def test_stretches_as_users_type_them(text):
    assert swapped_stretches(Settings(swap_hands=text)) == [Span(12_500, 20_000), Span(62_000, 70_500)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("swap_hands", text) for text in ("12", "9-3", "soon-later", "12000-15000")),
        ("person_box", "0,0,900,90"),
    ],
)
def test_what_cannot_be_meant_is_refused(video, name, text):
    with pytest.raises(StrokesError, match=name):
        run(video, **{name: text})


def test_an_empty_room_says_that_nobody_was_found(tmp_path):
    examples = [Span(start, start + 200) for start in range(0, 2800, 400)]
    detection = detect(write_video(Scene(3000, people=0), tmp_path / "room.mp4"), examples)
    assert {stroke.source for stroke in detection.strokes} == {"example"}
    (warning,) = detection.warnings
    assert warning.startswith("Nobody was found in room.mp4")
    assert len(detection.tiers) == 1
