"""The default tracker: finds the people in each chunk of video, and measures their hands."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from elan_strokes.core.arrays import Array, resample
from elan_strokes.tracking.chunks import Arrays
from elan_strokes.tracking.flow import Sum, sum_by_hand
from elan_strokes.tracking.hands import follow_face, follow_hands
from elan_strokes.tracking.motion import Motion, Points
from elan_strokes.tracking.patches import Patches, find_patches
from elan_strokes.tracking.people import Body, find_bodies, liveliness
from elan_strokes.tracking.skin import any_skin, count_colours, shows_colour, skin_in, skin_maps, skin_table
from elan_strokes.video.frames import Frame
from elan_strokes.video.region import Region
from elan_strokes.video.source import Video

_VERSION = 7
"""Raise this with every change to what the tracker measures, so that cached tracks miss."""

_PIXELS = 110_000
_HANGING_HANDS = np.array([(-0.4, 1.5), (0.4, 1.5)], np.float32)


@dataclass(frozen=True)
class Sighting:
    """One person in one scene, which is a chunk or the part of it between cuts."""

    frames: range
    body: Body
    parts: Array
    """(frame, part, xy) in pixels: the right hand, the left hand and the face. NaN where hidden."""
    sums: Array
    """(frame, hand, `Sum`), in this body's widths and from its top."""


@dataclass(frozen=True)
class Analysis:
    """All that the tracker sees in a chunk."""

    motion: Motion
    skin_table: Array
    points: Points
    sightings: list[Sighting]

    def rows(self) -> Arrays:
        """What is kept of it, which is no picture. `linking.assemble` reads it."""
        motion, seen = self.motion, self.sightings
        times = np.array([frame.time_ms for frame in motion.frames])
        return {
            "steps": np.column_stack([times[:-1], times[1:], ~motion.jumps[1:], motion.cuts[1:]]),
            "in_colour": np.array([shows_colour(motion.frames[-1].yuv)]),
            "scenes": np.array([(times[s.frames[0]], len(s.frames)) for s in seen], np.int64).reshape(-1, 2),
            "bodies": np.array([s.body for s in seen], np.float32).reshape(-1, len(Body._fields)),
            "parts": np.concatenate([np.empty((0, 3, 2)), *(s.parts for s in seen)], dtype=np.float32),
            "sums": np.concatenate([np.empty((0, 2, len(Sum))), *(s.sums for s in seen)], dtype=np.float32),
        }


class View(NamedTuple):
    """What a tracker makes of a few frames, for showing."""

    rows: Arrays
    skin_table: Array
    corners: Callable[[int], tuple[Array, Array]]
    """The places of the points that were followed into a frame, and their velocities, in pixels."""


class HandTracker:
    step_ms = 40

    def __init__(self, video: Video, region: Region | None = None) -> None:
        self.size = video.size_within(_PIXELS)
        self.plausible_skin = skin_in(video, region, self.size) if region else any_skin()
        self.key = f"adaptive {_VERSION} {hashlib.sha256(repr(region).encode()).hexdigest()}"

    def track(self, frames: Sequence[Frame]) -> Arrays:
        return self.analyse(frames).rows()

    def inspect(self, frames: Sequence[Frame]) -> View:
        analysis = self.analyse(frames)
        points = analysis.points
        used = (points.change > 0) & ~points.lost
        return View(
            analysis.rows(),
            analysis.skin_table,
            lambda i: (points.position[i, used[i]], points.velocity[i, used[i]]),
        )

    def analyse(self, frames: Sequence[Frame]) -> Analysis:
        motion = Motion(frames)
        colours = count_colours(motion)
        table = skin_table(self.plausible_skin + 1e-4, colours)
        skin = skin_maps(motion, table)
        points = motion.points(skin)
        sightings: list[Sighting] = []
        for start, end in pairwise(sorted({1, *np.flatnonzero(motion.cuts[1:]) + 1, len(frames)})):
            scene = range(start, end)
            lively = liveliness(motion, scene)
            bodies = find_bodies(lively, np.quantile(skin[start:end:6], 0.3, axis=0))
            in_scene = Points(*(values[start:end] for values in vars(points).values()))
            patches = find_patches(skin[start:end], lively)
            sightings += [
                _sight(body, bodies, scene, in_scene, patches, motion.seconds[start:end]) for body in bodies
            ]
        return Analysis(motion, table, points, sightings)


def _sight(
    body: Body,
    everybody: list[Body],
    scene: range,
    points: Points,
    patches: Patches,
    seconds: Array,
) -> Sighting:
    origin = np.array([body.centre, body.top], np.float32)

    def relative(position: Array) -> Array:
        result: Array = (position - origin) / body.width
        return result

    def owned(position: Array) -> Array:
        x, y = np.moveaxis(relative(position), -1, 0)
        distances = [abs(position[..., 0] - other.centre) / other.width**0.5 for other in everybody]
        result: Array = (
            (np.argmin(distances, axis=0) == everybody.index(body)) & (abs(x) < 2) & (y > -0.8) & (y < 3)
        )
        return result

    points = replace(
        points,
        position=relative(points.position),
        velocity=points.velocity / body.width,
        change=points.change * owned(points.position),
    )
    patches = replace(
        patches, position=relative(patches.position), strength=patches.strength * owned(patches.position)
    )
    face = follow_face(patches, relative(np.array([body.face_x, body.face_y], np.float32)))
    hands = follow_hands(points, patches, face, seconds)
    steps = np.arange(len(hands))
    guessed = resample(steps, steps, hands, np.nan)
    velocities = (
        np.nan_to_num(np.diff(hands, axis=0, prepend=hands[:1])).clip(-0.8, 0.8) / seconds[:, None, None]
    )
    sums = sum_by_hand(points, np.where(np.isnan(guessed), _HANGING_HANDS, guessed), velocities, face)
    return Sighting(scene, body, np.concatenate([hands, face[:, None]], axis=1) * body.width + origin, sums)
