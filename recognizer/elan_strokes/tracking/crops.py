"""The square around a person in which hands are sought. Everybody has the same size and place in it."""

import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.tracking.cues import Cues, cut_out, likeness, skin_of

SIDE = 48
WIDTH = 11
"""Pixels to a shoulder width. The square then holds an arm that is stretched out in any direction."""
NECK = np.array([24, 20], np.float32)
"""The middle between the shoulders."""

_FACE = np.s_[..., 11:18, 21:27]
_TRUNK = np.s_[:, 12:36, 18:30]
_OTHER_COLOUR = 40
"""Levels of 255, summed over Y, Cb and Cr."""
_COVERED = 0.4, 0.8
"""Shares of the trunk. One's own arms changed half at most, so the lower counts only next to the higher."""
_PLACES = (np.mgrid[:SIDE, :SIDE][::-1] + 0.5 - NECK[:, None, None]).astype(np.float32) / WIDTH


def crop(cues: Cues, neck: Array, width: float) -> Cues:
    return cut_out(cues, neck - NECK * width / WIDTH, width / WIDTH, (SIDE, SIDE))


def covered(crops: Cues, frames: Array) -> Mask:
    """When the head and trunk do not look as they mostly do in the scene, as when somebody walks past."""
    trunks = crops.colour[_TRUNK].astype(np.int16)
    evenly = frames.searchsorted(np.linspace(frames[0], frames[-1], 15))
    other = (abs(trunks - np.median(trunks[evenly], axis=0)).sum(axis=-1) > _OTHER_COLOUR).mean(axis=(1, 2))
    partly, mostly = (other > share for share in _COVERED)
    result: Mask = ndimage.binary_propagation(mostly, mask=partly)
    return result


def face_colours(planes: list[Array]) -> Array:
    return skin_of([plane[_FACE] for plane in planes])


def with_skin_and_place(planes: list[Array], skin: Array) -> Array:
    """(crop, y, x, cue), for the hands' filters."""
    return np.stack(np.broadcast_arrays(*planes, 2 * likeness(planes, skin), *_PLACES), axis=-1)
