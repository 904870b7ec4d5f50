"""Telling people apart over time, where a tool lists each frame's bodies in any order."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from elan_strokes.core.arrays import Array, length
from elan_strokes.keypoints.points import NamedPoints

_REACH = 1.0
"""In shoulder widths. A body further than this from everybody's place is somebody else."""
_DRIFT = 0.03
"""A person's place follows their body by this share a frame, too slowly to leave with a passer-by."""
_LEAST_SHARE = 0.2
"""Who is seen for less of the time than this, beside the one seen most, is passing or imagined."""


def sort_into_people(frames: Array, bodies: Array, names: Sequence[str], count: int) -> list[NamedPoints]:
    """`bodies` is (body, point, xy), and `frames` has the rising index of each one's frame, of `count`."""
    found = np.isfinite(bodies[..., 0])
    frames, bodies, found = (each[found.any(axis=1)] for each in (frames, bodies, found))
    # The trunk stays where it is while the hands move.
    trunk = found & [name == "nose" or name.endswith("shoulder") for name in names]
    used = np.where(trunk.any(axis=1, keepdims=True), trunk, found)
    places = np.nanmean(np.where(used[..., None], bodies, np.nan), axis=1)
    people = []
    for own in _joined(_linked(frames, places, _REACH * _shoulder_width(bodies, names)), frames, places):
        points = np.full((count, *bodies.shape[1:]), np.nan, np.float32)
        points[frames[own]] = bodies[own]
        people.append(dict(zip(names, points.swapaxes(0, 1), strict=True)))
    return people


def _shoulder_width(bodies: Array, names: Sequence[str]) -> float:
    shoulders = bodies[:, [index for index, name in enumerate(names) if name.endswith("shoulder")]]
    widths = length(np.diff(shoulders, axis=1)).ravel()
    return float(np.quantile(widths[widths > 0], 0.75)) if (widths > 0).any() else np.inf


def _linked(frames: Array, places: Array, reach: float) -> list[list[int]]:
    """The bodies that were seen in each place."""
    homes, tracks = np.empty((0, 2)), list[list[int]]()
    for present in np.split(np.arange(len(frames)), np.flatnonzero(np.diff(frames)) + 1):
        distances = length(places[present, None] - homes)
        pairs = zip(*linear_sum_assignment(distances.clip(max=reach)), strict=True)
        near = {present[body]: track for body, track in pairs if distances[body, track] < reach}
        for body in present:
            if body in near:
                tracks[near[body]].append(body)
                homes[near[body]] += _DRIFT * (places[body] - homes[near[body]])
            else:
                tracks.append([body])
                homes = np.vstack([homes, places[body]])
    return tracks


def _joined(tracks: list[list[int]], frames: Array, places: Array) -> list[list[int]]:
    """Tracks that are never seen together are one person, who walked on or is shown from elsewhere."""
    people: list[list[int]] = []
    for track in sorted(tracks, key=len, reverse=True):
        absent = [own for own in people if not np.isin(frames[track], frames[own]).any()]
        if absent:
            place = places[track].mean(axis=0)
            min(absent, key=lambda own: float(length(places[own].mean(axis=0) - place))).extend(track)
        elif not people or len(track) >= _LEAST_SHARE * len(people[0]):
            people.append(track)
    return people
