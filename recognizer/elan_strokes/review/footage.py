"""The recording's pictures and sound, read in a thread of their own so that no decision waits for them."""

import asyncio
import base64
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span
from elan_strokes.page_parts.clips import Clip, ClipReader
from elan_strokes.pipeline.recording import Recording
from elan_strokes.review.sketch import HEIGHT, WIDTH, sketch
from elan_strokes.video.source import open_video

_PIXELS = 960 * 540
"""More than a laptop's page shows of the whole picture. Larger frames could not be made in time."""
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
            return _packed(sketch(recording, span))
        if not self._reader:
            self._reader = ClipReader(
                self._video, self._video.size_within(_PIXELS), recording.offset.milliseconds
            )
        return _packed(self._reader.read(span))


def _packed(clip: Clip) -> bytes:
    """The length of a JSON header, the header, and the pictures. As text they would stall the browser."""
    pictures = [base64.b64decode((frame["picture"] or "").partition(",")[2]) for frame in clip["frames"]]
    frames = [{"time": f["time"], "size": len(p)} for f, p in zip(clip["frames"], pictures, strict=True)]
    header = json.dumps({**clip, "frames": frames}).encode()
    return b"".join([len(header).to_bytes(4, "big"), header, *pictures])
