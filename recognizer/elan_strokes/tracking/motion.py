"""What moves from frame to frame, once the camera's own motion is taken out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask, length
from elan_strokes.video.frames import Frame

CELL = 6
"""Maps of change and of skin have one value for each square of this many pixels."""

_BANDS, _POINTS_IN_BAND = 8, 12
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_STILL_CAMERA = np.eye(3)

Planes = tuple[Array, Array]
"""Brightness and redness. Blueness adds little to what they show of a moving hand."""


@dataclass(frozen=True)
class Points:
    """Moving points, as arrays of (frame, point). Unused places have no `change`."""

    position: Array
    velocity: Array
    """Pixels a second."""
    change: Array
    skin: Array
    lost: Mask
    """Where something changed but could not be followed, so that the velocity means nothing."""


class Motion:
    """The changes in a run of frames. Index `i` describes the step from frame `i - 1` to frame `i`."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        self.frames = frames
        self.seconds = np.diff([frame.time_ms for frame in frames]).astype(np.float32) / 1000
        self.seconds = np.append(self.seconds[:1], self.seconds)
        self._camera = _follow_camera([frame.yuv[0] for frame in frames], self.frames_in(0.5))
        steps = [self.change(index, index - 1) for index in range(1, len(frames))]
        self.changes: Array = np.array([steps[0], *steps])
        changed = (self.changes > 7).mean(axis=(1, 2))
        usual = ndimage.median_filter(changed[1:], 5, mode="mirror")
        self.jumps: Mask = np.append(False, changed[1:] > 2 * usual + 0.02)
        """Where the picture jumps, as at an edit, so that nothing can be followed."""
        self.cuts: Mask = self.jumps & (changed > 0.25)
        """The jumps to another shot."""

    def frames_in(self, seconds: float) -> int:
        return max(1, round(seconds / float(np.minimum(self.seconds, 0.2).mean())))

    def planes(self, index: int, seen_from: int) -> Planes:
        """A frame as it would look with the camera where it was at another frame."""
        luma, _, red = self.frames[index].yuv
        first, last = sorted((index, seen_from))
        moves = [move for move in self._camera[first + 1 : last + 1] if move is not _STILL_CAMERA]
        if not moves:
            return luma, red
        move = np.linalg.multi_dot([_STILL_CAMERA, *reversed(moves)])
        move = (move if index < seen_from else np.linalg.inv(move))[:2]
        luma, red = (
            cv2.warpAffine(plane, move, plane.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
            for plane in (luma, red)
        )
        return luma, red

    def difference(self, index: int, other: int) -> Array:
        """How much each pixel of a frame differs in another frame."""
        luma, red = map(cv2.absdiff, self.planes(index, index), self.planes(other, index))
        return cv2.add(luma, red)

    def change(self, index: int, other: int) -> Array:
        """The difference in cells, where there is an edge. Changing light also changes the flat parts."""
        planes = self.planes(index, index)
        luma, red = (cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _NEIGHBOURS) for plane in planes)
        edges = cv2.add(luma, red)
        return in_cells(cv2.min(self.difference(index, other), cv2.add(edges, edges)))

    def points(self, skin: Array) -> Points:
        """Follow the cells that changed most, skin first, back to the frame before."""
        count, rows, columns = self.changes.shape
        noise = np.maximum(3, 3 * np.median(self.changes[:, ::2, ::2], axis=(1, 2), keepdims=True))
        worth = np.where(self.changes >= noise, self.changes * (0.25 + skin), 0)
        # Each upright band has its own share of points, so that a lively person cannot take them all.
        bands = np.pad(worth, ((0, 0), (0, _POINTS_IN_BAND), (0, -columns % _BANDS))).transpose(0, 2, 1)
        height = bands.shape[2]
        bands = bands.reshape(count, _BANDS, -1)
        best = np.argpartition(-bands, _POINTS_IN_BAND, axis=2)[..., :_POINTS_IN_BAND]
        used = (np.take_along_axis(bands, best, 2) > 0).reshape(count, -1) & ~self.jumps[:, None]
        x, y = np.divmod((best + bands.shape[2] * np.arange(_BANDS)[:, None]).reshape(count, -1), height)
        position = ((np.stack([x, y], axis=-1) + 0.5) * CELL).astype(np.float32)
        velocity = np.zeros_like(position)
        found, used[0] = np.zeros_like(used), False
        for index in np.flatnonzero(used.any(axis=1)).tolist():
            now, before = self.frames[index].yuv[0], self.planes(index - 1, index)[0]
            chosen = np.flatnonzero(used[index])
            here = position[index, chosen]
            there, found[index, chosen] = follow_both_ways(now, before, here)
            velocity[index, chosen] = (here - there) / self.seconds[index]
        cell = np.arange(count)[:, None], np.minimum(y, rows - 1), np.minimum(x, columns - 1)
        return Points(position, velocity, (self.changes[cell] * used).astype(np.float32), skin[cell], ~found)


def in_cells(picture: Array, cell: int = CELL) -> Array:
    rows, columns = (max(1, size // cell) for size in picture.shape)
    whole = picture[: rows * cell, : columns * cell]
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)


def follow(source: Array, target: Array, points: Array) -> tuple[Array, Mask]:
    """Pyramidal Lucas-Kanade: where the points are in the target, and which of them were found."""
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        source, target, points, np.empty_like(points), winSize=(8, 8), maxLevel=3, criteria=(3, 8, 0.05)
    )
    return moved, found.ravel() > 0


def follow_both_ways(source: Array, target: Array, points: Array) -> tuple[Array, Mask]:
    """As `follow`, but a point counts as found only if it also finds its way back."""
    moved, found = follow(source, target, points)
    back, _ = follow(target, source, moved)
    return moved, found & (length(back - points) < 0.5 + 0.3 * length(moved - points))


def _follow_camera(pictures: Sequence[Array], stride: int) -> list[Array]:
    """For each frame, the shift, turn and zoom that most of a thin spread of corners made to reach it."""
    moves = [_STILL_CAMERA] * len(pictures)
    for first in range(0, len(pictures) - 1, stride):
        halves = cache(lambda index: cv2.pyrDown(pictures[index]))
        corners = cv2.goodFeaturesToTrack(halves(first), 30, 0.005, halves(first).size ** 0.5 / 8)
        if corners is None or len(corners) < 8:
            continue
        corners, last = corners.reshape(-1, 2), min(first + stride, len(pictures) - 1)
        # Most cameras stand on a tripod, which one look across the whole stride shows.
        if _mostly_still(corners, follow(halves(first), halves(last), corners)[0]):
            continue
        for index in range(first + 1, last + 1):
            moved, _ = follow(halves(index - 1), halves(index), corners)
            if not _mostly_still(corners, moved):
                move, _ = cv2.estimateAffinePartial2D(2 * corners, 2 * moved, ransacReprojThreshold=0.5)
                if move is not None and 0.8 < np.linalg.det(move[:, :2]) < 1.25:
                    moves[index] = np.vstack([move, (0, 0, 1)])
    return moves


def _mostly_still(corners: Array, moved: Array) -> bool:
    return bool((length(moved - corners) < 0.06).mean() >= 0.3)
