"""Reading a training tier as its author meant it. docs/tiers.md gives the rules."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from elan_strokes.annotations.coding import Kind, interpret, lone_blanks, without_gaps
from elan_strokes.annotations.labels import REVIEW, fold, listed
from elan_strokes.annotations.marks import read_marks
from elan_strokes.core.results import Made
from elan_strokes.core.timeline import Cover, Span, subtract, union

NO_STROKES = "no strokes"
"""On a reviewed tier, this label confirms that a stretch is rightly empty."""

_LONGEST_REJECTION_MS = 4000
"""Time that was cleared of many proposals at once may well hold strokes."""


@dataclass(frozen=True)
class Examples:
    """A training tier, read. All spans are sorted, do not overlap, and are without marks."""

    kept: tuple[Span, ...]
    """The user's annotations and the proposals that they took over. Propose nothing over them."""
    made: Mapping[Span, Made]
    """For each of `kept`."""
    strokes: tuple[Span, ...]
    others: tuple[Span, ...]
    """Known non-strokes, with their labels."""
    unclear: tuple[Span, ...]
    """Kept, but neither a stroke nor known not to be one."""
    rejected: tuple[Span, ...]
    """Time from which the user removed proposals. Propose nothing there."""
    reviewed: tuple[Span, ...]
    """The time that the user has checked."""
    certain: tuple[Span, ...]
    """The part of it in which whatever is not a stroke is a non-stroke."""
    kind: Kind
    """Whether every annotation is an example, or the labels are phases, or `stroke_labels` chose."""
    shared_label: str
    """What stands before a proposal's mark."""
    description: str
    stretches: tuple[Span, ...] = ()
    """The reviewed tier's own annotations."""
    round: int | None = None
    """How many runs led to this tier, by its proposals' marks. None if it shows no trace of any."""
    replaced: tuple[Span, ...] = ()
    """The proposals that nobody touched. Nothing is learnt from them, but they show whose tier it is."""
    tier: str = ""
    participant: str = ""
    apexes: tuple[int, ...] = ()
    """Those that the user has corrected."""

    @property
    def false_alarms(self) -> list[Span]:
        """The rejected time that is known to be no stroke."""
        return [span for span in self.rejected if span.duration <= _LONGEST_REJECTION_MS]

    @property
    def reviewed_round(self) -> int:
        """The last run whose stretches to review were copied to the reviewed tier."""
        labels = (re.fullmatch(rf"{REVIEW} (\d{{1,6}})", fold(span.label)) for span in self.stretches)
        return max((int(label[1]) for label in labels if label), default=0)

    @property
    def next_round(self) -> int:
        return 1 + max(self.round or 0, self.reviewed_round)

    def within(self, reviewed: Sequence[Span], hidden: Sequence[Span] = ()) -> "Examples":
        """As if just that time had been reviewed, and the hidden time never annotated."""
        cover = Cover(hidden)
        made = {piece: self.made[span] for span in self.kept for piece in cover.outside(span)}
        parts = (
            tuple(subtract(spans, hidden))
            for spans in (self.strokes, self.others, self.unclear, self.rejected)
        )
        checked, certain = tuple(reviewed), tuple(subtract(reviewed, self.unclear))
        return replace(
            self,
            **dict(zip(("strokes", "others", "unclear", "rejected"), parts, strict=True)),  # type: ignore[arg-type]
            kept=tuple(made),
            made=made,
            reviewed=checked,
            certain=certain,
            stretches=checked,
        )


