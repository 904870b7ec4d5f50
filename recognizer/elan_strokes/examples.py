"""Reading a training tier as its author meant it. docs/tiers.md gives the rules."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from elan_strokes.errors import StrokesError
from elan_strokes.labels import (
    REVIEW,
    fold,
    is_gesture_type,
    is_initial,
    is_marked,
    listed,
    phase_of,
    unmark,
    words_of,
)
from elan_strokes.timeline import Cover, Span, subtract, total, union

Role = Literal["stroke", "other", "unclear"]
Kind = Literal["examples", "phases", "chosen"]

_MOST_STATES = 12
"""A tier with more labels than this holds glosses or descriptions, not a coding of states."""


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
    """Time in which whatever is not a stroke is a non-stroke."""
    kind: Kind
    """Whether every annotation is an example, or the labels are phases, or `stroke_labels` chose."""
    shared_label: str
    """What stands before a proposal's mark."""
    description: str


def read_examples(
    annotations: Iterable[Span], reviewed: Iterable[Span] = (), stroke_labels: Sequence[str] = ()
) -> Examples:
    """Sort a tier's annotations into strokes and known non-strokes, leaving out the machine's guesses."""
    checked = union(reviewed)
    own, accepted, guesses = _by_author(annotations, Cover(checked))
    kept = without_overlaps([*own, *subtract(accepted, own)])
    kind, roles, shared_label = _interpret(kept, stroke_labels)
    if roles.get("", "stroke") != "stroke":
        # Without its mark an unlabelled proposal would not read as a stroke here, so it needs the label.
        nameless = Cover(subtract((span for span in accepted if not span.label), own))
        kept = [replace(span, label=shared_label) if nameless.overlap(span) else span for span in kept]
        kind, roles, shared_label = _interpret(kept, stroke_labels)

    strokes, others, unclear = (
        tuple(span for span in kept if roles[span.label.strip()] == role)
        for role in ("stroke", "other", "unclear")
    )
    # A guess that only reaches into reviewed time was neither accepted nor deleted.
    certain = subtract(checked, [*subtract(guesses, kept), *unclear])
    description = _describe(kind, strokes, others, unclear, len(accepted), len(guesses))
    return Examples(tuple(kept), strokes, others, unclear, tuple(certain), kind, shared_label, description)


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


def _interpret(spans: list[Span], stroke_labels: Sequence[str]) -> tuple[Kind, dict[str, Role], str]:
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
    elif {span.label for span in spans} == {REVIEW}:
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
    roles.setdefault("", "unclear" if shared_label and "" not in stroke_labels else "stroke")
    return kind, roles, shared_label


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
    strokes = [span for span in spans if phase_of(span.label) == "stroke" and not is_initial(span.label)]
    edges = {time for span in strokes for time in (span.start, span.end)}
    rest = [span for span in spans if not _means_stroke(span.label)]
    bordering = sum(span.start in edges or span.end in edges for span in rest)
    return bordering >= 2 and bordering > 0.6 * len(rest) and _are_few(span.label for span in rest)


def _are_states(spans: list[Span]) -> bool:
    """Whether some of these labels must mean "no stroke": they fill the time, or one denies another."""
    names = {"".join(words_of(span.label)) for span in spans} - {""}
    if len(names) <= _MOST_STATES and any(no + name in names for name in names for no in ("no", "non")):
        return True
    labels = [span.label for span in spans]
    if len({fold(label) for label in labels}) < 2 or all(map(_means_stroke, labels)):
        return False
    fill_the_time = total(spans) >= 0.95 * (spans[-1].end - spans[0].start)
    return fill_the_time and len(spans) > 2 and _are_few(labels)


def _are_few(labels: Iterable[str]) -> bool:
    """States come round again and again, which glosses hardly do."""
    counts = Counter(map(fold, labels))
    return len(counts) <= min(_MOST_STATES, max(2, counts.total() // 2))


def _which_labels(cause: str, labels: list[str]) -> StrokesError:
    return StrokesError(f"{cause}: set stroke_labels to the labels to find, among {listed(labels, 20)}.")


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
