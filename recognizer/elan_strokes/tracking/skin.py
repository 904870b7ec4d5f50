"""Which colours are skin in this recording.

A colour is skin when it could be, and when it is found much more often on what moves fast than in the
picture at large. That tells a hand from wood of nearly its colour, and it follows changing light.
"""

import cv2
import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array
from elan_strokes.tracking.motion import CELL, Motion, in_cells
from elan_strokes.video.frames import frame_at
from elan_strokes.video.region import Region
from elan_strokes.video.source import Video

_BINS = (8, 64, 64)
COLOURS = int(np.prod(_BINS))


def colour_codes(yuv: Array) -> Array:
    """Each pixel's place in a table of colours."""
    codes: Array = (yuv[0] >> 5).astype(np.uint16)
    for plane in yuv[1:]:
        codes <<= 6
        codes |= plane >> 2
    return codes


def shows_colour(yuv: Array) -> bool:
    """False for a black-and-white picture, also a tinted one. Dull footage spans 35 levels or more."""
    low, high = np.quantile(yuv[1:, ::4, ::4], [0.005, 0.995], axis=(1, 2))
    return bool((high - low).max() > 12)


def _bin_centres() -> Array:
    centres = [(np.arange(count) + 0.5) * 256 / count for count in _BINS]
    return np.stack(np.meshgrid(*centres, indexing="ij"), axis=-1).reshape(-1, 3)


def any_skin() -> Array:
    """How plausible each colour is as anybody's skin. Brightness is ignored, and no colour is ruled out."""
    blue, red = (_bin_centres()[:, 1:] - 128).T
    off_hue = (np.degrees(np.arctan2(-blue, red)) - 32 + 180) % 360 - 180
    saturation = np.hypot(blue, red)
    likely = np.exp(-0.5 * (off_hue / 32) ** 4) * np.clip(
        np.minimum(saturation / 8, (70 - saturation) / 17), 0, 1
    )
    table: Array = np.maximum(likely, np.where(saturation < 16, 0.12, 0.02))
    return table


def skin_in(video: Video, region: Region, size: tuple[int, int]) -> Array:
    """How like the user's rectangle each colour is: a Gaussian, wide in brightness to allow for shade."""
    yuv = frame_at(video, region.time_ms or 0, size).yuv
    left, top = min(int(region.x * size[0]), size[0] - 1), min(int(region.y * size[1]), size[1] - 1)
    width, height = max(1, round(region.width * size[0])), max(1, round(region.height * size[1]))
    pixels = yuv[:, top : top + height, left : left + width].reshape(3, -1).astype(float)
    spread = np.cov(pixels, bias=True) + np.diag([40.0, 4.0, 4.0]) ** 2
    offsets = _bin_centres() - pixels.mean(axis=1)
    table: Array = np.exp(-0.5 * np.einsum("ci,ij,cj->c", offsets, np.linalg.inv(spread), offsets))
    return table


def count_colours(motion: Motion) -> Array:
    """Two rows of counts: of the colours that move fast, and of all colours."""
    counts = np.zeros((2, COLOURS), np.float32)
    lag = motion.frames_in(0.08)
    for index in range(lag, len(motion.frames) - lag, motion.frames_in(0.32)):
        if not motion.jumps[index - lag + 1 : index + lag + 1].any():
            # What differs both from before and from after is the mover, not the background that it bares.
            passing = cv2.min(motion.difference(index, index - lag), motion.difference(index, index + lag))
            codes = colour_codes(motion.frames[index].yuv)
            counts[0] += np.bincount(codes[cv2.blur(passing, (5, 5)) > 13], minlength=COLOURS)
            counts[1] += 4 * np.bincount(codes[::2, ::2].ravel(), minlength=COLOURS)
    return counts


def skin_table(plausible: Array, counts: Array) -> Array:
    """The probability of skin for each colour, from 0 to 255."""
    moving, present = ndimage.gaussian_filter(counts.reshape(2, *_BINS), (0, 0.5, 0.7, 0.7)).reshape(2, -1)
    odds = plausible * (moving + 1e-9) / (present + 5e-5 * counts[1].sum() + 1e-6)
    typical = np.average(odds, weights=(counts[0] + 1e-9) * odds)
    table: Array = (255 * np.minimum(1.3 * odds / typical, 1)).astype(np.uint8)
    return table


def skin_picture(yuv: Array, table: Array) -> Array:
    """The probability of skin at each pixel, from 0 to 255."""
    return table.take(colour_codes(yuv))


def skin_maps(motion: Motion, table: Array) -> Array:
    """The share of skin in each cell of each frame. Thin lines are mixed colours along edges, not skin."""
    maps = []
    for frame in motion.frames:
        # Two pixels of every four are enough. Pairs of bytes are much quicker to split than to stride over.
        pairs = frame.yuv.view(np.uint16)
        halves = skin_picture(pairs[:, ::2] & 255, table), skin_picture(pairs[:, 1::2] >> 8, table)
        maps.append(in_cells(cv2.min(*halves), CELL // 2))
    return np.array(maps, np.float32) / 255
