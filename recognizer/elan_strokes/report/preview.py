"""The preview: who is found and what counts as skin on a few frames, and a page to pick `skin_roi` on."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath, check_writable
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import clock
from elan_strokes.pipeline.methods import method_for
from elan_strokes.report.drawing import canvas, draw_people, draw_skin, reading_size
from elan_strokes.report.excerpts import Excerpt, read_excerpt
from elan_strokes.report.html import write_page
from elan_strokes.tracking.chunks import Arrays, Measurements
from elan_strokes.tracking.hand_tracker import HandTracker
from elan_strokes.tracking.linking import assemble
from elan_strokes.tracking.tracks import STEP_MS, Tracks
from elan_strokes.video.frames import Frame, frame_at
from elan_strokes.video.pictures import Pixels
from elan_strokes.video.region import parse_region
from elan_strokes.video.source import Video, no_pictures, open_video

MOST_MOMENTS = 8


@dataclass(frozen=True)
class _Look:
    excerpt: Excerpt
    at_wanted_time: bool
    places: Array
    """For each frame, its sample in the joined tracks."""
    rows: Arrays
    skin_table: Array


@dataclass(frozen=True)
class Sample:
    time_ms: int
    people: Pixels
    skin: Pixels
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

    Of the settings, `skin_roi` and `method` count. `times_ms` are the positions in the file to show.
    """
    check_writable(Path(path), overwrite=overwrite)
    source = open_video(Path(video))
    _check_times(source, times_ms)
    if not settings.skin_roi:  # the paper's method has no skin yet: that is what the user came to pick
        settings = replace(settings, method="adaptive")
    tracker = method_for(settings).tracker(source)
    looks = _look_around(source, tracker, sorted(set(times_ms)), progress)
    tracks = _joined([look.rows for look in looks], tracker)
    samples = [_sample(tracks, look) for look in looks]
    people = sum(not np.isnan(person.in_picture).all() for person in tracks.people)
    write_page(
        "preview",
        Path(path),
        video=source,
        settings=settings,
        people=people,
        samples=list({sample.time_ms: sample for sample in samples}.values()),
        given=_given(source, settings.skin_roi, looks) if settings.skin_roi else None,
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


def _look_around(video: Video, tracker: HandTracker, wanted: list[int], progress: Progress) -> list[_Look]:
    """Track the seconds around each wanted time, or else at even places in the video."""
    # Decoding takes most of the time, so large pictures get less. Even a listener stirs in three seconds.
    most, length_ms, every = (3, 3000, 2) if video.width * video.height > 1_000_000 else (4, 4000, 1)
    count = min(most, math.ceil(video.duration_ms / length_ms))
    middles = wanted or [video.duration_ms * (2 * index + 1) // (2 * count) for index in range(count)]
    # In a short video, several samples could fall back on one keyframe.
    early = not wanted and video.duration_ms > 120_000

    def look_at(index: int, middle_ms: int) -> _Look | None:
        excerpt = read_excerpt(video, tracker, middle_ms, length_ms, every=every, early=early)
        if excerpt is None:
            return None
        # Laid end to end, the excerpts are one short film, whose people are numbered as in a whole run.
        by = index * 2 * length_ms - excerpt.frames[0].time_ms
        frames = [Frame(frame.time_ms + by, frame.yuv) for frame in excerpt.frames]
        places = np.array([frame.time_ms // STEP_MS for frame in frames])
        view = tracker.inspect(frames)
        return _Look(excerpt, bool(wanted), places, view.rows, view.skin_table)

    looks = []
    with ThreadPoolExecutor(most) as pool:
        for done, look in enumerate(pool.map(look_at, range(len(middles)), middles), 1):
            progress(done / len(middles), "Looking at sample frames")
            looks += [look] if look else []
    if not looks and (first := look_at(0, 0)):  # a file that was cut off can claim any length
        looks = [first]
    if not looks:
        raise no_pictures(video.path)
    return looks


def _joined(rows: Sequence[Arrays], tracker: HandTracker) -> Tracks:
    arrays = {name: np.concatenate([part[name] for part in rows]) for name in rows[0]}
    return assemble(Measurements(arrays, ()), tracker.size)


def _sample(tracks: Tracks, look: _Look) -> Sample:
    seen = ~np.isnan([person.in_picture[look.places, :, 0] for person in tracks.people])
    # Without a wanted time, the frame with most faces and hands in view, as near the middle as may be.
    worth = seen.sum(axis=(0, 2)) - abs(np.linspace(-0.9, 0.9, len(look.places)))
    index = look.excerpt.nearest if look.at_wanted_time else max(look.excerpt.shown, key=worth.item)
    frame = look.excerpt.shown[index]
    found = (np.flatnonzero(seen[:, index].any(axis=1)) + 1).tolist()
    people = draw_people(frame, tracks, look.places[index])
    return Sample(frame.time_ms, people, draw_skin(frame, look.skin_table), found)


def _given(video: Video, skin_roi: str, looks: Sequence[_Look]) -> dict[str, object]:
    """The frame that the user's rectangle lies on, with the skin colours of the nearest excerpt."""
    region = parse_region(skin_roi, video)
    frame = frame_at(video, region.time_ms or 0, reading_size(video))
    nearest = min(looks, key=lambda look: abs(look.excerpt.frames[0].time_ms - frame.time_ms))
    sample = Sample(frame.time_ms, canvas(frame), draw_skin(frame, nearest.skin_table), [])
    return {"region": region, "sample": sample}
