"""The learner's signals, on movements simple enough to know what they should show."""

import numpy as np
import pytest

from elan_strokes.signals.channels import FINGERS, describe, signal
from elan_strokes.tracking.keypoint_tracks import FINGERTIPS, tracks_from_keypoints

SAMPLES = np.arange(300)
STILL = np.zeros(len(SAMPLES))
FIRST_HALF, SECOND_HALF = slice(20, 130), slice(170, 280)


def signals_of(lift, side="right", tips=()):
    """One hand goes up by `lift` and outward by half as much. `tips` are complex, from its wrist."""
    points = {}
    for each, sign in (("right", -1), ("left", 1)):
        own = lift if each == side else STILL
        points[f"{each}_shoulder"] = np.column_stack([STILL + sign / 2, STILL])
        points[f"{each}_wrist"] = np.column_stack([sign * (0.4 + own / 2), 1.3 - own])
    for name, tip in zip(FINGERTIPS, tips, strict=False):
        points[f"{side}_{name}"] = points[f"{side}_wrist"] + np.column_stack([tip.real, tip.imag])
    return describe(tracks_from_keypoints(40 * SAMPLES, [points]).people[0], "both")


def test_a_left_handed_gesturer_has_the_signals_of_a_right_handed_one():
    lift = 0.3 - 0.3 * np.cos(SAMPLES / 5)
    right = signals_of(lift)
    assert signals_of(lift, "left") == pytest.approx(right, abs=1e-4)
    assert np.corrcoef(signal(right, "lead_sideways"), np.gradient(lift))[0, 1] > 0.8
    assert np.corrcoef(signal(right, "lead_downward"), np.gradient(lift))[0, 1] < -0.8
    assert not signal(right, "other_downward").any()


def test_turning_peaks_where_the_hand_reverses():
    turning = signal(signals_of(abs(SAMPLES % 20 - 10) / 15), "turning")
    assert turning[10:290:10].min() > 1 > -0.5 > turning[5:290:10].max()


def test_fingers_that_bend_are_told_from_a_hand_that_swings_as_one():
    wave, fan = np.sin(SAMPLES / 2), np.linspace(-1, 1, len(FINGERTIPS))[:, None]
    spreading, swinging = (np.where(half, wave, 0) for half in (SAMPLES < 150, SAMPLES >= 150))
    signals = signals_of(STILL + 0.01 * wave, tips=-0.3j + 0.1 * swinging + fan * (0.1 + 0.05 * spreading))
    bending, twisting = signal(signals, "bending"), signal(signals, "twisting")
    assert bending[FIRST_HALF].mean() > bending[SECOND_HALF].mean() + 1
    assert twisting[SECOND_HALF].mean() > twisting[FIRST_HALF].mean() + 1


def test_without_fingers_their_signals_are_zero():
    signals = signals_of(np.sin(SAMPLES / 5) / 3)
    assert not any(signal(signals, name).any() for name in FINGERS)
