"""What the user's annotations say about each moment, and which moments to train on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elan_strokes.arrays import Array, Mask
from elan_strokes.learning.svm import Sample
from elan_strokes.tracking.tracks import to_mask

_FLANK = 7
"""Samples beside an example that are taken as no stroke: the annotator put the boundary there."""


@dataclass(frozen=True)
class Evidence:
    strokes: Array
    """A row of (start, end) for each example, in order."""
    certain: Mask
    """Where whatever is not an example is known to be no stroke."""
    ignored: Mask
    """Where nothing may be learnt."""
    unsure: Mask
    """Where the gaps between examples may have been annotated in full, since no reviewed tier says."""

    def __len__(self) -> int:
        return len(self.certain)

    @cached_property
    def truth(self) -> Mask:
        return to_mask(self.strokes, len(self))

    def near(self, samples: int = _FLANK) -> Mask:
        """The examples and their flanks."""
        return to_mask((self.strokes + np.array([-samples, samples])).clip(0, len(self)), len(self))

    def without(self, start: int, end: int) -> "Evidence":
        """As if the stretch had never been looked at."""
        hidden = to_mask(np.array([[start, end]]), len(self))
        outside = (self.strokes[:, 1] <= start) | (self.strokes[:, 0] >= end)
        return Evidence(self.strokes[outside], self.certain & ~hidden, self.ignored, self.unsure & ~hidden)

    def block_edges(self, count: int) -> Array:
        """Cuts that share out the examples evenly, each in the middle of a gap. The ends are left out."""
        count = min(count, len(self.strokes))
        first = np.arange(1, count) * len(self.strokes) // max(count, 1)
        edges: Array = (self.strokes[first - 1, 1] + self.strokes[first, 0]) // 2
        return edges

    def full_gaps(self, suspects: Array) -> Mask:
        """The gaps between examples that seem annotated in full, since few suspected strokes lie in them."""
        gaps = np.column_stack([np.append(0, self.strokes[:-1, 1]), self.strokes[:, 0]])
        gaps[:, 1] = gaps.max(axis=1)
        touched = np.append(0, self.truth.cumsum())
        missed = suspects[touched[suspects[:, 1]] == touched[suspects[:, 0]], 0]
        counts = np.searchsorted(missed, gaps[:, 1]) - np.searchsorted(missed, gaps[:, 0])
        around = np.convolve(np.minimum(counts, 5), np.ones(9), "full") / np.convolve(
            np.ones(len(gaps)), np.ones(9)
        )
        doubted = np.append(0, (~self.unsure).cumsum())
        full = (around[4:-4] <= FULL) & (counts <= 3) & (doubted[gaps[:, 1]] == doubted[gaps[:, 0]])
        return to_mask(gaps[full], len(self))

    def sample(self, weights: Array, most: int) -> Sample:
        """Every other moment at most, spread evenly over the weight of each class."""
        rows, row_weights = [], []
        for side in (self.truth, ~self.truth):
            cumulative = (weights * side).cumsum(dtype=float)
            step = max(2.0, 2 * cumulative[-1] / most)
            picks = np.searchsorted(
                cumulative, np.arange(min(step, cumulative[-1]) / 2, cumulative[-1], step)
            )
            rows.append(picks)
            row_weights.append(np.ones(len(picks)))
        chosen = np.concatenate(rows)
        blocks = np.searchsorted(self.block_edges(4), chosen, side="right")
        return Sample(chosen, self.truth[chosen], np.concatenate(row_weights), blocks)


FULL = 1.0
