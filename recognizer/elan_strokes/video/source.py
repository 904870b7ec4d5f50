"""Opening a recording, and refusing what is not one."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from elan_strokes.errors import StrokesError

MAX_PIXELS = 8192 * 4320
MIN_SIDE = 16
MAX_HOURS = 24

# Formats that hold their own pictures. Playlists and the like, which name other files or URLs, are left out.
_FORMATS = (
    "asf,avi,dv,flv,gif,h264,hevc,ivf,m4v,matroska,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg,rm,wtv,yuv4mpegpipe,"
    # These are opened only to say what they are.
    "aac,aiff,flac,mp3,w64,wav,bmp_pipe,jpeg_pipe,png_pipe,tiff_pipe,webp_pipe"
)
_PACKETS_TO_FIND_A_PICTURE = 3000
_MEND = "choose a video that plays in ELAN"


@dataclass(frozen=True)
class Orientation:
    """What makes a stored picture upright, in this order."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False


@dataclass(frozen=True)
class Video:
    """A readable recording. Sizes are those of the upright picture, in stored pixels."""

    path: Path
    width: int
    height: int
    pixel_aspect: float
    """A pixel's width over its height."""
    duration_ms: int
    orientation: Orientation = Orientation()
    interlaced: bool = False

    def size_within(self, pixels: int) -> tuple[int, int]:
        """An even size with square pixels and about this area, or the video's own if that is smaller."""
        shape = self.width * self.pixel_aspect / self.height
        height = math.sqrt(min(pixels, self.width * self.height) / shape)
        return max(2, 2 * round(height * shape / 2)), max(2, 2 * round(height / 2))


def open_video(path: Path) -> Video:
    """Check that the file is a video that can be read, and describe it."""
    with opened(path) as (container, stream):
        _check_size(path, stream.width, stream.height)
        picture = _first_picture(path, container, stream)
        _check_size(path, picture.width, picture.height)
        aspect = float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)
    duration = _duration_ms(path)
    if duration > MAX_HOURS * 3_600_000:
        raise StrokesError(f"{path.name} lasts more than {MAX_HOURS} hours: cut it into shorter recordings.")
    orientation = _orientation(picture)
    width, height = picture.width, picture.height
    if orientation.transpose:
        width, height, aspect = height, width, 1 / aspect
    return Video(path, width, height, aspect, duration, orientation, picture.interlaced_frame)


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file and its main video stream. The decoder can reach nothing but this one file."""
    try:
        if not path.is_file():
            cause = "is not a file" if path.exists() else "does not exist"
            raise StrokesError(f"The video {path} {cause}: check its name, and that its drive is connected.")
        if not path.stat().st_size:
            raise StrokesError(f"{path.name} is empty: copy or download the video again.")
        file = path.open("rb", buffering=0)
    except OSError as error:
        raise unreadable(path, error) from error
    with file:
        try:
            container = av.open(
                _Nameless(file),
                mode="r",
                container_options={"format_whitelist": _FORMATS, "protocol_whitelist": "none"},
                metadata_errors="replace",
                buffer_size=1 << 18,
            )
        except av.FFmpegError as error:
            raise StrokesError(
                f"{path.name} is not a video, or is damaged or not copied in full: {_MEND}."
            ) from error
        with container:
            yield container, _main_stream(path, container)


def unreadable(path: Path, error: OSError) -> StrokesError:
    return StrokesError(
        f"Cannot read {path} ({error.strerror}): check that you may open it and that its drive is connected."
    )


class _Nameless:
    """A file without its name, which FFmpeg would take for a URL, a pattern or a hint of the format."""

    def __init__(self, file):
        self.read, self.tell, self._file = file.read, file.tell, file

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError:
            return -1


def _main_stream(path: Path, container: InputContainer) -> av.VideoStream:
    pictures = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & pictures]
    if not streams:
        content = "only sound" if container.streams.audio else "no moving picture"
        raise StrokesError(f"{path.name} holds {content}: choose the video of this recording.")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise StrokesError(f"{path.name} uses a codec that cannot be read: convert it to H.264 in MP4.")
    return max(streams, key=lambda s: (s.frames != 1, s.width * s.height))


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise StrokesError(f"{path.name} is {width}x{height}, which is more than 8K: make a smaller copy.")
    if 0 < min(width, height) < MIN_SIDE:
        raise StrokesError(f"{path.name} is {width}x{height}, too small to show a gesture: {_MEND}.")


def _first_picture(path: Path, container: InputContainer, stream: av.VideoStream) -> av.VideoFrame:
    pictures: list[av.VideoFrame] = []
    for packet in islice(container.demux(stream), _PACKETS_TO_FIND_A_PICTURE):
        try:
            pictures += packet.decode()
        except av.FFmpegError:
            continue
        if len(pictures) > 1:
            return pictures[0]
    if pictures:
        raise StrokesError(f"{path.name} is a still picture: choose a video.")
    raise StrokesError(f"{path.name} is damaged, and no picture in it can be read: {_MEND}.")


def _orientation(picture: av.VideoFrame) -> Orientation:
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Orientation()
    # The matrix shows the stored point (x, y) at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return Orientation(True, c < 0, b < 0) if abs(b) > abs(a) else Orientation(False, a < 0, d < 0)


def _duration_ms(path: Path) -> int:
    with opened(path) as (container, stream):
        if container.duration:
            return container.duration // 1000
        return round(1000 * max((p.pts or 0) * p.time_base for p in container.demux(stream)))
