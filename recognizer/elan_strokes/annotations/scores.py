"""Agreement between a reference and a hypothesis: counts that add up, and the ratios from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from elan_strokes.core.timeline import Cover, Span, intersect, total, union

FRAME_MS = 40


@dataclass(frozen=True)
class Counts:
    """Of frames, or of events, which have no `rejections`. A ratio with nothing to count is 0."""

    hits: int = 0
    false_alarms: int = 0
    misses: int = 0
    rejections: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.hits + other.hits,
            self.false_alarms + other.false_alarms,
            self.misses + other.misses,
            self.rejections + other.rejections,
        )

    @property
    def precision(self) -> float:
        return _ratio(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> float:
        return _ratio(self.hits, self.hits + self.misses)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.hits, 2 * self.hits + self.false_alarms + self.misses)

    @property
    def accuracy(self) -> float:
        right = self.hits + self.rejections
        return _ratio(right, right + self.false_alarms + self.misses)

    @property
    def kappa(self) -> float:
        """Cohen's."""
        found, not_found = self.hits + self.false_alarms, self.misses + self.rejections
        present, absent = self.hits + self.misses, self.false_alarms + self.rejections
        beyond_chance = self.hits * self.rejections - self.false_alarms * self.misses
        return _ratio(2 * beyond_chance, found * absent + present * not_found)


@dataclass(frozen=True)
class Score:
    frames: Counts = Counts()
    events: Counts = Counts()

    def __add__(self, other: Score) -> Score:
        return Score(self.frames + other.frames, self.events + other.events)


@dataclass(frozen=True)
class Edits:
    """The edits that turn a hypothesis into the reference, which has `strokes` strokes."""

    strokes: int = 0
    boundaries_off: int = 0
    misses: int = 0
    false_alarms: int = 0

    def __add__(self, other: Edits) -> Edits:
        return Edits(
            self.strokes + other.strokes,
            self.boundaries_off + other.boundaries_off,
            self.misses + other.misses,
            self.false_alarms + other.false_alarms,
        )

    @property
    def edits(self) -> int:
        """A missed stroke needs both of its boundaries set."""
        return self.boundaries_off + 2 * self.misses + self.false_alarms

    @property
    def share(self) -> float:
        """Of the work of annotating from nothing. It exceeds 1 when correcting takes longer."""
        return _ratio(self.edits, 2 * self.strokes)


def score(
    reference: Sequence[Span], hypothesis: Sequence[Span], region: Sequence[Span], *, forgiven: int = 0
) -> Score:
    """Count frames and events within the region. Labels are ignored."""
    return Score(
        count_frames(reference, hypothesis, region, forgiven=forgiven),
        count_events(reference, hypothesis, region),
    )


def count_frames(
    reference: Sequence[Span], hypothesis: Sequence[Span], region: Sequence[Span], *, forgiven: int = 0
) -> Counts:
    """Compare at every multiple of 40 ms in the region. A boundary may be `forgiven` frames off."""
    steps = [np.arange(-(-span.start // FRAME_MS), -(-span.end // FRAME_MS)) for span in union(region)]
    times = FRAME_MS * np.concatenate([np.empty(0, np.int64), *steps])
    around = times + FRAME_MS * np.arange(-forgiven, forgiven + 1)[:, None]
    present, found = covered(reference, around), covered(hypothesis, around)
    truth, answer = present[forgiven], found[forgiven]
    # Both must have a boundary nearby, so that a stroke missed or invented outright is not forgiven.
    merely_shifted = (present != truth).any(axis=0) & (found == truth).any(axis=0)
    shifted = merely_shifted & (truth != answer)
    rejections, false_alarms, misses, hits = np.bincount((2 * truth + answer)[~shifted], minlength=4).tolist()
    # Half go each way, since siding with the reference would make the figure depend on which tier that is.
    count = int(shifted.sum())
    return Counts(hits + count // 2, false_alarms, misses, rejections + count - count // 2)


def count_events(reference: Sequence[Span], hypothesis: Sequence[Span], region: Sequence[Span]) -> Counts:
    """Two events, cut to the region, match when their overlap is more than half their union."""
    present, found = sorted(intersect(reference, region)), sorted(intersect(hypothesis, region))
    hits = i = j = 0
    while i < len(present) and j < len(found):
        overlap = present[i].overlap(found[j])
        if 3 * overlap > present[i].duration + found[j].duration:
            hits, i, j = hits + 1, i + 1, j + 1
        elif present[i].end <= found[j].end:
            i += 1
        else:
            j += 1
    return Counts(hits, len(found) - hits, len(present) - hits)


def work_left(
    reference: Sequence[Span], hypothesis: Sequence[Span], region: Sequence[Span], tolerance_ms: int
) -> Edits:
    """Count the edits within the region. A boundary that is off by just the tolerance may stay."""
    present, found = intersect(reference, region), intersect(hypothesis, region)
    pairs = pair_up(present, found)
    off = sum((abs(a.start - b.start) > tolerance_ms) + (abs(a.end - b.end) > tolerance_ms) for a, b in pairs)
    return Edits(len(present), off, len(present) - len(pairs), len(found) - len(pairs))


def pair_up(first: Sequence[Span], second: Sequence[Span]) -> list[tuple[Span, Span]]:
    """Pair spans one to one, greatest overlap first. The spans of one side must not overlap each other."""
    first, second = sorted(first), sorted(second)
    touching = []
    i = j = 0
    while i < len(first) and j < len(second):
        if overlap := first[i].overlap(second[j]):
            touching.append((overlap, i, j))
        if first[i].end <= second[j].end:
            i += 1
        else:
            j += 1
    partners: dict[int, int] = {}
    taken: set[int] = set()
    # The sort is stable, so the earlier of two equal overlaps wins, whichever side comes first.
    for _, i, j in sorted(touching, key=lambda pair: -pair[0]):
        if i not in partners and j not in taken:
            partners[i] = j
            taken.add(j)
    return [(first[i], second[j]) for i, j in sorted(partners.items())]


def covered(spans: Iterable[Span], times: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether each time lies in a span."""
    edges = np.array([time for span in union(spans) for time in (span.start, span.end)], np.int64)
    inside: NDArray[np.bool_] = np.searchsorted(edges, times, side="right") % 2 == 1
    return inside


def cut_into_blocks(region: Sequence[Span], strokes: Sequence[Span], count: int) -> list[list[Span]]:
    """Cut the region into blocks of equal time, of which none is empty, so there may be fewer.

    A cut inside a stroke moves to its end.
    """
    pieces = union(region)
    if not pieces:
        return []
    cuts, length = {pieces[0].start, pieces[-1].end}, total(pieces)
    for index in range(1, count):
        cut = _time_after(pieces, length * index // count)
        cuts.add(max((span.end for span in strokes if span.start < cut < span.end), default=cut))
    edges, cover = sorted(cuts), Cover(pieces)
    return [block for between in map(Span, edges, edges[1:]) if (block := cover.inside(between))]


def _time_after(pieces: list[Span], milliseconds: int) -> int:
    for piece in pieces:
        if milliseconds <= piece.duration:
            break
        milliseconds -= piece.duration
    return piece.start + milliseconds


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
