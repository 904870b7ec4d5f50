"""Which of a tier's labels mean a stroke. docs/tiers.md gives each rule with an example."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from elan_strokes.annotations.labels import (
    NO_LABEL,
    REVIEW,
    Role,
    fold,
    is_initial,
    listed,
    phase_of,
    role_of,
)
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Cover, Span, total

Kind = Literal["examples", "phases", "chosen"]

ANY_LABEL = "*"
_MOST_STATES = 12
"""A tier with more labels than this holds glosses or descriptions, not a coding of states."""
_TOUCHING_MS = 50
"""Annotations that are dragged by hand seldom meet exactly."""
_VAGUE = {"move", "movement", "motion"}
"""As a tier's only label, this is what to find. Beside others it is a movement that is no gesture."""


def without_gaps(spans: list[Span], stroke_labels: Sequence[str]) -> list[Span]:
    """Less the empty intervals with which Praat fills the time between labelled ones."""
    labelled = [span for span in spans if span.label.strip()]
    wanted = NO_LABEL in map(fold, stroke_labels)
    return labelled if labelled and not wanted and _fill_the_time(spans) else spans


def lone_blanks(spans: list[Span]) -> set[Span]:
    """Empty annotations that border on no label. Where proposals have no label, these are accepted ones."""
    near = Cover(Span(s.start - _TOUCHING_MS, s.end + _TOUCHING_MS) for s in spans if s.label.strip())
    return {span for span in spans if not near.overlap(span)}


def interpret(spans: list[Span], stroke_labels: Sequence[str]) -> tuple[Kind, dict[str, Role], str]:
    """The kind of tier, the role of each stripped label, and the label for proposals."""
    labels = [span.label.strip() for span in spans]
    kind: Kind
    if stroke_labels:
        kind, roles = "chosen", _as_chosen(labels, stroke_labels)
    else:
        roles = _by_name([span for span in spans if span.label.strip()])
        kind = "phases" if any(phase_of(label) and roles[label] == "other" for label in roles) else "examples"
        # Beside other phases, or right against a label, an empty annotation may be a phase left unnamed.
        among_phases = "other" in roles.values() or any(
            _touch(*pair) and bool(pair[0].label.strip()) != bool(pair[1].label.strip())
            for pair in pairwise(spans)
        )
        roles[""] = "unclear" if among_phases else "stroke"
    strokes = [label for label in labels if roles[label] == "stroke"]
    if any(labels) and not strokes:
        wanted = " or ".join(map(repr, stroke_labels))
        raise _ask(f"No annotation is labelled {wanted}" if wanted else "No label reads as a stroke", labels)
    named = [label for label in stroke_labels if fold(label) not in (ANY_LABEL, NO_LABEL)]
    return kind, roles, _shared(strokes or named, kind) if spans or named else "stroke"


def _as_chosen(labels: list[str], stroke_labels: Sequence[str]) -> dict[str, Role]:
    wanted = {fold(label) for label in stroke_labels}
    roles: dict[str, Role] = {
        label: "stroke" if wanted & {fold(label), ANY_LABEL} else "other" for label in labels
    }
    return {
        **roles,
        "": "stroke" if NO_LABEL in wanted or ANY_LABEL in wanted or not any(labels) else "unclear",
    }


def _by_name(spans: list[Span]) -> dict[str, Role]:
    """On a tier of phases, an unknown label is not learnt from. On any other, it is a stroke."""
    labels = [span.label.strip() for span in spans]
    if {label.rstrip(" 0123456789") for label in labels} == {REVIEW}:
        raise StrokesError("The training tier holds stretches to review: choose the tier with your strokes.")
    known = {label: role_of(label) for label in labels}
    if len(set(map(fold, labels))) > 1:
        known |= {label: "unclear" for label in known if fold(label) in _VAGUE}
    # An R is as likely the right hand, or a fingerspelt letter, unless the other labels are phases too.
    if "stroke" not in known.values() or 5 * sum(known[label] is None for label in labels) > len(labels):
        known |= {label: None for label in known if is_initial(label)}
    unknown = [label for label in labels if known[label] is None]
    phases = {label: phase_of(label) for label, role in known.items() if role and phase_of(label)}
    roles: dict[str, Role]
    if phases and sum(known[label] in ("stroke", "other") for label in labels) >= len(unknown):
        roles = {label: role or "unclear" for label, role in known.items()}
    elif "stroke" in phases.values():
        raise _ask("Some labels say stroke, but most do not", labels)
    else:
        # Here a HOLD may be a gloss, so it is no known non-stroke.
        roles = {label: "unclear" if label in phases else role or "stroke" for label, role in known.items()}
    if unknown and not any(role == "stroke" for role in known.values()) and _are_states(spans):
        raise _ask("The tier's labels divide the time, and none reads as a stroke", labels)
    return roles


def _are_states(spans: list[Span]) -> bool:
    """Whether a few labels keep following on each other, so that some of them must mean "no stroke"."""
    kinds = len({fold(span.label) for span in spans})
    changes = sum(
        _touch(before, after) and fold(before.label) != fold(after.label) for before, after in pairwise(spans)
    )
    few = 1 < kinds <= min(_MOST_STATES, max(2, len(spans) // 2)) < len(spans)
    return few and (2 * changes >= len(spans) or _fill_the_time(spans))


def _touch(before: Span, after: Span) -> bool:
    return after.start - before.end < _TOUCHING_MS


def _fill_the_time(spans: list[Span]) -> bool:
    return total(spans) >= 0.95 * (max(span.end for span in spans) - min(spans).start)


def _shared(labels: list[str], kind: Kind) -> str:
    if len({fold(label) for label in labels}) == 1:
        return Counter(labels).most_common(1)[0][0]
    spellings_of_stroke = labels and all(phase_of(label) == "stroke" for label in labels)
    return "stroke" if kind == "phases" and spellings_of_stroke else ""


def _ask(cause: str, labels: list[str]) -> StrokesError:
    return StrokesError(
        f"{cause}: set stroke_labels to the labels to find, among {listed(labels, 20)}, "
        f"or to {ANY_LABEL} for all."
    )
