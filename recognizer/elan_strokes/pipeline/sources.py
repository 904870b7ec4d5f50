"""Where tracks come from. A further kind of source is one more case in `open_source`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Protocol, Self

from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.timeline import MediaOffset, Span
from elan_strokes.documents.media import Media
from elan_strokes.pipeline.keypoint_source import KeypointSource
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import Recording
from elan_strokes.tracking.chunks import Tracker
from elan_strokes.tracking.linking import assemble
from elan_strokes.tracking.measuring import Measuring
from elan_strokes.tracking.tracks import Tracks
from elan_strokes.video.source import Video, no_pictures, open_video


class Source(Protocol):
    """Gives tracks while a `with` block lasts, as `Measuring` describes. Spans are positions in its file."""

    path: Path
    duration_ms: int
    finished: bool

    def __enter__(self) -> Self: ...
    def __exit__(self, *_: object) -> None: ...
    @property
    def share(self) -> float: ...
    @property
    def tracked(self) -> list[Span]: ...
    def prefer(self, spans: Iterable[Span]) -> None: ...
    def wait(self, spans: Iterable[Span] | None = None, progress: Progress = silent) -> None: ...
    def recording(self, offset: MediaOffset) -> Recording: ...


def open_source(media: Media, method: Method, first: Iterable[Span] = ()) -> Source:
    if media.keypoints:
        return KeypointSource(media.keypoints, media.video, method)
    video = open_video(media.path)
    return Tracking(video, method.tracker(video), first)


def whole_recording(
    media: Media, offset: MediaOffset, method: Method, progress: Progress = silent
) -> Recording:
    with open_source(media, method) as source:
        source.wait(None, progress)
        return source.recording(offset)


class Tracking(Measuring):
    """Follows everybody through the video in the background, or reads their tracks from the cache."""

    def __init__(
        self, video: Video, tracker: Tracker, first: Iterable[Span] = (), *, only_first: bool = False
    ) -> None:
        super().__init__(video, tracker, first, only_first=only_first)
        self.path, self.duration_ms = video.path, video.duration_ms

    def recording(self, offset: MediaOffset) -> Recording:
        return Recording(
            self.path,
            self.tracks(),
            offset,
            picture_size=(self._video.width, self._video.height),
            frame_ms=self._video.frame_ms,
        )

    def tracks(self) -> Tracks:
        """Of the whole video, in which only what is tracked so far is visible. Waits for a first chunk."""
        self.wait([])
        complete = self.complete
        measured = self.so_far()
        if not measured.arrays:
            raise no_pictures(self._video.path)
        tracks = assemble(measured, self._tracker.size, None if complete else self._video.duration_ms)
        return replace(tracks, end_ms=min(tracks.end_ms, self._video.duration_ms))


def track(video: Path | Video, method: Method, progress: Progress = silent) -> Tracks:
    """The tracks of the whole video."""
    video = video if isinstance(video, Video) else open_video(video)
    with Tracking(video, method.tracker(video)) as tracking:
        tracking.wait(None, progress)
        return tracking.tracks()
