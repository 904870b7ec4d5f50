"""The tier of apexes. Each annotation starts at an apex, and ours say in their label where we put them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from elan_strokes.core.results import Stroke
from elan_strokes.core.timeline import Span

_LABEL = "apex"
_OURS = re.compile(r"\[auto @(\d{1,12})\]\s*\Z")
_LENGTH_MS = 40
"""ELAN has no annotation without a length."""
REACH_MS = 400
"""An annotation may trail the motion so far that the apex lies outside it."""


def corrected(annotations: Iterable[Span]) -> tuple[int, ...]:
    """The apexes that the user set or moved."""
    marks = ((span.start, _OURS.search(span.label)) for span in annotations)
    return tuple(sorted({start for start, ours in marks if not ours or int(ours[1]) != start}))


def apex_spans(strokes: Iterable[Stroke], corrections: Iterable[int] = ()) -> list[Span]:
    """A whole tier. It also keeps those of the `corrections` that belong to no stroke."""
    known = [(stroke.apex, stroke.apex_from) for stroke in strokes if stroke.apex is not None]
    labels = {time: f"{_LABEL} [auto @{time}]" for time, _ in known}
    labels |= dict.fromkeys(
        [*corrections, *(time for time, source in known if source == "corrected")], _LABEL
    )
    times = sorted(labels)
    return [
        Span(time, min(time + _LENGTH_MS, following or time + _LENGTH_MS), labels[time])
        for time, following in zip_longest(times, times[1:])
    ]


def by_stroke(apexes: Iterable[int], strokes: Sequence[Span]) -> dict[Span, int]:
    """Each apex goes to the nearest of the sorted strokes, and a stroke keeps the nearest, or the first."""
    starts, claims = [stroke.start for stroke in strokes], []
    for time in apexes:
        after = bisect_right(starts, time)
        # On the border of two strokes it is the earlier one's, since an apex ends a movement.
        near = [
            (max(s.start - time, time - s.end, 0), time, s) for s in strokes[max(0, after - 2) : after + 1]
        ]
        claims += sorted(near)[:1]
    return {stroke: time for distance, time, stroke in sorted(claims, reverse=True) if distance <= REACH_MS}
