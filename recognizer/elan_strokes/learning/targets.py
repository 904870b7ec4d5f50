"""What the user's annotations say about each moment."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from elan_strokes.core.arrays import Array, Mask, means
from elan_strokes.tracking.tracks import to_mask

PARTS = ("inside", "start", "end")

_FLANK_SHARE, _FLANK_LIMITS = 0.45, (2, 10)
"""Of the examples' length, and in samples. So much beside one is no stroke: the boundary was put there."""
_EDGE_SHARE = 0.07
"""Of the examples' length, and at least a sample. So near to a boundary, a moment counts as one."""
_FOLDS = 4
_MOST_SKIPPED, _USUALLY_SKIPPED, _NEIGHBOURS = 3, 1, 4
"""The prior's strokes in a gap that was annotated in full, and on average in so many gaps on each side."""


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
    corrected: Mask
    """Where the user rejected a proposal, or moved its boundaries."""
    elsewhere: Mask
    """The time of other tiers and recordings."""

    def __len__(self) -> int:
        return len(self.certain)

    @property
    def masks(self) -> list[Mask]:
        return [getattr(self, field.name) for field in fields(self)[1:]]

    @cached_property
    def truth(self) -> Mask:
        return to_mask(self.strokes, len(self))

    def near(self, samples: int | None = None) -> Mask:
        """The examples and their flanks."""
        if samples is None:
            samples = int(np.clip(_FLANK_SHARE * typical_length(self.strokes), *_FLANK_LIMITS))
        return to_mask((self.strokes + np.array([-samples, samples])).clip(0, len(self)), len(self))

    def without(self, start: int, end: int) -> "Targets":
        """As if the stretch had never been looked at."""
        kept = ~to_mask(np.array([[start, end]]), len(self))
        return replace(
            self,
            strokes=self.strokes[(self.strokes[:, 1] <= start) | (self.strokes[:, 0] >= end)],
            certain=self.certain & kept,
            unreviewed=self.unreviewed & kept,
            corrected=self.corrected & kept,
        )

    def block_edges(self, count: int) -> Array:
        """Cuts that share out the examples evenly, each in the middle of a gap. The ends are left out."""
        count = min(count, len(self.strokes))
        first = np.arange(1, count) * len(self.strokes) // max(count, 1)
        edges: Array = (self.strokes[first - 1, 1] + self.strokes[first, 0]) // 2
        return edges

    def folds_of(self, moments: Array) -> Array:
        """Neighbouring moments are nearly copies, so a fold is a whole block of time."""
        return np.searchsorted(self.block_edges(_FOLDS), moments, side="right")

    def follow(self, time: Mask) -> Mask:
        """For each example, whether it lies in that time or starts right after it."""
        result: Mask = means(time, np.column_stack([self.strokes[:, 0] - 3, self.strokes[:, 1]]).clip(0)) > 0
        return result

    def full_gaps(self, prior_strokes: Array) -> Mask:
        """The gaps that seem annotated in full: in and near them, few of the prior's strokes were skipped."""
        if not len(self.strokes):
            return self.truth
        gaps = np.sort(np.column_stack([np.append(0, self.strokes[:-1, 1]), self.strokes[:, 0]]))
        passed_over = prior_strokes[means(self.truth | self.certain, prior_strokes) == 0, 0]
        skipped = np.diff(np.searchsorted(passed_over, gaps))[:, 0]
        around = (np.arange(len(gaps))[:, None] + (-_NEIGHBOURS, _NEIGHBOURS + 1)).clip(0, len(gaps))
        nearby = means(np.minimum(skipped, _MOST_SKIPPED + 2), around)
        full = (
            (nearby <= _USUALLY_SKIPPED) & (skipped <= _MOST_SKIPPED) & (means(~self.unreviewed, gaps) == 0)
        )
        return to_mask(gaps[full], len(self))


def typical_length(strokes: Array) -> float:
    return float(np.median(strokes[:, 1] - strokes[:, 0])) if len(strokes) else 0.0


def part_masks(strokes: Array, count: int) -> Mask:
    """(time, part): where each of `PARTS` is true."""
    reach = max(1, round(_EDGE_SHARE * typical_length(strokes)))
    edges = ((times[:, None] + (-reach, reach + 1)).clip(0, count) for times in strokes.T)
    return np.column_stack([to_mask(spans, count) for spans in (strokes, *edges)])


def spread_over(sample_weight: Array, most: int, least_step: float = 1.0) -> Array:
    """Moments at even steps of their summed weight, so that a heavy one may come twice."""
    so_far = sample_weight.cumsum(dtype=float)
    step = max(least_step, so_far[-1] / most)
    return np.searchsorted(so_far, np.arange(min(step, so_far[-1]) / 2, so_far[-1], step))


def of_both_classes(sample_weight: Array, y: Mask, most: int) -> Array:
    """Moments for an SVM: every other one at most, and up to half of them from each class."""
    return np.concatenate([spread_over(sample_weight * side, most // 2, 2) for side in (y, ~y)])
