"""A whole run: the three stages in turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

from elan_strokes.annotations.examples import read_examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath
from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.core.results import Quality, Stroke
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import MediaOffset, Span, Tier
from elan_strokes.documents.keypoint_names import pattern_of
from elan_strokes.learning.quality import learning_curve
from elan_strokes.pipeline.assigning import Assignment, assign
from elan_strokes.pipeline.experiments import Learners
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method, method_for
from elan_strokes.pipeline.pairing import check_pairing
from elan_strokes.pipeline.preparing import prepare
from elan_strokes.pipeline.proposing import Result, propose
from elan_strokes.pipeline.recording import Recording

_TRACKING_SHARE = 0.93


@dataclass(frozen=True)
class Detection:
    """Plain data: the recording, and a result for each tier. docs/api.md describes the rest."""

    recording: Recording
    method: Method
    results: tuple[Result, ...]

    video = property(attrgetter("recording.video"))
    offset = property(attrgetter("recording.offset"))
    settings = property(lambda self: self.results[0].settings)
    subject = property(lambda self: self.results[0].subject)
    curves = property(lambda self: self.results[0].curves)
    quality = property(lambda self: self.results[0].quality)
    reviewed = property(lambda self: self.results[0].examples.reviewed)

    @property
    def tiers(self) -> tuple[Tier, ...]:
        return tuple(tier for result in self.results for tier in result.tiers)

    @property
    def strokes(self) -> tuple[Stroke, ...]:
        return tuple(stroke for result in self.results for stroke in result.strokes)

    @property
    def summary(self) -> tuple[str, ...]:
        # ELAN silently drops a file that has moved, so users must see whether their keypoints were taken.
        source = [f"The movement was read from {self.recording.path.name}."] * self.recording.from_keypoints
        shared = [s for s in self.results[0].summary if all(s in result.summary for result in self.results)]
        own = (f"{r.tiers[0].name}: {s}" for r in self.results for s in r.summary if s not in shared)
        return (*source, *shared, *own)

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.recording.warnings, *dict.fromkeys(w for each in self.results for w in each.warnings))

    def learning_curve(self) -> list[Quality]:
        """Measure the quality again with ever more of the examples. This takes several times a rerun."""
        learners = Learners(self.recording, self.results[0].examples, self.results[0].method)
        return learning_curve(learners.experiment(self.subject))


def run(inputs: Inputs, progress: Progress = silent) -> Detection:
    method = method_for(inputs.settings)
    recording = prepare(inputs, method, part_of(progress, 0, _TRACKING_SHARE))
    progress(_TRACKING_SHARE, "Learning from the examples")
    plan = assign(recording, inputs.tiers, method, inputs.pattern)
    if not plan.assignments:
        raise StrokesError(next(iter(plan.unassigned.values())))
    results: list[Result] = []
    for assignment in plan.assignments:
        taken = [*inputs.taken_names, *(tier.name for result in results for tier in result.tiers)]
        results.append(carry_out(assignment, taken))
    return Detection(
        replace(recording, warnings=(*recording.warnings, *plan.unassigned.values())), method, tuple(results)
    )


def carry_out(assignment: Assignment, taken_names: Sequence[str] = ()) -> Result:
    given = assignment.recording, assignment.examples, assignment.subject, assignment.method
    check_pairing(*given)
    return propose(*given, taken_names)


def detect(
    video: AnyPath | None = None,
    annotations: Sequence[Span] = (),
    *,
    reviewed: Sequence[Span] = (),
    keypoints: AnyPath | None = None,
    settings: Settings = DEFAULTS,
    linked: MediaOffset | None = None,
    progress: Progress = silent,
) -> Detection:
    """Learn from the annotations of a training tier, and propose the other strokes in the video.

    In `reviewed` time, whatever is not annotated is no stroke. `linked` is the media offset that a document
    gives for this video; no document is looked for. `keypoints` replace the tracker, and need no video.
    Raises `StrokesError` for bad input.
    """
    if video is None and keypoints is None:
        raise StrokesError("There is nothing to find strokes in: give a video or keypoints.")
    film, points = (None if path is None else Path(path) for path in (video, keypoints))
    examples = read_examples(
        _in_milliseconds(annotations), _in_milliseconds(reviewed), settings.stroke_labels
    )
    return run(
        Inputs(
            film,
            (examples,),
            settings,
            linked,
            keypoints=points,
            keypoints_pattern=points and pattern_of(points, film),
        ),
        progress,
    )


def _in_milliseconds(given: Iterable[Span]) -> list[Span]:
    spans = list(given)
    for span in spans:
        if not isinstance(span, Span) or span.start % 1 or span.end % 1:
            raise StrokesError(f"{span!r} is no span in whole milliseconds: write it like Span(1200, 1750).")
    return [Span(int(span.start), int(span.end), span.label) for span in spans]
