"""The tracker on drawn scenes, where the true place of each hand is known."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from elan_strokes.core.arrays import length
from elan_strokes.demo.figure import BROWN_SKIN, DARK_SKIN, LIGHT_SKIN, NECK, SHOULDER_WIDTH, Scene
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.sources import track
from elan_strokes.signals.subject import choose_hand
from elan_strokes.tracking.chunks import Measurements, joined
from elan_strokes.tracking.hand_tracker import HandTracker
from elan_strokes.tracking.linking import assemble
from elan_strokes.tracking.tracks import HANDS, to_mask, to_samples
from elan_strokes.video.frames import Frame
from elan_strokes.video.region import Region
from elan_strokes.video.source import Orientation, Video

SIZE = (320, 240)
SCENE = Scene(8000, seed=3)


def measured(draw, steps, box=None):
    pictures = [cv2.cvtColor(draw(40 * index), cv2.COLOR_RGB2YCrCb) for index in steps]
    height, width, _ = pictures[0].shape
    video = Video(Path(), width, height, 1, 0, Orientation(False, False, False), False, True, False)
    frames = [
        Frame(40 * index, np.ascontiguousarray(picture.transpose(2, 0, 1)[[0, 2, 1]]))
        for index, picture in zip(steps, pictures, strict=True)
    ]
    return Measurements(HandTracker(video, box=box).track(frames), ()), (width, height)


def follow(draw, count=150, box=None):
    return assemble(*measured(draw, range(count), box), box=box)


def plain(time):
    return SCENE.draw(time, SIZE)


def moving(scene, tracks, person=1):
    phases = (span for span in scene.phases(person) if span.label != "hold")
    return to_mask(to_samples(phases, len(tracks)), len(tracks))


def true_places(scene, count):
    """(time, hand, xy) in picture heights, from the middle of the picture's top."""
    places = np.array([[scene.place(hand, 40 * i + 20) for hand in HANDS] for i in range(count)])
    return np.stack([places.real, places.imag], axis=-1)


def assert_only_the_right_hand_moves(tracks):
    (person,) = tracks.people
    busy = moving(SCENE, tracks)
    right, left = person.movement["right"].speed, person.movement["left"].speed
    assert right[busy].mean() > 0.6
    assert np.median(right[~busy]) < 0.1
    assert left[busy].mean() < 0.3 * right[busy].mean()
    assert person.known("both").all()


@pytest.mark.parametrize(
    ("skin", "bare_arms"), [(LIGHT_SKIN, True), (BROWN_SKIN, False), (DARK_SKIN, False), (DARK_SKIN, True)]
)
def test_face_and_hands_are_followed_for_any_skin_and_sleeves(skin, bare_arms):
    scene = Scene(8000, seed=3, hand="both", skin=skin, bare_arms=bare_arms)
    (person,) = follow(lambda time: scene.draw(time, SIZE)).people
    places = (person.in_picture - (0.5, 0)) * (4 / 3, 1)
    assert np.mean(length(places[:, :2] - true_places(scene, 150)) < SHOULDER_WIDTH / 3) > 0.9
    assert np.median(places[:, 2], axis=0) == pytest.approx((0, 0.25), abs=0.05)


@pytest.mark.parametrize("size", [SIZE, (200, 150)])
def test_speed_and_size_are_in_shoulder_widths(size):
    (person,) = follow(lambda time: SCENE.draw(time, size), 200).people
    true = (true_places(SCENE, 200)[:, 0] - (0, NECK)) / SHOULDER_WIDTH
    speeds = length(np.gradient(true, 0.04, axis=0))
    strokes = to_samples(SCENE.strokes(), 200)
    assert len(strokes) >= 2
    for start, end in strokes:
        assert person.movement["right"].speed[start:end].max() == pytest.approx(
            speeds[start:end].max(), rel=0.2
        )
    assert np.ptp(person.hands[:, 0], axis=0)[1] == pytest.approx(np.ptp(true, axis=0)[1], rel=0.15)


def faded(picture, saturation, tint=(0, 0, 0)):
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return cv2.add(cv2.addWeighted(picture, saturation, cv2.merge(3 * [grey]), 1 - saturation, 0), (*tint, 0))


def shaken(time):
    move = cv2.getRotationMatrix2D((160, 120), np.sin(time / 600), 1.1)
    move[:, 2] += 5 * np.sin(time / 300), 3 * np.sin(time / 470)
    return cv2.warpAffine(plain(time), move, SIZE)


