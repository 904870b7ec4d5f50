"""Reading a training tier as its author meant it. docs/tiers.md gives the rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from elan_strokes.annotations.coding import Kind, blanks_beside_labels, interpret
from elan_strokes.annotations.labels import fold, is_marked, listed, unmark
from elan_strokes.core.timeline import Cover, Span, subtract, union


@dataclass(frozen=True)
class Examples:
    """A training tier, read. All spans are sorted and do not overlap."""

    kept: tuple[Span, ...]
    """The user's annotations and the accepted proposals, for the output tier. Propose nothing over them."""
    strokes: tuple[Span, ...]
    others: tuple[Span, ...]
    """Known non-strokes, with their labels."""
    unclear: tuple[Span, ...]
    """Kept, but neither a stroke nor known not to be one."""
    reviewed: tuple[Span, ...]
    """The time that the user has checked."""
    certain: tuple[Span, ...]
    """The part of it in which whatever is not a stroke is a non-stroke."""
    kind: Kind
    """Whether every annotation is an example, or the labels are phases, or `stroke_labels` chose."""
    shared_label: str
    """What stands before a proposal's mark."""
    description: str

    def within(self, reviewed: Sequence[Span], hidden: Sequence[Span]) -> "Examples":
        """As if just that time had been reviewed, and the hidden time never annotated."""
        kept, strokes, others, unclear = (
            tuple(subtract(spans, hidden)) for spans in (self.kept, self.strokes, self.others, self.unclear)
        )
        checked, certain = tuple(reviewed), tuple(subtract(reviewed, unclear))
        return replace(
            self,
            kept=kept,
            strokes=strokes,
            others=others,
            unclear=unclear,
            reviewed=checked,
            certain=certain,
        )


def read_examples(
    annotations: Iterable[Span], reviewed: Iterable[Span] = (), stroke_labels: Sequence[str] = ()
) -> Examples:
    """Sort a tier's annotations into strokes and known non-strokes, leaving out the machine's guesses."""
    checked = union(reviewed)
    own, accepted, guesses = _by_author(annotations, Cover(checked))
    kept = without_overlaps([*own, *subtract(accepted, own)])
    kind, roles, shared_label = interpret(kept, stroke_labels)
    if roles[""] != "stroke":
        # Without its mark an unlabelled proposal would not read as a stroke here, so it needs the label.
        nameless = Cover(subtract((span for span in accepted if not span.label), own))
        kept = [replace(span, label=shared_label) if nameless.overlap(span) else span for span in kept]
        kind, roles, shared_label = interpret(kept, stroke_labels)

    fillers = set() if kind == "examples" else blanks_beside_labels(kept, roles)
    strokes, others, unclear = (
        tuple(span for span in kept if ("unclear" if span in fillers else roles[span.label.strip()]) == role)
        for role in ("stroke", "other", "unclear")
    )
    # A guess that only reaches into reviewed time was neither accepted nor deleted.
    certain = subtract(checked, [*subtract(guesses, kept), *unclear])
    description = _describe(kind, strokes, others, unclear, len(accepted), len(guesses))
    return Examples(
        tuple(kept), strokes, others, unclear, tuple(checked), tuple(certain), kind, shared_label, description
    )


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
    for span in sorted(merged, key=lambda span: (span.duration, span)):
        placed += subtract([span], [other for other in placed if other.overlap(span)])
    return sorted(placed)


def _by_author(annotations: Iterable[Span], reviewed: Cover) -> tuple[list[Span], list[Span], list[Span]]:
    """The user's own annotations, the accepted proposals without their marks, and the other proposals."""
    own, accepted, guesses = [], [], []
    for annotation in annotations:
        span = replace(annotation, start=0) if annotation.start < 0 else annotation
        if span.duration <= 0:
            continue
        if not is_marked(span.label):
            own.append(span)
        elif 2 * reviewed.overlap(span) > span.duration:
            accepted.append(replace(span, label=unmark(span.label)))
        else:
            guesses.append(span)
    return own, accepted, guesses


def _describe(
    kind: Kind,
    strokes: Sequence[Span],
    others: Sequence[Span],
    unclear: Sequence[Span],
    accepted: int,
    dropped: int,
) -> str:
    how = {
        "examples": "taking every annotation",
        "phases": "reading the tier as gesture phases",
        "chosen": "going by stroke_labels",
    }[kind]
    count = f"{len(strokes)} example stroke{'' if len(strokes) == 1 else 's'}"
    sentences = [f"{count}, {how}: {listed(s.label for s in strokes)}." if strokes else "No example strokes."]
    if others:
        sentences.append(f"Taken as non-strokes: {listed(span.label for span in others)}.")
    if unclear:
        sentences.append(f"Kept, but not learnt from: {listed(span.label for span in unclear)}.")
    if accepted or dropped:
        sentences.append(f"Earlier proposals: {accepted} accepted in reviewed time, {dropped} replaced.")
    return " ".join(sentences)
