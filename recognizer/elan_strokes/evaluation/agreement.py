"""The figures for a methods section, pooled over comparisons. docs/evaluation.md defines them."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from elan_strokes.annotations.labels import fold, phase_of
from elan_strokes.annotations.scores import Counts, Score, Work, cut_into_blocks, pair_up, score, work_left
from elan_strokes.core.arrays import Array
from elan_strokes.core.timeline import Span, total, union
from elan_strokes.evaluation.comparison import Comparison, with_rejections
from elan_strokes.evaluation.resampling import Estimate, estimate

_SHORTEST_BLOCK_MS = 5000
"""About a gesture unit, within which strokes are alike."""
_USUAL_BLOCKS = 30
"""With more time the blocks grow instead, so that they take in a coder's drift, and whole documents."""

Tally = TypeVar("Tally", Counts, Work)


@dataclass(frozen=True)
class Boundary:
    """The differences in ms at one edge of the paired strokes."""

    median: Estimate
    mean: Estimate
    """This and `median` are of the distances, whichever tier is earlier."""
    lag: Estimate
    """The median of how much later the compared tier is."""


@dataclass(frozen=True)
class Labels:
    """How the paired strokes are labelled."""

    confusion: Counter[tuple[str, str]]
    """How many pairs have each label of the reference with each of the compared tier."""
    same: Estimate
    kappa: Estimate | None
    """None where all have one label, so that chance agrees too."""


@dataclass(frozen=True)
class _Block:
    present: list[Span]
    found: list[Span]
    region: list[Span]


