"""The spots of skin in each frame that could be a face or a hand, moving or not."""

from dataclasses import dataclass

import cv2
import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.tracking.motion import CELL

_MOST = 12


@dataclass(frozen=True)
class Patches:
    """Arrays of (frame, patch). Unused places have no `strength`."""

    position: Array
    strength: Array
    region: Array
    """Patches with the same number above 0 are joined by skin, as along a bare arm."""


def find_patches(skin: Array, lively: Array) -> Patches:
    """Blobs and tips of skin, in places where something has stirred."""
    maps = np.minimum(1.6 * skin, 1) * np.minimum(cv2.blur(lively, (3, 3)) / 0.04, 1)
    blobs, peaks, regions = np.empty_like(maps), np.empty_like(maps), np.empty(maps.shape, np.int32)
    for index, cells in enumerate(maps):
        # A difference of blurs is greater at the end of an arm than along it.
        blobs[index] = cv2.GaussianBlur(cells, (7, 7), 1) - 0.6 * cv2.GaussianBlur(cells, (13, 13), 2.2)
        peaks[index] = cv2.dilate(blobs[index], np.ones((3, 3), np.uint8))
        regions[index] = cv2.connectedComponents((cells > 0.25).view(np.uint8))[1]
    frame, y, x = np.nonzero((blobs >= peaks) & (blobs > 0.02))
    order = np.lexsort((-blobs[frame, y, x], frame))
    rank = np.arange(len(frame)) - np.searchsorted(frame, frame)
    frame, y, x, rank = (values[rank < _MOST] for values in (frame, y[order], x[order], rank))

    around = np.pad(blobs, ((0, 0), (1, 1), (1, 1)), mode="edge")
    centre = blobs[frame, y, x]
    across = _between_cells(around[frame, y + 1, x], centre, around[frame, y + 1, x + 2])
    down = _between_cells(around[frame, y, x + 1], centre, around[frame, y + 2, x + 1])
    table = np.zeros((len(maps), _MOST, 4), np.float32)
    table[frame, rank] = np.column_stack(
        [CELL * (x + 0.5 + across), CELL * (y + 0.5 + down), centre, regions[frame, y, x]]
    )
    return Patches(table[..., :2], table[..., 2], table[..., 3])


def _between_cells(before: Array, peak: Array, after: Array) -> Array:
    """Where the parabola through three neighbours has its top."""
    offset: Array = (after - before) / (2 * (2 * peak - before - after) + 1e-6)
    return offset
