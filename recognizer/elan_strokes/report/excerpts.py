"""A few seconds of a video as the tracker sees them, without a run over the whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from elan_strokes.report.drawing import reading_size
from elan_strokes.tracking.hand_tracker import HandTracker
from elan_strokes.video.frames import Frame, read_frames
from elan_strokes.video.source import Video

_SHOWN_EVERY = 8


@dataclass(frozen=True)
class Excerpt:
    frames: Sequence[Frame]
    """Two or more, in the tracker's size."""
    shown: Mapping[int, Frame]
    """A few of them by index, in the size for showing. Each has a frame before it."""
    nearest: int
    """The index of the shown frame that is nearest to the time asked for."""


def read_excerpt(
    video: Video,
    tracker: HandTracker,
    middle_ms: int,
    length_ms: int,
    *,
    every: int = 1,
    early: bool = False,
) -> Excerpt | None:
    """The time around `middle_ms`, or what follows if that is damaged. None if nothing does.

    It holds one in `every` of the frames that a run would take. With `early` it may lie some seconds
    earlier, where it is quicker to reach.
    """
    start = max(0, min(middle_ms - length_ms // 2, video.duration_ms - length_ms))
    frames: list[Frame] = []
    shown: dict[int, Frame] = {}
    nearest = 0
    width, height = tracker.size
    # Halving is much quicker than any other shrinking.
    size = (2 * width, 2 * height) if video.width * video.height > 4 * width * height else reading_size(video)
    for frame in read_frames(video, size, step_ms=every * tracker.step_ms, start_ms=start, early=early):
        if frames and frame.time_ms > frames[0].time_ms + length_ms:
            break
        index = len(frames)
        frames.append(_shrunk(frame, tracker.size))
        if index <= 1 or abs(frame.time_ms - middle_ms) < abs(frames[nearest].time_ms - middle_ms):
            nearest = index
        # All the large frames of a preview would take a gigabyte.
        shown = {i: f for i, f in (shown | {index: frame}).items() if i == nearest or i % _SHOWN_EVERY == 1}
    return Excerpt(frames, shown, nearest) if len(frames) > 1 else None


def _shrunk(frame: Frame, size: tuple[int, int]) -> Frame:
    planes = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in frame.yuv]
    return Frame(frame.time_ms, np.array(planes, np.uint8))
