"""What may serve as a reference, which time is scored, and a hypothesis set against it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.annotations.labels import fold, phase_of
from elan_strokes.annotations.marks import read_marks
from elan_strokes.annotations.scores import Counts, Score, count_frames, pair_up, score
from elan_strokes.core.timeline import Cover, Span, intersect, subtract, union

LONGEST_PAUSE_S = 30
"""A longer pause may be time that nobody coded, and agreeing on it would flatter the result."""


@dataclass(frozen=True)
class Reference:
    """What people annotated by hand, and the `region` in which it is the whole truth."""

    examples: Examples
    region: list[Span]
    notes: list[str]
    """How the tiers were read."""
    caveats: list[str]
    """What was left out, and what may mislead."""

    def without(self, time: Sequence[Span], what: str) -> "Reference":
        """Leave out that time, and say so. In `what`, {} stands for the number of spans."""
        if not (count := sum(map(bool, map(Cover(self.region).overlap, time)))):
            return self
        caveats = [*self.caveats, f"Not scored: the time of {what.format(count)}."]
        return replace(self, region=subtract(self.region, time), caveats=caveats)

    def without_stretches(self, annotations: Sequence[Span], which: str) -> "Reference":
        """Leave out these annotations, and the pauses between them that hold no stroke of the reference."""
        strokes = Cover(self.examples.strokes)
        pauses = [
            pause
            for pause in subtract(hull(annotations), annotations)
            if pause.duration <= 1000 * LONGEST_PAUSE_S and not strokes.overlap(pause)
        ]
        rest = self.without(annotations, f"{{}} annotations {which}")
        return rest.without(pauses, f"{{}} pauses between annotations {which}")


@dataclass(frozen=True)
class Comparison:
    reference: Reference
    strokes: Sequence[Span]
    """Those of the hypothesis."""
    annotations: Sequence[Span]
    """All of the hypothesis, other phases too, without marks."""
    names: tuple[str, str] = ("reference", "found")
    """Of the reference and the hypothesis."""
    by_people: bool = False
    """Whether the hypothesis too was made by hand, so that either could be the reference."""

    def score(self, forgiven: int = 0) -> Score:
        return score(self.reference.examples.strokes, self.strokes, self.reference.region, forgiven=forgiven)

    def baseline(self) -> Score:
        """The score of answering "no stroke" throughout."""
        return score(self.reference.examples.strokes, [], self.reference.region)

    def scored_strokes(self) -> tuple[list[Span], list[Span]]:
        """Of the reference and of the hypothesis, cut to the region."""
        region = self.reference.region
        return intersect(self.reference.examples.strokes, region), intersect(self.strokes, region)

    def pairs(self) -> list[tuple[Span, Span]]:
        return pair_up(*self.scored_strokes())

    def frames(self) -> int:
        return count_frames([], [], self.reference.region).rejections

    def by_label(self) -> dict[str, Score]:
        """For each label of either side, that label against all the rest. A phase's spellings are one."""
        examples, region = self.reference.examples, self.reference.region
        name: Callable[[str], str] = _phase_name if examples.kind == "phases" else fold
        sides: dict[str, tuple[list[Span], list[Span]]] = defaultdict(lambda: ([], []))
        for side, spans in enumerate((examples.kept, self.annotations)):
            for span in intersect(spans, region):
                sides[name(span.label)][side].append(span)
        # Each label is scored on its own time alone, or the work would grow with labels times frames.
        scores = {label: score(present, found, present + found) for label, (present, found) in sides.items()}
        return with_rejections(scores, self.frames())


def with_rejections(scores: dict[str, Score], frames: int) -> dict[str, Score]:
    """Of so many frames, those that a label's score leaves out are rightly without that label."""
    return {
        label: each + Score(Counts(rejections=frames - sum(astuple(each.frames))))
        for label, each in sorted(scores.items())
    }


def read_reference(
    annotations: Sequence[Span],
    reviewed: Sequence[Span] = (),
    stroke_labels: Sequence[str] = (),
    beside: Sequence[Span] = (),
) -> Reference:
    """Only what was made by hand is a reference. The time of what is `beside` it is scored too."""
    own = by_hand(annotations)
    examples, ours = read_examples(own, (), stroke_labels), set(annotations).difference(own)
    if reviewed:
        region, where = union(reviewed), "the reviewed time"
    else:
        annotated = [*examples.kept, *beside]
        pauses = subtract(hull(annotated), annotated)
        region = union([*annotated, *(pause for pause in pauses if pause.duration <= 1000 * LONGEST_PAUSE_S)])
        where = (
            f"the annotations and the pauses of up to {LONGEST_PAUSE_S} s between them, which must hide no "
            "unannotated stroke. If they do, mark what you checked on a reviewed tier"
        )
    reference = Reference(examples, region, [f"Reference: {examples.description}", f"Scored on {where}."], [])
    reference = reference.without_stretches(
        subtract(ours, examples.kept), "of the reference that began as our proposals"
    )
    return reference.without(examples.unclear, "{} annotations of the reference whose labels are unclear")


def by_hand(annotations: Iterable[Span]) -> list[Span]:
    return [span for span, made in read_marks(annotations).own.items() if made == "hand"]


def hull(spans: Iterable[Span]) -> list[Span]:
    """The time from the first span to the last."""
    covered = union(spans)
    return [Span(covered[0].start, covered[-1].end)] if covered else []


def _phase_name(label: str) -> str:
    return phase_of(label) or fold(label)
