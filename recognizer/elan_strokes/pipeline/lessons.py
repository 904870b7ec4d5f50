"""Other annotated recordings, laid end to end after the user's own so that one learner sees them all."""

import filecmp
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from elan_strokes.arrays import Array
from elan_strokes.documents.corpus import annotated_recordings
from elan_strokes.errors import StrokesError
from elan_strokes.examples import Examples, read_examples
from elan_strokes.learning.evidence import Evidence
from elan_strokes.learning.features import describe
from elan_strokes.learning.subject import choose_hand, choose_person
from elan_strokes.pipeline.recording import Recording, track
from elan_strokes.pipeline.timing import fit_of_examples
from elan_strokes.progress import Progress, named, part_of
from elan_strokes.settings import Settings
from elan_strokes.timeline import Span

_MOST_TIERS = 20
_MOST_SAMPLES = 45_000
"""Half an hour in all. The SVM's training set is full long before that."""

_SEAM = 25


@dataclass(frozen=True)
class Source:
    name: str
    video: Path
    offset_ms: int
    examples: Examples


class Mark(NamedTuple):
    """An annotation, in samples."""

    start: int
    end: int
    label: str
    is_stroke: bool


@dataclass(frozen=True)
class Lesson:
    """Signals, and what is known about them."""

    signals: Array
    evidence: Evidence
    marks: list[Mark]

    @classmethod
    def of(cls, recording: Recording, examples: Examples, signals: Array) -> "Lesson":
        spans, strokes = recording.shown([*examples.strokes, *examples.others]), set(examples.strokes)
        marks = [
            Mark(start, end, span.label.strip(), span in strokes)
            for span, (start, end) in zip(spans, recording.samples(spans).tolist(), strict=True)
        ]
        return cls(signals, recording.evidence(examples), marks)

    def followed_by(self, other: "Lesson", start: int, end: int) -> "Lesson":
        """This one, then a stretch of another. Nothing is learnt or inferred across the seam."""
        own, theirs, by = self.evidence, other.evidence, len(self.signals) + _SEAM - start
        within = (theirs.strokes[:, 0] >= start) & (theirs.strokes[:, 1] <= end)

        def joined(first: Array, seam: bool, second: Array) -> Array:
            return np.concatenate(
                [first, np.full((_SEAM, *first.shape[1:]), seam, first.dtype), second[start:end]]
            )

        evidence = Evidence(
            np.concatenate([own.strokes, theirs.strokes[within] + by]),
            joined(own.certain, False, theirs.certain),
            joined(own.ignored, True, theirs.ignored),
            joined(own.unsure, False, theirs.unsure),
        )
        marks = [
            m._replace(start=m.start + by, end=m.end + by)
            for m in other.marks
            if start <= m.start < m.end <= end
        ]
        return Lesson(joined(self.signals, False, other.signals), evidence, self.marks + marks)


def find_sources(video: Path, settings: Settings, warnings: list[str]) -> list[Source]:
    """The tiers that `learn_from` names, but for those of this very video."""
    if not settings.learn_from:
        return []

    def fit(candidate: Path, annotations: Sequence[Span], offset_ms: int) -> float:
        return fit_of_examples(
            candidate, annotations, Settings(stroke_labels=settings.stroke_labels), offset_ms
        )

    sources = []
    for found in annotated_recordings(settings.learn_from, settings.learn_from_tier, fit, warnings.append):
        name = f"{found.tier} in {found.document.name}"
        if not _same_recording(video, found.video):
            try:
                examples = read_examples(found.annotations, (), settings.stroke_labels)
                sources.append(Source(name, found.video, found.offset_ms, examples))
            except StrokesError as error:
                warnings.append(f"Not learnt from {name}: {error}")
    if not sources:
        warnings.append(
            "learn_from holds no usable tier of another recording, so nothing was learnt from it."
        )
    if len(sources) > _MOST_TIERS:
        warnings.append(
            f"learn_from holds {len(sources)} tiers. The {_MOST_TIERS} with most strokes were used."
        )
    return sorted(sources, key=lambda source: -len(source.examples.strokes))[:_MOST_TIERS]


def add_lessons(
    own: Lesson, sources: Sequence[Source], warnings: list[str], progress: Progress
) -> tuple[Lesson, list[Source]]:
    """The joined lesson, and the sources that are in it."""
    used = []
    for index, source in enumerate(sources):
        part = part_of(progress, index / len(sources), (index + 1) / len(sources))
        try:
            tracks = track(source.video, Settings(), named(part, f"Learning from {source.video.name}"))
        except StrokesError as error:
            warnings.append(f"Not learnt from {source.name}: {error}")
            continue
        recording = Recording(tracks, source.offset_ms)
        strokes = recording.evidence(source.examples).strokes
        if len(strokes):
            person = tracks.people[choose_person(tracks, strokes)]
            lesson = Lesson.of(recording, source.examples, describe(person, choose_hand(person, strokes)))
            start = max(0, strokes[0, 0] - 100)
            last = max(1, np.searchsorted(strokes[:, 1], start + _MOST_SAMPLES // len(sources))) - 1
            own = own.followed_by(lesson, start, min(len(tracks), strokes[last, 1] + 7))
            used.append(source)
        else:
            warnings.append(f"Not learnt from {source.name}: its video shows none of its strokes.")
    return own, used


def _same_recording(first: Path, second: Path) -> bool:
    """A copy counts too, or its annotations would be learnt and then "found"."""
    return first.samefile(second) or filecmp.cmp(first, second, shallow=False)
