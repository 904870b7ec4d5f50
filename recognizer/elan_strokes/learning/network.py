"""A small network that knows the order and shape of a gesture's phases. benchmarks/fit_network.py fits it.

It has seen only simulated movement, whose boundaries are exact. The few real annotations are too rough to
teach that a stroke follows its preparation, or ends where the hand stops.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.core.settings import Unit
from elan_strokes.learning.targets import PARTS
from elan_strokes.signals.channels import ARMS, SIGNALS

UNITS: tuple[Unit, ...] = ("strokes", "gestures")

_SUREST = 4
"""Log odds. Real people do what the simulation rules out."""
_AT_ONCE = 1024
"""Samples, so that the work stays in the processor's cache."""


def inputs_of(signals: Array) -> Array:
    return signals[:, [SIGNALS.index(name) for name in ARMS]]


class Layer(NamedTuple):
    """A convolution over time, which sees each moment and those `spacing` samples before and after it."""

    weights: Array
    """(before / now / after, channel in, channel out)."""
    bias: Array
    spacing: int

    def respond(self, values: Array) -> Array:
        """Time is the last axis but one. Beyond its ends the values are 0."""
        (before, now, after), by = self.weights, self.spacing
        response: Array = values @ now
        response[..., by:, :] += values[..., :-by, :] @ before
        response[..., :-by, :] += values[..., by:, :] @ after
        response += self.bias
        return response


@dataclass(frozen=True, eq=False)
class Network:
    layers: tuple[Layer, ...]

    def decision_function(self, signals: Array) -> dict[Unit, Array]:
        """For each of `UNITS`, the log odds of (time, part)."""
        inputs = inputs_of(signals)
        reach, pieces = sum(layer.spacing for layer in self.layers), []
        for first in range(0, len(inputs), _AT_ONCE):
            before = min(first, reach)
            pieces.append(
                self._respond(inputs[first - before : first + _AT_ONCE + reach])[before:][:_AT_ONCE]
            )
        logits = np.concatenate(pieces).reshape(len(inputs), len(UNITS), len(PARTS)).clip(-_SUREST, _SUREST)
        return dict(zip(UNITS, logits.swapaxes(0, 1), strict=True))

    def _respond(self, inputs: Array) -> Array:
        hidden = self.layers[0].respond(inputs)
        for layer in self.layers[1:-1]:
            hidden += layer.respond(np.maximum(hidden, 0))
        return self.layers[-1].respond(np.maximum(hidden, 0))

    @classmethod
    def from_json(cls, text: str) -> "Network":
        return cls(
            tuple(
                Layer(
                    np.array(each["weights"], np.float32), np.array(each["bias"], np.float32), each["spacing"]
                )
                for each in json.loads(text)["layers"]
            )
        )


@cache
def shipped_network() -> Network:
    return Network.from_json((resources.files(__package__) / "network.json").read_text(encoding="utf-8"))
