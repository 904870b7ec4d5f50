"""What moves from frame to frame, once the camera's own motion is taken out."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from elan_strokes.arrays import Array, Mask, length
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


class Motion:
    """The changes in a run of frames. Index `i` describes the step from frame `i - 1` to frame `i`."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        self.frames = frames
        self._camera = _follow_camera([frame.yuv[0] for frame in frames])
        steps = [self.change(index, index - 1) for index in range(1, len(frames))]
        self.changes: Array = np.array([steps[0], *steps])
        changed = (self.changes > 7).mean(axis=(1, 2))
        self.jumps: Mask = changed > 2 * ndimage.median_filter(changed, 5, mode="mirror") + 0.02
        """Where the picture jumps, as at an edit, so that nothing can be followed."""
        self.cuts: Mask = self.jumps & (changed > 0.25)
        """The jumps to another shot."""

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
        return cv2.add(*map(cv2.absdiff, self.planes(index, index), self.planes(other, index)))

    def change(self, index: int, other: int) -> Array:
        """The difference in cells, where there is an edge. Changing light also changes the flat parts."""
        planes = self.planes(index, index)
        edges = cv2.add(*(cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _NEIGHBOURS) for plane in planes))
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
        used[0] = False
        for index in np.flatnonzero(used.any(axis=1)).tolist():
            now, before = self.frames[index].yuv[0], self.planes(index - 1, index)[0]
            chosen = np.flatnonzero(used[index])
            here = position[index, chosen]
            there, used[index, chosen] = follow_both_ways(now, before, here)
            elapsed = self.frames[index].time_ms - self.frames[index - 1].time_ms
            velocity[index, chosen] = (here - there) * (1000 / elapsed)
        cell = np.arange(count)[:, None], np.minimum(y, rows - 1), np.minimum(x, columns - 1)
        return Points(position, velocity, (self.changes[cell] * used).astype(np.float32), skin[cell])


def in_cells(picture: Array) -> Array:
    rows, columns = (max(1, size // CELL) for size in picture.shape)
    whole = picture[: rows * CELL, : columns * CELL]
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)


def follow(source: Array, target: Array, points: Array) -> tuple[Array, Mask]:
    """Pyramidal Lucas-Kanade: where the points are in the target, and which of them were found."""
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        source, target, points, np.empty_like(points), winSize=(11, 11), maxLevel=3, criteria=(3, 8, 0.05)
    )
    return moved, found.ravel() > 0


def follow_both_ways(source: Array, target: Array, points: Array) -> tuple[Array, Mask]:
    """As `follow`, but a point counts as found only if it also finds its way back."""
    moved, found = follow(source, target, points)
    back, _ = follow(target, source, moved)
    return moved, found & (length(back - points) < 0.5 + 0.3 * length(moved - points))


def _follow_camera(pictures: Sequence[Array]) -> list[Array]:
    """For each frame, the shift, turn and zoom that most of a thin spread of corners made to reach it."""
    moves = [_STILL_CAMERA] * len(pictures)
    for first in range(1, len(pictures), 25):
        spacing = pictures[first].size ** 0.5 / 16
        corners = cv2.goodFeaturesToTrack(cv2.pyrDown(pictures[first]), 30, 0.005, spacing)
        if corners is None or len(corners) < 8:
            continue
        corners = 2 * corners.reshape(-1, 2)
        for index in range(first, min(first + 25, len(pictures))):
            moved, _ = follow(pictures[index - 1], pictures[index], corners)
            if (length(moved - corners) < 0.08).mean() < 0.3:
                move, _ = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=0.5)
                if move is not None and 0.8 < np.linalg.det(move[:, :2]) < 1.25:
                    moves[index] = np.vstack([move, (0, 0, 1)])
    return moves
