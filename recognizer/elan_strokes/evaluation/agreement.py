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
from scipy import sparse

from elan_strokes.annotations.labels import fold, phase_of
from elan_strokes.annotations.scores import Counts, Edits, Score, cut_into_blocks, pair_up, score, work_left
from elan_strokes.core.arrays import Array
from elan_strokes.core.timeline import Span, total, union
from elan_strokes.evaluation.comparison import Comparison, with_rejections
from elan_strokes.evaluation.resampling import Estimate, estimate

_SHORTEST_BLOCK_MS = 5000
"""About a gesture unit, within which strokes are alike."""
_USUAL_BLOCKS = 30
"""With more time the blocks grow instead, so that they take in a coder's drift, and whole documents."""

Tally = TypeVar("Tally", Counts, Edits)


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
        median, mean, lag = self._median(abs(later)), self._mean(abs(later)), self._median(later)
        return Boundary(median, mean, lag) if median and mean and lag else None

    @cached_property
    def labels(self) -> Labels | None:
        named = [(label_name(present.label), label_name(found.label)) for present, found in self.pairs]
        first, second = np.unique(np.array(named, object), return_inverse=True)[1].reshape(-1, 2).T
        if not (same := self._mean(first == second)):
            return None
        agreeing = self._sums(first == second)
        # For each two blocks, how often a label of the reference in one meets itself in the other.
        kinds = int(max(first.max(), second.max())) + 1
        meetings = (self._histograms(first, kinds) @ self._histograms(second, kinds).T).toarray()

        def kappa(draws: Array) -> Array:
            pairs, chance = draws @ self._sizes, ((draws @ meetings) * draws).sum(axis=1)
            result: Array = (pairs * (draws @ agreeing) - chance) / (pairs**2 - chance)
            return result

        return Labels(Counter(named), same, estimate(kappa, self._sizes > 0))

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

    @cached_property
    def _sizes(self) -> Array:
        return np.array([len(pairs) for pairs in self._pairs], np.int64)

    @cached_property
    def _block_of_pair(self) -> Array:
        return np.arange(self.blocks).repeat(self._sizes)

    def _sums(self, values: Array) -> Array:
        """For each block, of a value for each pair."""
        return np.bincount(self._block_of_pair, values, self.blocks)

    def _histograms(self, codes: Array, kinds: int) -> sparse.csr_array:
        """For each block, how many of its pairs have each code."""
        return sparse.csr_array((np.ones(len(codes)), (self._block_of_pair, codes)), (self.blocks, kinds))

    def _ratio(self, tallies: Sequence[Tally], ratio: Callable[[Tally], float]) -> Estimate | None:
        counts = np.array([astuple(tally) for tally in tallies])
        with_strokes = np.array([bool(block.present or block.found) for block in self._blocks])

        def statistic(draws: Array) -> Array:
            ratios = [ratio(type(tallies[0])(*row)) for row in (draws @ counts).tolist()]
            return np.where(draws @ with_strokes, ratios, math.nan)

        return estimate(statistic, with_strokes)

    def _mean(self, values: Array) -> Estimate | None:
        return estimate(lambda draws: (draws @ self._sums(values)) / (draws @ self._sizes), self._sizes > 0)

    def _median(self, values: Array) -> Estimate | None:
        distinct, codes = np.unique(values, return_inverse=True)

        def statistic(draws: Array) -> Array:
            so_far = (draws @ self._histograms(codes, len(distinct))).cumsum(axis=1)
            count = so_far[:, -1:]
            lower, upper = (
                distinct[(so_far > place).argmax(axis=1)] for place in ((count - 1) // 2, count // 2)
            )
            return np.where(count[:, 0], (lower + upper) / 2, math.nan)

        return estimate(statistic, self._sizes > 0)


def label_name(label: str) -> str:
    """The form in which strokes' labels are compared. `S` and `Stroke` are one, but not `S1` and `S2`."""
    name = fold(label)
    return "stroke" if name.isalpha() and phase_of(name) == "stroke" else name


def are_typed(strokes: Iterable[Span]) -> bool:
    """Whether the labels say any more than that these are strokes."""
    return any(label_name(stroke.label) not in ("", "stroke") for stroke in strokes)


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
