"""Fitting what was found around the user's own work."""

from collections.abc import Iterable, Sequence

from elan_strokes.timeline import Cover, Span

_SHORTEST_MS = 120


def in_free_time(
    found: Iterable[Span], strokes: Sequence[Span], taken: Sequence[Span], whole: Span
) -> list[Span]:
    """The parts of the found spans that lie in `whole` and in no `taken` time."""
    examples, free = Cover(strokes), Cover(Cover(taken).outside(whole))
    typical = sorted(stroke.duration for stroke in strokes)[len(strokes) // 2] if strokes else 0
    return [
        piece
        for span in found
        for piece in free.inside(span)
        # What sticks out of an example is the same stroke with other boundaries, unless it is long.
        if piece.duration >= max(_SHORTEST_MS, typical if examples.overlap(span) else 0)
    ]
