"""What the user's annotations say about each moment, and which moments to train on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elan_strokes.core.arrays import Array, Mask, means
from elan_strokes.learning.svm import TrainingRows
from elan_strokes.tracking.tracks import to_mask

_FLANK = 7
"""Samples beside an example that are taken as no stroke: the annotator put the boundary there."""


@dataclass(frozen=True)
class Targets:
    strokes: Array
    """A row of (start, end) for each example, in order."""
    certain: Mask
    """Where whatever is not an example is known to be no stroke."""
    ignored: Mask
    """Where nothing may be learnt."""
    unreviewed: Mask
    """Where a gap between examples may have been annotated in full: anywhere clear of reviewed time."""

    def __len__(self) -> int:
        return len(self.certain)

    @cached_property
    def truth(self) -> Mask:
        return to_mask(self.strokes, len(self))

    def near(self, samples: int = _FLANK) -> Mask:
        """The examples and their flanks."""
        return to_mask((self.strokes + np.array([-samples, samples])).clip(0, len(self)), len(self))

    def without(self, start: int, end: int) -> "Targets":
        """As if the stretch had never been looked at."""
        hidden = to_mask(np.array([[start, end]]), len(self))
        outside = (self.strokes[:, 1] <= start) | (self.strokes[:, 0] >= end)
        return Targets(self.strokes[outside], self.certain & ~hidden, self.ignored, self.unreviewed & ~hidden)

    def block_edges(self, count: int) -> Array:
        """Cuts that share out the examples evenly, each in the middle of a gap. The ends are left out."""
        count = min(count, len(self.strokes))
        first = np.arange(1, count) * len(self.strokes) // max(count, 1)
        edges: Array = (self.strokes[first - 1, 1] + self.strokes[first, 0]) // 2
        return edges

    def blocks_of(self, moments: Array) -> Array:
        """Which of the four blocks that an SVM holds out each moment lies in."""
        return np.searchsorted(self.block_edges(4), moments, side="right")

    def follow(self, time: Mask) -> Mask:
        """For each example, whether it lies in that time or starts right after it."""
        result: Mask = means(time, np.column_stack([self.strokes[:, 0] - 3, self.strokes[:, 1]]).clip(0)) > 0
        return result

    def full_gaps(self, prior_strokes: Array) -> Mask:
        """The gaps that seem annotated in full: in and near them, few suspected strokes were skipped."""
        if not len(self.strokes):
            return self.truth
        gaps = np.sort(np.column_stack([np.append(0, self.strokes[:-1, 1]), self.strokes[:, 0]]))
        skipped = np.diff(np.searchsorted(prior_strokes[means(self.truth, prior_strokes) == 0, 0], gaps))[
            :, 0
        ]
        nearby = means(np.minimum(skipped, 5), (np.arange(len(gaps))[:, None] + (-4, 5)).clip(0, len(gaps)))
        full = (nearby <= 1) & (skipped <= 3) & (means(~self.unreviewed, gaps) == 0)
        return to_mask(gaps[full], len(self))

    def sample(self, weights: Array, most: int) -> TrainingRows:
        """Every other moment at most, spread evenly over the weight of each class."""
        picks = []
        for side in (self.truth, ~self.truth):
            so_far = (weights * side).cumsum(dtype=float)
            step = max(2.0, 2 * so_far[-1] / most)
            picks.append(np.searchsorted(so_far, np.arange(min(step, so_far[-1]) / 2, so_far[-1], step)))
        rows = np.concatenate(picks)
        return TrainingRows(rows, self.truth[rows], self.blocks_of(rows))
