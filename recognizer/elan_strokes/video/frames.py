"""The frames of a video, small and upright, at their true times."""

from collections.abc import Iterator
from dataclasses import dataclass

import av
import cv2
import numpy as np

from elan_strokes.video.pictures import Pixels, Shrinker
from elan_strokes.video.source import Video, opened


@dataclass(frozen=True, eq=False)
class Frame:
    time_ms: int
    yuv: Pixels
    """Y, Cb and Cr in full-range BT.601, as in JPEG, with shape (3, height, width)."""

    def rgb(self) -> Pixels:
        luma, blue, red = self.yuv
        return np.asarray(cv2.cvtColor(cv2.merge([luma, red, blue]), cv2.COLOR_YCrCb2RGB), np.uint8)


def read_frames(video: Video, size: tuple[int, int], *, step_ms: int, start_ms: int = 0) -> Iterator[Frame]:
    shrink = Shrinker(video, size)
    with opened(video.path) as (container, stream):
        stream.thread_type = "AUTO"
        zero = (container.start_time or 0) / av.time_base
        cell = -1
        for picture in container.decode(stream):
            time = round(1000 * (picture.time - zero))
            if time // step_ms > cell:
                cell = time // step_ms
                if time >= start_ms:
                    yield Frame(time, shrink(picture))


def frame_at(video: Video, time_ms: int, size: tuple[int, int]) -> Frame:
    return next(read_frames(video, size, step_ms=1, start_ms=time_ms))
