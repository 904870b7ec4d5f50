"""Putting strokes into one of the user's own tiers, within that tier's constraints."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from elan_strokes.annotations.coding import without_gaps
from elan_strokes.annotations.labels import fold, phase_of
from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.annotations.scores import pair_up
from elan_strokes.core.timeline import Cover, Span, clock, subtract, union
from elan_strokes.documents.tier_editing import Annotation, TierEditor

_OVERLAP = "an annotation is there already"


@dataclass(frozen=True)
class Filling:
    written: int
    """How many annotations were added or changed."""
    left_out: dict[str, list[Span]]
    """By the constraint that kept them out."""
    complete: bool
    """Whether the tier now holds the whole result, proposals included."""

    def warnings(self, tier: str) -> list[str]:
        return [
            f"Not done on the tier '{tier}', as {why}: {len(spans)}, the first at {clock(min(spans).start)}."
            for why, spans in self.left_out.items()
        ]


def fill(tier: TierEditor, result: Sequence[Span], given: Container[Span] = ()) -> Filling:
    """Bring the tier in line with a result tier.

    Of its annotations, only earlier proposals and those that the run was `given` may change or go. A
    proposal's mark fits no vocabulary, so a tier with constraints takes only finished strokes.
    """
    wanted = [span for span in result if tier.is_free or not is_marked(span.label)]
    fixed, blanks = _fixed_and_blank(tier)
    mutable = {each.span: each for each in fixed if is_marked(each.span.label) or _bare(each.span) in given}
    final, fresh = _present_and_fresh(fixed, wanted)
    partners = {
        new: mutable[old] for old, new in pair_up([s for s, e in mutable.items() if e not in final], fresh)
    }

    left_out: dict[str, list[Span]] = defaultdict(list)
    changes: dict[Span, Span] = {}
    for span in fresh:
        label = _in_vocabulary(span.label, tier)
        if why := _broken_constraint(tier, span, label, partners.get(span)):
            left_out[why].append(span)
        else:
            changes[span] = replace(span, label=label or "")
    gone = set(mutable.values()).difference(final, partners.values())
    for each in [each for each in gone if each.dependents]:
        left_out["other annotations depend on what was to be removed"].append(each.span)
        gone.remove(each)
    # An annotation that cannot move stays in the way of others, which then cannot move either.
    while True:
        leaving = gone | {partners[span] for span in changes if span in partners}
        staying = [each.span for each in fixed if each not in leaving]
        if not (blocked := list(filter(Cover(staying).overlap, changes))):
            break
        left_out[_OVERLAP] += blocked
        changes = {span: new for span, new in changes.items() if span not in blocked}

    touched = Cover([*changes, *(each.span for each in leaving)])
    recut, fillers = _refill(tier, blanks, touched, [*changes, *staying])
    tier.rewrite(
        removed=[*gone, *recut],
        placed=[
            *((each, span) for each, span in final.items() if span != each.span and each.span in mutable),
            *((partners.get(span), new) for span, new in changes.items()),
            *((None, span) for span in fillers),
        ],
    )
    return Filling(len(changes), dict(left_out), len(wanted) == len(result) and not left_out)


def _fixed_and_blank(tier: TierEditor) -> tuple[list[Annotation], set[Annotation]]:
    """A blank annotation only fills the time between the others."""
    present = tier.annotations()
    meant = set(without_gaps([each.span for each in present], ())) if present else set()
    blanks = {
        each
        for each in present
        if not each.span.label.strip()
        and not each.dependents
        and (tier.is_subdivision or each.span not in meant)
    }
    return [each for each in present if each not in blanks], blanks


def _present_and_fresh(
    fixed: Sequence[Annotation], wanted: Sequence[Span]
) -> tuple[dict[Annotation, Span], list[Span]]:
    """The finished strokes that the tier has already, by their annotations, and all that it lacks."""
    unchanged = {_bare(each.span): each for each in fixed if not is_marked(each.span.label)}
    final = {unchanged[_bare(s)]: s for s in wanted if _bare(s) in unchanged and not is_marked(s.label)}
    placed = set(final.values())
    return final, [span for span in wanted if span not in placed]


def _refill(
    tier: TierEditor, blanks: set[Annotation], touched: Cover, taken: Sequence[Span]
) -> tuple[list[Annotation], list[Span]]:
    """The blank annotations that a change cuts, and those that replace them around the `taken` time."""
    region = [span for span in tier.parents if touched.overlap(span)] if tier.is_subdivision else []
    affected = Cover(region) if tier.is_subdivision else touched
    recut = [each for each in blanks if affected.overlap(each.span)]
    fillers = subtract(region or union(each.span for each in recut), taken)
    return recut, [replace(span, label="") for span in fillers]


def _bare(span: Span) -> Span:
    return replace(span, label=unmark(span.label))


def _in_vocabulary(label: str, tier: TierEditor) -> str | None:
    """The label as the tier's vocabulary spells it, with its mark. None if it has no such entry."""
    bare = unmark(label)
    if tier.vocabulary is None or not bare:
        return label
    entries = [entry for entry in tier.vocabulary if fold(entry) == fold(bare)]
    if bare == "stroke":  # our own word, where the user has given none
        entries += [*(entry for entry in tier.vocabulary if phase_of(entry) == "stroke"), ""]
    return label.replace(bare, entries[0], 1).strip() if entries else None


def _broken_constraint(tier: TierEditor, span: Span, label: str | None, old: Annotation | None) -> str | None:
    if label is None:
        return f"its vocabulary lacks '{unmark(span.label)}'"
    if tier.parent and tier.parent_of(span) is None:
        return f"each annotation must lie within one on '{tier.parent}'"
    if tier.is_subdivision and not unmark(label):
        return "an annotation without a label is only a gap in a subdivision"
    if old and not tier.dependents_fit(old, span):
        return "the annotations that depend on it would no longer lie within it"
    return None