@dataclass(frozen=True)
class Agreement:
    """Counts are added over all comparisons before any ratio. A figure with nothing to count is None."""

    comparisons: dict[str, Comparison]
    """By the document's name, followed by the reference's if a document has several."""
    skipped: tuple[str, ...] = ()
    """Why documents of a folder were left out."""

    def score(self, forgiven: int = 0) -> Score:
        return sum((each.score(forgiven) for each in self.comparisons.values()), Score())

    def baseline(self) -> Score:
        return sum((each.baseline() for each in self.comparisons.values()), Score())

    def by_label(self) -> dict[str, Score]:
        """Each label against all the rest."""
        scores: dict[str, Score] = defaultdict(Score)
        for comparison in self.comparisons.values():
            for label, counts in comparison.by_label().items():
                scores[label] += counts
        return with_rejections(scores, sum(comparison.frames() for comparison in self.comparisons.values()))

    @property
    def duration(self) -> int:
        """The scored time in ms."""
        return sum(total(each.reference.region) for each in self.comparisons.values())

    @property
    def blocks(self) -> int:
        """How many blocks of time the intervals are drawn from."""
        return len(self._blocks)

    @property
    def strokes(self) -> tuple[int, int]:
        """How many the reference has in the scored time, and the compared tier."""
        return sum(len(block.present) for block in self._blocks), sum(len(b.found) for b in self._blocks)

    @property
    def pairs(self) -> list[tuple[Span, Span]]:
        """The strokes that overlap, one to one, the reference's first."""
        return [pair for pairs in self._pairs for pair in pairs]

    @cached_property
    def kappa(self) -> Estimate | None:
        return self._ratio([each.frames for each in self._scores], lambda counts: counts.kappa)

    @cached_property
    def event_f1(self) -> Estimate | None:
        return self._ratio([each.events for each in self._scores], lambda counts: counts.f1)

    def work_left(self, tolerance_ms: int, *, reverse: bool = False) -> Estimate | None:
        """To turn the compared tier into the reference, or the reverse. 1 is annotating from nothing."""
        sides = (((b.found, b.present) if reverse else (b.present, b.found), b.region) for b in self._blocks)
        works = [work_left(*strokes, region, tolerance_ms) for strokes, region in sides]
        return self._ratio(works, lambda work: work.share if work.strokes else math.nan)

    def boundary(self, edge: Literal["start", "end"]) -> Boundary | None:
        later = np.array([getattr(found, edge) - getattr(present, edge) for present, found in self.pairs])
        median = self._over_pairs(_weighted_median(abs(later)))
        mean = self._over_pairs(lambda weights: float(weights @ abs(later) / weights.sum()))
        lag = self._over_pairs(_weighted_median(later))
        return Boundary(median, mean, lag) if median and mean and lag else None

    @cached_property
    def labels(self) -> Labels | None:
        named = [(label_name(present.label), label_name(found.label)) for present, found in self.pairs]
        codes = np.unique(np.array(named, object), return_inverse=True)[1].reshape(-1, 2).T
        agree, kinds = codes[0] == codes[1], int(codes.max(initial=0)) + 1

        def same(weights: Array) -> float:
            return float(weights @ agree / weights.sum())

        def kappa(weights: Array) -> float:
            first, second = (np.bincount(side, weights, kinds) / weights.sum() for side in codes)
            chance = float(first @ second)
            return (same(weights) - chance) / (1 - chance) if chance < 1 else math.nan

        share = self._over_pairs(same)
        return Labels(Counter(named), share, self._over_pairs(kappa)) if share else None

    @cached_property
    def _blocks(self) -> list[_Block]:
        length = max(_SHORTEST_BLOCK_MS, self.duration / _USUAL_BLOCKS)
        return [block for each in self.comparisons.values() for block in _cut(each, length)]

    @cached_property
    def _scores(self) -> list[Score]:
        return [score(block.present, block.found, block.region) for block in self._blocks]

    @cached_property
    def _pairs(self) -> list[list[tuple[Span, Span]]]:
        return [pair_up(block.present, block.found) for block in self._blocks]

    def _ratio(self, tallies: Sequence[Tally], ratio: Callable[[Tally], float]) -> Estimate | None:
        counts = np.array([astuple(tally) for tally in tallies])
        with_strokes = np.array([bool(block.present or block.found) for block in self._blocks])

        def statistic(weights: Array) -> float:
            if not weights[with_strokes].any():
                return math.nan
            return ratio(type(tallies[0])(*(weights @ counts).tolist()))

        return estimate(statistic, with_strokes) if tallies else None

    def _over_pairs(self, figure: Callable[[Array], float]) -> Estimate | None:
        """`figure` takes how many times each pair counts."""
        sizes = np.array([len(pairs) for pairs in self._pairs], np.int64)
        return estimate(lambda draw: figure(draw.repeat(sizes)) if draw @ sizes else math.nan, sizes > 0)


def label_name(label: str) -> str:
    """The form in which strokes' labels are compared. `S` and `Stroke` are one, but not `S1` and `S2`."""
    name = fold(label)
    return "stroke" if name.isalpha() and phase_of(name) == "stroke" else name


def are_typed(strokes: Iterable[Span]) -> bool:
    """Whether the labels say any more than that these are strokes."""
    return any(label_name(stroke.label) not in ("", "stroke") for stroke in strokes)


def _weighted_median(values: Array) -> Callable[[Array], float]:
    order = values.argsort()

    def median(weights: Array) -> float:
        so_far = weights[order].cumsum()
        middle = so_far.searchsorted([(so_far[-1] - 1) // 2, so_far[-1] // 2], side="right")
        return float(values[order[middle]].mean())

    return median


def _cut(comparison: Comparison, length_ms: float) -> list[_Block]:
    """No cut falls within a stroke of either side, so that the blocks' counts add up to the whole's."""
    present, found = comparison.scored_strokes()
    region = comparison.reference.region
    regions = cut_into_blocks(region, union([*present, *found]), max(1, int(total(region) / length_ms)))
    blocks, starts = [_Block([], [], each) for each in regions], [each[0].start for each in regions]
    for span in present:
        blocks[bisect_right(starts, span.start) - 1].present.append(span)
    for span in found:
        blocks[bisect_right(starts, span.start) - 1].found.append(span)
    return blocks
