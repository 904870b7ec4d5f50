"""Gebre and Wittenburg's measurements: corners on skin, tracked and clustered into face and hands."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from elan_strokes.core.arrays import Array, length
from elan_strokes.tracking.chunks import Arrays
from elan_strokes.tracking.hand_tracker import HandTracker, View
from elan_strokes.tracking.lucas_kanade import follow_both_ways
from elan_strokes.tracking.skin import skin_in, skin_picture
from elan_strokes.video.frames import Frame
from elan_strokes.video.region import Region
from elan_strokes.video.source import Video

_CLUSTERS = 3
_MOVING = 8.0
"""Pixels a second."""


class CornerTracker(HandTracker):
    """Adds the paper's features, which alone feed its SVM. The tracked hands serve the table and curves."""

    def __init__(self, video: Video, region: Region) -> None:
        super().__init__(video, region)
        self.key += " paper 2"
        self.skin_table = (255 * skin_in(video, region, self.size)).astype(np.uint8)

    def track(self, frames: Sequence[Frame]) -> Arrays:
        centres = np.empty((0, 2), np.float32)
        features = []
        for before, now in pairwise(frames):
            position, velocity = self.corners(before, now)
            centres, members = _cluster(position, centres)
            features.append(_describe(velocity, centres, members))
        return super().track(frames) | {"corners": np.array(features, np.float32)}

    def inspect(self, frames: Sequence[Frame]) -> View:
        return View(self.track(frames), self.skin_table, lambda i: self.corners(frames[i - 1], frames[i]))

    def corners(self, before: Frame, now: Frame) -> tuple[Array, Array]:
        """Shi-Tomasi corners on skin, and their velocities from pyramidal Lucas-Kanade."""
        skin = (cv2.blur(skin_picture(now.yuv, self.skin_table), (3, 3)) > 15).view(np.uint8)
        corners = cv2.goodFeaturesToTrack(now.yuv[0], 150, 0.02, 3, mask=skin)
        if corners is None:
            return np.empty((0, 2), np.float32), np.empty((0, 2), np.float32)
        here = corners.reshape(-1, 2)
        there, found = follow_both_ways(now.yuv[0], before.yuv[0], here)
        return here[found], (here - there)[found] * 1000 / (now.time_ms - before.time_ms)


def _cluster(position: Array, centres: Array) -> tuple[Array, Array]:
    """K-means from the last frame's centres. The highest cluster is the face; the hands go left to right."""
    if len(position) < _CLUSTERS:
        return centres, np.zeros(len(position), np.int64)
    if not len(centres):
        centres = np.quantile(position, [0.15, 0.5, 0.85], axis=0)
    centres = centres.astype(np.float32)
    for _ in range(3):
        distances = length(position[:, None] - centres)
        members = distances.argmin(axis=1)
        for index in range(_CLUSTERS):
            own = position[members == index]
            centres[index] = own.mean(axis=0) if len(own) else position[distances.min(axis=1).argmax()]
    face, *hands = np.argsort(centres[:, 1])
    centres = centres[[face, *sorted(hands, key=lambda index: centres[index, 0])]]
    return centres, length(position[:, None] - centres).argmin(axis=1)


def _describe(velocity: Array, centres: Array, members: Array) -> Array:
    """For all corners and for each cluster: how many, how many move, and how. Then the clusters' places."""
    features = []
    for group in (velocity, *(velocity[members == index] for index in range(_CLUSTERS))):
        moving = group[length(group) > _MOVING]
        motion = np.column_stack([moving, length(moving)]).sum(axis=0) / (len(moving) + 1)
        features += [len(group), len(moving), *np.arcsinh(motion / (4 * _MOVING))]
    return np.concatenate([features, centres.ravel() if len(centres) else np.zeros(2 * _CLUSTERS)])
