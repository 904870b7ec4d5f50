"""Our names for the points on a body, and what a file of keypoints holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elan_strokes.core.arrays import Array

SIDES = ("right", "left")
FINGERS = ("thumb", "index", "middle", "ring", "pinky")

LEAST_CONFIDENCE = 0.3
"""Below this a tool is guessing. SPUDNIG draws the same line for OpenPose's points."""

_PARTS = {
    **dict.fromkeys(("", "h", "hand", "palm"), "hand"),
    **dict.fromkeys(("wrist", "handwrist"), "wrist"),
    "shoulder": "shoulder",
    **{
        f"{hand}{word}{ending}": f"{finger}_tip"
        for word, finger in (*zip(FINGERS, FINGERS, strict=True), ("little", "pinky"))
        for hand in ("", "hand")
        for ending in ("", "finger", "tip", "fingertip")
    },
}
_MPII = {
    "wrist1": "right_wrist",
    "wrist2": "left_wrist",
    "shoulder1": "right_shoulder",
    "shoulder2": "left_shoulder",
}
"""DeepLabCut's ready-made model of a human numbers the sides."""

NamedPoints = dict[str, Array]
"""One person's points by our names, each (time, xy), with NaN where it was not found."""


@dataclass(frozen=True)
class KeypointFile:
    times: Array
    """Rising, from the start of the video."""
    in_frames: bool
    """Whether the times count frames, and not milliseconds."""
    people: list[NamedPoints]
    picture_size: tuple[float, float] | None = None
    """In the points' own unit, if the file gives it."""


def our_names(names: Sequence[str]) -> dict[str, int]:
    """Where each point that we use stands among a tool's names, such as `RWrist` and `LEFT_INDEX_FINGER_TIP`.

    Of two for one point the first is taken, but a fingertip goes before a mere finger.
    """
    plain = [re.sub(r"[\W_]", "", name.casefold()) for name in names]
    aliases = {"nose": "nose", **(_MPII if "forehead" in plain else {})}
    found: dict[str, int] = {}
    for index in sorted(range(len(plain)), key=lambda index: not plain[index].endswith("tip")):
        if name := aliases.get(plain[index]) or _sided(plain[index]):
            found.setdefault(name, index)
    return found


def has_hands(names: dict[str, int]) -> bool:
    return any(name != "nose" and not name.endswith("shoulder") for name in names)


def hand_model(side: str) -> dict[str, int]:
    """Among the 21 points of a hand, which OpenPose and MediaPipe order alike."""
    return {f"{side}_wrist": 0, **{f"{side}_{name}_tip": 4 * n for n, name in enumerate(FINGERS, 1)}}


def where_found(xy: Array, confidence: Array) -> Array:
    """NaN for a point that is in doubt or at (0, 0), where tools put what they miss."""
    missed = (confidence < LEAST_CONFIDENCE) | ~xy.any(axis=-1) | ~np.isfinite(xy).all(axis=-1)
    return np.where(missed[..., None], np.nan, xy)


def _sided(name: str) -> str | None:
    for side in SIDES:
        for word in (side, side[0]):
            for part in (name.removeprefix(word), name.removesuffix(word)):
                if part != name and part in _PARTS:
                    return f"{side}_{_PARTS[part]}"
    return None
