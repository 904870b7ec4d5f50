"""The records that a run gives back. All times are on the annotation timeline."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from elan_strokes.core.settings import Apex, Hand

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


Made = Literal["hand", "edited", "accepted"]
"""How an annotation became the user's: made by hand, or a proposal that they changed or left as it was."""


@dataclass(frozen=True)
class Stroke:
    """One stroke of the output tier. Lengths are in body widths, so that resolution does not matter."""

    start: int
    end: int
    label: str
    """Without the proposal's mark."""
    source: Literal["example", "proposal"]
    confidence: float | None = None
    """From 0 to 1 for a proposal, None for an example."""
    hand: Hand | None = None
    """None in black-and-white video. This and the measures are None where the video does not show them."""
    peak_speed: float | None = None
    """Body widths a second."""
    peak_time: int | None = None
    size: float | None = None
    """The diagonal of the box around the hand's path."""
    made: Made | None = None
    """None for a proposal."""
    apex: int | None = None
    apex_from: Apex | Literal["corrected"] | None = None
    lag: int | None = None
    """By how much the tier's annotations trail the motion, which the measures allow for."""
    person: int | None = None
    speaker: str = ""
    tier: str = ""


@dataclass(frozen=True)
class Curves:
    """Values at even steps of time, NaN where the video shows nothing. Speeds are body widths a second."""

    times: NDArray[np.int64]
    probability: NDArray[np.float32]
    left_speed: NDArray[np.float32]
    right_speed: NDArray[np.float32]


@dataclass(frozen=True)
class Quality:
    """How well the user's own examples were found while they were held out in blocks of time."""

    strokes: int
    """How many examples this rests on; in a learning curve, how many were learnt from."""
    found: float
    """The share of them that a proposal touched."""
    kappa: float | None
    """This and `event_f1` are None when no stretch is known to be annotated in full."""
    event_f1: float | None
