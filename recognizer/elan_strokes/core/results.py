"""The records that a run gives back. All times are on the annotation timeline."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from elan_strokes.core.settings import Apex, Hand

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_Z, _KAPPA_REACH = 1.28, 0.8
"""So that about nine in ten ranges hold on the benchmark cases: see docs/accuracy.md."""
_MOST_TELLING = 50
"""People change in the course of a recording, so no number of examples tells more than so many would."""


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
    """Values at even steps of time, NaN where the hand was not seen. Speeds are body widths a second."""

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
    """This and what follows is None when no stretch is known to be annotated in full."""
    event_f1: float | None
    precision: float | None = None
    """The share of the proposals that were no false alarms: each example pairs with one at most."""

    def range_of(self, share: float) -> tuple[float, float]:
        """Where `found` or `precision` will lie in the rest: Wilson's interval, widened to tenths."""
        slack = _Z**2 * self._uncertainty
        middle, reach = share + slack / 2, math.sqrt(slack * share * (1 - share) + slack**2 / 4)
        low, high = (round(10 * (middle + side) / (1 + slack), 3) for side in (-reach, reach))
        return math.floor(low) / 10, math.ceil(high) / 10

    @property
    def kappa_range(self) -> tuple[float, float] | None:
        """Where kappa will lie in the rest of the recording."""
        if self.kappa is None:
            return None
        reach = _KAPPA_REACH * math.sqrt(self._uncertainty * (1.1 - self.kappa**2))
        return max(-1, self.kappa - reach), min(1, self.kappa + reach)

    @property
    def _uncertainty(self) -> float:
        return 1 / self.strokes + 1 / _MOST_TELLING
