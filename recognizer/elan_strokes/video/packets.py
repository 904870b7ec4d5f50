"""The compressed frames of a video, each with its time on the player's clock.

Time zero is the start of the container's earliest stream. Nothing here decodes.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import fmean, median
from typing import Any, NamedTuple, TypeVar

import av
from av.container import InputContainer

SPLICEABLE_FORMATS = ("mpeg", "mpegts")
"""Files of these formats can be joined end to end, so their clock may start anew anywhere."""

_INDEXED_FORMATS = ("mov", "avi")
_LOOKAHEAD = 16  # frames are never reordered further
_STRAY_MS = 1000
_SPLICE_MS = 60_000
SAMPLED_FROM_BYTES = 16 << 20
_PADDING_BYTES = 4096
_FAILURES_IN_A_ROW = 1000


_Item = TypeVar("_Item")


class Packet(NamedTuple):
    data: "av.Packet[Any]"
    time: float | None
    """When the frame is shown, in ms."""
    after_loss: bool
    """Whether frames are missing just before it, as opposed to a pause in a variable frame rate."""


class _Stamped(NamedTuple):
    """A packet with the times that the file gives it."""

    data: "av.Packet[Any]"
    time: float | None
    decode_time: float | None
    hole: float
    """How many bytes before it belong to no packet."""


class Demuxer:
    """Reads the packets of one stream from where the container stands."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container, self._stream = container, stream
        self.format = container.format.name.split(",")[0]
        self.zero = (container.start_time or 0) / 1000
        self.period = 1000 / float(stream.guessed_rate or 25)
        # These formats store when a frame is decoded, and not when it is shown.
        self.untimed = self.format in ("avi", "h264", "hevc", "m4v")
        self.end = 0.0
        """The end of all that was read so far, sound included."""

    def __iter__(self) -> Iterator[Packet]:
        previous: float | None = None
        shift, lost = 0.0, False
        for packet, coming in with_lookahead(self._stamped()):
            if packet.data.is_corrupt or self._is_stray(packet, previous, coming):
                lost = True
                continue
            if previous is not None and packet.decode_time is not None:
                step = packet.decode_time - previous
                if step < -_STRAY_MS or step > 2.5 * self.period:
                    missing = step > 0 and self._is_loss(step, [packet, *coming])
                    lost |= missing
                    if self.format in SPLICEABLE_FORMATS and not missing and not 0 < step <= _SPLICE_MS:
                        shift += self.period - step
            if packet.decode_time is not None:
                previous = packet.decode_time
            elif previous is not None and self.format == "mpeg":
                previous += self.period  # a program stream need not stamp every frame
            yield Packet(packet.data, None if packet.time is None else packet.time + shift, lost)
            lost = False

    def seek(self, time_ms: float) -> None:
        self._container.seek(round((time_ms + self.zero) / 1000 / self._tick), stream=self._stream)

    def declared_ms(self) -> float | None:
        """The length according to the header, where that is more than a guess."""
        if self.format == "avi" and self._stream.frames:
            return max(1000 * self._stream.frames * self._tick, (self._container.duration or 0) / 1000)
        if not self._container.duration or self.format in ("h264", "hevc", "m4v", "mpegvideo"):
            return None
        counts_from_zero = self.format in ("matroska", "nut", "asf")
        return self._container.duration / 1000 - (self.zero if counts_from_zero else 0)

    def runs_steadily(self) -> bool:
        """Whether the clock, sampled across the file, shows no splice. This moves the reading position."""
        if (self._container.size or 0) < SAMPLED_FROM_BYTES:
            return False  # reading it all is quick, and surer
        times = []
        for index in range(16):
            position = (self._container.size or 0) * index // 16
            self._container.seek(position, unsupported_byte_offset=True)
            times.append(next((p.decode_time for p in self._stamped() if p.decode_time is not None), None))
        known = [time for time in (*times, self.declared_ms()) if time is not None]
        steps = [later - earlier for earlier, later in pairwise(known)]
        return bool(steps) and min(steps) >= 0 and max(steps) < _SPLICE_MS + 2 * median(steps)

    @property
    def _tick(self) -> float:
        return float(self._stream.time_base or 0)

    def _stamped(self) -> Iterator[_Stamped]:
        holes, counted = _Holes(), 0.0
        for data in self._raw():
            tick = 1000 * float(data.time_base)
            shown, decoded = (None if t is None else t * tick - self.zero for t in (data.pts, data.dts))
            if data.stream_index == self._stream.index:
                if self.untimed:
                    shown = decoded = counted if decoded is None else decoded
                    counted = decoded + self.period
                elif self.format == "mpeg" and shown and decoded and not 0 <= shown - decoded <= _STRAY_MS:
                    shown = None  # FFmpeg guessed it from a later frame, across a splice or damage
                yield _Stamped(data, shown, decoded, holes.before(data))
            else:
                holes.note_other(data)
            if data.stream.type != "data":  # a timecode track is one packet that spans the whole recording
                self.end = max(self.end, (shown or decoded or 0) + (data.duration or 0) * tick)

    def _raw(self) -> "Iterator[av.Packet[Any]]":
        failures = 0
        while failures < _FAILURES_IN_A_ROW:
            try:
                for data in self._container.demux():
                    if data.size:
                        failures = 0
                        yield data
                return
            except (av.FFmpegError, IndexError):  # the latter when damage looks like a new stream
                failures += 1

    def _is_loss(self, pause_ms: float, packets: list[_Stamped]) -> bool:
        """Without an index, FFmpeg passes over damage silently. It shows as a pause that takes up room."""
        if self.format in _INDEXED_FORMATS:
            return False
        if self.format == "mpeg" and pause_ms <= _SPLICE_MS:
            return True  # a program stream has a constant rate
        room_for_frames = fmean(packet.data.size for packet in packets) * pause_ms / self.period
        # A transport stream goes on sending its clock during a pause.
        ticking = self.format == "mpegts" and pause_ms <= _SPLICE_MS
        padding = _PADDING_BYTES + (15 * pause_ms if ticking else 0)
        return max(packet.hole for packet in packets) > max(padding, room_for_frames / 10)

    def _is_stray(self, packet: _Stamped, previous: float | None, coming: deque[_Stamped]) -> bool:
        """Whether a damaged timestamp leaps away from those before it, and those after it do not follow."""
        if self.format in _INDEXED_FORMATS or previous is None:
            return False
        time = packet.time or previous
        ahead = time > previous + _STRAY_MS
        behind = packet.decode_time is not None and packet.decode_time < previous - _STRAY_MS
        if not (ahead or behind):
            return False
        later = [other.time for other in coming if other.time is not None]
        if len(later) < _LOOKAHEAD // 2:
            return False
        going_on = median(later[-5:])
        return time > going_on + _STRAY_MS if ahead else going_on > previous


class _Holes:
    """Counts the bytes between video packets that no packet accounts for."""

    def __init__(self) -> None:
        self._position, self._accounted = math.inf, 0
        # Position and size. Sound can be delivered ahead of pictures that lie before it in the file.
        self._others: deque[tuple[int, int]] = deque()

    def note_other(self, data: "av.Packet[Any]") -> None:
        position = data.pos if data.pos is not None else self._others[-1][0] if self._others else 0
        self._others.append((position, data.size))

    def before(self, data: "av.Packet[Any]") -> float:
        hole = 0.0
        if data.pos is not None and data.pos != self._position:
            while self._others and self._others[0][0] < data.pos:
                self._accounted += self._others.popleft()[1]
            hole = max(0, data.pos - self._position - 1.2 * self._accounted)
            self._position, self._accounted = data.pos, 0
        self._accounted += data.size
        return hole


def with_lookahead(packets: Iterable[_Item]) -> Iterator[tuple[_Item, deque[_Item]]]:
    """Each packet with those that come next."""
    window: deque[_Item] = deque()
    for packet in packets:
        window.append(packet)
        if len(window) > _LOOKAHEAD:
            yield window.popleft(), window
    while window:
        yield window.popleft(), window
