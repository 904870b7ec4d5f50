"""A video's tracks, and the place where annotation time meets their samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.arrays import Array, Mask, runs
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import MediaOffset, Span, intersect, shift
from elan_strokes.learning.targets import Targets
from elan_strokes.learning.training import Segment, TrainingSet
from elan_strokes.signals.subject import Subject, choose_subject
from elan_strokes.tracking.tracks import STEP_MS, Tracks, to_mask, to_samples

NO_OFFSET = MediaOffset(0, "since no document that links this video was found")
_MARGIN_MS = 2 * STEP_MS
"""A gap that comes this near to reviewed time was not annotated in full, or it would have been marked too."""
_MOVED_MS = 200
"""About how far a boundary is moved when it is corrected."""


@dataclass(frozen=True)
class OtherRecording:
    """What `learn_from` gives of one tier."""

    name: str
    label: str
    strokes: int
    training: TrainingSet


@dataclass(frozen=True)
class Recording:
    """Tracks on an annotation timeline, with the other recordings that may be learnt from."""

    path: Path
    """The video or the keypoints that the tracks come from."""
    tracks: Tracks
    offset: MediaOffset = NO_OFFSET
    others: tuple[OtherRecording, ...] = ()
    warnings: tuple[str, ...] = ()
    picture_size: tuple[float, float] = (1, 1)
    """What fractions of the picture are of: the video's stored pixels, or else the keypoints' own unit."""
    frame_ms: float = STEP_MS
    """The usual time from one frame to the next."""
    from_keypoints: bool = False
    filmed_in: Path | None = None
    """The video that keypoints were taken from, if it is at hand."""
    uncorrected: Tracks | None = None
    """The tracks before the user's corrections."""

    @property
    def video(self) -> Path | None:
        """The video to show, if there is one."""
        return self.filmed_in if self.from_keypoints else self.path

    @property
    def extent(self) -> Span:
        """The annotation time that the video spans."""
        return Span(max(0, -self.offset.milliseconds), self.tracks.end_ms - self.offset.milliseconds)

    @property
    def times(self) -> Array:
        """Of the middle of each sample."""
        return STEP_MS * np.arange(len(self.tracks)) + STEP_MS // 2 - self.offset.milliseconds

    @property
    def seen(self) -> list[Span]:
        """The annotation time that the video shows."""
        return intersect(self.spans(runs(self.tracks.visible)), [self.extent])

    def of(self, subject: Subject) -> "Recording":
        """As far as it shows this subject: the time in which they were lost is not visible."""
        known = self.tracks.visible & self.tracks.people[subject.person - 1].known(subject.hand)
        return replace(self, tracks=replace(self.tracks, visible=known))

    def samples(self, spans: Iterable[Span]) -> Array:
        return to_samples(shift(spans, self.offset.milliseconds), len(self.tracks))

    def mask(self, spans: Iterable[Span]) -> Mask:
        return to_mask(self.samples(spans), len(self.tracks))

    def spans(self, samples: Array) -> list[Span]:
        return shift((Span(*pair) for pair in (STEP_MS * samples).tolist()), -self.offset.milliseconds)

    def on_frames(self, samples: Array) -> list[Span]:
        """From fractions of samples. Boundaries lie between the samples only where there are frames."""
        step = np.clip(self.frame_ms, 1, STEP_MS)
        times = np.ceil(step * np.round(samples * STEP_MS / step) - 1e-6).astype(np.int64)
        return shift((Span(*pair) for pair in times.tolist()), -self.offset.milliseconds)

    def shown(self, spans: Sequence[Span]) -> list[Span]:
        """Those of the spans that the video shows for the most part."""
        seen = np.diff(np.append(0, self.tracks.visible.cumsum())[self.samples(spans)])[:, 0]
        return [span for span, count in zip(spans, seen, strict=True) if 2 * STEP_MS * count > span.duration]

    def targets(self, examples: Examples) -> Targets:
        strokes = self.shown(examples.strokes)
        unseen = set(examples.strokes).difference(strokes)
        edited = (span for span in strokes if examples.made[span] == "edited")
        moved = (Span(t - _MOVED_MS, t + _MOVED_MS) for span in edited for t in (span.start, span.end))
        return Targets(
            strokes=self.samples(strokes),
            certain=self.mask([*examples.certain, *examples.others, *examples.false_alarms]),
            ignored=~self.tracks.visible | self.mask([*examples.unclear, *unseen]),
            unreviewed=~self.mask(
                Span(span.start - _MARGIN_MS, span.end + _MARGIN_MS) for span in examples.certain
            ),
            corrected=self.mask([*examples.false_alarms, *moved]),
            elsewhere=np.zeros(len(self.tracks), bool),
        )

    def training_set(self, examples: Examples, signals: Array) -> TrainingSet:
        """This recording's, followed by those of the others."""
        spans, strokes = self.shown([*examples.strokes, *examples.others]), set(examples.strokes)
        segments = [
            Segment(start, end, span.label.strip(), span in strokes)
            for span, (start, end) in zip(spans, self.samples(spans).tolist(), strict=True)
        ]
        training = TrainingSet(signals, self.targets(examples), segments)
        for other in self.others:
            training = training.followed_by(other.training)
        return training

    def subject_of(self, examples: Examples, settings: Settings) -> Subject:
        return choose_subject(self.tracks, self.samples(self.shown(examples.strokes)), settings)
