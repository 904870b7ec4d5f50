"""From a decoded picture to a small upright one in full-range BT.601 YCbCr."""

from functools import cache
from typing import Any, cast

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

from elan_strokes.video.source import Video

Pixels = NDArray[np.uint8]

# The decoder has the cores. Older Macs get a PyAV that lacks this option, and uses one thread anyway.
_ONE_THREAD: dict[str, Any] = {"threads": 1} if "threads" in (VideoReformatter.reformat.__doc__ or "") else {}
# The shares of red and blue in luma, by FFmpeg's number for the colour space.
_BT601 = (0.299, 0.114)
_LUMA_SHARES = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}


class Shrinker:
    """Turns the images of one video into arrays of shape (3, height, width)."""

    def __init__(self, video: Video, size: tuple[int, int]) -> None:
        self._turn = video.orientation
        self._size = size[::-1] if self._turn.transpose else size
        self._scaler = VideoReformatter()

    def __call__(self, image: av.VideoFrame) -> Pixels:
        width, height = self._size
        # FFmpeg scales the fields of an interlaced image apart, so they are blended afterwards.
        fields = 2 if image.interlaced_frame else 1
        is_rgb = image.format.is_rgb or image.format.has_palette
        always_full = image.format.name.startswith(("yuvj", "gray"))
        small = self._scaler.reformat(
            image,
            width,
            height * fields,
            "yuvj444p" if always_full else "yuv444p",
            # Changing from one YUV colour space to another here would go through RGB, which is slow.
            dst_colorspace=Colorspace.ITU601 if is_rgb else None,
            src_color_range="JPEG" if always_full or image.color_range == ColorRange.JPEG else "MPEG",
            dst_color_range="JPEG",
            interpolation="AREA",
            **_ONE_THREAD,
        )
        yuv = np.empty((3, height, width), np.uint8)
        for target, plane in zip(yuv, small.planes, strict=True):
            rows = np.frombuffer(cast(bytes, plane), np.uint8).reshape(plane.height, -1)[:, :width]
            target[:] = rows if fields == 1 else cv2.addWeighted(rows[::2], 0.5, rows[1::2], 0.5, 0)
        if not is_rgb and image.colorspace in _LUMA_SHARES:
            _recolour(yuv, _to_bt601(image.colorspace))
        if self._turn.transpose:
            yuv = yuv.transpose(0, 2, 1)
        return np.ascontiguousarray(
            yuv[:, :: -1 if self._turn.flip_y else 1, :: -1 if self._turn.flip_x else 1]
        )


def _recolour(yuv: Pixels, matrix: NDArray[np.float64]) -> None:
    luma, blue, red = yuv
    # Luma gains a tint from the chroma, here counted from 128 so that it fits a byte.
    tint, yuv[1], yuv[2] = (
        cv2.addWeighted(blue, from_blue, red, from_red, 128 * (1 - from_blue - from_red))
        for _, from_blue, from_red in matrix.tolist()
    )
    cv2.addWeighted(luma, 1, tint, 1, -128, luma)


@cache
def _to_bt601(colour_space: int) -> NDArray[np.float64]:
    return _from_rgb(*_BT601) @ np.linalg.inv(_from_rgb(*_LUMA_SHARES[colour_space]))


def _from_rgb(red: float, blue: float) -> NDArray[np.float64]:
    luma = np.array([red, 1 - red - blue, blue])
    return np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
