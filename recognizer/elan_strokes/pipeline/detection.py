"""One run, from checking the input to the result."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from elan_strokes.arrays import Array, runs
from elan_strokes.documents.names import REVIEW_NEXT
from elan_strokes.errors import StrokesError
from elan_strokes.examples import read_examples
from elan_strokes.labels import mark
from elan_strokes.learning.adaptive import AdaptiveLearner
from elan_strokes.learning.features import describe
from elan_strokes.learning.outcome import Learner, Outcome
from elan_strokes.learning.paper import PaperLearner
from elan_strokes.learning.prior import shipped_prior
from elan_strokes.learning.quality import hold_out, learning_curve
from elan_strokes.learning.subject import choose_hand, choose_person
from elan_strokes.pipeline import summary
from elan_strokes.pipeline.lessons import Lesson, add_lessons, find_sources
from elan_strokes.pipeline.measures import make_curves, measure_strokes
from elan_strokes.pipeline.proposals import Proposal, in_free_time, other_phases, to_review, with_types
from elan_strokes.pipeline.recording import Recording, track
from elan_strokes.pipeline.timing import check_within, settle_offset, stated_offset
from elan_strokes.progress import Progress, part_of, silent
from elan_strokes.results import Detection, MediaOffset, Subject
from elan_strokes.settings import Settings
from elan_strokes.timeline import Span, Tier, subtract, total, union, unused_name
from elan_strokes.tracking.tracks import STEP_MS, Tracks
from elan_strokes.video.source import open_video

_DEFAULTS = Settings()


def detect(
    video: str | PathLike[str],
    annotations: Sequence[Span] = (),
    *,
    reviewed: Sequence[Span] = (),
    settings: Settings = _DEFAULTS,
    linked: MediaOffset | None = None,
    taken_names: Sequence[str] = (),
    progress: Progress = silent,
) -> Detection:
    """Learn from the annotations of a training tier, and propose the other strokes in the video.

    In `reviewed` time, whatever is not annotated is no stroke. `linked` is the media offset that a document
    gives for this video; no document is looked for. The new tiers avoid the `taken_names`.
    Raises `StrokesError` for bad input.
    """
    warnings: list[str] = []
    annotations, reviewed = _in_milliseconds(annotations), _in_milliseconds(reviewed)
    source = open_video(Path(video))
    examples = read_examples(annotations, reviewed, settings.stroke_labels)
    stated = stated_offset(settings, linked, warnings)
    check_within(source, examples.strokes, stated)
    if settings.method == "paper":
        _check_for_paper(settings, bool(examples.strokes))
    sources = find_sources(source.path, settings, warnings)

    tracked = 0.93 / (1 + len(sources))
    tracks = track(source, settings, part_of(progress, 0, tracked))
    offset = settle_offset(tracks, examples.strokes, stated, warnings)
    recording = Recording(tracks, offset.milliseconds)
    shown = recording.evidence(examples).strokes
    warnings += summary.on_unseen(recording, len(examples.strokes) - len(shown))
    subject = _choose_subject(tracks, shown, settings)
    person = tracks.people[subject.person - 1]
    own = Lesson.of(recording, examples, describe(person, subject.hand))
    lesson, sources = add_lessons(own, sources, warnings, part_of(progress, tracked, 0.93))

    # One thread: the products are small, and their rounding must not depend on the number of cores.
    with threadpool_limits(1):
        progress(0.93, "Learning from the examples")
        learner = _make_learner(tracks, lesson, settings)
        outcome = learner.learn(lesson.evidence, 0, len(tracks))
        progress(0.96, "Testing on held-out examples")
        trial = hold_out(learner, lesson.evidence, len(tracks))

        free = subtract(recording.seen, [*examples.kept, *reviewed])
        if person.is_motionless:
            warnings.append(
                f"No movement was seen in {source.path.name}, so nothing was proposed: check the video."
            )
        label = (sources[0].examples if sources and not examples.strokes else examples).shared_label
        spans = in_free_time(
            [] if person.is_motionless else recording.spans(outcome.strokes), examples.strokes, free
        )
        found = [replace(span, label=label) for span in spans]
        phases: list[Proposal] = []
        if settings.find == "labels" and isinstance(learner, AdaptiveLearner):
            found = with_types(recording, lesson, found)
            phases = other_phases(recording, lesson, learner, outcome, found, free)
    proposals = list(map(Proposal, found, trial.confidence(outcome, recording.samples(found)).tolist()))

    used = _as_used(settings, subject, offset, outcome)
    marked = (replace(each.span, label=mark(each.span.label, each.confidence)) for each in proposals + phases)
    tiers = [Tier(unused_name(used.tier_name, taken_names), tuple(sorted([*examples.kept, *marked])))]
    settled = [*reviewed, *examples.others, *recording.spans(runs(learner.complete(lesson.evidence)))]
    most = 0 if settings.method == "paper" else settings.review_next
    if stretches := to_review(recording, outcome, examples.strokes, found, settled, most):
        tiers.append(Tier(unused_name(tiers[0].name + REVIEW_NEXT, taken_names), tuple(stretches)))
    return Detection(
        video=source.path,
        settings=used,
        offset=offset,
        subject=subject,
        tiers=tuple(tiers),
        strokes=measure_strokes(recording, person, examples.strokes, proposals),
        reviewed=tuple(union(reviewed)),
        curves=make_curves(recording, person, outcome.probability),
        quality=trial.quality,
        summary=(
            examples.description,
            *(
                f"Also learnt from {other.name}, with {len(other.examples.strokes)} strokes."
                for other in sources
            ),
            f"Media offset: {offset.milliseconds} ms, {offset.reason}.",
            summary.on_subject(subject, settings, len(shown) > 0, in_colour=person.in_colour),
            summary.on_learning(outcome),
            summary.on_tiers(tiers, len(proposals), len(phases), all_checked=total(free) < 200),
            summary.on_quality(trial.quality),
        ),
        warnings=tuple(warnings),
        learning_curve=lambda: learning_curve(learner, lesson.evidence, len(tracks)),
    )


def _in_milliseconds(given: Iterable[Span]) -> list[Span]:
    spans = list(given)
    for span in spans:
        if not isinstance(span, Span) or span.start % 1 or span.end % 1:
            raise StrokesError(f"{span!r} is no span in whole milliseconds: write it like Span(1200, 1750).")
    return [Span(int(span.start), int(span.end), span.label) for span in spans]


def _check_for_paper(settings: Settings, has_examples: bool) -> None:
    for wrong, reason in (
        (not has_examples, "needs examples: choose a training tier"),
        (settings.learn_from, "learns from one video only: clear learn_from"),
        (settings.find == "labels", "finds only strokes: set find to strokes"),
        (
            settings.person or settings.hand in ("left", "right"),
            "tells no people or hands apart: set both to auto",
        ),
    ):
        if wrong:
            raise StrokesError(f"The paper's method {reason}, or use method adaptive.")


def _choose_subject(tracks: Tracks, strokes: Array, settings: Settings) -> Subject:
    people = len(tracks.people)
    if settings.person and settings.person > people:
        seen = "only one person was" if people == 1 else f"only {people} people were"
        raise StrokesError(f"person is {settings.person}, but {seen} found: give a lower number, or auto.")
    person = settings.person or choose_person(tracks, strokes) + 1
    hand = choose_hand(tracks.people[person - 1], strokes) if settings.hand == "auto" else settings.hand
    return Subject(person, people, hand)


def _make_learner(tracks: Tracks, lesson: Lesson, settings: Settings) -> Learner:
    reach = None if settings.context_size is None else settings.context_size / STEP_MS
    typed = {"reach": reach, "c": settings.svm_c, "gamma": settings.svm_gamma}
    given = {name: value for name, value in typed.items() if value is not None}
    if tracks.corners is not None:
        return PaperLearner(tracks.corners, tracks.visible, given, settings.sensitivity)
    visible = np.pad(tracks.visible, (0, len(lesson.signals) - len(tracks)))
    return AdaptiveLearner(lesson.signals, visible, shipped_prior(), given, settings.sensitivity)


def _as_used(settings: Settings, subject: Subject, offset: MediaOffset, outcome: Outcome) -> Settings:
    if tuning := outcome.tuning:
        settings = replace(
            settings, context_size=round(tuning.reach * STEP_MS), svm_c=tuning.c, svm_gamma=tuning.gamma
        )
    name = "strokes-paper"
    if settings.method != "paper":
        settings = replace(settings, person=subject.person, hand=subject.hand)
        name = f"person{subject.person}-{subject.hand}"
    return replace(settings, tier_name=settings.tier_name or name, media_offset=offset.milliseconds)
