"""One video's tracks in the cache: found by the video's content, and saved chunk by chunk."""

import hashlib
import io
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np

from elan_strokes.core.timeline import Span
from elan_strokes.tracking import cache
from elan_strokes.tracking.chunks import Measurements
from elan_strokes.video.container import reading
from elan_strokes.video.source import Video

_FORMAT = 3
"""Raise this when stored files, or the frames that a video gives, change."""
SMALL_FILE = 32 << 20  # hashed on every run, in some hundredths of a second
BLOCK_BYTES = 4 << 20
_COARSEST_FILE_TIME_S = 2


class Entry:
    """Finished tracks are named by a hash of every byte of the video.

    Hashing a large file takes a while, so it runs beside the first tracking, and the hash is remembered under
    the file's stamp: its path, inode, size and times. Unfinished chunks are named by that stamp too.
    """

    def __init__(self, video: Video, tracker_key: str, check_stop: Callable[[], None]) -> None:
        """`check_stop` raises when the result is no longer wanted."""
        cache.limit()  # a mistyped limit is refused before the slow work
        self._video, self._tracker_key = video, tracker_key
        with reading(video.path):
            self._stamp, self._size = self._current_stamp(), video.path.stat().st_size
        self._check_stop = check_stop
        self._abandoned = threading.Event()
        self._hasher = ThreadPoolExecutor(1)
        self._digest = self._hasher.submit(self._hash)
        self._part = f"part-{self._key(self._digest.result() if self._size <= SMALL_FILE else self._stamp)}-"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._abandoned.set()
        self._hasher.shutdown()

    def load_whole(self) -> Measurements | None:
        if not cache.names(cache.whole_name(self._size, self._video.duration_ms, "")):
            return None
        return _unpack(cache.read(self._whole_name()))

    def load_chunks(self, count: int) -> dict[int, Measurements]:
        """Those that unfinished runs left, by their numbers."""
        names = cache.names(self._part)
        left = {index: name for index in range(count) if (name := f"{self._part}{index}") in names}
        return {index: chunk for index, name in left.items() if (chunk := _unpack(cache.read(name)))}

    def save_chunk(self, index: int, chunk: Measurements) -> None:
        if self._is_unchanged():
            cache.write(f"{self._part}{index}", _pack(chunk))
        if index % 100 == 0:
            cache.trim()

    def save_whole(self, whole: Measurements) -> bool:
        """Whether it could be kept. If not, the chunks stay."""
        name = self._whole_name()
        saved = self._is_unchanged() and cache.write(name, _pack(whole))
        if saved:
            cache.remove(self._part)
        cache.trim()
        return saved

    def _whole_name(self) -> str:
        return cache.whole_name(self._size, self._video.duration_ms, self._key(self._digest.result()))

    def _key(self, content: str) -> str:
        return _short_hash(_FORMAT, content, self._tracker_key)

    def _current_stamp(self) -> str:
        status = self._video.path.stat()
        times = (status.st_mtime_ns, status.st_ctime_ns)
        return _short_hash(str(self._video.path.absolute()), status.st_ino, status.st_size, *times)

    def _is_unchanged(self) -> bool:
        try:
            return self._current_stamp() == self._stamp
        except OSError:
            return False

    def _hash(self) -> str:
        note = f"hash-{self._stamp}"
        if known := cache.read(note):
            return known.decode()
        digest = hashlib.sha256()
        with reading(self._video.path), self._video.path.open("rb") as file:
            # A file that was written just now could be written again without a change in its times.
            settled = abs(time.time() - self._video.path.stat().st_mtime) > _COARSEST_FILE_TIME_S
            while block := file.read(BLOCK_BYTES):
                self._check_stop()
                if self._abandoned.is_set():
                    return ""
                digest.update(block)
        if settled and self._size > SMALL_FILE and self._is_unchanged():
            cache.write(note, digest.hexdigest().encode())
        return digest.hexdigest()


def _short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _pack(measured: Measurements) -> bytes:
    arrays: dict[str, Any] = {
        **{f"rows.{name}": array for name, array in measured.arrays.items()},
        "damaged": np.array([(span.start, span.end) for span in measured.damaged], np.int64),
    }
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def _unpack(content: bytes | None) -> Measurements | None:
    if content is None:
        return None
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        rows = {name.removeprefix("rows."): arrays[name] for name in arrays if name.startswith("rows.")}
        return Measurements(rows, tuple(Span(*pair) for pair in arrays["damaged"].tolist()))
