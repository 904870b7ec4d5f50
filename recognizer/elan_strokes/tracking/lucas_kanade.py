"""Following points from one picture to another."""

import cv2
import numpy as np

from elan_strokes.core.arrays import Array, Mask, length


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
