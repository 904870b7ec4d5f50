"""What changes from frame to frame, once the camera's own motion is taken out."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.tracking.camera import follow_camera
from elan_strokes.tracking.cues import Cues, cues_of, difference, liveliness
from elan_strokes.video.frames import Frame

SHRINK = 2
"""People and hands are sought in pictures this many times smaller than the frames."""
CELL = 3
"""Maps of change have one value for each square of this many of those smaller pixels."""

_LAG_S = 0.4
"""Between two pictures that are compared: long enough for a slow sway to show."""
_LIVELY_LAGS = 4
"""How many such lags before and after a moment tell what is lively."""
CHANGED = 7
"""Levels of 255 by which a cell must differ to count as changed. Noise stays below."""
_JUMP_SHARE = 0.02
"""Of the cells, beyond twice what changes in the steps around. Movement does not start so suddenly."""
_CUT_SHARE = 0.25
"""Of the cells. A jump in which fewer change stays within the shot."""
_ZOOMED_AREA = 0.03
"""The change in area, as a share, from which pictures no longer match pixel by pixel."""
_STEADY_LIGHT = 0.015
"""A smaller change in brightness is lost in the noise."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Motion:
    """The changes in a run of frames. Index `i` describes the step from frame `i - 1` to frame `i`."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        self.frames = frames
        seconds = np.diff([frame.time_ms for frame in frames]).astype(np.float32) / 1000
        self.seconds: Array = np.append(seconds[:1], seconds)
        self._rate = 1 / float(np.minimum(self.seconds, 0.2).mean())
        self.small = [_shrunk(frame.yuv) for frame in frames]
        self._light = _light([planes[0] for planes in self.small])
        self._views = follow_camera([planes[0] for planes in self.small], self.frames_in(1))
        steps = [self._difference(index, index - 1) for index in range(1, len(frames))]
        self._steps = [steps[0], *steps]
        self.changes: Array = np.array([self._on_edges(index) for index in range(len(frames))])
        """(frame, row, column) of cells."""
        changed = (self.changes > CHANGED).mean(axis=(1, 2))
        usual = ndimage.median_filter(changed[1:], 5, mode="mirror")
        self.jumps: Mask = np.append(False, changed[1:] > 2 * usual + _JUMP_SHARE)
        """Where the picture jumps, as at an edit, so that nothing can be followed."""
        self.cuts: Mask = self.jumps & (changed > _CUT_SHARE)
        """The jumps to another shot."""
        self._takes, self._shots = self.jumps.cumsum(), self.cuts.cumsum()

    def frames_in(self, seconds: float) -> int:
        return max(1, round(seconds * self._rate))

    def scenes(self) -> list[range]:
        """The frames between cuts, without the very first."""
        edges = sorted({1, *np.flatnonzero(self.cuts).tolist(), len(self.frames)})
        return [range(*pair) for pair in pairwise(edges)]

    def lively(self, index: int) -> Array:
        """How much each small pixel changes in the seconds around a frame."""
        lag, (first, last) = self.frames_in(_LAG_S), _ends(self._shots, index)
        moments = np.unique((index + lag * np.arange(-_LIVELY_LAGS, _LIVELY_LAGS + 1)).clip(first, last))
        stills = {moment: self._seen_from(moment, index) for moment in moments.tolist()}
        pairs = [(a, b) for a, b in pairwise(stills) if self._takes[a] == self._takes[b]] or [(index, index)]
        return liveliness([difference(stills[a], stills[b]) for a, b in pairs])

    def cues(self, index: int, lively: Array) -> Cues:
        """Where a jump or the chunk's end leaves only one side to compare with, that side serves twice."""
        lag, (first, last) = self.frames_in(_LAG_S), _ends(self._takes, index)
        near = [self._steps[step] for step in (index, index + 1) if first < step <= last]
        others = {max(first, index - lag), min(last, index + lag)} - {index}
        far = [self._difference(index, other) for other in others or [index]]
        return cues_of(self.small[index], 2 * (near or far), 2 * far, lively)

    def camera_move(self, start: int, end: int) -> Array | None:
        """The matrix that takes the background's small pixels from one frame to another, if they move."""
        before, after = self._views[start], self._views[end]
        return None if before is after else (after @ np.linalg.inv(before))[:2]

    def zoomed(self, indices: Array) -> Mask:
        """Where the camera's zoom is clearly not as in most of these frames."""
        areas = np.log(np.linalg.det([self._views[index] for index in indices]))
        zoomed: Mask = abs(areas - np.median(areas)) > _ZOOMED_AREA
        return zoomed

    def _seen_from(self, index: int, other: int) -> list[Array]:
        """A small frame as it would look with the camera and the light of another frame."""
        move, (luma, blue, red) = self.camera_move(index, other), self.small[index]
        if abs((gain := self._light[other] / self._light[index]) - 1) > _STEADY_LIGHT:
            luma, red = (
                cv2.convertScaleAbs(luma, alpha=gain),
                cv2.convertScaleAbs(red, None, gain, 128 * (1 - gain)),
            )
        if move is not None:
            luma, red = (
                cv2.warpAffine(plane, move, plane.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
                for plane in (luma, red)
            )
        return [luma, blue, red]

    def _difference(self, index: int, other: int) -> Array:
        return difference(self.small[index], self._seen_from(other, index))

    def _on_edges(self, index: int) -> Array:
        """A step's difference where there is an edge. Changing light also changes the flat parts."""
        luma, _, red = self.small[index]
        luma, red = (cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _NEIGHBOURS) for plane in (luma, red))
        return in_cells(cv2.min(self._steps[index], cv2.add(luma, red)))


def _light(pictures: list[Array]) -> list[float]:
    """How bright most of each picture is, against the same places at other times."""
    samples = np.array([picture[::9, ::9].ravel() for picture in pictures], np.float32) + 4
    light: list[float] = np.median(samples / samples.mean(axis=0), axis=1).tolist()
    return light


def _shrunk(yuv: Array) -> list[Array]:
    """All three planes in one go."""
    _, height, width = yuv.shape
    planes = in_cells(yuv[:, : height - height % SHRINK].reshape(-1, width), SHRINK)
    return list(planes.reshape(3, height // SHRINK, -1))


def in_cells(picture: Array, cell: int = CELL) -> Array:
    rows, columns = (max(1, size // cell) for size in picture.shape)
    whole = picture[: rows * cell, : columns * cell]
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)


def _ends(numbers: Array, index: int) -> tuple[int, int]:
    """The first and the last frame that have the same number as this one."""
    first, after = numbers.searchsorted([numbers[index], numbers[index] + 1]).tolist()
    return first, after - 1
