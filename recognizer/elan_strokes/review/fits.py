"""Learning from the work so far. This is the slow part, which runs in a thread and changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.annotations.labels import fold
from elan_strokes.annotations.marks import write_marks
from elan_strokes.core.arrays import Array
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.results import Stroke
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Span, intersect, shift, subtract
from elan_strokes.learning.quality import FEWEST_EXAMPLES
from elan_strokes.pipeline.corrections import corrected
from elan_strokes.pipeline.measures import measure_strokes
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.other_recordings import as_other
from elan_strokes.pipeline.proposing import Result, propose
from elan_strokes.pipeline.recording import Recording
from elan_strokes.review.decisions import Work, touches
from elan_strokes.review.movement import Activity, reach_of

_USUAL_STROKE_MS = 520
_EVERY_LABEL = ("*", "no label")


@dataclass(frozen=True)
class Training:
    work: Work
    rest: tuple[Span, ...]
    """Skipped, and so reviewed too."""
    method: Method
    place: Sequence[float] | None
    """Where in the picture the person is. Their number can change while the tracking goes on."""


@dataclass(frozen=True)
class Fit:
    training: Training
    recording: Recording
    method: Method
    result: Result
    movement: Activity
    shown: list[Span]
    """The time that is tracked and has pictures."""
    moving: list[Span]
    unseen: list[Span]
    reaches: list[Array]
    """For each person, as `reach_of` gives it."""
    other_labels: set[str]
    """Those that mean no stroke."""
    typical_ms: int

    def within(self, span: Span) -> "Fit":
        """As if nothing else were shown."""
        moving, unseen = ([s for s in each if touches(s, span)] for each in (self.moving, self.unseen))
        return replace(self, shown=intersect(self.shown, [span]), moving=moving, unseen=unseen)

    def is_stroke(self, span: Span) -> bool:
        return span.label not in self.other_labels

    def apex_of(self, span: Span) -> int | None:
        """Of a stroke that is not decided yet. The others show by how much the annotator lags."""
        others = [each for each in self.result.strokes if not span.overlap(Span(each.start, each.end))]
        strokes = [*others, Stroke(span.start, span.end, span.label, "example")]
        return measure_strokes(self.recording, self.result.subject, strokes, self.method.settings)[-1].apex

    def place_of(self, person: int) -> list[float]:
        return [float(share) for share in self.reaches[person - 1].mean(axis=0)]


def learn(
    training: Training,
    recording: Recording,
    tracked: Sequence[Span],
    others: Sequence[Fit] = (),
    *,
    estimate: bool = False,
    measure: bool = False,
) -> Fit:
    """The fits of `others`, the recording's other tiers, help while this one has few strokes."""
    settings, warnings = training.method.settings, []
    # The person that was set at the start need not be the one who is followed now.
    recording = corrected(recording, replace(settings, person=None))
    try:
        examples = _examples(training, settings.stroke_labels)
    except StrokesError as error:
        # A label that was typed on the page must not bring the review to a halt.
        examples = _examples(training, _EVERY_LABEL)
        warnings.append(f"{error} Press P for that. Until then, every annotation counts as a stroke.")
    reaches = [reach_of(person) for person in recording.tracks.people]
    if recording.tracks.boxed is not None:
        settings = replace(settings, person=1 + recording.tracks.boxed)
    elif training.place:
        nearest = np.argmin([np.hypot(*(reach.mean(axis=0) - training.place)) for reach in reaches])
        settings = replace(settings, person=1 + int(nearest))
    if training.method.follows_subject:
        if len({fold(span.label) for span in (*examples.strokes, *examples.others)}) > 1:
            settings = replace(settings, find="labels")
        if len(examples.strokes) < FEWEST_EXAMPLES:
            recording = _with_others(recording, [other.result for other in others], settings)
    method = replace(training.method, settings=replace(settings, review_next=0))
    subject = recording.subject_of(examples, method.settings)
    result = propose(recording, examples, subject, method, estimate=estimate, measure=measure)
    movement = Activity.of(result.curves, settings.hand, examples.strokes)
    damaged = shift(recording.tracks.damaged, -recording.offset.milliseconds)
    shown = subtract(intersect(tracked, [recording.extent]), damaged)
    typical_ms = int(np.median([span.duration for span in examples.strokes] or [_USUAL_STROKE_MS]))
    return Fit(
        training=training,
        recording=recording,
        method=method,
        result=replace(result, warnings=(*result.warnings, *warnings)),
        movement=movement,
        shown=shown,
        moving=movement.moving(typical_ms),
        unseen=intersect(movement.unknown(), shown),
        reaches=reaches,
        other_labels={s.label for s in (*examples.others, *examples.unclear)}
        - {s.label for s in examples.strokes},
        typical_ms=typical_ms,
    )


def _examples(training: Training, stroke_labels: Sequence[str]) -> Examples:
    work = training.work
    examples = read_examples(
        write_marks(work.spans, work.made), [*work.reviewed, *training.rest], stroke_labels
    )
    return replace(examples, rejected=work.rejected, apexes=work.apexes)


def _with_others(recording: Recording, results: Sequence[Result], settings: Settings) -> Recording:
    """Another tier of the same person and hand is a second opinion, which must not shape this one."""
    results = [
        each
        for each in results
        if each.examples.strokes
        and not (each.subject.person == settings.person and settings.hand in ("auto", each.subject.hand))
    ]
    others = (
        as_other(
            f"{each.settings.tier_name} in this recording",
            recording,
            each.examples,
            each.subject,
            len(results),
        )
        for each in results
    )
    return replace(recording, others=(*others, *recording.others))
