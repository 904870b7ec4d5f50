"""How long the units on a tier last, and how closely they follow each other. Times are in samples."""

from dataclasses import dataclass

import numpy as np

from elan_strokes.core.arrays import Array

_USUAL_WORTH, _USUAL_GAPS_WORTH = 0.8, 3
"""For how many examples the usual lengths count, and the usual gaps."""
_SPREAD_OF_TIERS = 0.4
"""Of the log of the typical length, among tiers of one unit."""
_LEAST_SPREAD = 0.25
_LONGEST = 500
_LONGEST_PAUSE = 12


@dataclass(frozen=True)
class Durations:
    length: float
    """The median of a log-normal distribution."""
    spread: float
    """Its sigma."""
    adjoining: float = 0.07
    """The share that follow straight on another."""
    pause: int = 5
    """The shortest gap that is usual between those that do not adjoin."""

    def fitted_to(self, strokes: Array) -> "Durations":
        """The examples' durations, drawn towards these as far as they are few."""
        logs, count = np.log(strokes[:, 1] - strokes[:, 0]), len(strokes)
        mean = (logs.sum() + _USUAL_WORTH * np.log(self.length)) / (count + _USUAL_WORTH)
        squares = np.square(logs - mean).sum() + _USUAL_WORTH * self.spread**2
        spread = max(_LEAST_SPREAD, np.sqrt(squares / (count + _USUAL_WORTH)))
        gaps, no_gap = strokes[1:, 0] - strokes[:-1, 1], np.clip(np.exp(mean) / 5, 1, 3)
        adjoining = ((gaps < no_gap).sum() + _USUAL_GAPS_WORTH * self.adjoining) / (count + _USUAL_GAPS_WORTH)
        short_gap = np.quantile(np.append(gaps[gaps >= no_gap], self.length), 0.1)
        pause = round(np.clip(0.7 * short_gap, no_gap, _LONGEST_PAUSE))
        return Durations(float(np.exp(mean)), float(spread), float(adjoining), pause)

    def log_loss(self, strokes: Array) -> float:
        """How unlikely the examples' typical length is, for a tier of this unit."""
        distance = np.log((strokes[:, 1] - strokes[:, 0]) / self.length).mean()
        return float(distance**2 / (_SPREAD_OF_TIERS**2 + self.spread**2 / len(strokes)) / 2)

    @property
    def shortest(self) -> int:
        """That is worth proposing: about one in thirty is shorter."""
        return max(2, round(self.length * np.exp(-1.8 * self.spread)))

    def of_lengths(self) -> Array:
        """The probability of each length from 1 up."""
        lengths = np.arange(1, np.clip(self.length * np.exp(3 * self.spread), 10, _LONGEST))
        bell = np.exp(-0.5 * (np.log(lengths / self.length) / self.spread) ** 2)
        density: Array = bell / (np.sqrt(2 * np.pi) * lengths * self.spread)
        return density

    def of_gaps(self) -> Array:
        """The odds of each gap from 0 up, against a longer one."""
        return np.full(self.pause, min(1, self.adjoining / (1 - self.adjoining)))
