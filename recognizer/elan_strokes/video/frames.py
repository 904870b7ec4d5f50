"""The frames of a video, small and upright, at their true times."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np

from elan_strokes.core.timeline import Span
from elan_strokes.video.decoder import Picture, decode
from elan_strokes.video.pictures import Pixels, Shrinker
from elan_strokes.video.source import Video, no_pictures

PAUSE_MS = 250
"""Frames that are further apart than this and a step have damage between them."""


@dataclass(frozen=True, eq=False)
class Frame:
    time_ms: int
    yuv: Pixels
    """Y, Cb and Cr in full-range BT.601, as in JPEG, with shape (3, height, width)."""

    def rgb(self) -> Pixels:
        luma, blue, red = self.yuv
        return np.asarray(cv2.cvtColor(cv2.merge([luma, red, blue]), cv2.COLOR_YCrCb2RGB), np.uint8)


def read_frames(video: Video, size: tuple[int, int], *, step_ms: int, start_ms: int = 0) -> Iterator[Frame]:
    """At most one frame for each cell `time_ms // step_ms`, the same wherever reading starts."""
    items = read_with_damage(video, size, step_ms, start_ms)
    return (item for item in items if isinstance(item, Frame))


def read_with_damage(
    video: Video,
    size: tuple[int, int],
    step_ms: int,
    start_ms: int,
    *,
    frugal: bool = False,
) -> Generator[Frame | Span, None, None]:
    """The frames, and between them each stretch that cannot be read.

    Where a variable frame rate pauses, the last frame is repeated, as a player goes on showing it.
    So a long gap between frames always means damage.
    """
    shrink = Shrinker(video, size)
    shown: Picture | None = None
    with closing(decode(video, step_ms, start_ms, frugal=frugal)) as items:
        for item in items:
            if isinstance(item, Span):
                shown = None
                if item.end > start_ms:
                    yield item
                continue
            if shown and item.time_ms - shown.time_ms > PAUSE_MS + step_ms and item.time_ms > start_ms:
                still = shrink(shown.image)
                times = range(
                    shown.time_ms + step_ms, min(item.time_ms, video.duration_ms) - step_ms + 1, step_ms
                )
                yield from (Frame(time, still) for time in times if time >= start_ms)
            shown = item
            if item.time_ms >= start_ms:
                yield Frame(item.time_ms, shrink(item.image))


def frame_at(video: Video, time_ms: int, size: tuple[int, int]) -> Frame:
    """The frame that a player shows at that time, or the nearest one that can be read."""
    shown: Picture | None = None
    with closing(decode(video, 1, min(time_ms, video.duration_ms))) as items:
        for picture in (item for item in items if isinstance(item, Picture)):
            if shown is None or picture.time_ms <= time_ms:
                shown = picture
            if picture.time_ms >= time_ms:
                break
    if shown is not None:
        return Frame(shown.time_ms, Shrinker(video, size)(shown.image))
    if time_ms <= 0:
        raise no_pictures(video.path)
    return frame_at(video, min(time_ms, video.duration_ms) * 9 // 10 - 1000, size)
