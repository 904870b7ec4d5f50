"""Setting two tiers against each other, so that their order changes nothing but which is called what."""

from collections.abc import Sequence
from dataclasses import replace

from elan_strokes.annotations.examples import by_whom, read_examples
from elan_strokes.annotations.labels import fold
from elan_strokes.annotations.marks import read_marks, unmark
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Cover, Span, Tier, intersect, subtract, union
from elan_strokes.evaluation.comparison import (
    LONGEST_PAUSE_S,
    Comparison,
    Reference,
    by_hand,
    hull,
    read_reference,
)

_FEWEST_IDENTICAL = 5
"""Fewer pairs with the very same times can be chance, as ELAN may snap to frames."""


def compare_tiers(
    first: Tier, second: Tier, reviewed: Sequence[Span] = (), stroke_labels: Sequence[str] = ()
) -> Comparison:
    """The reference is the first tier, unless it holds more of our proposals than the second."""
    ours = {tier: len(set(tier.spans)) - len(by_hand(tier.spans)) for tier in (first, second)}
    if from_us := any(ours.values()):
        first, second = sorted((first, second), key=lambda tier: (ours[tier], tier.name, tier.spans))
    labels = _usable(stroke_labels, second) if from_us else stroke_labels
    try:
        other = read_examples(second.spans, union(second.spans), labels)
    except StrokesError as error:
        raise StrokesError(f"Cannot read the tier '{second.name}'. {error}") from error
    # We go through the whole video, so only a person's annotations show how far the coding went.
    beside = intersect(other.kept, hull(by_hand(first.spans))) if from_us else other.kept
    reference = read_reference(first.spans, reviewed, stroke_labels, beside)
    if not reviewed:
        reference = replace(
            reference, caveats=reference.caveats + _uncoded(reference, first, second, beside, from_us)
        )
    reference = reference.without(
        other.unclear, "{} annotations of the compared tier whose labels are unclear"
    )
    if from_us:
        reference = _without_credit(reference, second)
    else:
        reference = replace(reference, notes=[*reference.notes, f"Compared tier: {other.description}"])
    comparison = Comparison(reference, other.strokes, other.kept, (first.name, second.name), not from_us)
    return replace(comparison, reference=replace(reference, caveats=reference.caveats + _copied(comparison)))


def _usable(stroke_labels: Sequence[str], tier: Tier) -> Sequence[str]:
    """Our tier need not use the reference's labels: proposals may all be called `stroke`."""
    wanted = set(map(fold, stroke_labels))
    return stroke_labels if any(fold(unmark(span.label)) in wanted for span in tier.spans) else ()


def _without_credit(reference: Reference, ours: Tier) -> Reference:
    """Leave out what we were given. Where a person corrected our tier, say that the figures are theirs."""
    marks, scored = read_marks(ours.spans), Cover(reference.region)
    own, removed = marks.own, sum(bool(scored.overlap(span)) for span in marks.rejected)
    taken_over = [made for span, made in own.items() if made != "hand" and scored.overlap(span)]
    if not taken_over and not removed:
        return reference.without_stretches(list(own), "that the machine was given")
    how = ", ".join(filter(None, [by_whom(taken_over), f"{removed} removed" if removed else ""]))
    caveat = (
        f"Warning: '{ours.name}' was corrected in the scored time ({how}). These figures are "
        "the agreement of corrected work with the reference, not the accuracy of the proposals."
    )
    times = {(span.start, span.end) for span in reference.examples.kept}
    copies = [span for span, made in own.items() if made == "hand" and (span.start, span.end) in times]
    reference = replace(reference, caveats=[*reference.caveats, caveat])
    return reference.without_stretches(copies, "that were copied from the reference")


def _uncoded(
    reference: Reference, first: Tier, second: Tier, beside: Sequence[Span], from_us: bool
) -> list[str]:
    """Of annotations in time that the other tier's coder may never have looked at."""
    caveats, whole = [], hull(reference.region)
    sides = [(second, beside, first), *([] if from_us else [(first, first.spans, second)])]
    for tier, spans, other in sides:
        pauses = Cover(gap for gap in subtract(whole, other.spans) if gap.duration > 1000 * LONGEST_PAUSE_S)
        if count := sum(map(bool, map(pauses.overlap, spans))):
            caveats.append(
                f"Warning: {count} annotations of '{tier.name}' lie where '{other.name}' has none for over "
                f"{LONGEST_PAUSE_S} s, and they count. If only one coded that time, give a reviewed tier."
            )
    region = Cover(whole)
    if from_us and (count := sum(not region.overlap(span) for span in second.spans)):
        caveats.append(
            f"Not scored: {count} annotations of '{second.name}' before or after all of '{first.name}'. "
            "If you checked that time, mark it on a reviewed tier."
        )
    return caveats


def _copied(comparison: Comparison) -> list[str]:
    pairs = comparison.pairs()
    same = sum((a.start, a.end) == (b.start, b.end) for a, b in pairs)
    if same < _FEWEST_IDENTICAL or 2 * same <= len(pairs):
        return []
    return [
        f"Warning: {same} of {len(pairs)} pairs have the same times to the millisecond. If one tier was "
        "copied from the other, their agreement in time means nothing."
    ]
