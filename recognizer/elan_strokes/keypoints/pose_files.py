"""The `.pose` files of sign-language research, versions 0.0 to 0.2.

Their own library, pose-format, needs a newer PyAV than older Macs can have.
"""

import math
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.core.errors import StrokesError
from elan_strokes.keypoints.points import KeypointFile, hand_model, has_hands, our_names, where_found
from elan_strokes.keypoints.sorting_people import sort_into_people


class _Reader:
    """Maps the file, since an hour with the face's points takes a gigabyte."""

    def __init__(self, path: Path) -> None:
        self.rest: Array = np.memmap(path, np.uint8, "r")

    def take(self, size: int) -> Array:
        if size > len(self.rest):
            raise ValueError("the file ends early")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def numbers(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")).tobytes())

    def text(self) -> str:
        return self.take(*self.numbers("H")).tobytes().decode()

    def floats(self, *shape: int) -> Array:
        return self.take(4 * math.prod(shape)).view("<f4").reshape(shape)


def read_pose(path: Path) -> KeypointFile:
    try:
        reader = _Reader(path)
        version, width, height, _, components = reader.numbers("f4H")
        if round(version, 3) not in (0, 0.1, 0.2):
            raise ValueError("its version is not 0.0 to 0.2")
        names, shape = _read_points(reader, components)
        if not has_hands(names):
            raise StrokesError(f"{path.name} has no hand or wrist: estimate the poses again, with the arms.")
        rate, count, frames, bodies = _read_bodies(reader, round(version, 3), shape, list(names.values()))
        if not 0 < rate < math.inf:
            raise ValueError("it has no frame rate")
    except ValueError as error:
        raise StrokesError(f"Cannot use {path.name} as a .pose file ({error}): save it again.") from error
    people = sort_into_people(frames, bodies, list(names), count)
    return KeypointFile(
        np.arange(count) * 1000 / rate, False, people, (width, height) if width * height else None
    )


def _read_points(reader: _Reader, components: int) -> tuple[dict[str, int], tuple[int, int]]:
    """Where our points stand among all, how many there are, and how many coordinates each has."""
    names: list[str] = []
    hands: dict[str, int] = {}
    axes = 2
    for _ in range(components):
        component, axes = reader.text().casefold(), max(axes, len(reader.text()) - 1)
        count, limbs, colours = reader.numbers("3H")
        own = [reader.text() for _ in range(count)]
        reader.take(4 * limbs + 6 * colours)
        side = re.search("right|left", component)
        if side and "hand" in component and count == 21:
            hands |= {name: len(names) + index for name, index in hand_model(side[0]).items()}
        names += [""] * count if side or "face" in component else own
    body = our_names(names)
    # The body's wrist is found more often than the hand's, and the hand's fingers more exactly.
    return {**body, **hands, **{name: body[name] for name in body if "wrist" in name}}, (len(names), axes)


def _read_bodies(
    reader: _Reader, version: float, shape: tuple[int, int], used: list[int]
) -> tuple[float, int, Array, Array]:
    """The rate, the number of frames, each body's frame, and the bodies as (body, point, xy)."""
    points, axes = shape
    if version == 0:
        rate, count = reader.numbers("2H")
        frames, listed = [], []
        for frame in range(count):
            for _ in range(*reader.numbers("H")):
                reader.numbers("h")  # an id, which OpenPose leaves at -1
                frames.append(frame)
                listed.append(reader.floats(points, axes + 1)[used])
        bodies = np.array(listed).reshape(-1, len(used), axes + 1)
        return rate, count, np.array(frames, int), where_found(bodies[..., :2], bodies[..., -1])
    rate, count, people = reader.numbers("3H" if version == 0.1 else "fIH")
    if version == 0.1:  # Its count of frames overflows after 65,535.
        frame_size = max(1, 4 * people * points * (axes + 1))
        count += (max(0, len(reader.rest) // frame_size - count) >> 16) << 16
    xy = reader.floats(count * people, points, axes)[:, used, :2]
    confidence = reader.floats(count * people, points)[:, used]
    return rate, count, np.arange(count).repeat(people), where_found(xy, confidence)
