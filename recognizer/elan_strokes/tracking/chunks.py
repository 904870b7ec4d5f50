"""Running a tracker over a whole video, chunk by chunk, with the cache."""

import queue
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np

from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.core.timeline import Span, union
from elan_strokes.tracking.cache_entry import Arrays as Arrays
from elan_strokes.tracking.cache_entry import Chunk, Entry
from elan_strokes.video.decoder import cores
from elan_strokes.video.frames import Frame, read_with_damage
from elan_strokes.video.source import Video, no_pictures

CHUNK_MS = 10_000

_BYTES_READ_AHEAD = 80 << 20
_STEP = "Following the hands"


class Tracker(Protocol):
    """Measures motion in a chunk of frames. It keeps nothing, so chunks can come in any order."""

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
    """A tracker's rows for a whole video, and the stretches of the file that could not be read."""

    arrays: Arrays
    damaged: tuple[Span, ...]


def measure(video: Video, tracker: Tracker, progress: Progress = silent) -> Measurements:
    """Track the video, or as much of it as the cache lacks."""
    with Entry(video, repr((tracker.key, tracker.size, tracker.step_ms, CHUNK_MS))) as entry:
        whole = entry.load_whole(part_of(progress, 0, 0.05))
        if whole is None:
            with _sharing_cores():
                whole = _track(video, tracker, entry, part_of(progress, 0.05, 0.99))
            entry.save_whole(whole, part_of(progress, 0.99, 1))
    progress(1, _STEP)
    return Measurements(whole.rows, whole.damaged)


def _track(video: Video, tracker: Tracker, entry: Entry, progress: Progress) -> Chunk:
    rows: list[Arrays] = []
    damaged: list[Span] = []
    time_ms = 0
    for chunk in entry.load_chunks():
        rows.append(chunk.rows)
        damaged, time_ms = list(chunk.damaged), chunk.end_ms
    # To resume, read past what is done, since only that is sure to arrive at the very same frames.
    items = read_with_damage(replace(video, seekable=False), tracker.size, tracker.step_ms, time_ms)
    frames: list[Frame] = []
    room = max(2, _BYTES_READ_AHEAD // (3 * tracker.size[0] * tracker.size[1]))
    with closing(_read_ahead(items, room)) as ahead:
        for item in ahead:
            if isinstance(item, Span):
                damaged.append(item)
            elif item is not None:
                frames.append(item)
                time_ms = item.time_ms
            progress(min(1, time_ms / video.duration_ms), _STEP)
            if frames and time_ms - frames[0].time_ms >= CHUNK_MS:
                new_rows = tracker.track(frames)
                entry.save_chunk(len(rows), Chunk(new_rows, tuple(damaged), time_ms))
                rows.append(new_rows)
                frames = frames[-1:]
    if len(frames) > 1:
        rows.append(tracker.track(frames))
    if not rows:
        raise no_pictures(video.path)
    joined = {name: np.concatenate([part[name] for part in rows]) for name in rows[0]}
    return Chunk(joined, tuple(union(damaged)), time_ms)


def _read_ahead(
    items: Generator[Frame | Span, None, None], room: int
) -> Generator[Frame | Span | None, None, None]:
    """Read in a thread, so that decoding and tracking overlap. None is a sign of life during a long wait."""
    ready: queue.Queue[Frame | Span | Exception] = queue.Queue(room)
    unwanted = threading.Event()

    def read() -> None:
        with closing(items):
            try:
                while not unwanted.is_set():
                    ready.put(next(items))
            except Exception as error:
                ready.put(error)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        while True:
            try:
                item = ready.get(timeout=0.2)
            except queue.Empty:
                yield None
                continue
            if isinstance(item, StopIteration):
                return
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        unwanted.set()
        while not ready.empty():  # the reader may be waiting for room
            ready.get()
        reader.join(timeout=1)


@contextmanager
def _sharing_cores() -> Iterator[None]:
    """Keep OpenCV's threads from competing with the decoder's."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(max(1, cores() // 2))
    try:
        yield
    finally:
        cv2.setNumThreads(before)
