"""When a video shows its frames, for files that only count them."""

from itertools import islice
from pathlib import Path

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.video.container import opened
from elan_strokes.video.packets import Demuxer

_OPENING = 16
"""The first picture is among this many packets."""


def times_of_frames(path: Path, frames: Array) -> Array:
    """In ms, for rising numbers that count from 0."""
    with opened(path) as (container, stream):
        demuxer = Demuxer(container, stream)
        period = 1000 / float(stream.average_rate) if stream.average_rate else demuxer.period
        # A phone varies its rate, so only reading the whole file tells each frame's time.
        steady = demuxer.untimed or abs(period / demuxer.period - 1) < 1e-4
        packets = islice(demuxer, _OPENING if steady else None)
        times = np.sort([packet.time for packet in packets if packet.time is not None and packet.time >= 0])
    if not steady and abs(len(times) / (frames[-1] + 1) - 1) < 0.01:
        beyond = (frames - len(times) + 1).clip(min=0)
        return np.asarray(np.interp(frames, np.arange(len(times)), times) + period * beyond)
    return np.asarray((times[0] if len(times) else 0) + demuxer.period * frames)
