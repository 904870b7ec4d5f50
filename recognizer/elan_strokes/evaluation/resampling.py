"""Confidence intervals from drawing blocks of time with replacement."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from elan_strokes.core.arrays import Array

CONFIDENCE = 0.95
FEWEST_BLOCKS = 5
"""Fewer give so few different draws that their spread says little."""
DRAWS = 2000
_SEED = 0

Statistic = Callable[[Array], Array]
"""Gives a figure for each row of how many times each block counts. NaN where there is nothing to count."""


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. The ends are None when there is too little to draw from."""

    value: float
    low: float | None = None
    high: float | None = None


def estimate(statistic: Statistic, informative: Array) -> Estimate | None:
    """`informative` tells for each block whether it holds anything that the figure rests on."""
    blocks, count = len(informative), int(informative.sum())
    if not count:
        return None
    generator = np.random.default_rng(_SEED)
    draws = generator.multinomial(blocks, np.ones(blocks) / blocks, DRAWS if count >= FEWEST_BLOCKS else 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        value, *drawn = statistic(np.vstack([np.ones(blocks, np.int64), draws])).tolist()
    if np.isnan(value):
        return None
    if not drawn:
        return Estimate(value)
    # Plain percentiles are too narrow for few blocks, so they are widened as Student's t widens the normal.
    tail = special.ndtr(np.sqrt(count / (count - 1)) * special.stdtrit(count - 1, (1 - CONFIDENCE) / 2))
    low, high = np.nanquantile(drawn, [tail, 1 - tail]).tolist()
    return Estimate(value, low, high)
