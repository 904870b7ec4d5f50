"""The grid of chunks that a video is tracked in, and the tracking of one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from elan_strokes.core.timeline import Span, union
from elan_strokes.video.frames import Frame
from elan_strokes.video.source import Video
from elan_strokes.video.stretches import StretchReader

Arrays = dict[str, NDArray[Any]]

CHUNK_MS = 10_000
_SHORTEST_MS = 3000
"""People are found by their motion, which takes a few seconds. A shorter end joins the chunk before it."""


class Tracker(Protocol):
    """Measures motion in a chunk of frames. It keeps nothing, so chunks can come in any order.

    Several threads use it at once, and it is pickled for other processes.
    """

    @property
    def key(self) -> str:
        """Names all that changes the results."""

    @property
    def size(self) -> tuple[int, int]: ...

    @property
    def step_ms(self) -> int: ...

    def track(self, frames: Sequence[Frame]) -> Arrays:
        """Give rows for `frames[1:]`. The next chunk starts with `frames[-1]`.

        They are written to the cache, so they may not hold a recognisable picture.
        """


@dataclass(frozen=True)
class Measurements:
    """A tracker's rows for some chunks, and the stretches of these that could not be read."""

    arrays: Arrays
    """Empty if there are no pictures."""
    damaged: tuple[Span, ...]


def chunks_of(video: Video) -> list[Span]:
    """They depend on the video's length alone, so the result does not depend on who tracks which."""
    starts = range(0, max(1, video.duration_ms - _SHORTEST_MS + 1), CHUNK_MS)
    return [Span(*pair) for pair in pairwise([*starts, video.duration_ms])]


def chunk_at(video: Video, time_ms: int) -> Span:
    """The nearest one, for a time outside the video."""
    chunks = chunks_of(video)
    return chunks[min(max(0, time_ms) // CHUNK_MS, len(chunks) - 1)]


def track_chunk(
    reader: StretchReader, tracker: Tracker, chunk: Span, reached: Callable[[int], None]
) -> Measurements:
    frames, damaged = reader.read(chunk, reached)
    return Measurements(tracker.track(frames) if len(frames) > 1 else {}, tuple(damaged))


def joined(chunks: Iterable[Measurements]) -> Measurements:
    """Of chunks in order of time."""
    parts = list(chunks)
    rows = [part.arrays for part in parts if part.arrays]
    return Measurements(
        {name: np.concatenate([part[name] for part in rows]) for name in (rows[0] if rows else ())},
        tuple(union(span for part in parts for span in part.damaged)),
    )
