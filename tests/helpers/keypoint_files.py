"""Keypoints of a person who moves the right wrist in each stroke and is otherwise still."""

import numpy as np

from elan_strokes.core.timeline import Span

STROKES = [
    Span(start, start + 400 + start % 300, "stroke") for start in np.cumsum([1500, 1900, 1300] * 5).tolist()
]
LENGTH_MS = 26_000


def write_keypoints(path, rate=25, clock="time_ms", offset_ms=0, unit=1.0):
    """Frames are counted if `clock` is `frame`. The strokes are `offset_ms` later in the file."""
    times = np.arange(0, LENGTH_MS + offset_ms, 1000 / rate)
    lift = sum(
        (-1) ** index * (1 - np.cos(np.pi * ((times - offset_ms - span.start) / span.duration).clip(0, 1)))
        for index, span in enumerate(STROKES)
    )
    points = {
        "right_shoulder": (60, 50),
        "left_shoulder": (110, 50),
        "right_wrist": (55 - 8 * lift, 120 - 20 * lift),
        "left_wrist": (115, 120),
    }
    jitter = np.random.default_rng(0)
    columns = [unit * (value + jitter.normal(0, 0.1, len(times))) for xy in points.values() for value in xy]
    header = ",".join([clock, *(f"{name}_{axis}" for name in points for axis in "xy")])
    stamps = np.arange(len(times)) if clock == "frame" else times
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.column_stack([stamps, *columns]), "%.8g", ",", header=header, comments="")
    return path
