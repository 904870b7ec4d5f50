"""Describing a recording, and refusing what is not one."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

import av
import av.filter
import numpy as np
from av.container import InputContainer

from elan_strokes.core.errors import StrokesError
from elan_strokes.video.container import opened
from elan_strokes.video.packets import SPLICEABLE_FORMATS, Demuxer

MAX_PIXELS = 8192 * 4320
MIN_SIDE = 16
MAX_HOURS = 24

_PACKETS_TO_FIND_A_PICTURE = 3000
_LATER_SIDE_DATA = range(7, 64)  # by FFmpeg's numbers, in which the display matrix is 6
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
    seekable: bool = True
    """If not, a later part is reached by reading all that comes before."""
    times_by_order: bool = False
    """Whether frames are stored out of order, and without the times at which they are shown."""
    spliceable: bool = False
    """Whether its clock may start anew somewhere, which only reading all of it is sure to show."""
    frame_ms: float = 40
    """The usual time from one frame to the next."""

    def size_within(self, pixels: int) -> tuple[int, int]:
        """An even size with square pixels and about this area, or the video's own if that is smaller."""
        shape = self.width * self.pixel_aspect / self.height
        height = math.sqrt(min(pixels, self.width * self.height) / shape)
        return max(2, 2 * round(height * shape / 2)), max(2, 2 * round(height / 2))


def open_video(path: Path) -> Video:
    """Check that the file is a video that can be read, and describe it."""
    with opened(path) as (container, stream):
        _check_size(path, stream.codec_context.width, stream.codec_context.height)
        picture = _first_picture(path, container, stream)
        _check_size(path, picture.width, picture.height)
        aspect = float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)
        rate = float(stream.guessed_rate or 25)
        demuxer = Demuxer(container, stream)
        by_order = demuxer.untimed and stream.codec_context.has_b_frames
        declared = _declared_ms(demuxer)
    duration = declared or _measured_ms(path)
    if duration > MAX_HOURS * 3_600_000:
        raise StrokesError(f"{path.name} lasts more than {MAX_HOURS} hours: cut it into shorter recordings.")
    orientation = _orientation(picture)
    width, height = picture.width, picture.height
    if orientation.transpose:
        width, height, aspect = height, width, 1 / aspect
    return Video(
        path,
        width,
        height,
        aspect,
        duration,
        orientation,
        picture.interlaced_frame,
        seekable=bool(declared),
        times_by_order=by_order,
        spliceable=demuxer.format in SPLICEABLE_FORMATS,
        frame_ms=1000 / rate,
    )


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise StrokesError(f"{path.name} is {width}x{height}, which is more than 8K: make a smaller copy.")
    if 0 < min(width, height) < MIN_SIDE:
        raise StrokesError(f"{path.name} is {width}x{height}, too small to show a gesture: {_MEND}.")


def _first_picture(path: Path, container: InputContainer, stream: av.VideoStream) -> av.VideoFrame:
    pictures: list[av.VideoFrame] = []
    stream.codec_context.thread_count = 1
    packets = (packet.data for packet in Demuxer(container, stream))
    for packet in chain(islice(packets, _PACKETS_TO_FIND_A_PICTURE), [None]):
        try:
            pictures += stream.decode(packet)
        except av.FFmpegError:
            continue
        if len(pictures) > 1:
            return pictures[0]
    if pictures:
        raise StrokesError(f"{path.name} is a still picture: choose a video.")
    raise no_pictures(path)


def no_pictures(path: Path) -> StrokesError:
    return StrokesError(f"{path.name} is damaged, and no moving picture in it can be read: {_MEND}.")


def _orientation(picture: av.VideoFrame) -> Orientation:
    matrix = _without_new_side_data(picture).side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Orientation()
    # The matrix shows the stored point (x, y) at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return Orientation(True, c < 0, b < 0) if abs(b) > abs(a) else Orientation(False, a < 0, d < 0)


def _without_new_side_data(picture: av.VideoFrame) -> av.VideoFrame:
    """PyAV before 18.1.1, which older Macs get, fails on any kind of side data that it has no name for."""
    graph = av.filter.Graph()
    removers = [graph.add("sidedata", mode="delete", type=str(kind)) for kind in _LATER_SIDE_DATA]
    source = graph.add_buffer(None, picture.width, picture.height, picture.format, time_base=Fraction(1))
    graph.link_nodes(source, *removers, graph.add("buffersink")).configure()
    graph.vpush(picture)
    return graph.vpull()


def _declared_ms(demuxer: Demuxer) -> int | None:
    """The length that the file declares, if that can be trusted."""
    declared = demuxer.declared_ms()
    # A recorder that never finished its header can leave any number there.
    if declared is None or not 0 < declared <= MAX_HOURS * 3_600_000:
        return None
    return round(declared) if demuxer.format not in SPLICEABLE_FORMATS or demuxer.runs_steadily() else None


def _measured_ms(path: Path) -> int:
    with opened(path) as (container, stream):
        demuxer = Demuxer(container, stream)
        shown = end = 0.0
        for packet in demuxer:
            shown = shown + demuxer.period if packet.time is None else packet.time
            end = max(end, shown + demuxer.period)
            if end > MAX_HOURS * 3_600_000:
                break
        return max(1, round(end))
