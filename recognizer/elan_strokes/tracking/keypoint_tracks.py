"""From named points on the body, as a pose tool or motion capture gives them, to `Tracks`."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask, length, resample, runs, smooth
from elan_strokes.core.errors import StrokesError
from elan_strokes.tracking.tracks import HANDS, SIDES, STEP_MS, Movement, Person, Tracks, to_mask

Keypoints = Mapping[str, Array]
"""One person's points by name, each (time, xy) with y down, and NaN where it was not found.

Those used are `nose`, and after `right_` or `left_` the person's own `shoulder`, `wrist`, `hand` and tips.
"""

FINGERTIPS = ("thumb_tip", "index_tip", "middle_tip", "ring_tip", "pinky_tip")

_LONGEST_BRIDGE_MS = 400
"""A longer gap could hide a whole stroke, so it is unknown time."""
_HEAD_ABOVE_SHOULDERS, _HEAD_ABOVE_HANDS = 0.9, 2.0
"""In shoulder widths, roughly as in adults."""
_WIDTH_PER_REACH = 1.3
"""Without shoulders: their width, over the distance from the middle that the hands seldom pass."""
_POSTURE_SAMPLES = 25
"""The body's place is its median over a second, which follows a change of shot but not a shrug."""
_JUMP_SPEED, _JUMP_RATIO = 3.0, 4.0
"""A step this fast (widths a second), and this many times faster than those around, is no movement."""
_OUTVOTING = 9
"""So many steps outvote a point that leaps away and back twice."""
_LONGEST_FINGER = 1.0
"""In shoulder widths from the wrist. A tip further off belongs to the other hand."""
_POINTS_ON_HAND = 10.0
"""About how many points the video tracker follows on a hand, so that energies have the same scale."""


