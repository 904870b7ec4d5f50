"""One video's tracks in the cache: found by the video's content, and saved chunk by chunk."""

import hashlib
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from elan_strokes.core.progress import Progress
from elan_strokes.core.timeline import Span
from elan_strokes.tracking import cache
from elan_strokes.video.container import reading
from elan_strokes.video.source import Video

Arrays = dict[str, NDArray[Any]]

_FORMAT = 2
"""Raise this when stored files, or the frames that a video gives, change."""
SMALL_FILE = 32 << 20  # hashed on every run, in some hundredths of a second
BLOCK_BYTES = 4 << 20
_COARSEST_FILE_TIME_S = 2


@dataclass(frozen=True)
class Chunk:
    """A tracker's rows up to the frame at `end_ms`."""

    rows: Arrays
    damaged: tuple[Span, ...]
    end_ms: int


class Entry:
    """Finished tracks are named by a hash of every byte of the video.

    Hashing a large file takes a while, so it runs beside the first tracking, and the hash is remembered under
    the file's stamp: its path, inode, size and times. Unfinished chunks are named by that stamp too.
    """

    def __init__(self, video: Video, tracker_key: str) -> None:
        cache.limit()  # a mistyped limit is refused before the slow work
        self._video, self._tracker_key = video, tracker_key
        with reading(video.path):
            self._stamp, self._size = self._current_stamp(), video.path.stat().st_size
        self._hashed_bytes = 0
        self._abandoned = threading.Event()
        self._hasher = ThreadPoolExecutor(1)
        self._digest = self._hasher.submit(self._hash)
        self._part = f"part-{self._key(self._digest.result() if self._size <= SMALL_FILE else self._stamp)}-"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._abandoned.set()
        self._hasher.shutdown()

    def load_whole(self, progress: Progress) -> Chunk | None:
        if not cache.holds_any(cache.whole_name(self._size, self._video.duration_ms, "")):
            return None
        return _unpack(cache.read(self._whole_name(progress)))

    def load_chunks(self) -> list[Chunk]:
        """The chunks that an unfinished run left, up to the first that is missing."""
        chunks: list[Chunk] = []
        while chunk := _unpack(cache.read(f"{self._part}{len(chunks)}")):
            chunks.append(chunk)
        return chunks

    def save_chunk(self, index: int, chunk: Chunk) -> None:
        if self._is_unchanged():
            cache.write(f"{self._part}{index}", _pack(chunk))
        if index % 100 == 0:
            cache.trim()

    def save_whole(self, whole: Chunk, progress: Progress) -> None:
        name = self._whole_name(progress)
        cache.remove(self._part)  # first, since the disk may have no room for both
        if self._is_unchanged():
            cache.write(name, _pack(whole))
        cache.trim()

    def _whole_name(self, progress: Progress) -> str:
        while not wait([self._digest], 0.2).done:
            progress(self._hashed_bytes / self._size, "Recognising the video")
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
                if self._abandoned.is_set():
                    return ""
                digest.update(block)
                self._hashed_bytes += len(block)
        if settled and self._size > SMALL_FILE and self._is_unchanged():
            cache.write(note, digest.hexdigest().encode())
        return digest.hexdigest()


def _short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _pack(chunk: Chunk) -> bytes:
    arrays: dict[str, Any] = {
        **{f"rows.{name}": array for name, array in chunk.rows.items()},
        "damaged": np.array([(span.start, span.end) for span in chunk.damaged], np.int64),
        "end": chunk.end_ms,
    }
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def _unpack(content: bytes | None) -> Chunk | None:
    if content is None:
        return None
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        rows = {name.removeprefix("rows."): arrays[name] for name in arrays if name.startswith("rows.")}
        return Chunk(rows, tuple(Span(*pair) for pair in arrays["damaged"].tolist()), int(arrays["end"]))
