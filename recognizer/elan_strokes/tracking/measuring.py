"""Running a tracker over a video in the background, on every core, with the cache."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import Self

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.timeline import Span, union
from elan_strokes.tracking.cache_entry import Entry
from elan_strokes.tracking.chunk_workers import Worker, one_core_each, workers_for
from elan_strokes.tracking.chunks import CHUNK_MS, Measurements, Tracker, chunks_of, joined
from elan_strokes.tracking.schedule import Schedule
from elan_strokes.video.source import Video, no_pictures

_FOLLOWING, _RECOGNISING = "Following the hands", "Recognising the video"
_SPARE_WORKER = 1  # the first is always at work
_REPORT_SECONDS = 0.1
_STOP_TIMEOUT_SECONDS = 3
"""How long stopping waits for a thread. One that is passing through a large file ends later by itself."""


class _Stopped(BaseException):
    pass


class Measuring:
    """Works from entering a `with` block until it is done or the block ends. Any thread may ask it anything.

    Spans are positions in the video file. The chunks of `first` are tracked first, and with `only_first`
    no others. What was finished stays in the cache. While nobody waits for it, one of several cores is left
    to whatever the user is doing meanwhile.
    """

    def __init__(
        self, video: Video, tracker: Tracker, first: Iterable[Span] = (), *, only_first: bool = False
    ) -> None:
        self._video, self._tracker, self._chunks = video, tracker, chunks_of(video)
        self._first = self._chunks_at(first)
        self._wanted = set(self._first if only_first else range(len(self._chunks)))
        self._schedule = Schedule(())
        self._done: dict[int, Measurements] = {}
        self._begun: dict[int, float] = {}
        """The share of each chunk in work that has been read."""
        self._whole: Measurements | None = None
        self._step = _RECOGNISING
        self._awaited: list[Callable[[], bool]] = []
        """For each thread that waits, whether what it waits for is there."""
        self._error: BaseException | None = None
        self._changed, self._stopping = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._guarded, args=(self._run,), daemon=True)
        self.finished = False
        """Whether all that was asked for is tracked, and saved as far as the cache allows."""
        self.saved = False
        """Whether the cache holds the whole video's tracks."""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._fail(_Stopped())
        self._thread.join(_STOP_TIMEOUT_SECONDS)

    @property
    def share(self) -> float:
        with self._changed:
            if self.finished:
                return 1
            done = len(self._wanted.intersection(self._done)) + sum(self._begun.values())
            return 0.99 * done / max(1, len(self._wanted))

    @property
    def tracked(self) -> list[Span]:
        with self._changed:
            return union(self._chunks if self._whole else (self._chunks[index] for index in self._done))

    @property
    def complete(self) -> bool:
        return self.tracked == [Span(0, self._video.duration_ms)]

    def prefer(self, spans: Iterable[Span]) -> None:
        """Track these next."""
        with self._changed:
            self._first = self._chunks_at(spans)
            self._schedule.prefer(self._first)

    def wait(self, spans: Iterable[Span] | None = None, progress: Progress = silent) -> None:
        """Until the spans and some picture are tracked, or for None until the end. Raises any failure."""
        needed = None if spans is None else self._wanted.intersection(self._chunks_at(spans))

        def ready() -> bool:
            if self.finished or needed is None:
                return self.finished
            return needed <= self._done.keys() and any(chunk.arrays for chunk in self._done.values())

        with self._changed:
            self._awaited.append(ready)
            self._changed.notify_all()
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: ready() or self._error, _REPORT_SECONDS)
                    if ready():
                        break
                    if isinstance(self._error, _Stopped):
                        raise StrokesError("Tracking was stopped: start again to go on from there.")
                    if self._error:
                        raise self._error
                    share = len(needed & self._done.keys()) / len(needed) if needed else self.share
                progress(share, self._step)
        finally:
            with self._changed:
                self._awaited.remove(ready)
        progress(1, _FOLLOWING)

    def so_far(self) -> Measurements:
        with self._changed:
            whole, chunks = self._whole, sorted(self._done.items())
        return whole or joined(chunk for _, chunk in chunks)

    def _chunks_at(self, spans: Iterable[Span]) -> list[int]:
        last = len(self._chunks) - 1
        within = (span for span in spans if span.end > 0 and span.start < self._video.duration_ms)
        ends = (
            (max(0, span.start) // CHUNK_MS, max(span.start, span.end - 1) // CHUNK_MS) for span in within
        )
        return [index for first, end in ends for index in range(min(first, last), min(end, last) + 1)]

    def _run(self) -> None:
        tracker = self._tracker
        key = repr((tracker.key, tracker.size, tracker.step_ms, CHUNK_MS))
        with Entry(self._video, key, self._check_stop) as entry:
            whole = entry.load_whole()
            self.saved = whole is not None
            if whole is None:
                self._track_missing(entry)
                if len(self._done) == len(self._chunks):
                    whole = self.so_far()
                    if not whole.arrays:
                        raise no_pictures(self._video.path)
                    self.saved = entry.save_whole(whole)
        with self._changed:
            self._whole, self.finished = whole, True
            if whole:
                self._done = {}
            self._changed.notify_all()

    def _track_missing(self, entry: Entry) -> None:
        done = entry.load_chunks(len(self._chunks))
        missing = self._wanted.difference(done)
        with self._changed:
            self._done, self._schedule, self._step = done, Schedule(missing), _FOLLOWING
            self._schedule.prefer(self._first)
            self._changed.notify_all()
        threads = [
            threading.Thread(
                target=self._guarded, args=(partial(self._work, number, kind, entry),), daemon=True
            )
            for number, kind in enumerate(workers_for(self._video, len(missing)))
        ]
        with one_core_each():
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        self._check_stop()

    def _work(self, number: int, kind: type[Worker], entry: Entry) -> None:
        def is_wanted() -> bool:
            return number != _SPARE_WORKER or not all(ready() for ready in self._awaited)

        while self._schedule:
            with self._changed:
                self._schedule.leave(number)
                self._changed.wait_for(lambda: is_wanted() or not self._schedule or self._error)
            self._check_stop()
            if not self._schedule:
                return
            with closing(kind(self._video, self._tracker)) as worker:
                while (index := self._take(number, is_wanted)) is not None:
                    chunk = worker.track(self._chunks[index], partial(self._reached, index))
                    entry.save_chunk(index, chunk)
                    with self._changed:
                        self._done[index] = chunk
                        del self._begun[index]
                        self._changed.notify_all()

    def _take(self, number: int, is_wanted: Callable[[], bool]) -> int | None:
        self._check_stop()
        with self._changed:
            if not (self._schedule and is_wanted()):
                return None
            index = self._schedule.take(number)
            self._begun[index] = 0
            return index

    def _reached(self, index: int, time_ms: int) -> None:
        self._check_stop()
        chunk = self._chunks[index]
        self._begun[index] = min(1, max(0, time_ms - chunk.start) / chunk.duration)

    def _check_stop(self) -> None:
        if self._stopping.is_set():
            raise _Stopped

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        """The first cause stops all the workers, and is raised to whoever waits."""
        with self._changed:
            self._error = self._error or error
            self._stopping.set()
            self._changed.notify_all()
