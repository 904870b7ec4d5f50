"""Stretches of a video as pictures and plain sound, which every browser shows at the right times."""

import base64
from collections.abc import Generator
from typing import TypedDict

import cv2

from elan_strokes.core.timeline import Span
from elan_strokes.page_parts.sound import SAMPLE_RATE, read_sound
from elan_strokes.video.decoder import Picture, decode
from elan_strokes.video.frames import Frame
from elan_strokes.video.pictures import Pixels, Shrinker
from elan_strokes.video.source import Video

_JPEG_QUALITY = 82
_READ_ON_MS = 4000
"""Up to this far ahead, decoding on is quicker than going back to a keyframe."""


class ClipFrame(TypedDict):
    time: int
    picture: str | None
    """A data URL, or None from where the video is damaged."""


class Clip(TypedDict):
    """What `unpackClip` in clip_player.js takes. Times are on the annotation timeline."""

    start: int
    end: int
    frames: list[ClipFrame]
    sound: str | None
    """16-bit samples, in base64."""
    rate: int


def data_url(picture: Pixels, quality: int = _JPEG_QUALITY) -> str:
    """An RGB picture, for an `img`."""
    bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    _, data = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return f"data:image/jpeg;base64,{base64.b64encode(data.tobytes()).decode()}"


class ClipReader:
    """Reads clips for one thread. It keeps its place, so a clip that follows the last one comes quickly."""

    def __init__(self, video: Video, size: tuple[int, int], offset_ms: int = 0, step_ms: int = 1) -> None:
        """With a `step_ms` above 1, only the first frame of each such step is given."""
        self._video, self._offset, self._step = video, offset_ms, step_ms
        self._shrink = Shrinker(video, size)
        self._items: Generator[Picture | Span, None, None] | None = None
        self._shown: Picture | Span | None = None
        self._coming: Picture | Span | None = None
        self._position: int | None = None

    def read(self, span: Span, *, sound: bool = True) -> Clip:
        """The frame that shows at the span's start, and all that begin within it."""
        start, end = span.start + self._offset, span.end + self._offset
        position, self._position = self._position, None  # after a failure, reading begins anew
        if position is None or not 0 <= start - position <= _READ_ON_MS:
            self.close()
            self._items = decode(self._video, self._step, max(0, min(start, self._video.duration_ms)))
            self._coming = next(self._items, None)
        frames = []
        while self._coming is not None and _begins(self._coming) <= start:
            self._advance()
        if self._shown is not None:
            frames.append(self._frame(self._shown))
        while self._coming is not None and _begins(self._coming) < end:
            frames.append(self._frame(self._advance()))
        self._position = end
        samples = read_sound(self._video, Span(start, end)) if sound else None
        encoded = None if samples is None else base64.b64encode(samples.astype("<i2").tobytes()).decode()
        return Clip(start=span.start, end=span.end, frames=frames, sound=encoded, rate=SAMPLE_RATE)

    def close(self) -> None:
        if self._items is not None:
            self._items.close()
        self._items = self._shown = self._coming = self._position = None

    def _advance(self) -> Picture | Span:
        assert self._items is not None and self._coming is not None
        shown = self._shown = self._coming
        self._coming = next(self._items, None)
        return shown

    def _frame(self, item: Picture | Span) -> ClipFrame:
        picture = None if isinstance(item, Span) else data_url(Frame(0, self._shrink(item.image)).rgb())
        return ClipFrame(time=_begins(item) - self._offset, picture=picture)


def _begins(item: Picture | Span) -> int:
    """Damage is counted from the last sound picture, which keeps its own moment."""
    return item.time_ms if isinstance(item, Picture) else item.start + 1
