"""A whole video's measurements as each person's movements, at even steps of time."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from elan_strokes.arrays import Array, Mask, resample, smooth
from elan_strokes.results import Hand
from elan_strokes.timeline import Span
from elan_strokes.tracking.flow import POWER_OF_WIDTH, Flow, Sum
from elan_strokes.tracking.run import Measurements

STEP_MS = 40
"""Sample `i` stands for the time from `i * STEP_MS` to the next sample, counted in the video file."""

SIDES: dict[Hand, list[int]] = {"right": [0], "left": [1], "both": [0, 1]}

_NEARBY_MS = 35_000


@dataclass(frozen=True)
class Person:
    """Axis 0 is time. Of the hands, the gesturer's right comes first."""

    hands: Array
    """(time, hand, xy) in body widths, from the top of the head. Hidden hands are interpolated."""
    sums: Array
    """(time, hand, `Sum`)."""
    in_picture: Array
    """(time, part, xy) in fractions of the picture: the two hands, then the face. NaN where hidden."""
    in_colour: bool
    """Without colour a hand is lost when it rests, and may come back as the other one."""

    @property
    def is_motionless(self) -> bool:
        return bool(smooth(self.flow("both").speed, 2).max() < 0.1)

    def flow(self, hand: Hand) -> Flow:
        return Flow(self.sums[:, SIDES[hand]].sum(axis=1))


@dataclass(frozen=True)
class Tracks:
    people: tuple[Person, ...]
    """From the picture's left. There is at least one, who never moves if nobody was found."""
    visible: Mask
    """False before the first frame and in damaged stretches."""
    end_ms: int
    damaged: tuple[Span, ...]
    corners: Array | None
    """The paper's features, if its tracker ran."""

    def __len__(self) -> int:
        return len(self.visible)


def to_samples(spans: Iterable[Span], count: int) -> Array:
    """A row of (start, end) for each span: at least one sample, unless it lies outside the video."""
    edges = np.array([(span.start, span.end) for span in spans], np.int64).reshape(-1, 2)
    edges = (edges + STEP_MS // 2) // STEP_MS
    edges[:, 1] = np.maximum(edges[:, 1], edges[:, 0] + 1)
    return edges.clip(0, count)


def to_mask(edges: Array, count: int) -> Mask:
    steps = np.bincount(edges[:, 0], minlength=count + 1) - np.bincount(edges[:, 1], minlength=count + 1)
    mask: Mask = steps.cumsum()[:count] > 0
    return mask


def assemble(measured: Measurements, size: tuple[int, int]) -> Tracks:
    """Link the sightings in all scenes into people, and put their movements on the even steps."""
    arrays = measured.arrays
    before, now, followed, cut = arrays["steps"].T
    end_ms = int(now[-1] + np.median(now - before).clip(max=100))
    count = -(-end_ms // STEP_MS)
    times = STEP_MS * (np.arange(count) + 0.5)
    visible = ~to_mask(to_samples(measured.damaged, count), count) & (times >= before[0])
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
        people.append(
            Person(
                resample(times, now, hands, default=1.5),
                resample(times, middles[moved], sums[moved]) * visible[:, None, None],
                parts[shown] / np.array(size, np.float32),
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
