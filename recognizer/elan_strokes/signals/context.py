"""The signals around a moment: sharp close to it, and ever more blurred further off."""

import numpy as np

from elan_strokes.core.arrays import Array, ahead

PLACES = (-0.8, -0.4, -0.2, -0.075, 0.075, 0.2, 0.4, 0.8, 0.0)
"""Where the context looks, as shares of its reach. The last is the mean over all of it."""

_BLURS = (0.3, 0.15, 0.075, 0.0375, 0.0375, 0.075, 0.15, 0.3, 0.6)
"""Of each place, as shares of the reach: wide enough to skip nothing between neighbours."""

_FIRST_BLUR = 0.75
"""In samples, of one pass of (1, 2, 1) / 4. Each further pass, with its steps doubled, doubles the blur."""


class Context:
    """Serves any reach, in samples each way, from one pyramid of blurred signals."""

    def __init__(self, signals: Array) -> None:
        self.signal_count: int = signals.shape[1]
        self._pyramid = {0: signals}  # by level, so that two threads may build the same one

    def features(self, reach: float, moments: Array) -> Array:
        """(moment, place and signal)."""
        return np.hstack([level.take(moments + by, axis=0, mode="clip") for level, by in self._views(reach)])

    def weighted_sum(self, reach: float, coef: Array) -> Array:
        """All moments' features times (place, signal, output), without ever holding the features."""
        total = np.zeros((len(self._pyramid[0]), coef.shape[2]), np.float32)
        for (level, by), weights in zip(self._views(reach), coef, strict=True):
            total += ahead(level @ weights, by)
        return total

    def _views(self, reach: float) -> list[tuple[Array, int]]:
        return [
            (self._blurred(blur * reach), round(place * reach))
            for place, blur in zip(PLACES, _BLURS, strict=True)
        ]

    def _blurred(self, samples: float) -> Array:
        level = max(0, 1 + round(np.log2(samples / _FIRST_BLUR + 1e-9)))
        for below in range(level):
            if below + 1 not in self._pyramid:
                last, step = self._pyramid[below], 2**below
                self._pyramid[below + 1] = (ahead(last, -step) + ahead(last, step)) / 4 + last / 2
        return self._pyramid[level]
