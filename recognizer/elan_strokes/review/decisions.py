"""A tier as the user has made it so far, and what one decision changes in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from elan_strokes.annotations.marks import Proposal, is_marked
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.results import Made
from elan_strokes.core.timeline import Cover, Span, subtract, union


@dataclass(frozen=True, order=True)
class DecidedSpan:
    """A decided annotation. Two are the same if their times and labels are."""

    span: Span
    made: Made = field(default="hand", compare=False)
    apex: int | None = field(default=None, compare=False)
    """Only one that the user has set."""


@dataclass(frozen=True)
class Change:
    removed: tuple[DecidedSpan, ...] = ()
    added: tuple[DecidedSpan, ...] = ()
    reviewed: tuple[Span, ...] = ()
    rejected: tuple[Span, ...] = ()
    displaced: tuple[DecidedSpan, ...] = ()
    """Made on the page, where ELAN has since put something else."""
    card: Span | None = None
    """The time that the user decided on. None for a change that came from ELAN."""
    offered: tuple[Proposal, ...] = ()
    """What the card proposed, which undoing brings back."""


@dataclass(frozen=True)
class Work:
    """What all changes add up to. Each field is sorted."""

    entries: tuple[DecidedSpan, ...] = ()
    reviewed: tuple[Span, ...] = ()
    rejected: tuple[Span, ...] = ()
    displaced: tuple[DecidedSpan, ...] = ()

    @classmethod
    def of(cls, changes: Iterable[Change]) -> "Work":
        entries: dict[Span, DecidedSpan] = {}
        reviewed: list[Span] = []
        rejected: list[Span] = []
        displaced: list[DecidedSpan] = []
        for change in changes:
            for entry in change.removed:
                entries.pop(entry.span, None)
            entries |= {entry.span: entry for entry in change.added}
            reviewed += change.reviewed
            rejected += change.rejected
            settled = change.card or Span(0, 0)
            displaced = [
                *(entry for entry in displaced if not entry.span.overlap(settled)),
                *change.displaced,
            ]
        kept = _later_wins(list(entries.values()))
        rejected = subtract(union(rejected), (entry.span for entry in kept))
        return cls(tuple(kept), tuple(union(reviewed)), tuple(rejected), tuple(sorted(displaced)))

    def near(self, span: Span) -> "Work":
        """Only what reaches into the span, or touches it."""
        entries, displaced = (
            tuple(e for e in each if touches(e.span, span)) for each in (self.entries, self.displaced)
        )
        reviewed, rejected = (
            tuple(s for s in each if touches(s, span)) for each in (self.reviewed, self.rejected)
        )
        return Work(entries, reviewed, rejected, displaced)

    @property
    def spans(self) -> list[Span]:
        return [entry.span for entry in self.entries]

    @property
    def made(self) -> dict[Span, Made]:
        return {entry.span: entry.made for entry in self.entries}

    @property
    def apexes(self) -> tuple[int, ...]:
        return tuple(sorted(entry.apex for entry in self.entries if entry.apex is not None))


def touches(one: Span, other: Span) -> bool:
    return one.start <= other.end and other.start <= one.end


def _later_wins(entries: list[DecidedSpan]) -> list[DecidedSpan]:
    """Undoing can bring back an annotation where ELAN has since put another."""
    ordered = sorted(entries, key=lambda entry: entry.span.start)
    if all(one.span.end <= other.span.start for one, other in pairwise(ordered)):
        return ordered
    kept: list[DecidedSpan] = []
    for entry in reversed(entries):
        if not any(entry.span.overlap(other.span) for other in kept):
            kept.append(entry)
    return sorted(kept)


def made_from(span: Span, was: Span | None, origin: str) -> Made:
    """Who made an annotation that the user confirms. `origin` is `proposal`, or who made what it `was`."""
    if was is None or origin == "hand":
        return "hand"
    return "accepted" if span == was and origin != "edited" else "edited"


def decide(
    work: Work,
    card: Span,
    parts: Sequence[DecidedSpan],
    replaces: Sequence[Span],
    offered: Sequence[Proposal],
    typical_ms: int,
) -> Change:
    """The card's time holds these parts and nothing else."""
    removed = tuple(entry for span in replaces for entry in work.near(span).entries if entry.span == span)
    spans = sorted(part.span for part in parts)
    whole = Span(min(span.start for span in [card, *spans]), max(span.end for span in [card, *spans]))
    taken = Cover(span for span in work.near(whole).spans if span not in replaces)
    if any(one.end > other.start for one, other in pairwise(spans)) or any(map(taken.overlap, spans)):
        raise StrokesError("Two annotations overlap here: move one of them, or undo.")
    if any(not 0 <= span.start < span.end for span in [card, *spans]):
        raise StrokesError("An annotation has no length: move one of its boundaries, or undo.")
    if any(is_marked(span.label) for span in spans):
        raise StrokesError("That label would be read as an open proposal: leave out its [auto] mark.")
    kept = Cover(spans)
    start, end = card.start, card.end
    # What was cut from a proposal may be a stroke of its own, if it is as long as one. It stays open.
    for proposal in (each.span for each in offered if kept.overlap(each.span)):
        start = spans[0].start if spans[0].start - proposal.start >= typical_ms else start
        end = spans[-1].end if proposal.end - spans[-1].end >= typical_ms else end
    gone = [span for span in (*(each.span for each in offered), *replaces) if not kept.overlap(span)]
    return Change(
        removed,
        tuple(parts),
        tuple(union([Span(start, end), *spans])),
        tuple(replace(span, label="") for span in gone),
        card=whole,
        offered=tuple(offered),
    )
