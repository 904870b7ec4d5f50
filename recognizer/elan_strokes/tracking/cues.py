"""What the heat maps are made of: colour, and change at three time scales."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from elan_strokes.core.arrays import Array

_BLACK = (0, 128, 128)
_USUAL_SKIN = np.array([0.4, -0.9, 1.2], np.float32)
"""Stands in where no face shows."""


class Cues(NamedTuple):
    """Two pictures of bytes, (y, x, 3), or stacks of them."""

    colour: Array
    """Y, Cb and Cr."""
    change: Array
    """From the neighbouring frames, from those a little further off, and in the seconds around."""


def stacked(pictures: Iterable[Cues]) -> Cues:
    return Cues(*map(np.array, zip(*pictures, strict=True)))


def cues_of(yuv: Sequence[Array], near: Sequence[Array], far: Sequence[Array], lively: Array) -> Cues:
    """`near` and `far` each hold the difference from an earlier frame and from a later one."""
    # What differs both from before and from after is the mover, not the background that it bares.
    return Cues(cv2.merge(list(yuv)), cv2.merge([cv2.add(near[0], near[1]), cv2.min(far[0], far[1]), lively]))


def difference(first: Sequence[Array], second: Sequence[Array]) -> Array:
    """In brightness and redness. Blueness adds little to what they show of a moving hand."""
    luma, red = cv2.absdiff(first[0], second[0]), cv2.absdiff(first[2], second[2])
    return cv2.add(luma, red)


def liveliness(differences: Sequence[Array]) -> Array:
    """How much each pixel changes as a rule. The cap lets a steady sway count as much as one sweep."""
    lively: Array = (4 * np.minimum(differences, 60).mean(axis=0, dtype=np.float32)).astype(np.uint8)
    return lively


def cut_out(cues: Cues, corner: Array, step: float, size: tuple[int, int]) -> Cues:
    """The part from `corner` on, with `step` old pixels to a new one. Beyond the picture all is black."""
    colour, change = cues
    while step > 2 and min(colour.shape[:2]) > 1:
        height, width = colour.shape[0] // 2, colour.shape[1] // 2
        colour, change = (
            cv2.resize(each[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            for each in (colour, change)
        )
        corner, step = corner / 2, step / 2
    x, y = corner + (step - 1) / 2
    move, flags = np.array([(step, 0, x), (0, step, y)]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return Cues(
        cv2.warpAffine(colour, move, size, flags=flags, borderValue=_BLACK),
        cv2.warpAffine(change, move, size, flags=flags),
    )


def channels(cues: Cues) -> list[Array]:
    """Six planes of about unit spread. Colour and change count for more in the dark, where they are faint."""
    luma, blue, red = np.moveaxis(cues.colour, -1, 0).astype(np.float32, order="C")
    change = np.moveaxis(cues.change, -1, 0).astype(np.float32, order="C")
    gain = 1 / (luma + 90)
    return [
        np.sqrt(luma) / 4 - 2.5,
        (blue - 128) * gain * 14,
        (red - 128) * gain * 14,
        *np.sqrt(change * (gain * 10)),
    ]


def skin_of(planes: list[Array]) -> Array:
    """The colour of skin among the given pixels of a face, (..., 3), in the units of `channels`."""
    colours = np.stack(planes[:3], axis=-1)
    _, blue, red = planes[:3]
    weights = (np.minimum(2 * red + blue, 0.4 - blue).clip(0, 0.5) * (red < 3))[..., None]
    skin: Array = ((weights * colours).sum(axis=(-3, -2)) + 0.1 * _USUAL_SKIN) / (
        weights.sum(axis=(-3, -2)) + 0.1
    )
    return skin


def likeness(planes: list[Array], skin: Array) -> Array:
    """From 0 to 1: how near each pixel is to a colour of skin, allowing for shade."""
    luma, blue, red = (planes[axis] - skin[..., axis, None, None] for axis in range(3))
    result: Array = 1 / (1 + 1.5 * luma**2 + 5 * (blue**2 + red**2)) ** 2
    return result
