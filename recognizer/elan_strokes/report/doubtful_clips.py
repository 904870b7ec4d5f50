"""Short silent clips of the proposals that most need a look."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np

from elan_strokes.core.results import Stroke
from elan_strokes.core.timeline import Span
from elan_strokes.page_parts.clips import ClipReader
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.subject import Subject
from elan_strokes.tracking.tracks import HANDS, SIDES, STEP_MS
from elan_strokes.video.decoder import cores
from elan_strokes.video.source import Video

MOST_CLIPS = 16
"""In one report. With the limits below they take about 5 MB, so that it can still be mailed."""

_PIXELS = 110_000
_FRAME_MS = 80
_AROUND_MS = 400
_LONGEST_MS = 4000
_MOST_READERS = 4


def doubtful_clips(
    video: Video, recording: Recording, subject: Subject, strokes: Sequence[Stroke], most: int
) -> dict[int, dict[str, object]]:
    """By the proposal's start: what `unpackClip` takes, and for each frame where the followed hands are."""
    offset, person = recording.offset.milliseconds, recording.tracks.people[subject.person - 1]

    def read(stroke: Stroke) -> dict[str, object]:
        start = max(recording.extent.start, stroke.start - _AROUND_MS)
        span = Span(start, min(stroke.end + _AROUND_MS, start + _LONGEST_MS, recording.extent.end))
        with closing(ClipReader(video, video.size_within(_PIXELS), offset, _FRAME_MS)) as reader:
            clip = reader.read(span, sound=False)
        samples = [(frame["time"] + offset) // STEP_MS for frame in clip["frames"]]
        places = person.in_picture.take(samples, axis=0, mode="clip").astype(float).round(3)
        hands = {
            HANDS[side]: [None if np.isnan(place).any() else place.tolist() for place in places[:, side]]
            for side in SIDES[subject.hand]
        }
        return {**clip, "hands": hands}

    proposals = (stroke for stroke in strokes if stroke.confidence is not None)
    doubtful = sorted(proposals, key=lambda stroke: stroke.confidence or 0)[:most]
    with ThreadPoolExecutor(min(cores(), _MOST_READERS)) as pool:
        return {stroke.start: clip for stroke, clip in zip(doubtful, pool.map(read, doubtful), strict=True)}
