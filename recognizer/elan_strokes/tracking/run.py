"""Running a tracker over a whole video, chunk by chunk."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from elan_strokes.progress import Progress, silent
from elan_strokes.timeline import Span
from elan_strokes.video.frames import Frame, read_frames
from elan_strokes.video.source import Video

Arrays = dict[str, NDArray[Any]]

CHUNK_MS = 10_000


class Tracker(Protocol):
    """Measures motion in a chunk of frames. It keeps nothing between chunks but the state that it returns."""

    @property
    def key(self) -> str:
        """Names all that changes the results."""

    @property
    def size(self) -> tuple[int, int]: ...

    @property
    def step_ms(self) -> int: ...

    def track(self, frames: Sequence[Frame], state: Arrays) -> tuple[Arrays, Arrays]:
        """Give rows for `frames[1:]`, and the state for the next chunk, which starts with `frames[-1]`."""


@dataclass(frozen=True)
class Measurements:
    """A tracker's rows for a whole video, and the stretches of the file that could not be read."""

    arrays: Arrays
    damaged: tuple[Span, ...]


def measure(video: Video, tracker: Tracker, progress: Progress = silent) -> Measurements:
    rows, state, frames = [], {}, []
    for frame in read_frames(video, tracker.size, step_ms=tracker.step_ms):
        frames.append(frame)
        progress(min(1, frame.time_ms / video.duration_ms), "Following the hands")
        if frame.time_ms - frames[0].time_ms >= CHUNK_MS:
            chunk, state = tracker.track(frames, state)
            rows.append(chunk)
            frames = frames[-1:]
    if len(frames) > 1:
        rows.append(tracker.track(frames, state)[0])
    return Measurements({name: np.concatenate([chunk[name] for chunk in rows]) for name in rows[0]}, ())
