"""From a decoded picture to a small upright one in full-range BT.601 YCbCr."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from elan_strokes.video.source import Video

Pixels = NDArray[np.uint8]

# Formats whose planes can be scaled where they lie, with their bits a sample.
_PLANAR_BITS = {
    f"yuv{kind}{layout}p{suffix}": bits
    for layout in (410, 411, 420, 422, 440, 444)
    for kind, suffix, bits in (("", "", 8), ("j", "", 8), ("", "10le", 10), ("", "12le", 12))
}
# The shares of red and blue in luma, by FFmpeg's number for the colour space.
_BT601 = (0.299, 0.114)
_LUMA_SHARES = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}


class Shrinker:
    """Turns the pictures of one video into arrays of shape (3, height, width)."""

    def __init__(self, video: Video, size: tuple[int, int]) -> None:
        self._video = video
        self._size = size[::-1] if video.orientation.transpose else size
        self._reformatter = VideoReformatter()

    def __call__(self, picture: av.VideoFrame) -> Pixels:
        if picture.format.name not in _PLANAR_BITS:
            picture = self._reformatter.reformat(
                picture, format="yuv444p", dst_colorspace="ITU601", dst_color_range="MPEG"
            )
        bits = _PLANAR_BITS[picture.format.name]
        full_range = picture.color_range == ColorRange.JPEG or picture.format.name.startswith("yuvj")
        planes = [self._shrink(plane, bits) for plane in picture.planes]
        yuv = _recolour(planes, _colour_matrix(picture.colorspace, full_range, bits))
        turn = self._video.orientation
        if turn.transpose:
            yuv = yuv.transpose(0, 2, 1)
        return np.ascontiguousarray(yuv[:, :: -1 if turn.flip_y else 1, :: -1 if turn.flip_x else 1])

    def _shrink(self, plane: av.video.plane.VideoPlane, bits: int) -> cv2.typing.MatLike:
        sample = np.dtype(np.uint8 if bits == 8 else np.uint16)
        rows = np.frombuffer(plane, sample).reshape(plane.height, -1)
        # The two fields of an interlaced picture show different moments, so one is enough.
        image: cv2.typing.MatLike = rows[:: 2 if self._video.interlaced else 1, : plane.width]
        width, height = self._size
        # Bilinear steps of about a half at most use every pixel, at a fraction of the cost of INTER_AREA.
        factor = 1
        while image.shape[1] > 2.5 * factor * width or image.shape[0] > 2.5 * factor * height:
            factor *= 2
        while factor:
            image = cv2.resize(image, (width * factor, height * factor), interpolation=cv2.INTER_LINEAR)
            factor //= 2
        return image


def _recolour(planes: list[cv2.typing.MatLike], matrix: NDArray[np.float64]) -> Pixels:
    luma, blue, red = planes
    yuv = np.empty((3, *luma.shape), np.uint8)
    for row in (1, 2):
        cv2.addWeighted(blue, matrix[row, 1], red, matrix[row, 2], matrix[row, 3], yuv[row], cv2.CV_8U)
    if abs(matrix[0, 1]) < 1e-9:
        cv2.addWeighted(luma, matrix[0, 0], luma, 0, matrix[0, 3], yuv[0], cv2.CV_8U)
    else:
        tint = cv2.addWeighted(blue, matrix[0, 1], red, matrix[0, 2], 0)
        cv2.addWeighted(luma, matrix[0, 0], tint, 1, matrix[0, 3], yuv[0], cv2.CV_8U)
    return yuv


@cache
def _colour_matrix(colour_space: int, full_range: bool, bits: int) -> NDArray[np.float64]:
    """The affine map from the source's Y, Cb and Cr to ours."""
    source = _from_rgb(_LUMA_SHARES.get(colour_space, _BT601), full_range)
    source[:3] *= 2 ** (bits - 8)
    return _from_rgb(_BT601, True) @ np.linalg.inv(source)


def _from_rgb(shares: tuple[float, float], full_range: bool) -> NDArray[np.float64]:
    red, blue = shares
    luma = np.array([red, 1 - red - blue, blue])
    black, luma_range, chroma_range = (0, 255, 255) if full_range else (16, 219, 224)
    return np.array(
        [
            [*luma * luma_range, black],
            [*((0, 0, 1) - luma) / (2 - 2 * blue) * chroma_range, 128],
            [*((1, 0, 0) - luma) / (2 - 2 * red) * chroma_range, 128],
            [0, 0, 0, 1],
        ]
    )
