"""A few fitted filters that turn a small picture's cues into heat maps. benchmarks/hands.py fits them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from elan_strokes.core.arrays import Array

HEAT_CELL = 2
"""The side of a heat map's cell, in pixels of the picture that it was made of."""


class Filter(NamedTuple):
    weights: Array
    """(row, column, channel in, channel out)."""
    bias: Array
    stride: int = 1
    spacing: int = 1
    """Between the cells that it looks at."""

    def windows(self, maps: Array) -> Array:
        """From (picture, y, x, channel) to (picture, y, x, all that the filter sees there)."""
        count, height, width, channels = maps.shape
        cells = np.concatenate([maps.reshape(count, -1, channels), np.zeros_like(maps[:, 0, :1])], axis=1)
        places = _places(height, width, len(self.weights), self.stride, self.spacing)
        return cells.take(places, axis=1, mode="clip").reshape(count, *places.shape[:2], -1)

    def respond(self, windows: Array) -> Array:
        flat = windows.reshape(-1, windows.shape[-1]) @ self.weights.reshape(-1, len(self.bias))
        flat += self.bias
        response: Array = flat.reshape(*windows.shape[:3], -1)
        return response


@lru_cache(maxsize=128)
def _places(height: int, width: int, size: int, stride: int, spacing: int) -> Array:
    """(y, x, row, column): the number of each cell that a filter sees. Outside, one after the last."""
    reach = spacing * (np.arange(size) - (size - 1) // 2)
    y = (np.arange(0, height, stride)[:, None] + reach)[:, None, :, None]
    x = (np.arange(0, width, stride)[:, None] + reach)[:, None]
    return np.where((y >= 0) & (y < height) & (x >= 0) & (x < width), y * width + x, height * width)


def heat_maps(filters: list[Filter], cues: Array) -> Array:
    """From (picture, y, x, cue) to (picture, map, y, x). The sides must be multiples of 4.

    Two filters halve the size, the next ones each add what they see further around, and the last one gives
    each map's values in the four quarters of a cell.
    """
    maps = cues
    for each in filters[:-1]:
        response = np.maximum(each.respond(each.windows(maps)), 0)
        maps = response if each.stride > 1 else maps + response
    return unfold(filters[-1].respond(maps))


def unfold(quarters: Array) -> Array:
    count, height, width, _ = quarters.shape
    maps = quarters.reshape(count, height, width, -1, 2, 2).transpose(0, 3, 1, 4, 2, 5)
    return maps.reshape(count, -1, 2 * height, 2 * width)


@dataclass(frozen=True)
class Finders:
    """The filters for `people.py` and for `hands.py`."""

    bodies: list[Filter]
    hands: list[Filter]
    name: str
    """A hash of them."""

    @classmethod
    def from_json(cls, text: str) -> "Finders":
        def read(weights: list[int], shape: list[int], bias: list[int], stride: int, spacing: int) -> Filter:
            unit = np.float32(stored["unit"])
            numbers = (np.array(values, np.float32) * unit for values in (np.reshape(weights, shape), bias))
            return Filter(next(numbers), next(numbers), stride, spacing)

        stored = json.loads(text)
        bodies, hands = ([read(**each) for each in stored[name]] for name in ("bodies", "hands"))
        return cls(bodies, hands, hashlib.sha256(text.encode()).hexdigest())


@cache
def shipped_finders() -> Finders:
    return Finders.from_json(files(__package__).joinpath("finders.json").read_text(encoding="utf-8"))
