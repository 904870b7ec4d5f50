"""The table's columns from other tiers: those that depend on the strokes, and those read at the apex."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence

from elan_strokes.annotations.labels import fold
from elan_strokes.annotations.marks import unmark
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.results import Stroke
from elan_strokes.core.timeline import Span
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.names import counterpart, matching
from elan_strokes.documents.stroke_table import Cell

Columns = dict[str, list[Cell]]
"""A cell for each stroke, by heading."""

_AT_APEX = ("at_apex", "lag_ms", "nearest", "nearest_lag_ms")
_SEPARATOR = " | "


def dependent_columns(document: Document, tier: str, strokes: Sequence[Stroke]) -> Columns:
    """Headed by what a tier's name adds to the stroke tier's, so that `A type` and `B type` are one."""
    shared = set(_words(tier))
    short = {name: [w for w in _words(name) if w not in shared] for name in document.dependents(tier)}
    uses = Counter(map(tuple, short.values()))
    columns: Columns = {}
    for name, words in short.items():
        heading = "_".join(["coded", *(words if words and uses[tuple(words)] == 1 else _words(name))])
        while heading in columns:
            heading += "_"
        spans = sorted(document.annotations(name), key=_middle)
        cells: list[Cell] = []
        for stroke in strokes:
            first, last = (bisect_left(spans, time, key=_middle) for time in (stroke.start, stroke.end))
            cells.append(_SEPARATOR.join(span.label for span in spans[first:last] if span.label))
        columns[heading] = cells
    return columns


def apex_headings(pattern: str) -> list[str]:
    return [f"{'_'.join(_words(pattern)) or 'other'}_{ending}" for ending in _AT_APEX]


def tier_at_apex(document: Document, tier: str, tier_pattern: str, pattern: str) -> str | None:
    """The tier like `pattern` that goes with a stroke tier: by what the stars stand for, or participant."""
    names, participant = document.tier_names, fold(document.participant(tier))
    found = matching(counterpart(tier, tier_pattern, pattern), names)
    if len(found) != 1:
        candidates = found or matching(pattern, names)
        found = [
            n for n in candidates if participant and fold(document.participant(n)) == participant
        ] or found
    if len(found) > 1:
        raise StrokesError(
            f"The tiers {', '.join(map(repr, found))} all go with '{tier}': narrow --at-apex '{pattern}'."
        )
    return found[0] if found else None


def apex_columns(pattern: str, annotations: Sequence[Span], strokes: Sequence[Stroke]) -> Columns:
    """An annotation without text is a pause, as in a tier from Praat."""
    spans = sorted(span for span in annotations if span.label.strip()) or sorted(annotations)
    starts = [span.start for span in spans]

    def cells(apex: int | None) -> list[Cell]:
        if apex is None or not spans:
            return [None] * len(_AT_APEX)
        after = bisect_right(starts, apex)
        near = spans[max(0, after - 1) : after + 1]
        nearest = min(near, key=lambda span: max(span.start - apex, apex - span.end, 0))
        found: list[Cell] = [unmark(nearest.label), apex - nearest.start]
        return [*(found if nearest.start <= apex < nearest.end else [None, None]), *found]

    rows = [cells(stroke.apex) for stroke in strokes]
    return {heading: [row[index] for row in rows] for index, heading in enumerate(apex_headings(pattern))}


def _middle(span: Span) -> int:
    return (span.start + span.end) // 2


def _words(name: str) -> list[str]:
    """R and pandas take a heading as it is only if it has just letters, digits and underscores."""
    return re.findall(r"[^\W_]+", fold(name))
