"""The recording's pictures and sound, read in a thread of their own so that no decision waits for them."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span
from elan_strokes.page_parts.clips import ClipReader
from elan_strokes.pipeline.recording import Recording
from elan_strokes.review.sketch import HEIGHT, WIDTH, sketch
from elan_strokes.video.source import open_video

_PIXELS = 700_000
"""A person who fills half the picture's height is still sharp on a laptop, and frames are made in time."""
_LONGEST_MS = 2000


class Footage:
    def __init__(self, path: Path | None) -> None:
        """Without a video, the tracks are sketched."""
        self._video = video = open_video(path) if path else None
        self.width, self.height = (video.width, video.height) if video else (WIDTH, HEIGHT)
        self.shape = self.width * (video.pixel_aspect if video else 1) / self.height
        self._reader: ClipReader | None = None
        self._thread = ThreadPoolExecutor(1)

    async def clip(self, recording: Recording, span: Span) -> bytes:
        if not 0 < span.duration <= _LONGEST_MS:
            raise StrokesError("That stretch cannot be played: reload the page.")
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._read, recording, span)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._reader:
            self._reader.close()

    def _read(self, recording: Recording, span: Span) -> bytes:
        if self._video is None:
            return json.dumps(sketch(recording, span)).encode()
        if not self._reader:
            self._reader = ClipReader(
                self._video, self._video.size_within(_PIXELS), recording.offset.milliseconds
            )
        return json.dumps(self._reader.read(span)).encode()
