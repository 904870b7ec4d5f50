"""Decoding: the sound pictures of a video in order, and the stretches between them that are damaged."""

import math
import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter

import av
import cv2

from elan_strokes.core.timeline import Span
from elan_strokes.video.container import opened
from elan_strokes.video.packets import SPLICEABLE_FORMATS, Demuxer, Packet, with_lookahead
from elan_strokes.video.source import Video

_RUN_UP_MS = 1000
_LONG_RUN_UP_MS = 15_000
"""Longer than healing takes. And times that follow from the order are right only from the second keyframe."""
_HEALING_MS = 10_000  # some streams have no keyframes, and renew the picture bit by bit
_SHORTFALL_MS = 1000  # headers are often a little off
_HELD_BYTES = 64 << 20
_BLOCKS_VANISH_FROM = 1280 * 720  # shrunk for analysis, such a picture needs no deblocking
_PIXELS_IN_FLIGHT = 36_000_000  # each decoding thread holds its own pictures


@dataclass(frozen=True)
class Picture:
    time_ms: int
    image: av.VideoFrame


def cores() -> int:
    """How many cores one video may use. A program that runs several at once sets ELAN_STROKES_THREADS."""
    given = os.environ.get("ELAN_STROKES_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else cv2.getNumberOfCPUs()


def decode(
    video: Video, step_ms: int, start_ms: int, *, frugal: bool = False
) -> Generator[Picture | Span, None, None]:
    """The first picture of each cell of `step_ms`, from a little before `start_ms`, and each damaged span.

    `frugal` is for analysis: it takes the least work, on one core, and gives the same on every computer.
    """
    if not video.times_by_order:
        from_ms = start_ms - step_ms - _RUN_UP_MS
        with closing(_decode_from(video, step_ms, from_ms, frugal)) as items:
            first = next(items, None)
            # The keyframe may be damaged, or only begin to renew the picture.
            sound = isinstance(first, Picture) and first.image.key_frame and first.time_ms < start_ms
            if first and (sound or from_ms <= 0):
                yield from chain([first], items)
                return
    yield from _decode_from(video, step_ms, start_ms - step_ms - _LONG_RUN_UP_MS, frugal)


def _threads_for(video: Video) -> int:
    """More than there are cores, so that decoding goes on while the caller works on a picture."""
    pixels = video.width * video.height
    worth_sharing = cores() > 1 and pixels > 200_000
    return max(1, min(3 * cores(), 8, _PIXELS_IN_FLIGHT // pixels)) if worth_sharing else 1


def _decode_from(
    video: Video, step_ms: int, from_ms: int, frugal: bool
) -> Generator[Picture | Span, None, None]:
    with _positioned(video, from_ms) as (demuxer, stream, packets):
        decoder = _Decoder(video, demuxer, stream, frugal)
        last_ms: int | None = None
        damaged = False
        for picture in decoder.run(_from_keyframe(_choose(packets, step_ms), from_ms)):
            if picture is None:
                damaged = True
            elif picture.time_ms // step_ms > (-1 if last_ms is None else last_ms // step_ms):
                if damaged and picture.time_ms > (last_ms or 0):
                    yield Span(last_ms or 0, picture.time_ms)
                last_ms, damaged = picture.time_ms, False
                yield picture
        cut_short = (
            demuxer.format not in SPLICEABLE_FORMATS and demuxer.end < video.duration_ms - _SHORTFALL_MS
        )
        if (damaged or cut_short) and video.duration_ms > (last_ms or 0):
            yield Span(last_ms or 0, video.duration_ms)


@contextmanager
def _positioned(video: Video, time_ms: int) -> Iterator[tuple[Demuxer, av.VideoStream, Iterable[Packet]]]:
    """Packets from a keyframe before the time. A seek may land anywhere, so the landing is checked."""
    for margin_ms in (0, 3000, 30_000):
        if not video.seekable or time_ms - margin_ms <= 0:
            break
        with opened(video.path) as (container, stream):
            demuxer = Demuxer(container, stream)
            with suppress(av.FFmpegError):
                demuxer.seek(time_ms - margin_ms)
            packets = iter(demuxer)
            key = next((p for p in packets if p.data.is_keyframe and p.time is not None), None)
            if key is not None and (key.time or 0) <= time_ms:
                yield demuxer, stream, chain([key], packets)
                return
    with opened(video.path) as (container, stream):
        demuxer = Demuxer(container, stream)
        yield demuxer, stream, demuxer


def _choose(packets: Iterable[Packet], step_ms: int) -> Iterator[tuple[Packet, bool]]:
    """Each packet, and whether its frame may be the first of its cell."""
    timed = ((p, None if p.time is None or p.data.is_discard else round(p.time)) for p in packets)
    recent: deque[int | None] = deque(maxlen=16)
    for (packet, time), coming in with_lookahead(timed):
        wanted = True
        if packet.time is not None:
            own = round(packet.time)
            earlier = range(own - own % step_ms, own)
            wanted = {*recent, *map(itemgetter(1), coming)}.isdisjoint(earlier)
        yield packet, wanted
        recent.append(time)


def _from_keyframe(choices: Iterator[tuple[Packet, bool]], time_ms: int) -> Iterator[tuple[Packet, bool]]:
    """Leave out what comes before the last keyframe up to the time."""
    held: list[tuple[Packet, bool]] = []
    held_bytes, key_time = 0, -math.inf
    for packet, wanted in choices:
        if packet.data.is_keyframe and packet.time is not None and 0 < packet.time <= time_ms:
            held, held_bytes, key_time = [], 0, packet.time
        held.append((packet, wanted))
        held_bytes += packet.data.size
        if (packet.time or 0) > time_ms or held_bytes > _HELD_BYTES:
            break
    rest = chain(held, choices)
    # Frames that are stored after a keyframe but shown before it lean on frames that were left out.
    yield from (choice for choice in islice(rest, 16) if choice[0].time is None or choice[0].time >= key_time)
    yield from rest


class _Decoder:
    """Gives pictures in the order shown, and None where any are lost or spoilt."""

    def __init__(self, video: Video, demuxer: Demuxer, stream: av.VideoStream, frugal: bool) -> None:
        self._codec, self._period = stream.codec_context, demuxer.period
        self._threads = 1 if frugal else _threads_for(video)
        if frugal and video.width * video.height >= _BLOCKS_VANISH_FROM:
            # Only in frames that no other leans on, or the error would grow and look like motion.
            self._codec.options = {"skip_loop_filter": "noref"}
        self._codec.thread_type, self._codec.thread_count = "AUTO", self._threads
        self._reordered = video.times_by_order
        # Two fields may come as two packets, of which neither can be left out.
        self._may_skip = not self._reordered and not video.interlaced
        self._slots: deque[float] = deque()
        self._awaited: set[int] = set()
        self._time = -self._period

    def run(self, choices: Iterable[tuple[Packet, bool]]) -> Iterator[Picture | None]:
        spoilt_from: int | None = None  # a packet's number; what follows is spoilt until a keyframe
        spoilt_at = 0.0
        # The picture in which damage begins often decodes without complaint, so each waits for the next.
        waiting: Picture | None = None
        for number, packet, image in self._images(choices):
            if packet is None or image is None or image.is_corrupt:
                spoilt_from, spoilt_at = max(number, spoilt_from or 0), self._time
                waiting = None
                yield None
                continue
            self._time = self._time_of(number, packet, image)
            if spoilt_from is not None:
                renewed = image.key_frame and number >= spoilt_from
                if not renewed and self._time < spoilt_at + _HEALING_MS:
                    continue
                spoilt_from = None
            if waiting:
                yield waiting
            waiting = Picture(round(self._time), image)
        if waiting:
            yield waiting

    def _images(
        self, choices: Iterable[tuple[Packet, bool]]
    ) -> Iterator[tuple[int, Packet | None, av.VideoFrame | None]]:
        """Each image with its packet and that packet's number, or the number from which there is trouble."""
        sent: dict[int, Packet] = {}
        losses: deque[int] = deque()
        intra_only = self._codec.codec.intra_only
        for number, (packet, wanted) in enumerate(chain(choices, [(None, True)])):
            if packet is not None:
                if packet.after_loss:
                    losses.append(number)
                if not wanted and intra_only:
                    continue
                if self._reordered:
                    self._slots.append(packet.time or 0)
                    self._awaited.add(number)
                self._codec.skip_frame = "NONREF" if self._may_skip and not wanted else "DEFAULT"
                # The decoder hands the timestamp on to the image, so it can serve as a name.
                packet.data.pts, sent[number] = number, packet
                if len(sent) > 64:
                    del sent[next(iter(sent))]
            try:
                images = self._codec.decode(packet.data if packet else None)
            except av.FFmpegError:
                yield number - self._threads + 1, None, None  # with threads, an error comes this late
                continue
            for image in images:
                name = number if image.pts is None else image.pts
                while losses and losses[0] <= name:
                    yield losses.popleft(), None, None
                if name in sent:
                    yield name, sent[name], image

    def _time_of(self, number: int, packet: Packet, image: av.VideoFrame) -> float:
        if packet.time is None:
            return self._time + self._period
        if not self._reordered or number not in self._awaited:
            return packet.time
        # Images come out in the order shown, so each takes the earliest free time. Lost ones use up theirs.
        overdue = number if image.key_frame else number - 16
        settled = {other for other in self._awaited if other < overdue} | {number}
        self._awaited -= settled
        return [self._slots.popleft() for _ in settled][-1]
