"""What may serve as a reference, and a hypothesis set against it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.annotations.labels import fold, phase_of
from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.annotations.scores import Score, score
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span, intersect, subtract, union
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.tables import Table

_LONGEST_PAUSE_S = 30


@dataclass(frozen=True)
class Reference:
    """What people annotated, and the `region` in which it is the whole truth."""

    examples: Examples
    region: list[Span]
    notes: list[str]


@dataclass(frozen=True)
class Comparison:
    reference: Reference
    strokes: Sequence[Span]
    """Those of the hypothesis."""
    annotations: Sequence[Span]
    """All of the hypothesis, other phases too, without marks."""

    def score(self, forgiven: int = 0) -> Score:
        return score(self.reference.examples.strokes, self.strokes, self.reference.region, forgiven=forgiven)

    def baseline(self) -> Score:
        """The score of answering "no stroke" throughout."""
        return score(self.reference.examples.strokes, [], self.reference.region)

    def by_label(self) -> dict[str, Score]:
        """A score for each label that either side uses. Spellings of one phase are one label."""
        examples, region = self.reference.examples, self.reference.region
        name: Callable[[str], str] = _phase_name if examples.kind == "phases" else fold
        sides = [
            [replace(span, label=name(span.label)) for span in intersect(spans, region)]
            for spans in (examples.kept, self.annotations)
        ]
        scores = {}
        for label in sorted({span.label for side in sides for span in side}):
            present, found = ([span for span in side if span.label == label] for side in sides)
            scores[label] = score(present, found, region)
        return scores


def reference_in(
    file: Document | Table, tier: str | None, reviewed_tier: str | None, stroke_labels: Sequence[str]
) -> Reference:
    reviewed = file.annotations(reviewed_tier) if reviewed_tier else []
    if reviewed_tier and not reviewed:
        raise StrokesError(f"The tier '{reviewed_tier}' is empty: mark on it what you checked, or omit it.")
    return read_reference(file.annotations(tier or ""), reviewed, stroke_labels)


def read_reference(
    annotations: Sequence[Span], reviewed: Sequence[Span] = (), stroke_labels: Sequence[str] = ()
) -> Reference:
    """Marked proposals are no reference, not even in reviewed time, and their time is not scored."""
    proposals = [span for span in annotations if is_marked(span.label)]
    examples = read_examples([span for span in annotations if not is_marked(span.label)], (), stroke_labels)
    if reviewed:
        region, where = list(reviewed), "the reviewed time"
    elif examples.others:
        region, where = list(examples.kept), "the annotated time"
    else:
        pauses = (Span(before.end, after.start) for before, after in pairwise(examples.kept))
        region = [*examples.kept, *(pause for pause in pauses if pause.duration <= 1000 * _LONGEST_PAUSE_S)]
        where = (
            f"the strokes and the pauses of up to {_LONGEST_PAUSE_S} s between them, which must hide no "
            "unannotated stroke. If they do, mark what you checked on a reviewed tier"
        )
    notes = [f"Reference: {examples.description}", f"Scored on {where}."]
    if unknown := intersect(subtract(proposals, examples.kept), region):
        notes.append(f"Not scored: the time of {len(unknown)} marked proposals in the reference.")
    return _narrowed(Reference(examples, union(region), notes), [*unknown, *examples.unclear])


def compare_tiers(
    reference: Reference, hypothesis: Sequence[Span], stroke_labels: Sequence[str] = ()
) -> Comparison:
    """Set a second coder's tier, or one with proposals, against the reference."""
    given = [span for span in hypothesis if not is_marked(span.label)]
    if len(given) < len(hypothesis) and (shown := intersect(given, reference.region)):
        note = f"Not scored: the time of {len(shown)} annotations that the machine was given."
        reference = _narrowed(replace(reference, notes=[*reference.notes, note]), given)
    everywhere = union(hypothesis)
    try:
        read = read_examples(hypothesis, everywhere, _usable(stroke_labels, hypothesis))
    except StrokesError as error:
        raise StrokesError(f"Cannot read the compared tier. {error}") from error
    return Comparison(reference, read.strokes, read.kept)


def _usable(stroke_labels: Sequence[str], spans: Sequence[Span]) -> Sequence[str]:
    """The other tier need not use the reference's labels: proposals may all be called `stroke`."""
    wanted = set(map(fold, stroke_labels))
    if any(fold(unmark(span.label)) in wanted for span in spans) or not any(
        is_marked(s.label) for s in spans
    ):
        return stroke_labels
    return ()


def _narrowed(reference: Reference, left_out: Sequence[Span]) -> Reference:
    region = subtract(reference.region, left_out)
    if not intersect(reference.examples.strokes, region):
        raise StrokesError(
            "No stroke by a person is left to score against: annotate a stretch that the machine was not "
            "given, and keep it within any reviewed time."
        )
    return replace(reference, region=region)


def _phase_name(label: str) -> str:
    return phase_of(label) or fold(label)
