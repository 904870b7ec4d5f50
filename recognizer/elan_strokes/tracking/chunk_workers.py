"""The workers that track chunks: threads of this process, and processes of their own."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager
from typing import ClassVar

import cv2
import psutil
from threadpoolctl import threadpool_limits

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.processes import serve_only, thread_limits
from elan_strokes.core.timeline import Span
from elan_strokes.tracking.chunks import Measurements, Tracker, track_chunk
from elan_strokes.video.decoder import cores
from elan_strokes.video.source import Video
from elan_strokes.video.stretches import StretchReader

MOST_WORKERS = 16
CHUNKS_FOR_PROCESSES = 12
"""Threads take turns at Python's lock and processes do not, but one takes as long to start as two chunks."""

_WORKER_BYTES = 250_000_000  # the libraries, and a chunk's small frames
_DECODER_BYTES_A_PIXEL = 16  # about ten pictures
_POLL_SECONDS = 0.1


class Worker:
    """Tracks in the thread that calls it."""

    def __init__(self, video: Video, tracker: Tracker) -> None:
        self._tracker, self._reader = tracker, StretchReader(video, tracker.size, tracker.step_ms)

    def track(self, chunk: Span, reached: Callable[[int], None]) -> Measurements:
        """`reached` is often told how far it is, and may raise to stop it."""
        return track_chunk(self._reader, self._tracker, chunk, reached)

    def close(self) -> None:
        self._reader.close()


class ProcessWorker(Worker):
    """Hands its chunks to one process, which can thus read on from one to the next."""

    _inside: ClassVar[Worker]

    def __init__(self, video: Video, tracker: Tracker) -> None:
        import loky  # a rerun has no time for this

        self._pool = loky.ProcessPoolExecutor(
            1, initializer=self._set_up, initargs=(os.getpid(), video, tracker), env=thread_limits(1)
        )

    def track(self, chunk: Span, reached: Callable[[int], None]) -> Measurements:
        try:
            future = self._pool.submit(self._track_inside, chunk)
            while not wait([future], _POLL_SECONDS).done:
                reached(chunk.start)
            result: Measurements = future.result()
        except BrokenExecutor as error:
            raise StrokesError(
                "Tracking crashed or ran out of memory: close other programs and start again."
            ) from error
        return result

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    @classmethod
    def _set_up(cls, parent: int, video: Video, tracker: Tracker) -> None:
        serve_only(parent)
        cls._inside = Worker(video, tracker)

    @classmethod
    def _track_inside(cls, chunk: Span) -> Measurements:
        with one_core_each():
            return cls._inside.track(chunk, lambda _: None)


@contextmanager
def one_core_each() -> Iterator[None]:
    """The libraries' own threads would compete with the workers, and could round differently."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)


def workers_for(video: Video, chunks: int) -> list[type[Worker]]:
    """One for each core, within half of the free memory. The first needs no time to start."""
    each = _WORKER_BYTES + _DECODER_BYTES_A_PIXEL * video.width * video.height
    count = min(cores(), MOST_WORKERS, chunks, psutil.virtual_memory().available // 2 // each)
    # A worker of Dask or of multiprocessing.Pool may have no children.
    apart = chunks >= CHUNKS_FOR_PROCESSES and not multiprocessing.current_process().daemon
    return [Worker, *[ProcessWorker if apart else Worker] * (count - 1)]
