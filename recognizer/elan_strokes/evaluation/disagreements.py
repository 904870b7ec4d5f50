"""A tier of the places where two tiers disagree, to go through in ELAN."""

from dataclasses import replace

from elan_strokes.core.timeline import Span, Tier
from elan_strokes.evaluation.agreement import are_typed, label_name
from elan_strokes.evaluation.comparison import Comparison

TOLERANCE_MS = 200
"""Trained coders' boundaries differ by up to about this."""


def disagreements_of(comparison: Comparison, tolerance_ms: int) -> Tier:
    """It is the same either way round: the tiers are taken in the order of their names."""
    sides = sorted(zip(comparison.names, comparison.scored_strokes(), strict=True))
    (first, second), pairs = (name for name, _ in sides), comparison.pairs()
    if first != comparison.names[0]:
        pairs = [(b, a) for a, b in pairs]
    both_typed = all(are_typed(spans) for _, spans in sides)
    found = []
    for side, (name, spans) in enumerate(sides):
        paired = {pair[side] for pair in pairs}
        found += [replace(span, label=f"only {name}") for span in spans if span not in paired]
    for a, b in pairs:
        reasons = [
            f"{second if later > 0 else first} {verb} {abs(later)} ms later"
            for verb, later in (("starts", b.start - a.start), ("ends", b.end - a.end))
            if abs(later) > tolerance_ms
        ]
        if both_typed and label_name(a.label) != label_name(b.label):
            reasons.append(f"{first} has '{a.label}', {second} has '{b.label}'")
        if reasons:
            found.append(Span(min(a.start, b.start), max(a.end, b.end), "; ".join(reasons)))
    return Tier(f"disagreements: {first} / {second}", _on_one_tier(found))


def _on_one_tier(spans: list[Span]) -> tuple[Span, ...]:
    """Where two overlap, the earlier one gives way. One that would vanish hands on its label."""
    placed: list[Span] = []
    for span in sorted(spans):
        if placed and placed[-1].end > span.start:
            last = placed.pop()
            if last.start < span.start and last.end < span.end:
                placed.append(replace(last, end=span.start))
            else:
                span = Span(last.start, max(last.end, span.end), f"{last.label}; {span.label}")
        placed.append(span)
    return tuple(placed)
