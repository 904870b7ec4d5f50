"""One run, from checking the input to the result."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from elan_strokes.arrays import Array
from elan_strokes.errors import StrokesError
from elan_strokes.examples import Examples, read_examples
from elan_strokes.labels import listed, mark
from elan_strokes.learning.adaptive import AdaptiveLearner
from elan_strokes.learning.features import describe
from elan_strokes.learning.outcome import Learner, Outcome
from elan_strokes.learning.paper import PaperLearner
from elan_strokes.learning.prior import Prior, shipped_prior
from elan_strokes.learning.quality import hold_out
from elan_strokes.learning.subject import choose_hand, choose_person
from elan_strokes.learning.svm import Tuning
from elan_strokes.pipeline import summary
from elan_strokes.pipeline.lessons import Lesson, add_lessons, find_sources
from elan_strokes.pipeline.measures import make_curves, measure_strokes
from elan_strokes.pipeline.proposals import in_free_time
from elan_strokes.pipeline.recording import Recording, track
from elan_strokes.pipeline.timing import check_within, settle_offset, stated_offset
from elan_strokes.progress import Progress, part_of, silent
from elan_strokes.results import Detection, MediaOffset, Quality, Subject
from elan_strokes.settings import Settings
from elan_strokes.timeline import Span, Tier, clock, shift, union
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
    progress: Progress = silent,
) -> Detection:
    """Learn from the annotations of a training tier, and propose the other strokes in the video.

    In `reviewed` time, whatever is not annotated is no stroke. `linked` is the media offset that a document
    gives for this video; no document is looked for. Raises `StrokesError` for bad input.
    """
    warnings: list[str] = []
    source = open_video(Path(video))
    examples = read_examples(annotations, reviewed, settings.stroke_labels)
    stated = stated_offset(settings, linked, warnings)
    check_within(source, examples.strokes, stated)
    if settings.method == "paper" and not examples.strokes:
        raise StrokesError(
            "The paper's method needs examples: choose a training tier, or use method adaptive."
        )
    others = find_sources(source.path, settings, warnings)

    tracked = 0.9 / (1 + len(others))
    tracks = track(source, settings, part_of(progress, 0, tracked))
    offset = settle_offset(tracks, examples.strokes, stated, warnings)
    recording = Recording(tracks, offset.milliseconds)
    strokes = recording.evidence(examples).strokes
    warnings += _unseen(recording, examples, len(strokes))
    subject = _choose_subject(tracks, strokes, settings)
    person = tracks.people[subject.person - 1]
    own = Lesson.of(recording, examples, describe(person, subject.hand))
    lesson, others = add_lessons(own, others, warnings, part_of(progress, tracked, 0.9))

    # One thread: the products are small, and their rounding must not depend on the number of cores.
    with threadpool_limits(1):
        progress(0.9, "Learning from the examples")
        learner = _make_learner(tracks, lesson, settings, shipped_prior())
        outcome = learner.learn(lesson.evidence, 0, len(tracks))
        progress(0.95, "Testing on held-out examples")
        trial = hold_out(learner, lesson.evidence, len(tracks))

    whole = Span(max(0, -offset.milliseconds), source.duration_ms - offset.milliseconds)
    whole = replace(whole, end=min(whole.end, int(recording.times[-1]) + STEP_MS // 2))
    found = in_free_time(
        recording.spans(outcome.strokes), examples.strokes, [*examples.kept, *reviewed], whole
    )
    confidences = trial.confidence(outcome, recording.samples(found)).tolist()
    label = examples.shared_label if examples.strokes or not others else others[0].examples.shared_label
    proposals = [(replace(span, label=label), c) for span, c in zip(found, confidences, strict=True)]
    marked = [replace(span, label=mark(span.label, confidence)) for span, confidence in proposals]
    used = _as_used(settings, subject, offset, outcome)

    def learning_curve() -> list[Quality]:
        trials = (
            hold_out(learner, lesson.evidence, len(tracks), share) for share in (0.15, 0.3, 0.5, 0.75, 0.999)
        )
        return list({trial.quality.strokes: trial.quality for trial in trials if trial.quality}.values())

    return Detection(
        video=source.path,
        settings=used,
        offset=offset,
        subject=subject,
        tiers=(Tier(used.tier_name, tuple(sorted([*examples.kept, *marked]))),),
        strokes=measure_strokes(
            recording, person, [*((span, None) for span in examples.strokes), *proposals]
        ),
        reviewed=tuple(union(reviewed)),
        curves=make_curves(recording, person, outcome.probability),
        quality=trial.quality,
        summary=(
            examples.description,
            *([f"Also learnt from {listed(other.name for other in others)}."] if others else []),
            f"Media offset: {offset.milliseconds} ms, {offset.reason}.",
            summary.on_subject(subject, settings, len(strokes) > 0),
            summary.on_learning(outcome, len(lesson.evidence.strokes)),
            f"Proposed {len(found)} stroke{'' if len(found) == 1 else 's'} on the tier {used.tier_name}.",
            summary.on_quality(trial.quality),
        ),
        warnings=tuple(warnings),
        learning_curve=learning_curve,
    )


def _unseen(recording: Recording, examples: Examples, shown: int) -> list[str]:
    damaged = shift(recording.tracks.damaged, -recording.offset_ms)
    warnings = []
    if damaged:
        stretches = ", ".join(f"{clock(span.start)} to {clock(span.end)}" for span in damaged[:10])
        more = f" and {len(damaged) - 10} more stretches" if len(damaged) > 10 else ""
        warnings.append(
            f"The video is damaged or cut off from {stretches}{more}. Nothing was proposed there."
        )
    if missing := len(examples.strokes) - shown:
        warnings.append(
            f"The video does not show {missing} of the examples. They were kept, but not learnt from."
        )
    return warnings


def _choose_subject(tracks: Tracks, strokes: Array, settings: Settings) -> Subject:
    people = len(tracks.people)
    if settings.person and settings.person > people:
        seen = "only one person was" if people == 1 else f"only {people} people were"
        raise StrokesError(f"person is {settings.person}, but {seen} found: give a lower number, or auto.")
    person = settings.person or choose_person(tracks, strokes) + 1
    hand = choose_hand(tracks.people[person - 1], strokes) if settings.hand == "auto" else settings.hand
    return Subject(person, people, hand)


def _make_learner(tracks: Tracks, lesson: Lesson, settings: Settings, prior: Prior) -> Learner:
    reach = None if settings.context_size is None else settings.context_size / STEP_MS
    given = Tuning(reach, settings.svm_c, settings.svm_gamma)
    if tracks.corners is not None:
        return PaperLearner(tracks.corners, tracks.visible, given, settings.sensitivity)
    visible = np.pad(tracks.visible, (0, len(lesson.signals) - len(tracks)))
    return AdaptiveLearner(lesson.signals, visible, prior, given, settings.sensitivity)


def _as_used(settings: Settings, subject: Subject, offset: MediaOffset, outcome: Outcome) -> Settings:
    tuning = outcome.tuning
    name = "strokes-paper" if settings.method == "paper" else f"strokes-person{subject.person}-{subject.hand}"
    return replace(
        settings,
        tier_name=settings.tier_name or name,
        person=subject.person,
        hand=subject.hand,
        media_offset=offset.milliseconds,
        context_size=None if tuning.reach is None else round(tuning.reach * STEP_MS),
        svm_c=tuning.c,
        svm_gamma=tuning.gamma,
    )
