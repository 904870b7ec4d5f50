"""Named points become tracks, whatever their rate, unit and faults."""

import numpy as np
import pytest

from elan_strokes.core.errors import StrokesError
from elan_strokes.tracking.keypoint_tracks import tracks_from_keypoints


def waving(rate=25, unit=100.0, across=0.0):
    """Ten seconds. From 2 s to 3 s the right wrist rises by one shoulder width."""
    times = np.arange(0, 10_000, 1000 / rate)
    still = np.ones((len(times), 1))
    points = {
        "right_shoulder": still * (-0.5, 1),
        "left_shoulder": still * (0.5, 1),
        "right_wrist": np.column_stack([-0.5 * still, np.interp(times, (2000, 3000), (2.5, 1.5))]),
        "left_wrist": still * (0.5, 2.5),
    }
    return times, {name: unit * (xy + np.array([across, 0])) for name, xy in points.items()}


def speed(times, points):
    return tracks_from_keypoints(times, [points]).people[0].movement["right"].speed


@pytest.mark.parametrize(("rate", "unit"), [(10, 1), (25, 340), (29.97, 0.2), (240, 1000)])
def test_speeds_are_shoulder_widths_a_second_at_the_right_time(rate, unit):
    found = speed(*waving(rate, unit))
    assert found[53:72] == pytest.approx(1, abs=0.01)
    assert np.flatnonzero(found > 0.5)[[0, -1]].tolist() == [50, 74]


def test_a_join_and_a_stray_point_are_no_movement():
    times, points = waving()
    points["right_wrist"][150:] += 60
    points["right_wrist"][200] += 150
    assert speed(times, points)[100:].max() < 0.01


def test_a_short_gap_is_bridged_and_a_long_one_is_unknown():
    times, points = waving()
    for side in ("right_wrist", "left_wrist"):
        points[side][60:64] = points[side][150:200] = np.nan
    tracks = tracks_from_keypoints(times, [points])
    assert np.flatnonzero(~tracks.visible).tolist() == list(range(150, 200))
    assert tracks.people[0].movement["right"].speed[58:66] == pytest.approx(1, abs=0.01)


def test_one_hand_is_enough():
    times, points = waving()
    person = tracks_from_keypoints(times, [{"right_hand": points["right_wrist"]}]).people[0]
    assert 0.5 < person.movement["both"].speed[60] < 2
    assert person.seen.all(axis=0).tolist() == [True, False]
    assert np.isfinite(person.hands).all()


def test_fingers_show_a_hand_that_changes_shape_in_place():
    times, points = waving()
    opening = np.interp(times, (6000, 6400), (10, 50))[:, None]
    points["right_index_tip"] = points["right_wrist"] + opening * (0, -1)
    person = tracks_from_keypoints(times, [points]).people[0]
    assert np.flatnonzero(person.movement["right"].reshaping > 0.01).tolist() == list(range(150, 160))
    assert person.fingers[-1, 0, 1] == pytest.approx((0, -0.5))


def test_people_are_ordered_from_the_left_and_need_a_hand():
    times, right = waving(across=3)
    left = {name: xy for name, xy in waving()[1].items() if name != "right_wrist"}
    faceless = {"nose": right["left_shoulder"]}
    people = tracks_from_keypoints(times, [right, faceless, left]).people
    assert [person.is_motionless for person in people] == [True, False]
    with pytest.raises(StrokesError, match="no hand or wrist"):
        tracks_from_keypoints(times, [faceless])
