"""From the sightings in each scene to people who last through the whole video."""

from itertools import pairwise

import numpy as np

from elan_strokes.core.arrays import Array, resample
from elan_strokes.tracking.chunks import Measurements
from elan_strokes.tracking.flow import POWER_OF_WIDTH, Sum, movement_of
from elan_strokes.tracking.tracks import SIDES, STEP_MS, Person, Tracks, to_mask, to_samples

_NEARBY_MS = 35_000
_LONGEST_LAST_FRAME_MS = 100


def assemble(measured: Measurements, size: tuple[int, int], end_ms: int | None = None) -> Tracks:
    """Link the sightings in all scenes into people, and put their movements on the even steps.

    Chunks may be missing, if one is there and they are in order. `end_ms` then gives the video's length.
    """
    arrays = measured.arrays
    before, now, followed, cut = arrays["steps"].T
    end_ms = end_ms or int(now[-1] + np.median(now - before).clip(max=_LONGEST_LAST_FRAME_MS))
    count = -(-end_ms // STEP_MS)
    times = STEP_MS * (np.arange(count) + 0.5)
    covering = np.searchsorted(before, times, "right") - 1
    tracked = (covering >= 0) & (times <= now[covering] + _LONGEST_LAST_FRAME_MS)
    visible = tracked & ~to_mask(to_samples(measured.damaged, count), count)
    starts, lengths = arrays["scenes"].T
    first_steps, first_rows = np.searchsorted(now, starts), lengths.cumsum() - lengths
    shots = cut.cumsum()[first_steps]
    energy = (
        np.add.reduceat(arrays["sums"][..., Sum.POWER].sum(axis=1), first_rows) if len(starts) else starts
    )
    # A velocity belongs to the middle of its step, and says nothing about a jump.
    middles, moved = (before + now) / 2, followed > 0

    people = []
    for own in _link(starts, lengths, arrays["bodies"], energy):
        parts = np.full((len(now), 3, 2), np.nan, np.float32)
        hands, sums = parts[:, :2].copy(), np.zeros((len(now), 2, len(Sum)), np.float32)
        for index in own:
            nearby = own[(shots[own] == shots[index]) & (abs(starts[own] - starts[index]) < _NEARBY_MS)]
            centre, top, width = _weighted_median(arrays["bodies"][nearby, :3], lengths[nearby])
            _, own_top, own_width = arrays["bodies"][index, :3]
            rows, steps = (
                slice(first, first + lengths[index]) for first in (first_rows[index], first_steps[index])
            )
            parts[steps] = arrays["parts"][rows]
            hands[steps] = (parts[steps, :2] - (centre, top)) / width
            sums[steps] = arrays["sums"][rows] * (own_width / width) ** POWER_OF_WIDTH
            sums[steps, :, Sum.POWER_DOWN] += sums[steps, :, Sum.POWER] * (own_top - top) / width
        shown = np.searchsorted(middles, times).clip(1, len(now)) - 1
        sums = resample(times, middles[moved], sums[moved]) * visible[:, None, None]
        people.append(
            Person(
                resample(times, now, hands, default=1.5),
                {hand: movement_of(sums[:, sides].sum(axis=1)) for hand, sides in SIDES.items()},
                np.where(tracked[:, None, None], parts[shown] / np.array(size, np.float32), np.nan),
                np.column_stack([visible, visible]),
                bool(arrays["in_colour"].mean() >= 0.5),
            )
        )
    corners = resample(times, middles, arrays["corners"]) if "corners" in arrays else None
    return Tracks(tuple(people), visible, end_ms, measured.damaged, corners)


def _link(starts: Array, lengths: Array, bodies: Array, energy: Array) -> list[Array]:
    """For each person, the indices of their sightings."""
    if not len(starts):
        return [np.empty(0, np.int64)]
    scenes = [np.arange(*pair) for pair in pairwise([*np.unique(starts, return_index=True)[1], len(starts)])]
    counts, durations = np.array([(len(scene), lengths[scene[0]]) for scene in scenes]).T
    # Somebody who passes by, or a raised arm taken for a body, is not there for long.
    count = max(n for n in set(counts) if durations[counts >= n].sum() >= 0.25 * durations.sum())
    homes = np.median([bodies[scene, 0] for scene in scenes if len(scene) == count], axis=0)
    owners = abs(bodies[:, :1] - homes).argmin(axis=1)
    linked: list[list[int]] = [[] for _ in homes]
    for scene in scenes:
        scene_owners = np.arange(count) if len(scene) == count else owners[scene]
        for person in set(scene_owners):
            claims = scene[scene_owners == person]
            linked[person].append(claims[energy[claims].argmax()])
    return [np.array(own) for own in linked]


def _weighted_median(values: Array, weights: Array) -> Array:
    median: Array = np.median(np.repeat(values, 1 + weights // 25, axis=0), axis=0)
    return median
