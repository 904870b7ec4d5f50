"""The camera's own motion, from a thin spread of corners."""

from collections.abc import Sequence

import cv2
import numpy as np

from elan_strokes.core.arrays import Array, length
from elan_strokes.tracking.lucas_kanade import follow

_FEWEST_CORNERS, _CORNERS = 8, 30
"""With fewer, those on a person could outvote those on the background."""
_STILL_PIXELS = 0.06
"""Corners that stand still are found again about this near, in compressed video."""
_STILL_SHARE = 0.3
"""If this share of the corners stands still, the camera does. The others may all be on people."""


def follow_camera(pictures: Sequence[Array], stride: int) -> list[Array]:
    """For each picture, the shift, turn and zoom since the first. While nothing moves, it is one object."""
    moves: dict[int, Array] = {}
    for first in range(0, len(pictures) - 1, stride):
        corners = cv2.goodFeaturesToTrack(pictures[first], _CORNERS, 0.005, pictures[first].size ** 0.5 / 8)
        if corners is None or len(corners) < _FEWEST_CORNERS:
            continue
        corners, last = corners.reshape(-1, 2), min(first + stride, len(pictures) - 1)
        # Most cameras stand on a tripod, which one look across the whole stride shows.
        if _mostly_still(corners, follow(pictures[first], pictures[last], corners)[0]):
            continue
        for index in range(first + 1, last + 1):
            moved, _ = follow(pictures[index - 1], pictures[index], corners)
            if not _mostly_still(corners, moved):
                move, _ = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=0.25)
                if move is not None and 0.8 < np.linalg.det(move[:, :2]) < 1.25:
                    moves[index] = np.vstack([move, (0, 0, 1)])
    views = [np.eye(3)]
    for index in range(1, len(pictures)):
        views.append(moves[index] @ views[-1] if index in moves else views[-1])
    return views


def _mostly_still(corners: Array, moved: Array) -> bool:
    return bool((length(moved - corners) < _STILL_PIXELS).mean() >= _STILL_SHARE)
