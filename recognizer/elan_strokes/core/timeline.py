"""Spans of time and their arithmetic. Times are whole milliseconds; a span excludes its end."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import count


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """A stretch of time, with the label that an annotation gives it."""

    start: int
    end: int
    label: str = ""

    @property
    def duration(self) -> int:
        return self.end - self.start

    def overlap(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))


@dataclass(frozen=True)
class Tier:
    """Named annotations, sorted and not overlapping."""

    name: str
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class MediaOffset:
    """Position in the video file = annotation time + `milliseconds`."""

    milliseconds: int
    reason: str
    """Completes the sentence "Media offset: 2000 ms, ...", as in "read from talk.eaf"."""
    fitted: bool = False
    """Whether it was worked out from the examples."""


def unused_name(wanted: str, taken: Container[str]) -> str:
    """A tier's name, with `-1`, `-2`, ... if it is taken."""
    return next(
        name for number in count() if (name := f"{wanted}-{number}" if number else wanted) not in taken
    )


def shift(spans: Iterable[Span], milliseconds: int) -> list[Span]:
    return [Span(span.start + milliseconds, span.end + milliseconds, span.label) for span in spans]


def union(spans: Iterable[Span]) -> list[Span]:
    """The time that the spans cover, as sorted unlabelled spans that do not touch."""
    merged: list[Span] = []
    for span in sorted(span for span in spans if span.duration > 0):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(Span(span.start, span.end))
    return merged


def total(spans: Iterable[Span]) -> int:
    """How much time the spans cover."""
    return sum(span.duration for span in union(spans))


class Cover:
    """A set of times that can be asked about many spans quickly."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = union(spans)
        self._ends = [span.end for span in self._spans]

    def inside(self, span: Span) -> list[Span]:
        """The pieces of the span that are covered, with its label."""
        pieces = []
        for index in range(bisect_right(self._ends, span.start), len(self._spans)):
            cover = self._spans[index]
            if not cover.overlap(span):
                break
            pieces.append(Span(max(span.start, cover.start), min(span.end, cover.end), span.label))
        return pieces

    def outside(self, span: Span) -> list[Span]:
        """The pieces of the span that are not covered, with its label."""
        edges = [span.start, *(t for piece in self.inside(span) for t in (piece.start, piece.end)), span.end]
        pairs = zip(edges[::2], edges[1::2], strict=True)
        return [Span(start, end, span.label) for start, end in pairs if end > start]

    def overlap(self, span: Span) -> int:
        return sum(piece.duration for piece in self.inside(span))


def intersect(spans: Iterable[Span], region: Iterable[Span]) -> list[Span]:
    """The pieces of the spans that lie in the region."""
    cover = Cover(region)
    return [piece for span in spans for piece in cover.inside(span)]


def subtract(spans: Iterable[Span], region: Iterable[Span]) -> list[Span]:
    """The pieces of the spans that lie outside the region."""
    cover = Cover(region)
    return [piece for span in spans for piece in cover.outside(span)]


def read_clock(text: str) -> int | None:
    """Milliseconds from 12.5, 12,5 s, 1:02.5 or 300 ms. None if it is no time."""
    match = re.fullmatch(r"((?:\d+:){0,2})(\d+(?:[.,]\d+)?) ?(ms|s)?", text.strip().lower())
    if not match:
        return None
    minutes = sum(int(part) * 60**place for place, part in enumerate(reversed(match[1].split(":")[:-1])))
    return round(60_000 * minutes + float(match[2].replace(",", ".")) * (1 if match[3] == "ms" else 1000))


def clock(milliseconds: int) -> str:
    """A time as ELAN shows it, such as 00:01:02.500."""
    seconds, rest = divmod(abs(milliseconds), 1000)
    sign = "-" if milliseconds < 0 else ""
    return f"{sign}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{rest:03}"
