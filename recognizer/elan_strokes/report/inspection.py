"""What the tracker sees in one of a run's own chunks, beyond the rows that the cache keeps."""

from collections.abc import Sequence
from contextlib import closing

from elan_strokes.core.arrays import Array
from elan_strokes.tracking.chunks import Arrays, chunk_at
from elan_strokes.tracking.hand_tracker import HandTracker
from elan_strokes.video.frames import Frame
from elan_strokes.video.source import Video
from elan_strokes.video.stretches import StretchReader


def frames_around(video: Video, tracker: HandTracker, time_ms: int) -> list[Frame]:
    """Those that a run tracks together with the one at this time."""
    with closing(StretchReader(video, tracker.size, tracker.step_ms)) as reader:
        return reader.read(chunk_at(video, time_ms), lambda _: None)[0]


class SkinRecorder:
    """Tracks as its tracker does, and keeps each chunk's skin colours, so that none is decoded twice."""

    def __init__(self, video: Video, tracker: HandTracker) -> None:
        self._video, self._tracker = video, tracker
        self.key, self.size, self.step_ms = tracker.key, tracker.size, tracker.step_ms
        self._tables: dict[int, Array] = {}

    def track(self, frames: Sequence[Frame]) -> Arrays:
        view = self._tracker.inspect(frames)
        self._tables[chunk_at(self._video, frames[0].time_ms).start] = view.skin_table
        return view.rows

    def skin_at(self, time_ms: int) -> Array | None:
        """None where the video is damaged."""
        start = chunk_at(self._video, time_ms).start
        if start not in self._tables:
            frames = frames_around(self._video, self._tracker, time_ms)
            if len(frames) > 1:
                self.track(frames)
        return self._tables.get(start)
