"""A video's tracks, and the place where annotation time meets their samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from elan_strokes.arrays import Array, Mask, runs
from elan_strokes.errors import StrokesError
from elan_strokes.examples import Examples
from elan_strokes.learning.evidence import Evidence
from elan_strokes.progress import Progress, silent
from elan_strokes.settings import Settings
from elan_strokes.timeline import Span, intersect, shift
from elan_strokes.tracking.adaptive import AdaptiveTracker
from elan_strokes.tracking.paper import PaperTracker
from elan_strokes.tracking.run import measure
from elan_strokes.tracking.tracks import STEP_MS, Tracks, assemble, to_mask, to_samples
from elan_strokes.video.region import parse_region
from elan_strokes.video.source import Video, open_video


def tracker_for(video: Video, settings: Settings) -> AdaptiveTracker:
    region = parse_region(settings.skin_roi, video) if settings.skin_roi else None
    if settings.method != "paper":
        return AdaptiveTracker(video, region)
    if region is None:
        raise StrokesError(
            "The paper's method needs a rectangle on skin: give skin_roi, or use method adaptive."
        )
    return PaperTracker(video, region)


def track(video: Path | Video, settings: Settings, progress: Progress = silent) -> Tracks:
    """Follow everybody through the video, or read their tracks from the cache."""
    video = video if isinstance(video, Video) else open_video(video)
    tracker = tracker_for(video, settings)
    tracks = assemble(measure(video, tracker, progress), tracker.size)
    return replace(tracks, end_ms=min(tracks.end_ms, video.duration_ms))


@dataclass(frozen=True)
class Recording:
    """Tracks on an annotation timeline: position in the file = annotation time + `offset_ms`."""

    tracks: Tracks
    offset_ms: int

    @property
    def times(self) -> Array:
        """Of the middle of each sample."""
        return STEP_MS * np.arange(len(self.tracks)) + STEP_MS // 2 - self.offset_ms

    @property
    def seen(self) -> list[Span]:
        """The annotation time that the video shows."""
        start, end = max(0, -self.offset_ms), self.tracks.end_ms - self.offset_ms
        return intersect(self.spans(runs(self.tracks.visible)), [Span(start, end)])

    def samples(self, spans: Iterable[Span]) -> Array:
        return to_samples(shift(spans, self.offset_ms), len(self.tracks))

    def mask(self, spans: Iterable[Span]) -> Mask:
        return to_mask(self.samples(spans), len(self.tracks))

    def spans(self, samples: Array) -> list[Span]:
        return shift((Span(*pair) for pair in (STEP_MS * samples).tolist()), -self.offset_ms)

    def shown(self, spans: Sequence[Span]) -> list[Span]:
        """Those of the spans that the video shows for the most part."""
        seen = np.diff(np.append(0, self.tracks.visible.cumsum())[self.samples(spans)])[:, 0]
        return [span for span, count in zip(spans, seen, strict=True) if 2 * STEP_MS * count > span.duration]

    def evidence(self, examples: Examples) -> Evidence:
        strokes = self.shown(examples.strokes)
        unseen = set(examples.strokes).difference(strokes)
        return Evidence(
            strokes=self.samples(strokes),
            certain=self.mask([*examples.reviewed, *examples.others]),
            ignored=~self.tracks.visible | self.mask([*examples.unclear, *unseen]),
            unsure=~self.mask(Span(span.start - 80, span.end + 80) for span in examples.reviewed),
        )
