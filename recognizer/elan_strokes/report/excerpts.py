"""A few seconds of a video as the tracker sees them, without a run over the whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from elan_strokes.arrays import Array
from elan_strokes.report.drawing import reading_size
from elan_strokes.tracking.adaptive import AdaptiveTracker
from elan_strokes.tracking.paper import PaperTracker
from elan_strokes.tracking.run import Arrays
from elan_strokes.video.frames import Frame, read_frames
from elan_strokes.video.source import Video


@dataclass(frozen=True)
class Excerpt:
    """Two frames or more, in the size for showing and in the tracker's size."""

    shown: Sequence[Frame]
    frames: Sequence[Frame]

    def index_at(self, time_ms: int) -> int:
        """Of the nearest frame that has one before it."""
        return min(range(1, len(self.frames)), key=lambda index: abs(self.frames[index].time_ms - time_ms))


def read_excerpt(
    video: Video,
    tracker: AdaptiveTracker,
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
    shown: list[Frame] = []
    width, height = tracker.size
    # Halving is much quicker than any other shrinking.
    size = (2 * width, 2 * height) if video.width * video.height > 4 * width * height else reading_size(video)
    for frame in read_frames(video, size, step_ms=every * tracker.step_ms, start_ms=start, early=early):
        if shown and frame.time_ms > shown[0].time_ms + length_ms:
            break
        shown.append(frame)
    return Excerpt(shown, [_shrunk(frame, tracker.size) for frame in shown]) if len(shown) > 1 else None


def rows_and_skin(tracker: AdaptiveTracker, frames: Sequence[Frame]) -> tuple[Arrays, Array]:
    """What the method measures in these frames, and the table of skin probabilities that it uses."""
    if isinstance(tracker, PaperTracker):
        return tracker.track(frames, {})[0], tracker.skin_table
    analysis = tracker.analyse(frames, {})
    return analysis.rows(), analysis.skin_table


def corners_at(tracker: AdaptiveTracker, excerpt: Excerpt, index: int) -> tuple[Array, Array]:
    """The points that the method follows into a frame, and their velocities, in fractions of the picture."""
    if isinstance(tracker, PaperTracker):
        places, velocities = tracker.corners(excerpt.frames[index - 1], excerpt.frames[index])
    else:
        points = tracker.analyse(excerpt.frames, {}).points
        used = (points.change[index] > 0) & ~points.lost[index]
        places, velocities = points.position[index, used], points.velocity[index, used]
    return places / tracker.size, velocities / tracker.size


def _shrunk(frame: Frame, size: tuple[int, int]) -> Frame:
    planes = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in frame.yuv]
    return Frame(frame.time_ms, np.array(planes, np.uint8))