def with_text(picture, time):
    picture[-22:] = 20
    cv2.putText(
        picture, 9 * "BREAKING NEWS 1234 ", (-time // 12, len(picture) - 5), 0, 0.6, (255, 230, 200), 2
    )
    return picture


@pytest.mark.parametrize(
    "draw",
    [
        pytest.param(shaken, id="hand-held camera"),
        pytest.param(
            lambda t: cv2.convertScaleAbs(plain(t), alpha=0.8 + 0.2 * np.sin(t / 700)), id="changing light"
        ),
        pytest.param(lambda t: SCENE.draw(t, (480, 360))[120:, 80:400], id="head out of frame"),
        pytest.param(
            lambda t: with_text(np.pad(plain(t), ((0, 60), (0, 0), (0, 0))), t), id="scrolling text"
        ),
    ],
)
def test_hard_pictures(draw):
    assert_only_the_right_hand_moves(follow(draw))


@pytest.mark.parametrize(
    ("saturation", "tint", "hand"), [(0.5, (0, 0, 0), "right"), (0, (15, 0, -20), "both")]
)
def test_one_hand_is_chosen_only_in_colour(saturation, tint, hand):
    scene = Scene(12_000, seed=3)
    tracks = follow(lambda time: faded(scene.draw(time, SIZE), saturation, tint), count=300)
    assert len(tracks.people) == 1
    assert choose_hand(tracks.people[0], to_samples(scene.strokes(), len(tracks))) == hand


@pytest.mark.parametrize("at", [40, 2000])
def test_a_cut_is_no_movement(at):
    other_shot = np.ascontiguousarray(np.roll(255 - plain(0), 40, axis=1))
    tracks = follow(lambda time: plain(time - at) if time >= at else other_shot)
    assert tracks.people[0].movement["both"].speed[: at // 40 + 3].max() < 0.2


@pytest.mark.parametrize("join", [np.hstack, np.vstack])
def test_two_people_are_kept_apart_and_counted_from_the_left_or_top(join):
    scenes = SCENE, Scene(8000, seed=4, skin=BROWN_SKIN)
    tracks = follow(lambda time: join([scene.draw(time, (220, 200)) for scene in scenes]), 200)
    assert len(tracks.people) == 2
    for person, scene, other_scene in zip(tracks.people, scenes, scenes[::-1], strict=True):
        own, other = moving(scene, tracks), moving(other_scene, tracks)
        assert np.median(person.movement["both"].speed[own]) > 0.5
        assert np.median(person.movement["both"].speed[other & ~own]) < 0.1


def test_a_passer_by_is_nobody_and_hides_the_speaker_only_while_in_front():
    other = Scene(8000, seed=5, skin=BROWN_SKIN)

    def draw(time):
        picture, left = np.pad(plain(time), ((0, 0), (130, 130), (0, 0))), (time - 2500) // 8
        if 0 <= left <= 450:
            picture[:, left : left + 130] = other.draw(time, (480, 360))[60:300, 175:305, ::-1]
        return np.ascontiguousarray(picture[:, 130:-130])

    (person,) = follow(draw, 200).people
    known = person.known("both")
    assert not known[4300 // 40]
    assert known[: 3000 // 40].all()
    assert known[5800 // 40 :].all()


def test_a_hand_that_rests_out_of_sight_is_not_lost():
    tracks = follow(lambda time: plain(time)[:185].copy())
    (person,) = tracks.people
    assert np.isnan(person.in_picture[:, 1, 0]).mean() > 0.8
    assert person.seen.mean(axis=0).min() > 0.85


@pytest.mark.parametrize(
    "draw",
    [
        lambda _: np.zeros((240, 320, 3), np.uint8),
        lambda t: with_text(np.full((240, 320, 3), 130, np.uint8), t),
    ],
)
def test_nobody_is_seen_in_an_empty_picture(draw):
    (person,) = follow(draw, count=50).people
    assert not person.seen.any()
    assert not person.movement["both"].energy.any()


def test_a_hidden_hand_is_lost_only_while_its_arm_moves():
    rows, size = measured(plain, range(200))
    rows.arrays["parts"][:, 0] = np.nan
    tracks = assemble(rows, size)
    (person,) = tracks.people
    strokes = to_mask(to_samples(SCENE.strokes(), len(tracks)), len(tracks))
    gestures = to_mask(to_samples(SCENE.phases(), len(tracks)), len(tracks))
    assert person.known("right")[strokes].mean() < 0.2
    assert person.known("both")[strokes].mean() < 0.2
    assert person.known("right")[~gestures].mean() > 0.8
    assert person.known("left").all()


def test_a_box_makes_somebody_of_what_was_not_found():
    def draw(time):
        return cv2.circle(np.full((240, 320, 3), 90, np.uint8), (130, 90 + time // 30), 9, LIGHT_SKIN, -1)

    tracks = follow(draw, 50, Region(0.3, 0.1, 0.4, 0.8))
    person = tracks.people[tracks.boxed]
    assert person.known("both").all()
    assert np.median(person.movement["both"].velocity[:, 1]) > 0.2


def test_chunks_that_are_not_tracked_yet_are_not_visible():
    (first, _), (last, _) = (measured(plain, steps) for steps in (range(50), range(100, 150)))
    tracks = assemble(joined([first, last]), SIZE, end_ms=8000)
    (person,) = tracks.people
    assert tracks.visible[[10, 75, 125, 175]].tolist() == [True, False, True, False]
    assert (person.known("both") == tracks.visible).all()


@pytest.mark.parametrize(
    ("name", "people"),
    [
        ("bench/elan-demo", 2),
        ("footage/two-people-beige-sofa", 2),
        ("footage/no-face", 1),
        ("footage/weather-map", 1),
    ],
)
def test_people_in_real_footage(shared, name, people):
    assert [person.seen.any() for person in track(shared / f"{name}.mp4", Method()).people] == people * [True]


def test_a_real_hand_is_kept_while_it_is_held_beside_the_head(shared):
    speaker = track(shared / "bench/elan-demo.mp4", Method()).people[0]
    right, left, _ = speaker.in_picture[12_000 // 40 : 15_000 // 40, :, 1].T
    assert np.mean(right < 0.45) > 0.95
    assert np.mean(left > 0.6) > 0.9