def read_examples(
    annotations: Iterable[Span], reviewed: Iterable[Span] = (), stroke_labels: Sequence[str] = ()
) -> Examples:
    """Sort a tier's annotations into strokes and known non-strokes, leaving out the machine's guesses."""
    stretches = tuple(sorted(reviewed))
    checked = union(stretches)
    found = read_marks((span for span in annotations if span.end > max(0, span.start)), checked)
    own = {replace(span, start=max(0, span.start)): made for span, made in found.own.items()}
    by_hand, edited, accepted = (
        [span for span in own if own[span] == made] for made in ("hand", "edited", "accepted")
    )
    by_hand = without_gaps(by_hand, stroke_labels)
    taken_over = subtract([*edited, *subtract(accepted, edited)], by_hand)
    kept = without_overlaps([*by_hand, *taken_over])
    # A proposal without a label was proposed as a stroke, whatever the user's own empty labels mean.
    nameless = Cover(span for span in taken_over if not span.label)
    kind, roles, shared_label = interpret(
        [span for span in kept if not nameless.overlap(span)], stroke_labels
    )
    lone = set() if shared_label else lone_blanks(kept)
    role = {
        span: "stroke" if nameless.overlap(span) or span in lone else roles[span.label.strip()]
        for span in kept
    }
    strokes, others, unclear = (
        tuple(span for span in kept if role[span] == each) for each in ("stroke", "other", "unclear")
    )
    remarked = without_overlaps(subtract(found.remarked, kept))
    kept, unclear = sorted([*kept, *remarked]), tuple(sorted([*unclear, *remarked]))
    from_machine, changed = Cover(taken_over), Cover(edited)
    made: dict[Span, Made] = {
        span: "hand" if not from_machine.overlap(span) else "edited" if changed.overlap(span) else "accepted"
        for span in kept
    }
    traces = taken_over or found.proposals or found.remarked
    return Examples(
        kept=tuple(kept),
        made=made,
        strokes=strokes,
        others=others,
        unclear=unclear,
        rejected=tuple(found.rejected),
        reviewed=tuple(checked),
        # A guess that only reaches into reviewed time was neither accepted nor deleted.
        certain=tuple(subtract(checked, [*subtract(found.proposals, kept), *unclear])),
        kind=kind,
        shared_label=shared_label,
        description=_describe(kind, strokes, others, unclear, made, len(found.proposals), found.rejected),
        stretches=stretches,
        replaced=tuple(sorted(found.proposals)),
        round=found.round if traces else None,
    )


def by_whom(made: Iterable[Made]) -> str:
    """Such as "5 made by hand, 12 accepted as proposed"."""
    counts = Counter(made)
    words: dict[Made, str] = {
        "hand": "made by hand",
        "edited": "edited from proposals",
        "accepted": "accepted as proposed",
    }
    return ", ".join(f"{counts[each]} {words[each]}" for each in words if counts[each])


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Fit spans onto one tier: what was selected twice becomes one, and otherwise the shorter span wins."""
    groups: list[list[Span]] = []
    reach = 0
    for span in sorted(spans):
        if not groups or span.start >= reach:
            groups.append([])
        groups[-1].append(span)
        reach = max(reach, span.end)
    return [span for group in groups for span in (_untangle(group) if len(group) > 1 else group)]


def _untangle(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (fold(span.label), span)):
        last = merged[-1] if merged and fold(merged[-1].label) == fold(span.label) else None
        if last and 2 * last.overlap(span) > min(last.duration, span.duration):
            merged[-1] = replace(last, end=max(last.end, span.end))
        else:
            merged.append(span)
    placed: list[Span] = []
    taken: list[Span] = []
    for span in sorted(merged, key=lambda span: (span.duration, span)):
        # Neighbours are merged as they are met, so that a pile of overlapping rows is passed only once.
        low = bisect_left(taken, span.start, key=attrgetter("end"))
        high = bisect_right(taken, span.end, key=attrgetter("start"))
        placed += subtract([span], taken[low:high])
        taken[low:high] = union([span, *taken[low:high]])
    return sorted(placed)


def _describe(
    kind: Kind,
    strokes: Sequence[Span],
    others: Sequence[Span],
    unclear: Sequence[Span],
    made: Mapping[Span, Made],
    replaced: int,
    rejected: Sequence[Span],
) -> str:
    how = {
        "examples": "going by the labels",
        "phases": "reading the tier as gesture phases",
        "chosen": "going by stroke_labels",
    }[kind]
    count = f"{len(strokes)} example stroke{'' if len(strokes) == 1 else 's'}"
    sentences = [f"{count}, {how}: {listed(s.label for s in strokes)}." if strokes else "No example strokes."]
    if any(made[span] != "hand" for span in strokes):
        sentences.append(f"Of these: {by_whom(made[span] for span in strokes)}.")
    if others:
        sentences.append(f"Taken as non-strokes: {listed(span.label for span in others)}.")
    if unclear:
        sentences.append(f"Kept, but not learnt from: {listed(span.label for span in unclear)}.")
    if replaced:
        sentences.append(f"Earlier proposals that you did not touch: {replaced}, replaced.")
    if rejected:
        sentences.append(f"Places where you removed proposals: {len(rejected)}, left free.")
    return " ".join(sentences)
