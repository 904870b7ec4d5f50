"""When a video shows its frames, for files that only count them."""

from pathlib import Path

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.video.container import opened
from elan_strokes.video.packets import Demuxer

_SAME_COUNT = 0.01
"""A tool may drop a frame or two at the end."""


def times_of_frames(path: Path, frames: Array) -> Array:
    """In ms, for rising numbers that count from 0. A phone varies its rate, so each frame's own is read."""
    with opened(path) as (container, stream):
        demuxer = Demuxer(container, stream)
        times = np.sort([packet.time for packet in demuxer if packet.time is not None and packet.time > -1])
    if abs(len(times) / (frames[-1] + 1) - 1) < _SAME_COUNT:
        beyond = (frames - len(times) + 1).clip(min=0)
        return np.asarray(np.interp(frames, np.arange(len(times)), times) + demuxer.period * beyond)
    # The numbers cover only a part, or the file stamps fields, or not every frame.
    return np.asarray((times[0] if len(times) else 0) + demuxer.period * frames)
