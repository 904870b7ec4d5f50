"""A video's sound, on the same clock as its frames."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from elan_strokes.core.timeline import Span
from elan_strokes.video.container import opened
from elan_strokes.video.source import Video

SAMPLE_RATE = 24_000
"""Enough for speech, and a whole number of samples to the millisecond."""

_PER_MS = SAMPLE_RATE // 1000
_SEEK_BEFORE_MS = 1500  # sound is stored up to a second away from its picture
_RUN_UP_MS = 200  # a decoder needs the packets before the wanted one
_SPLICE_MS = 1000
_DRIFT_MS = 20  # containers round their timestamps


def read_sound(video: Video, span: Span) -> NDArray[np.int16] | None:
    """Mono samples for this stretch of the file, silent where it has none. None for a video without sound."""
    with opened(video.path) as (container, _):
        streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
        if not streams:
            return None
        samples = np.zeros(span.duration * _PER_MS, np.int16)
        resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE)
        place = None
        # Damaged sound falls silent: the pictures are what is being judged.
        with suppress(av.FFmpegError, ValueError):
            for time, packet in _packets(video, container, streams[0], span):
                due = round((time - span.start) * _PER_MS)
                place = due if place is None or abs(due - place) > _DRIFT_MS * _PER_MS else place
                for piece in (p for frame in streams[0].decode(packet) for p in resampler.resample(frame)):
                    values = piece.to_ndarray()[0][max(0, -place) : max(0, len(samples) - place)]
                    samples[max(0, place) :][: len(values)] = values
                    place += piece.samples
        return samples


def _packets(
    video: Video, container: InputContainer, stream: av.AudioStream, span: Span
) -> Iterator[tuple[float, "av.Packet[Any]"]]:
    zero, tick = (container.start_time or 0) / 1000, 1000 * float(stream.time_base or 0)
    if video.seekable and span.start > _SEEK_BEFORE_MS:
        container.seek(round(1000 * (span.start + zero - _SEEK_BEFORE_MS)))
    due = None
    for packet in container.demux(stream):
        time = due if packet.pts is None else packet.pts * tick - zero
        if time is None or not packet.size:
            continue
        if not video.seekable and due is not None and abs(time - due) > _SPLICE_MS:
            zero, time = zero + time - due, due  # files joined end to end, whose clock starts anew
        due = time + (packet.duration or 0) * tick
        if time > span.end + _RUN_UP_MS:
            return
        if due > span.start - _RUN_UP_MS:
            yield time, packet
