"""Tables that say how like skin each colour is, and the colours in the user's rectangle on skin."""

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.tracking.cues import Cues, channels, likeness
from elan_strokes.video.frames import frame_at
from elan_strokes.video.region import Region
from elan_strokes.video.source import Video

_BINS = (8, 64, 64)


def shows_colour(yuv: Array) -> bool:
    """False for a black-and-white picture, also a tinted one. Dull footage spans 35 levels or more."""
    low, high = np.quantile(yuv[1:, ::4, ::4], [0.005, 0.995], axis=(1, 2))
    return bool((high - low).max() > 12)


def colour_in(video: Video, region: Region, size: tuple[int, int]) -> Array:
    """The usual colour in the user's rectangle, in the units of `cues.channels`."""
    return np.ravel(_as_channels(np.median(_pixels_in(video, region, size), axis=1)))


def skin_in(video: Video, region: Region, size: tuple[int, int]) -> Array:
    """How like the user's rectangle each colour is: a Gaussian, wide in brightness to allow for shade."""
    pixels = _pixels_in(video, region, size)
    spread = np.cov(pixels, bias=True) + np.diag([40.0, 4.0, 4.0]) ** 2
    offsets = _bin_centres() - pixels.mean(axis=1)
    table: Array = np.exp(-0.5 * np.einsum("ci,ij,cj->c", offsets, np.linalg.inv(spread), offsets))
    return table


def table_like(skins: list[Array]) -> Array:
    """From 0 to 255, how like the nearest of these skins each colour is."""
    colours = _as_channels(_bin_centres())
    table = np.max([np.zeros_like(colours[0]), *(likeness(colours, skin) for skin in skins)], axis=0)
    return np.ravel(255 * np.sqrt(table)).astype(np.uint8)


def skin_picture(yuv: Array, table: Array) -> Array:
    """A table's value at each pixel."""
    codes: Array = (yuv[0] >> 5).astype(np.uint16)
    for plane in yuv[1:]:
        codes <<= 6
        codes |= plane >> 2
    return table.take(codes)


def _bin_centres() -> Array:
    centres = [(np.arange(count) + 0.5) * 256 / count for count in _BINS]
    return np.stack(np.meshgrid(*centres, indexing="ij"), axis=-1).reshape(-1, 3)


def _as_channels(colours: Array) -> list[Array]:
    row = colours.reshape(1, -1, 3)
    return channels(Cues(row, row))[:3]


def _pixels_in(video: Video, region: Region, size: tuple[int, int]) -> Array:
    yuv = frame_at(video, region.time_ms or 0, size).yuv
    left, top = min(int(region.x * size[0]), size[0] - 1), min(int(region.y * size[1]), size[1] - 1)
    width, height = max(1, round(region.width * size[0])), max(1, round(region.height * size[1]))
    pixels: Array = yuv[:, top : top + height, left : left + width].reshape(3, -1).astype(float)
    return pixels
