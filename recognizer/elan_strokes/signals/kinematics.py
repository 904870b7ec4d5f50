"""How a hand moves in a stroke: its peak speed, its size and its apex. docs/table.md defines them."""

from dataclasses import dataclass

import numpy as np

from elan_strokes.core.arrays import Array, length, smooth
from elan_strokes.core.settings import Apex
from elan_strokes.tracking.tracks import STEP_MS

_FINE_MS = 10
"""Moments are found between the samples, at this step."""
_SMOOTHING_MS = 35
"""Evens out the jitter from frame to frame, and keeps a beat of five a second."""
_REACH_MS = 320
"""How far a movement is followed beyond its annotation."""
_SLACK_MS = 80
"""How far a boundary usually lies from where the annotator's lag would put it."""
_STOPPED = 0.1
"""The share of the peak speed below which the hand has stopped."""
_STILL = 0.05
"""Body widths a second. A peak below this is noise."""
_LAGS = np.arange(-4, 11)
"""In samples. Annotations have been seen to trail the motion by up to 300 ms."""
_LAG_COST = 0.04
"""For each sample of lag. Five cost as much as one stroke's fit differs by chance."""


@dataclass(frozen=True)
class Kinematics:
    """Times are ms in the video file, and lengths are body widths. An apex is None if it is out of reach."""

    peak_speed: float
    peak_time: int
    size: float
    furthest: int | None
    deceleration: int | None

    def apex(self, definition: Apex) -> int | None:
        return {"furthest": self.furthest, "speed": self.peak_time, "deceleration": self.deceleration}[
            definition
        ]


def annotator_lag(velocities: Array, strokes: Array, sides: Array) -> int:
    """By how many ms a tier trails the motion: where its strokes are fastest within and slowest at the edges.

    `velocities` is (time, hand, xy), `strokes` has rows of samples, and `sides` each stroke's hand.
    """
    speeds = length(smooth(velocities, 1))
    so_far = np.pad(speeds.cumsum(axis=0, dtype=float), ((1, 0), (0, 0)))
    windows = (strokes[:, None] - _LAGS[:, None]).clip(0, len(speeds))
    hand = sides[:, None, None]
    within = np.diff(so_far[windows, hand])[..., 0] / np.maximum(1, np.diff(windows)[..., 0])
    at_edges = speeds[np.dstack([windows - 1, windows]).clip(0, len(speeds) - 1), hand].mean(axis=2)
    # Each stroke has one vote, however fast it is.
    fastest = [
        speeds[w.min() : w.max(), side].max(initial=_STILL) for w, side in zip(windows, sides, strict=True)
    ]
    fit = ((within - at_edges) / np.array(fastest)[:, None]).sum(axis=0)
    # Chance fits grow with the root of the number of strokes, and true ones with the number itself.
    return STEP_MS * int(_LAGS[np.argmax(fit - _LAG_COST * max(1, len(strokes)) ** 0.5 * abs(_LAGS))])


def measure(velocity: Array, start: int, end: int) -> Kinematics | None:
    """Of one hand's movement from about `start` to `end` ms. None if its speed has no peak there."""
    first, last = max(0, (start - _REACH_MS) // STEP_MS), min(len(velocity), (end + _REACH_MS) // STEP_MS + 1)
    if last <= first:
        return None
    fine = smooth(velocity[first:last].astype(float).repeat(STEP_MS // _FINE_MS, 0), _SMOOTHING_MS / _FINE_MS)
    times, speed = first * STEP_MS + _FINE_MS * np.arange(len(fine)) + _FINE_MS // 2, length(fine)

    peaks = _peaks(speed)
    outside = np.maximum(start - times[peaks], times[peaks] - end).clip(min=0)
    claims = speed[peaks] * np.exp(-0.5 * (outside / _SLACK_MS) ** 2)
    if claims.max(initial=0) < _STILL:
        return None
    peak = peaks[claims.argmax()]

    # A movement runs from one dip in speed to the next. It is the stroke's if its peak is.
    own, dips = [peak, *peaks[outside == 0]], _peaks(-speed)
    begins = dips[dips < min(own)].max(initial=0)
    ends = dips[dips > max(own)].min(initial=len(speed) - 1)
    # The path comes from the velocities: the tracked place can slip along a bare arm.
    path = fine[begins : ends + 1].cumsum(axis=0) * _FINE_MS / 1000
    furthest = begins + int(length(path).argmax())
    # A hand that creeps on during a hold has stopped all the same.
    moving = np.flatnonzero(speed[: furthest + 1] >= _STOPPED * speed[peak])
    arrival = moving.max(initial=0) if furthest > peak else furthest
    # A step down lies between two moments, and one that reaches the last may go on beyond it.
    braking = begins + 1 + int(np.diff(speed[begins : ends + 1]).argmin())

    def moment(index: int) -> int | None:
        return int(times[index]) if index < len(speed) - 1 else None

    size = float(np.hypot(*np.ptp(path, axis=0)))
    return Kinematics(float(speed[peak]), int(times[peak]), size, moment(arrival), moment(braking))


def _peaks(values: Array) -> Array:
    """The local maxima. Neither end is one."""
    return 1 + np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:]))
