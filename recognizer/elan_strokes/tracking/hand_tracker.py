"""The default tracker: finds the people in each chunk of video, and measures their hands."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from elan_strokes.core.arrays import Array, Mask, resample, smooth
from elan_strokes.tracking.chunks import Arrays
from elan_strokes.tracking.crops import covered, crop
from elan_strokes.tracking.cues import Cues, stacked
from elan_strokes.tracking.flow import Points, Sum, follow_points, sum_by_hand
from elan_strokes.tracking.hands import follow_parts, presence
from elan_strokes.tracking.heat_maps import Finders, shipped_finders
from elan_strokes.tracking.motion import CELL, CHANGED, SHRINK, Motion
from elan_strokes.tracking.people import GIVEN, Body, body_in, distinct, find_bodies
from elan_strokes.tracking.skin import colour_in, shows_colour, table_like
from elan_strokes.video.frames import Frame
from elan_strokes.video.region import Region
from elan_strokes.video.source import Video

_VERSION = 9
"""Raise this with every change to what the tracker measures, so that cached tracks miss."""

_PIXELS = 110_000
_LOOK_S, _FEWEST_LOOKS = 1.6, 5
"""Between two searches for people. A short scene gets them closer together."""
_CROP_S = 0.08, 0.36
"""The least and the most between two searches for hands. Their velocities are measured in every frame."""
_STIR = 0.6
"""Hands are sought again once this many square shoulder widths have changed."""
_REACH = np.array([(-2, -1.5), (2, 2.3)])
_NECK_S = 0.6
"""The neck is smoothed over this time, or its jitter would move both hands."""
_HANGING_HANDS = np.array([(-0.6, 1.7), (0.6, 1.7)], np.float32)
"""Shoulder widths from the neck, for hands that never show."""


@dataclass(frozen=True)
class Sighting:
    """One body in one scene, which is a chunk or the part of it between cuts. Places are in pixels."""

    frames: range
    score: float
    parts: Array
    """(frame, part, xy): the right hand, the left hand and the neck. NaN where hidden."""
    widths: Array
    sums: Array
    """(frame, hand, `Sum`), in those widths and from the neck."""
    points: Points
    skin: Array


class View(NamedTuple):
    """What a tracker makes of a few frames, for showing."""

    rows: Arrays
    skin_table: Array
    corners: Callable[[int], tuple[Array, Array]]
    """The places of the points that were followed into a frame, and their velocities, in pixels."""


class HandTracker:
    """`skin` is a rectangle on skin. In `box`, somebody is taken to be even if nobody is found there."""

    step_ms = 40

    def __init__(
        self,
        video: Video,
        skin: Region | None = None,
        box: Region | None = None,
        finders: Finders | None = None,
    ) -> None:
        self.size = video.size_within(_PIXELS)
        self._skin = colour_in(video, skin, self.size) if skin else None
        self._box, self._finders = box, finders or shipped_finders()
        given = repr((skin, box, self._finders.name))
        self.key = f"adaptive {_VERSION} {hashlib.sha256(given.encode()).hexdigest()}"

    def track(self, frames: Sequence[Frame]) -> Arrays:
        motion = Motion(frames)
        return _rows(motion, self._sightings(motion))

    def inspect(self, frames: Sequence[Frame]) -> View:
        motion = Motion(frames)
        sightings = self._sightings(motion)

        def corners(index: int) -> tuple[Array, Array]:
            places, velocities = [np.empty((0, 2))], [np.empty((0, 2))]
            for each in sightings:
                if index in each.frames:
                    points, row = each.points, index - each.frames.start
                    used = (points.weight[row] > 0) & ~points.lost[row]
                    places.append(points.position[row, used])
                    velocities.append(points.velocity[row, used])
            return np.concatenate(places), np.concatenate(velocities)

        skins = [each.skin for each in sightings] if self._skin is None else [self._skin]
        return View(_rows(motion, sightings), table_like(skins), corners)

    def _sightings(self, motion: Motion) -> list[Sighting]:
        sightings = []
        for scene in motion.scenes():
            count = max(len(scene) // motion.frames_in(_LOOK_S), min(_FEWEST_LOOKS, 1 + len(scene) // 8))
            stretches = np.array_split(scene, count)
            looks = np.array([stretch[len(stretch) // 2] for stretch in stretches])
            lively = [motion.lively(index) for index in looks]
            bodies = self._bodies(list(map(motion.cues, looks, lively)))
            for body in bodies:
                moments = _moments(motion, scene, np.median(body.path, axis=0))
                path, nearest = (
                    resample(moments, looks, body.path),
                    abs(moments[:, None] - looks).argmin(axis=1),
                )
                crops = [
                    crop(motion.cues(index, lively[look]), place[:2], place[2])
                    for index, look, place in zip(moments.tolist(), nearest, path, strict=True)
                ]
                sightings.append(self._sight(motion, scene, moments, Body(SHRINK * path, body.score), crops))
        return sightings

    def _bodies(self, pictures: list[Cues]) -> list[Body]:
        def checked(body: Body) -> Body:
            crops = (crop(cues, place[:2], place[2]) for cues, place in zip(pictures, body.path, strict=True))
            return Body(body.path, body.score * presence(stacked(crops), self._finders.hands))

        bodies = distinct(list(map(checked, find_bodies(pictures, self._finders.bodies))))
        return (
            body_in(self._box, np.divide(self.size, SHRINK), bodies, len(pictures)) if self._box else bodies
        )

    def _sight(self, motion: Motion, scene: range, moments: Array, body: Body, crops: list[Cues]) -> Sighting:
        """`moments` are the frames that the body's path and the crops belong to."""
        cues = stacked(crops)
        found = follow_parts(cues, self._finders.hands, self._skin)
        hidden = covered(cues, moments) & ~motion.zoomed(moments)
        in_view = (found.in_view & ~hidden) | (body.score == GIVEN)
        steps, middle, width = np.array(scene), body.path[:, :2], body.path[:, 2:]
        neck = middle + width * found.neck.clip(-0.4, 0.4) * in_view[:, None]
        neck = smooth(resample(steps, moments, neck), motion.frames_in(_NECK_S))
        widths = resample(steps, moments, width)[:, 0]
        hands = resample(steps, moments, middle[:, None] + width[:, None] * found.hands, np.nan)
        hands = np.where(np.isnan(hands), neck[:, None] + widths[:, None, None] * _HANGING_HANDS, hands)
        shown: Mask = np.column_stack([~np.isnan(found.hands[..., 0]) & in_view[:, None], in_view])
        shown = resample(steps, moments, shown) > 0.75

        def relative(places: Array) -> Array:
            result: Array = (places - neck[:, None]) / widths[:, None, None]
            return result

        points = follow_points(motion, scene, hands, neck, widths)
        moves = np.diff(relative(hands), axis=0, prepend=relative(hands)[:1]) * shown[:, :2, None]
        sums = sum_by_hand(
            replace(
                points, position=relative(points.position), velocity=points.velocity / widths[:, None, None]
            ),
            relative(hands),
            moves / motion.seconds[scene][:, None, None],
        )
        parts = np.where(shown[..., None], np.concatenate([hands, neck[:, None]], axis=1), np.nan)
        return Sighting(scene, body.score, parts, widths, sums, points, found.skin)