def tracks_from_keypoints(
    times_ms: Array, people: Sequence[Keypoints], picture_size: tuple[float, float] | None = None
) -> Tracks:
    """The times rise, at any rate. Any unit of length will do; `picture_size` is in that unit.

    A wrist or a hand is enough. People who show neither are left out, and the rest are ordered from the left.
    """
    times_ms = np.asarray(times_ms, float)
    found = [
        {name: np.where(_found(xy)[:, None], xy, np.nan) for name, xy in points.items() if _found(xy).any()}
        for points in people
    ]
    found = [points for points in found if _found(_hands(points, len(times_ms))).sum(axis=0).max() > 1]
    if not found or times_ms[-1] <= 0:
        raise StrokesError("The keypoints show no hand or wrist over time: export at least one of these.")
    found.sort(key=lambda points: np.nanmedian(_hands(points, len(times_ms))[..., 0]))
    end_ms = round(times_ms[-1] + min(100, np.median(np.diff(times_ms))))
    clock = _Clock(times_ms, -(-end_ms // STEP_MS))
    everything = np.concatenate([xy for points in found for xy in points.values()])
    corner = np.zeros(2) if picture_size else np.nanmin(everything, axis=0)
    size = np.array(picture_size or np.nanmax(everything, axis=0) - corner + 1e-9)
    persons = tuple(_person(clock, points, corner, size) for points in found)
    visible = np.any([person.seen.any(axis=1) for person in persons], axis=0)
    return Tracks(persons, visible, end_ms, (), None)


class _Clock:
    """Takes values from the file's times to the even samples."""

    def __init__(self, times_ms: Array, count: int) -> None:
        self.times_ms, self.count = times_ms, count
        self.edges_ms = STEP_MS * np.arange(count + 1.0)
        self.middles_ms = self.edges_ms[:-1] + STEP_MS / 2

    def covered(self, point: Array) -> Mask:
        """The samples that lie between two sightings of the point, no long gap apart."""
        times = self.times_ms[_found(point)]
        first, last = runs(np.diff(times) <= _LONGEST_BRIDGE_MS).T
        edges = np.column_stack([times[first] // STEP_MS, times[last] // STEP_MS + 1])
        return to_mask(edges.astype(np.int64).clip(0, self.count), self.count)

    def places(self, points: Array, default: float = 0.0) -> Array:
        return resample(self.middles_ms, self.times_ms, points, default)

    def velocity(self, point: Array) -> Array:
        """The mean over each sample, leaving out jumps and long gaps."""
        times, point = self.times_ms[_found(point)], point[_found(point)]
        if len(times) < 2:
            return np.zeros((self.count, 2), np.float32)
        steps_ms = np.diff(times).clip(min=1e-3)[:, None]
        velocity = np.where(steps_ms > _LONGEST_BRIDGE_MS, 0, 1000 * np.diff(point, axis=0) / steps_ms)
        usual = ndimage.median_filter(velocity, (_OUTVOTING, 1), mode="mirror")
        around = ndimage.median_filter(length(velocity), _OUTVOTING, mode="mirror")
        jumps = length(velocity) > np.maximum(_JUMP_SPEED, _JUMP_RATIO * around)
        path = np.vstack([(0, 0), (np.where(jumps[:, None], usual, velocity) * steps_ms).cumsum(axis=0)])
        at_edges = np.column_stack([np.interp(self.edges_ms, times, column) for column in path.T])
        return (np.diff(at_edges, axis=0) / STEP_MS).astype(np.float32)


def _found(points: Array) -> Mask:
    found: Mask = np.isfinite(points.sum(axis=-1))
    return found


def _stacked(points: Keypoints, names: Sequence[str], count: int) -> Array:
    return np.stack([points.get(name, np.full((count, 2), np.nan)) for name in names], axis=1)


def _hands(points: Keypoints, count: int) -> Array:
    """(time, hand, xy): of each hand, the point that was found most often."""
    choices = (
        _stacked(points, [f"{side}_{part}" for part in ("hand", "wrist", *FINGERTIPS)], count)
        for side in HANDS
    )
    return np.stack([each[:, _found(each).sum(axis=0).argmax()] for each in choices], axis=1)


def _body(clock: _Clock, points: Keypoints, hands: Array) -> tuple[Array, float]:
    """The top of the head at each sample, and the shoulders' width."""
    shoulders = _stacked(points, [f"{side}_shoulder" for side in HANDS], len(hands))
    widths = length(shoulders[:, 0] - shoulders[:, 1])
    if (widths > 0).any():
        width = float(np.median(widths[widths > 0]))
        neck = ndimage.median_filter(clock.places(shoulders.mean(axis=1)), (_POSTURE_SAMPLES, 1))
        return neck - (0, _HEAD_ABOVE_SHOULDERS * width), width
    places = hands[_found(hands)]
    middle = places.mean(axis=0)
    width = _WIDTH_PER_REACH * float(np.quantile(length(places - middle), 0.95)) or 1.0
    return np.tile(middle - (0, _HEAD_ABOVE_HANDS * width), (clock.count, 1)), width


def _person(clock: _Clock, points: Keypoints, corner: Array, size: Array) -> Person:
    count = len(clock.times_ms)
    hands = _hands(points, count)
    head, width = _body(clock, points, hands)
    seen = np.column_stack([clock.covered(hand) for hand in hands.swapaxes(0, 1)])
    places = np.where(seen.sum(axis=0)[:, None], (clock.places(hands) - head[:, None]) / width, (0, 2))
    velocities = np.stack([clock.velocity(hand / width) for hand in hands.swapaxes(0, 1)], axis=1)
    tips = np.stack([_stacked(points, [f"{side}_{tip}" for tip in FINGERTIPS], count) for side in HANDS], 1)
    tips = (tips - hands[:, :, None]) / width
    tips[~(length(tips) < _LONGEST_FINGER)] = np.nan
    reshaping = np.mean(
        [[length(clock.velocity(tip)) for tip in hand] for hand in tips.transpose(1, 2, 0, 3)], axis=1
    ).T

    parts = np.concatenate([hands, _stacked(points, ["nose"], count)], axis=1)
    shown = np.column_stack([seen, clock.covered(parts[:, 2])])
    return Person(
        hands=places.astype(np.float32),
        movement={
            hand: _movement(places[:, sides], velocities[:, sides], reshaping[:, sides])
            for hand, sides in SIDES.items()
        },
        in_picture=np.where(shown[..., None], (clock.places(parts) - corner) / size, np.nan),
        in_colour=True,
        seen=seen,
        fingers=clock.places(tips) if (length(tips) > 0).any() else None,
    )


def _movement(places: Array, velocities: Array, reshaping: Array) -> Movement:
    """From (time, hand, ...) of one hand or both. As in video, the faster hand counts for more."""
    velocities = smooth(velocities, 0.5)  # Against the jitter of pose tools.
    speeds = length(velocities)
    shares = (speeds + 1e-6) / (speeds + 1e-6).sum(axis=1, keepdims=True)
    energies = _POINTS_ON_HAND * speeds**2
    return Movement(
        speed=(shares * speeds).sum(axis=1),
        velocity=(shares[..., None] * velocities).sum(axis=1),
        outward=(shares * velocities[..., 0] * np.tanh(5 * places[..., 0])).sum(axis=1),
        energy=energies.sum(axis=1),
        energy_y=(energies * places[..., 1]).sum(axis=1) / np.maximum(energies.sum(axis=1), 1e-20),
        reshaping=reshaping.max(axis=1),
    )
