"""Opening a media file so that the decoder can reach nothing else."""

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from elan_strokes.core.errors import StrokesError

# Formats that hold their own pictures. Playlists and the like, which name other files or URLs, are left out.
_VIDEO_FORMATS = (
    "asf,avi,dv,flv,gif,h264,hevc,ivf,m4v,matroska,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg,rm,wtv,yuv4mpegpipe"
)
# These are opened only to tell the user what they are.
_OTHER_FORMATS = "aac,aiff,flac,mp3,w64,wav,bmp_pipe,jpeg_pipe,png_pipe,tiff_pipe,webp_pipe"
_OPTIONS = {
    "format_whitelist": f"{_VIDEO_FORMATS},{_OTHER_FORMATS}",
    "protocol_whitelist": "none",
    # Read an AVI by its index. Otherwise frames are counted, and all that follows damage comes too early.
    "fflags": "+sortdts",
}
# Before version 19, PyAV fails on a title that is not UTF-8 unless it is told otherwise.
_LENIENT_TITLES: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file and its main video stream."""
    check_readable(path)
    with reading(path):
        file = path.open("rb", buffering=0)
    with file:
        try:
            container = av.open(_Bytes(path, file), "r", container_options=_OPTIONS, **_LENIENT_TITLES)
        except av.FFmpegError as error:
            raise StrokesError(
                f"{path.name} is not a video, or is damaged or not copied in full: "
                "choose a video that plays in ELAN."
            ) from error
        with container:
            yield container, _main_stream(path, container)


class _Bytes:
    """The file for FFmpeg, which on its own would take a drive's passing fault for damage in the video."""

    def __init__(self, path: Path, file: io.RawIOBase) -> None:
        # Some formats are known by their suffix alone.
        self.name = f"video{path.suffix}" if path.suffix.isascii() else "video"
        self._path, self._file, self._failed = path, file, False

    def read(self, size: int) -> bytes:
        if self._failed:  # PyAV passes one error on, and would print any other
            return b""
        try:
            return self._file.read(size) or b""
        except OSError as error:
            self._failed = True
            raise _unreadable(self._path, error) from error

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError as error:
            if error.errno == errno.EINVAL:  # a damaged index can point anywhere
                return -1
            raise _unreadable(self._path, error) from error

    def tell(self) -> int:
        return self._file.tell()


def check_readable(path: Path) -> None:
    with reading(path):
        if not path.is_file():
            cause = "is not a file" if path.exists() else "does not exist"
            raise StrokesError(f"The video {path} {cause}: check its name, and that its drive is connected.")
        with path.open("rb") as file:
            if not file.read(1):
                raise StrokesError(f"{path.name} is empty: copy or download the video again.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Explain a failure to read the video's bytes."""
    try:
        yield
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: OSError) -> StrokesError:
    return StrokesError(
        f"Cannot read {path} ({error.strerror}): check that you may open it, and that its drive is there."
    )


def _main_stream(path: Path, container: InputContainer) -> av.VideoStream:
    cover_art = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & cover_art]
    if not streams:
        content = "only sound" if container.streams.audio else "no moving picture"
        raise StrokesError(f"{path.name} holds {content}: choose the video of this recording.")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise StrokesError(f"{path.name} uses a codec that cannot be read: convert it to H.264 in MP4.")
    # Some programs store cover art as a plain stream of one picture.
    photographs = ("mjpeg", "png", "bmp")
    return max(streams, key=lambda s: (s.frames != 1, s.codec_context.name not in photographs, _area(s)))


def _area(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height
