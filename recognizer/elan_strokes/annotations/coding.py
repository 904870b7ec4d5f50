"""Which coding scheme a tier follows, and so what each of its labels means."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from elan_strokes.annotations.labels import (
    REVIEW,
    denies_gesture,
    fold,
    is_gesture_type,
    is_initial,
    listed,
    phase_of,
    words_of,
)
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Cover, Span, total

Role = Literal["stroke", "other", "unclear"]
Kind = Literal["examples", "phases", "chosen"]

_MOST_STATES = 12
"""A tier with more labels than this holds glosses or descriptions, not a coding of states."""

_TOUCHING_MS = 50
"""Annotations that are dragged by hand seldom meet exactly."""


def interpret(spans: list[Span], stroke_labels: Sequence[str]) -> tuple[Kind, dict[str, Role], str]:
    """The kind of tier, the role of each stripped label, and the label for proposals."""
    spans = [replace(span, label=span.label.strip()) for span in spans]
    labels = [span.label for span in spans if span.label]
    roles: dict[str, Role]
    kind: Kind
    if stroke_labels:
        wanted = {fold(label) for label in stroke_labels}
        kind, roles = "chosen", {label: "stroke" if fold(label) in wanted else "other" for label in labels}
        if labels and "stroke" not in roles.values() and "" not in wanted:
            raise StrokesError(
                f"No annotation is labelled {' or '.join(map(repr, stroke_labels))}: "
                f"set stroke_labels to some of {listed(labels, 20)}."
            )
    elif {span.label.rstrip(" 0123456789") for span in spans} == {REVIEW}:
        raise StrokesError("The training tier holds stretches to review: choose the tier with your strokes.")
    elif _are_phases(labels):
        kind, roles = "phases", {label: _role_among_phases(label) for label in labels}
        if "stroke" not in roles.values() and len(labels) == len(spans):
            raise _which_labels("The tier holds gesture phases, but none that reads as a stroke", labels)
    elif _surround_strokes(spans):
        kind, roles = "phases", {s.label: "stroke" if _means_stroke(s.label) else "other" for s in spans}
    elif _are_states([span for span in spans if span.label]):
        raise _which_labels("The tier's labels divide the time, and none reads as a stroke", labels)
    else:
        kind, roles = "examples", {span.label: "stroke" for span in spans}

    examples = [span.label for span in spans if roles.get(span.label) == "stroke"]
    shared_label = _shared(examples or list(stroke_labels), kind) if spans or stroke_labels else "stroke"
    # Where proposals go without a label, an empty annotation is one that was accepted.
    if not shared_label or "" in stroke_labels:
        roles[""] = "stroke"
    roles.setdefault("", "unclear")
    return kind, roles, shared_label


def blanks_beside_labels(spans: list[Span], roles: dict[str, Role]) -> set[Span]:
    """Where strokes have labels, a blank that touches a label is the user's, and no accepted proposal."""
    labelled = [span for span in spans if span.label.strip()]
    if roles[""] != "stroke" or all(roles[span.label.strip()] != "stroke" for span in labelled):
        return set()
    return set(_touching([span for span in spans if not span.label.strip()], labelled))


def _touching(spans: list[Span], others: list[Span]) -> list[Span]:
    near = Cover(Span(other.start - _TOUCHING_MS, other.end + _TOUCHING_MS) for other in others)
    return [span for span in spans if near.overlap(span)]


def _shared(labels: list[str], kind: Kind) -> str:
    if len({fold(label) for label in labels}) == 1:
        return Counter(labels).most_common(1)[0][0]
    spellings_of_stroke = labels and all(phase_of(label) == "stroke" for label in labels)
    return "stroke" if kind == "phases" and spellings_of_stroke else ""


def _means_stroke(label: str) -> bool:
    return phase_of(label) == "stroke" or (phase_of(label) is None and is_gesture_type(label))


def _role_among_phases(label: str) -> Role:
    return "stroke" if _means_stroke(label) else "other" if phase_of(label) else "unclear"


def _are_phases(labels: list[str]) -> bool:
    """Judged on the labels that are not strokes, so that accepting proposals changes nothing."""
    rest = [label for label in labels if not _means_stroke(label)]
    phases = [label for label in rest if phase_of(label)]
    if not phases:
        return False
    spelt_out = [label for label in phases if not is_initial(label)]
    if len(phases) >= 0.8 * len(rest):
        # An R with no other phase beside it is more likely the right hand than a retraction.
        return bool(spelt_out) or len(rest) < len(labels) or len(set(map(phase_of, phases))) > 1
    names_strokes = any(_means_stroke(label) and not is_initial(label) for label in labels)
    return 2 * len(spelt_out) >= len(rest) and (names_strokes or len(set(map(phase_of, spelt_out))) > 1)


def _surround_strokes(spans: list[Span]) -> bool:
    """Whether a few unknown labels keep bordering on `stroke`, as phases in another language do."""
    if not any(phase_of(span.label) == "stroke" and not is_initial(span.label) for span in spans):
        return False
    labelled = [span for span in spans if span.label]
    rest = [span for span in labelled if not _means_stroke(span.label)]
    rest += _touching([span for span in spans if not span.label], labelled)
    bordering = len(_touching(rest, [span for span in spans if _means_stroke(span.label)]))
    return bordering >= 2 and bordering > 0.6 * len(rest) and _are_few(span.label for span in rest)


def _are_states(spans: list[Span]) -> bool:
    """Whether some of these labels must mean "no stroke", by what they say or by how they divide the time."""
    labels = [span.label for span in spans]
    if len({fold(label) for label in labels}) < 2 or all(map(_means_stroke, labels)):
        return False
    if _one_denies(labels):
        return True
    if len(spans) < 3 or not _are_few(labels):
        return False
    fill_the_time = total(spans) >= 0.95 * (spans[-1].end - spans[0].start)
    pauses = sum(phase_of(label) in ("rest", "hold") and not is_initial(label) for label in labels)
    return fill_the_time or _come_in_order(spans) or pauses >= max(2, len(spans) / 3)


def _come_in_order(spans: list[Span]) -> bool:
    """Whether unknown labels form chains that keep opening and closing alike, as phases do."""
    chains = [[fold(spans[0].label)]]
    for before, span in pairwise(spans):
        if span.start - before.end >= _TOUCHING_MS:
            chains.append([])
        chains[-1].append(fold(span.label))
    ends = Counter((chain[0], chain[-1]) for chain in chains if len(set(chain)) > 2)
    return max(ends.values(), default=0) >= max(2, len(chains) / 2) and not any(
        is_gesture_type(span.label) for span in spans
    )


def _one_denies(labels: list[str]) -> bool:
    names = {"".join(words_of(label)) for label in labels} - {""}
    unknown = {fold(label) for label in labels if not _means_stroke(label)}
    return len(names) <= _MOST_STATES and (
        any(no + name in names for name in names for no in ("no", "non"))
        or any(map(denies_gesture, unknown))
        or unknown <= {"no", "none", "nothing"}
    )


def _are_few(labels: Iterable[str]) -> bool:
    """States come round again and again, which glosses hardly do."""
    counts = Counter(map(fold, labels))
    return len(counts) <= min(_MOST_STATES, max(2, counts.total() // 2))


def _which_labels(cause: str, labels: list[str]) -> StrokesError:
    return StrokesError(f"{cause}: set stroke_labels to the labels to find, among {listed(labels, 20)}.")
