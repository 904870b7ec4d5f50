"""Where tracks come from."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.timeline import Span
from elan_strokes.pipeline.methods import Method
from elan_strokes.tracking.linking import assemble
from elan_strokes.tracking.measuring import Measuring
from elan_strokes.tracking.tracks import Tracks
from elan_strokes.video.source import Video, no_pictures, open_video


class Tracking(Measuring):
    """Follows everybody through the video in the background, or reads their tracks from the cache."""

    def __init__(
        self, video: Video, method: Method, first: Iterable[Span] = (), *, only_first: bool = False
    ) -> None:
        super().__init__(video, method.tracker(video), first, only_first=only_first)

    def tracks(self) -> Tracks:
        """Of the whole video, in which only what is tracked so far is visible. Waits for a first chunk."""
        self.wait([])
        complete = self.tracked == [Span(0, self._video.duration_ms)]
        measured = self.so_far()
        if not measured.arrays:
            raise no_pictures(self._video.path)
        tracks = assemble(measured, self._tracker.size, None if complete else self._video.duration_ms)
        return replace(tracks, end_ms=min(tracks.end_ms, self._video.duration_ms))


def track(video: Path | Video, method: Method, progress: Progress = silent) -> Tracks:
    """The tracks of the whole video."""
    with Tracking(video if isinstance(video, Video) else open_video(video), method) as tracking:
        tracking.wait(None, progress)
        return tracking.tracks()
