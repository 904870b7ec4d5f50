"""The preview: who a run finds and what it takes for skin, and a page to pick a rectangle on."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath, check_writable
from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import MediaOffset, Span, clock, intersect
from elan_strokes.pipeline.corrections import corrected
from elan_strokes.pipeline.methods import method_for
from elan_strokes.pipeline.sources import Tracking
from elan_strokes.report.drawing import canvas, draw_people, draw_skin, reading_size
from elan_strokes.report.html import write_page
from elan_strokes.report.inspection import SkinRecorder
from elan_strokes.tracking.chunks import chunk_at
from elan_strokes.tracking.tracks import STEP_MS, Tracks, to_samples
from elan_strokes.video.decoder import cores
from elan_strokes.video.frames import frame_at
from elan_strokes.video.pictures import Pixels
from elan_strokes.video.region import parse_region
from elan_strokes.video.source import Video, open_video

MOST_MOMENTS = 8

_USUAL_MOMENTS = 4
_APART_MS = 4000
_TRACKED_WHOLE_MS = 65_000
"""Up to this length, the whole video takes hardly longer than its samples."""


@dataclass(frozen=True)
class Sample:
    time_ms: int
    people: Pixels
    skin: Pixels | None
    found: list[int]
    """The numbers of the people in it."""


def write_preview(
    video: AnyPath,
    path: AnyPath,
    progress: Progress = silent,
    *,
    settings: Settings = DEFAULTS,
    times_ms: Sequence[int] = (),
    overwrite: bool = False,
) -> int:
    """Write the preview page, and give the number of people found. The page contains frames of the video.

    Of the settings, those that change the tracks count. `times_ms` are the positions in the file to show.
    """
    check_writable(Path(path), overwrite=overwrite)
    source = open_video(Path(video))
    _check_times(source, times_ms)
    if not settings.skin_roi:  # the paper's method has no skin yet: that is what the user came to pick
        settings = replace(settings, method="adaptive")
    tracker = SkinRecorder(source, method_for(settings).tracker(source))
    region = parse_region(settings.skin_roi, source) if settings.skin_roi else None
    given = [region.time_ms or 0] if region else []
    stretches = _spread_over(source)
    boxed = (
        [parse_region(settings.person_box, source, "person_box").time_ms or 0] if settings.person_box else []
    )
    wanted = [*stretches, *(Span(time, time + 1) for time in (*given, *boxed, *times_ms))]
    short = source.duration_ms <= _TRACKED_WHOLE_MS
    with Tracking(source, tracker, wanted, only_first=not short) as tracking:
        tracking.wait(None, part_of(progress, 0, 0.8))
        offset = MediaOffset(settings.media_offset or 0, "as given")
        tracks, complete = corrected(tracking.recording(offset), settings).tracks, tracking.complete

    progress(0.8, "Drawing the frames")
    times = [*given, *(sorted(set(times_ms)) or _best_times(tracks, stretches))]
    with ThreadPoolExecutor(min(cores(), _USUAL_MOMENTS)) as pool:
        samples = list(pool.map(lambda time: _sample(source, tracker, tracks, time), times))
    people = sum(not np.isnan(person.in_picture).all() for person in tracks.people)
    write_page(
        "preview",
        Path(path),
        name=source.path.name,
        duration_ms=source.duration_ms,
        video=source,
        settings=settings,
        people=people,
        complete=complete,
        samples=samples,
        region=region,
    )
    return people


def _check_times(video: Video, times_ms: Sequence[int]) -> None:
    if len(times_ms) > MOST_MOMENTS:
        raise StrokesError(f"A preview shows at most {MOST_MOMENTS} moments: ask for fewer.")
    for time in times_ms:
        if not 0 <= time <= video.duration_ms:
            raise StrokesError(
                f"{video.path.name} has no frame at {clock(time)}: "
                f"give a time from 0 to {video.duration_ms / 1000} seconds."
            )


def _spread_over(video: Video) -> list[Span]:
    """Stretches at even places, each within one chunk. The first is there even in a file that was cut off."""
    count = min(_USUAL_MOMENTS, math.ceil(video.duration_ms / _APART_MS))
    parts = [Span(*pair) for pair in pairwise(video.duration_ms * n // count for n in range(count + 1))]
    places = [0, *((part.start + part.end) // 2 for part in parts[1:])]
    return [intersect([part], [chunk_at(video, at)])[0] for part, at in zip(parts, places, strict=True)]


def _best_times(tracks: Tracks, stretches: Sequence[Span]) -> list[int]:
    """In each stretch the moment with most faces and hands in view, as near its middle as may be."""
    in_view = sum((~np.isnan(person.in_picture[..., 0])).sum(axis=1) for person in tracks.people)
    times = []
    for start, end in to_samples(stretches, len(tracks)):
        samples = start + np.flatnonzero(tracks.visible[start:end])
        if len(samples):
            worth = np.take(in_view, samples) - abs(np.linspace(-0.9, 0.9, len(samples)))
            times.append(STEP_MS * int(samples[worth.argmax()]))
    return times


def _sample(video: Video, tracker: SkinRecorder, tracks: Tracks, time_ms: int) -> Sample:
    frame = frame_at(video, time_ms, reading_size(video))
    sample = min(frame.time_ms // STEP_MS, len(tracks) - 1)
    found = [n for n, person in enumerate(tracks.people, 1) if not np.isnan(person.in_picture[sample]).all()]
    table = tracker.skin_at(time_ms)
    skin = None if table is None else draw_skin(frame, table)
    return Sample(frame.time_ms, draw_people(canvas(frame), tracks, sample), skin, found)
