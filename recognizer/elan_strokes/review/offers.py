"""What is left to decide, as cards: proposals, movement that got none, and time in which nothing was seen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from elan_strokes.annotations.labels import phase_of
from elan_strokes.annotations.marks import Proposal
from elan_strokes.core.timeline import Cover, Span, intersect, subtract, union
from elan_strokes.review.decisions import Work
from elan_strokes.review.fits import Fit

LEAD_MS = 240
"""How much plays before and after a stroke."""

_ALONG_MS = 1200
"""Movement beside a proposal plays along with it up to this length: a preparation or a retraction."""
_PAUSE_MS = 400
"""A shorter rest does not part two movements."""
_TWITCH_MS = 160
_LONGEST_CARD_MS = 5000
"""More than this is hard to take in, and too fine on the strip."""


@dataclass(frozen=True)
class Card:
    kind: Literal["proposal", "movement", "unseen", "conflict"]
    span: Span
    """The time that deciding the card settles. No two cards share any."""
    proposals: tuple[Proposal, ...] = ()
    whole: Span | None = None
    """All that follows of a long stretch, of which this is a part."""


def make_cards(
    work: Work, fit: Fit, proposals: Sequence[Proposal], rest: Sequence[Span] | None
) -> list[Card]:
    """In order of time. `proposals` may be older than the work, and are cut to fit it.

    `rest` is what has been skipped already. With None, nothing is skipped.
    """
    conflicts = [Card("conflict", span) for span in _conflicts(work)]
    closed = [*work.reviewed, *work.rejected, *work.spans, *(rest or ()), *(card.span for card in conflicts)]
    free = subtract(fit.shown, closed)
    cards = list(_proposal_cards(_groups(_fitted(proposals, Cover(free)), fit), Cover(free)))
    spans = [card.span for card in cards]
    unseen = subtract(intersect(_bridged(fit.unseen), free), spans)
    watched = [Span(span.start - LEAD_MS, span.end + LEAD_MS) for span in work.spans]
    moving = free if rest is None else intersect(_bridged([*fit.moving, *spans]), free)
    starting, ending = (
        {getattr(s, side): index for index, s in enumerate(spans)} for side in ("start", "end")
    )
    # Whoever made an annotation in ELAN has seen its preparation and retraction.
    reviewed = Cover(work.reviewed)
    seen_up_to = {
        t for s in work.spans if not reviewed.overlap(s) for t in (s.start - LEAD_MS, s.end + LEAD_MS)
    }
    seen_up_to = set() if rest is None else seen_up_to
    alone = []
    for piece in subtract(moving, [*spans, *watched, *unseen]):
        index = starting.get(piece.end, ending.get(piece.start))
        if index is not None and piece.duration <= _ALONG_MS:
            cards[index] = replace(cards[index], span=union([cards[index].span, piece])[0])
        elif piece.duration >= (_ALONG_MS if seen_up_to & {piece.start, piece.end} else _TWITCH_MS):
            alone.append(Span(piece.start - LEAD_MS, piece.end + LEAD_MS))
    room = subtract(free, [*(card.span for card in cards), *unseen])
    others = [
        *(card for span in intersect(union(alone), room) for card in _cut("movement", span)),
        *(card for span in unseen for card in _cut("unseen", span)),
    ]
    others = [card for card in others if card.span.duration >= _TWITCH_MS]
    return sorted([*conflicts, *cards, *others], key=lambda card: card.span.start)


def skipped_rest(work: Work, fit: Fit, cards: Sequence[Card]) -> list[Span]:
    """The stretches of rest that the user has passed, which count as reviewed."""
    offered, starts = Cover(card.span for card in cards), {span.start for span in work.reviewed}
    gaps = subtract(fit.shown, [*work.reviewed, *work.rejected, *work.spans])
    return [gap for gap in gaps if gap.end in starts and not offered.overlap(gap)]


def around(changed: Span, cards: Sequence[Card], extent: Span) -> Span:
    """The time whose cards a decision can change. The next proposal may take on what is left over."""
    before = [card for card in cards if card.span.end <= changed.start]
    after = [card for card in cards if card.span.start >= changed.end]
    after = after[1:] if after and after[0].proposals else after
    return Span(before[-1].span.end if before else extent.start, after[0].span.start if after else extent.end)


def _conflicts(work: Work) -> list[Span]:
    displaced = [entry.span for entry in work.displaced]
    return union([*displaced, *filter(Cover(displaced).overlap, work.spans)]) if displaced else []


def _fitted(proposals: Sequence[Proposal], free: Cover) -> Iterator[Proposal]:
    for span, confidence in proposals:
        piece = max(free.inside(span), key=lambda each: each.duration, default=None)
        if piece and (piece == span or piece.duration >= _TWITCH_MS):
            yield Proposal(piece, confidence)


def _groups(proposals: Iterator[Proposal], fit: Fit) -> list[list[Proposal]]:
    """Each stroke, with the other phases of its gesture."""
    groups: list[list[Proposal]] = []
    for proposal in proposals:
        span, last = proposal.span, groups[-1] if groups else []
        if not fit.is_stroke(span) and span.duration > _LONGEST_CARD_MS:
            continue
        opens = fit.is_stroke(span) or phase_of(span.label) == "preparation"
        if (
            last
            and last[-1].span.end == span.start
            and span.end - last[0].span.start <= _LONGEST_CARD_MS
            and not (opens and any(fit.is_stroke(each.span) for each in last))
        ):
            last.append(proposal)
        else:
            groups.append([proposal])
    return groups


def _proposal_cards(groups: list[list[Proposal]], free: Cover) -> Iterator[Card]:
    """The time between two proposals goes to the later one, whose start the next fit may move."""
    cores = [Span(group[0].span.start, group[-1].span.end) for group in groups]
    for index, (group, core) in enumerate(zip(groups, cores, strict=True)):
        start, end = core.start - LEAD_MS, core.end + LEAD_MS
        if index:
            start = max(start, cores[index - 1].end)
        if index + 1 < len(cores):
            end = min(end, max(core.end, cores[index + 1].start - LEAD_MS))
        yield Card("proposal", next(filter(core.overlap, free.inside(Span(start, end)))), tuple(group))


def _bridged(spans: Sequence[Span]) -> list[Span]:
    joined = union(Span(span.start, span.end + _PAUSE_MS) for span in spans)
    return [Span(span.start, span.end - _PAUSE_MS) for span in joined]


def _cut(kind: Literal["movement", "unseen"], span: Span) -> Iterator[Card]:
    count = math.ceil(span.duration / _LONGEST_CARD_MS)
    for start, end in pairwise(span.start + span.duration * index // count for index in range(count + 1)):
        yield Card(kind, Span(start, end), whole=Span(start, span.end) if end < span.end else None)
