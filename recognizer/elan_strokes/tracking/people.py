"""Where the people are in a scene. Even a listener stirs, so over some seconds their outlines show."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.tracking.motion import CELL, Motion

_LAG = 0.4
"""Seconds between the two pictures that are compared: long enough for a slow sway to show."""


class Body(NamedTuple):
    """In pixels. The face is NaN when none is seen."""

    centre: float
    top: float
    width: float
    face_x: float
    face_y: float


def liveliness(motion: Motion, scene: range) -> Array:
    """How often each cell changes."""
    lag = min(motion.frames_in(_LAG), len(scene) - 1)
    pairs = [i for i in scene[lag :: motion.frames_in(0.32)] if not motion.jumps[i - lag + 1 : i + 1].any()]
    changes = [motion.change(index, index - lag) for index in pairs]
    own = np.zeros(motion.changes.shape[1:], np.float32)
    for change in changes:
        own += (change > max(4, 3 * np.median(change))) / len(changes)
    return own


def find_bodies(lively: Array, steady_skin: Array) -> list[Body]:
    """The people from left to right: hills in the silhouette's height, with a real valley between them."""
    silhouette = _silhouette(lively)
    if not silhouette.any():
        return []
    columns = np.arange(silhouette.shape[1])
    edges = [0, *_valleys(silhouette, steady_skin), len(columns)]
    parts = [silhouette * ((start <= columns) & (columns < end)) for start, end in pairwise(edges)]
    # A shaking camera leaves shreds of the background, which are much smaller than a person.
    areas = [(_below(part) & _below(part[::-1])[::-1]).sum() for part in parts]
    people = (part for part, area in zip(parts, areas, strict=True) if area > 0.25 * max(areas))
    return [_measure(part, lively, steady_skin) for part in people if (part * lively).any()]


def _below(silhouette: Array) -> Mask:
    below: Mask = np.logical_or.accumulate(silhouette > 0.3)
    return below


def _silhouette(lively: Array) -> Array:
    """From 0 to 1, without small things that move on their own, such as a burnt-in clock."""
    solid = np.minimum(lively / 0.15, 1)
    square = np.ones((3, 3))
    filled = ndimage.binary_closing(np.pad(solid > 0.3, 2), square)[2:-2, 2:-2]
    pieces, _ = ndimage.label(ndimage.binary_dilation(filled), square)
    areas = np.bincount(pieces.ravel(), filled.ravel())
    silhouette: Array = np.maximum(solid, 0.7 * filled) * (areas > 0.12 * areas.max())[pieces]
    return silhouette


def _valleys(silhouette: Array, steady_skin: Array) -> list[int]:
    """The columns between people: little moves there, and no head or shoulders stand above."""
    rows = np.flatnonzero(silhouette.sum(axis=1) > 0.15 * silhouette.sum(axis=1).max())
    heights = ndimage.gaussian_filter1d(silhouette.sum(axis=0), max(1, 0.06 * np.ptp(rows)), mode="constant")
    # Plain clothes show only at their edges, and a face that keeps still only by its colour.
    skyline = _below(np.maximum(silhouette, steady_skin - 0.4))[: rows[-1] + 1].sum(axis=0)
    tops = np.flatnonzero(
        (heights == ndimage.maximum_filter1d(heights, 3)) & (heights > 0.25 * heights.max())
    )
    valleys, hill = [], tops[0]
    for top in tops[1:]:
        lowest = hill + heights[hill:top].argmin()
        dips = skyline[hill : top + 1].min() <= 0.8 * min(skyline[hill], skyline[top])
        if dips and heights[lowest] < 0.6 * min(heights[hill], heights[top]):
            valleys.append(int(lowest))
            hill = top
        elif heights[top] > heights[hill]:
            hill = top
    return valleys


def _measure(silhouette: Array, lively: Array, steady_skin: Array) -> Body:
    y, x = np.arange(len(silhouette))[:, None] + 0.5, np.arange(silhouette.shape[1]) + 0.5
    mass = (silhouette * np.sqrt(lively)).sum(axis=0).cumsum()
    left, centre, right = np.interp([0.15, 0.5, 0.85], mass / mass[-1], x + 0.5)
    width = max(2.0, 1.25 * (right - left))
    central = np.exp(-0.5 * ((x - centre) / (0.4 * width)) ** 2)
    row_widths = (silhouette * central).sum(axis=1)
    top = float(np.argmax(row_widths > 0.15 * row_widths.max()))
    high = np.exp(-0.5 * (np.maximum(y - top - 0.3 * width, 0) / (0.2 * width)) ** 2)
    skin = ndimage.gaussian_filter(steady_skin * ndimage.maximum_filter(silhouette, 3), max(0.7, width / 12))
    faces = skin * central * high
    row, column = np.unravel_index(faces.argmax(), faces.shape)
    face = (column + 0.5, row + 0.5) if faces.max() > 0.04 else (np.nan, np.nan)
    return Body(*(CELL * float(value) for value in (centre, top, width, *face)))
