"""The tracker on drawn scenes, where the true place of each hand is known."""

import cv2
import numpy as np
import pytest

from elan_strokes.demo.figure import BROWN_SKIN, DARK_SKIN, LIGHT_SKIN, Scene
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.sources import track
from elan_strokes.signals.subject import choose_hand
from elan_strokes.tracking.chunks import Measurements
from elan_strokes.tracking.hand_tracker import HandTracker
from elan_strokes.tracking.linking import assemble
from elan_strokes.tracking.skin import any_skin
from elan_strokes.tracking.tracks import to_mask, to_samples
from elan_strokes.video.frames import Frame

SIZE = (320, 240)
SCENE = Scene(8000, seed=3)


def follow(draw, size=SIZE, count=200):
    tracker = HandTracker.__new__(HandTracker)
    tracker.plausible_skin = any_skin()
    pictures = (cv2.cvtColor(draw(40 * index), cv2.COLOR_RGB2YCrCb) for index in range(count))
    frames = [
        Frame(40 * i, np.ascontiguousarray(p.transpose(2, 0, 1)[[0, 2, 1]])) for i, p in enumerate(pictures)
    ]
    return assemble(Measurements(tracker.track(frames), ()), size)


def moving(scene, tracks, person=1):
    return to_mask(
        to_samples((s for s in scene.phases(person) if s.label != "hold"), len(tracks)), len(tracks)
    )


def assert_only_the_right_hand_moves(tracks, scene=SCENE):
    (person,) = tracks.people
    busy = moving(scene, tracks)
    right, left = person.movement["right"].speed, person.movement["left"].speed
    assert right[busy].mean() > 0.6
    assert np.median(right[~busy]) < 0.1
    assert left[busy].mean() < 0.3 * right[busy].mean()


@pytest.mark.parametrize("skin", [LIGHT_SKIN, BROWN_SKIN, DARK_SKIN])
def test_face_and_hands_are_followed_for_any_skin(skin):
    scene = Scene(8000, seed=3, hand="both", skin=skin)
    (person,) = follow(lambda time: scene.draw(time, SIZE)).people
    on_skin = [
        abs(scene.draw(40 * index, SIZE)[int(y * SIZE[1]), int(x * SIZE[0])].astype(int) - skin).max() < 45
        for index in range(5, 200, 10)
        for x, y in person.in_picture[index, :2]
    ]
    assert np.mean(on_skin) > 0.85
    right, left, face = np.nanmedian(person.in_picture, axis=0)
    assert right[0] < face[0] < left[0]
    assert face == pytest.approx((0.5, 0.23), abs=0.06)


def faded(picture, saturation, tint=(0, 0, 0)):
    grey = picture.mean(axis=2, keepdims=True)
    return (grey + saturation * (picture - grey) + tint).clip(0, 255).astype("u1")


def shaken(time):
    shift = 5 * np.sin(time / 300), 3 * np.sin(time / 470)
    move = cv2.getRotationMatrix2D((160, 120), np.sin(time / 600), 1.1) + np.column_stack(
        [np.zeros((2, 2)), shift]
    )
    return cv2.warpAffine(SCENE.draw(time, SIZE), move, SIZE)


@pytest.mark.parametrize(
    "draw",
    [
        pytest.param(shaken, id="hand-held camera"),
        pytest.param(
            lambda t: cv2.convertScaleAbs(SCENE.draw(t, SIZE), alpha=0.8 + 0.2 * np.sin(t / 700)),
            id="changing light",
        ),
        pytest.param(lambda t: faded(SCENE.draw(t, SIZE), 0), id="no colour"),
        pytest.param(lambda t: SCENE.draw(t, (480, 360))[120:, 80:400], id="head out of frame"),
    ],
)
def test_hard_pictures(draw):
    assert_only_the_right_hand_moves(follow(draw))


@pytest.mark.parametrize(
    ("saturation", "tint", "hand"),
    [(0.5, (0, 0, 0), "right"), (0, (0, 0, 0), "both"), (0, (15, 0, -20), "both")],
)
def test_one_hand_is_chosen_only_in_colour(saturation, tint, hand):
    scene = Scene(12_000, seed=3)
    tracks = follow(lambda time: faded(scene.draw(time, SIZE), saturation, tint), count=300)
    assert choose_hand(tracks.people[0], to_samples(scene.strokes(), len(tracks))) == hand


@pytest.mark.parametrize("at", [40, 3000])
def test_a_cut_is_no_movement(at):
    still = SCENE.draw(0, SIZE)
    other_shot = np.ascontiguousarray(np.roll(255 - still, 40, axis=1))
    tracks = follow(lambda time: SCENE.draw(time - at, SIZE) if time >= at else other_shot)
    assert tracks.people[0].movement["both"].speed[: at // 40 + 3].max() < 0.2


def test_two_people_are_kept_apart():
    scene, size = Scene(8000, seed=3, people=2), (426, 240)
    tracks = follow(lambda time: scene.draw(time, size), size)
    assert len(tracks.people) == 2
    for number, person in enumerate(tracks.people, 1):
        own, other = moving(scene, tracks, number), moving(scene, tracks, 3 - number)
        assert np.median(person.movement["both"].speed[own]) > 0.5
        assert np.median(person.movement["both"].speed[other & ~own]) < 0.1


def test_an_empty_picture_gives_one_person_who_never_moves():
    (person,) = follow(lambda _: np.zeros((240, 320, 3), np.uint8), count=30).people
    assert not person.movement["both"].energy.any()


@pytest.mark.parametrize(
    ("name", "people"),
    [
        ("bench/elan-demo", 2),
        ("footage/two-people-beige-sofa", 2),
        ("footage/no-face", 1),
        ("footage/orange-backdrop", 1),
    ],
)
def test_people_in_real_footage(shared, name, people):
    assert len(track(shared / f"{name}.mp4", Method()).people) == people


def test_a_real_hand_is_kept_while_it_is_held_beside_the_head(shared):
    speaker = track(shared / "bench/elan-demo.mp4", Method()).people[0]
    right, left, _ = speaker.in_picture[12_000 // 40 : 15_000 // 40, :, 1].T
    assert np.mean(right < 0.45) > 0.95
    assert np.mean(left > 0.6) > 0.9
