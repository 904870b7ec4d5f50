"""Clips drawn from the tracks, for keypoints that have no video."""

import cv2
import numpy as np

from elan_strokes.core.timeline import Span
from elan_strokes.page_parts.clips import Clip, ClipFrame, data_url
from elan_strokes.page_parts.sound import SAMPLE_RATE
from elan_strokes.pipeline.recording import Recording
from elan_strokes.tracking.tracks import STEP_MS

WIDTH, HEIGHT = 800, 600
_PAPER, _INK = 235, (70, 70, 70)
_TRAIL = 8
"""Samples, so that a still picture shows where the hand came from."""


def sketch(recording: Recording, span: Span) -> Clip:
    """Each face is a ring, and each hand a dot with its trail."""
    offset = recording.offset.milliseconds
    first, last = ((time + offset) // STEP_MS for time in (span.start, span.end - 1))
    frames = []
    for sample in range(max(0, first), min(last + 1, len(recording.tracks))):
        picture = np.full((HEIGHT, WIDTH, 3), _PAPER, np.uint8)
        for person in recording.tracks.people:
            recent = person.in_picture[max(0, sample - _TRAIL) : sample + 1] * (WIDTH, HEIGHT)
            for part, path in enumerate(recent.swapaxes(0, 1)):
                if np.isfinite(path[-1]).all():
                    points = path[np.isfinite(path).all(axis=1)].round().astype(np.int32)
                    radius, fill = (30, 2) if part == 2 else (9, cv2.FILLED)
                    cv2.polylines(picture, [points], False, _INK, 1, cv2.LINE_AA)
                    cv2.circle(picture, points[-1].tolist(), radius, _INK, fill, cv2.LINE_AA)
        frames.append(ClipFrame(time=sample * STEP_MS - offset, picture=data_url(picture)))
    return Clip(start=span.start, end=span.end, frames=frames, sound=None, rate=SAMPLE_RATE)