def _moments(motion: Motion, scene: range, body: Array) -> Array:
    """The frames in which to seek the hands: the more moves around the body, the closer together."""
    x, y, width = body / CELL
    (left, top), (right, bottom) = (np.array([(x, y)]) + width * _REACH).clip(min=0).astype(int)
    changes = motion.changes[scene.start : scene.stop, top : bottom + 1, left : right + 1]
    stir = (changes > CHANGED).sum(axis=(1, 2)) / width**2
    most, least = (1 / motion.frames_in(seconds) for seconds in _CROP_S)
    due = np.clip(stir / _STIR, least, most).cumsum().astype(int)
    return np.union1d(scene.start + np.flatnonzero(np.diff(due)), [scene[0], scene[-1]])


def _rows(motion: Motion, seen: list[Sighting]) -> Arrays:
    """What is kept of a chunk, which is no picture. `linking.assemble` reads it."""
    times = np.array([frame.time_ms for frame in motion.frames])
    seen = [each for each in seen if not np.isnan(each.parts[:, 2]).all()]
    bodies = [(*np.nanmedian(s.parts[:, 2], axis=0), np.median(s.widths), s.score) for s in seen]
    return {
        "steps": np.column_stack([times[:-1], times[1:], ~motion.jumps[1:], motion.cuts[1:]]),
        "in_colour": np.array([shows_colour(motion.frames[-1].yuv)]),
        "scenes": np.array([(times[s.frames[0]], len(s.frames)) for s in seen], np.int64).reshape(-1, 2),
        "bodies": np.array(bodies, np.float32).reshape(-1, 4),
        "parts": np.concatenate([np.empty((0, 3, 2)), *(s.parts for s in seen)], dtype=np.float32),
        "widths": np.concatenate([np.empty(0), *(s.widths for s in seen)], dtype=np.float32),
        "sums": np.concatenate([np.empty((0, 2, len(Sum))), *(s.sums for s in seen)], dtype=np.float32),
    }
