"""The preview: who is found and what counts as skin on a few frames, and a page to pick `skin_roi` on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from elan_strokes.arrays import Array
from elan_strokes.errors import StrokesError
from elan_strokes.files import check_writable
from elan_strokes.pipeline.recording import tracker_for
from elan_strokes.progress import Progress, silent
from elan_strokes.report.drawing import canvas, draw_people, draw_skin, reading_size
from elan_strokes.report.excerpts import Excerpt, read_excerpt, skin_colours
from elan_strokes.report.html import write_page
from elan_strokes.settings import Settings
from elan_strokes.timeline import clock
from elan_strokes.tracking.adaptive import AdaptiveTracker
from elan_strokes.tracking.run import Measurements
from elan_strokes.tracking.tracks import STEP_MS, Tracks, assemble
from elan_strokes.video.frames import Frame, frame_at
from elan_strokes.video.pictures import Pixels
from elan_strokes.video.region import parse_region
from elan_strokes.video.source import Video, no_pictures, open_video

MOST_MOMENTS = 8

_DEFAULTS = Settings()
_EXCERPT_MS = 4000
"""Long enough for a listener to stir."""


@dataclass(frozen=True)
class Sample:
    time_ms: int
    people: Pixels
    skin: Pixels
    found: list[int]
    """The numbers of the people in it."""


def write_preview(
    video: str | PathLike[str],
    path: str | PathLike[str],
    progress: Progress = silent,
    *,
    settings: Settings = _DEFAULTS,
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
    tracker = tracker_for(source, settings)
    excerpts, wanted = [], []
    middles = sorted(set(times_ms)) or _spread(source)
    for done, middle in enumerate(middles):
        progress(done / len(middles), "Looking at sample frames")
        if excerpt := read_excerpt(source, tracker, middle, _EXCERPT_MS):
            excerpts.append(excerpt)
            wanted.append(middle if times_ms else None)
    if not excerpts:  # a file that was cut off can claim any length
        excerpts, wanted = list(filter(None, [read_excerpt(source, tracker, 0, _EXCERPT_MS)])), [None]
    if not excerpts:
        raise no_pictures(source.path)
    tables = [skin_colours(tracker, excerpt) for excerpt in excerpts]
    tracks, places = _track_as_one(tracker, excerpts)
    samples = [_sample(tracks, *parts) for parts in zip(excerpts, places, tables, wanted, strict=True)]
    people = sum(not np.isnan(person.in_picture).all() for person in tracks.people)
    write_page(
        "preview",
        Path(path),
        video=source,
        settings=settings,
        people=people,
        samples=list({sample.time_ms: sample for sample in samples}.values()),
        given=_given(source, settings.skin_roi, samples, tables) if settings.skin_roi else None,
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


def _spread(video: Video) -> list[int]:
    """Evenly over the video. Decoding takes most of the time, so large pictures get fewer."""
    most = 3 if video.width * video.height > 1_000_000 else 4
    count = max(1, min(most, video.duration_ms // _EXCERPT_MS))
    return [video.duration_ms * (2 * index + 1) // (2 * count) for index in range(count)]


def _track_as_one(tracker: AdaptiveTracker, excerpts: Sequence[Excerpt]) -> tuple[Tracks, list[Array]]:
    """Lay the excerpts end to end, so that people get their numbers by the rule of a whole run.

    Also give, for each excerpt, the sample of the tracks that each of its frames falls in.
    """
    rows, places, start = [], [], 0
    for excerpt in excerpts:
        first = excerpt.frames[0].time_ms
        frames = [Frame(start + frame.time_ms - first, frame.yuv) for frame in excerpt.frames]
        rows.append(tracker.track(frames, {})[0])
        places.append(np.array([frame.time_ms // STEP_MS for frame in frames]))
        start = frames[-1].time_ms + 1000
    joined = {name: np.concatenate([part[name] for part in rows]) for name in rows[0]}
    return assemble(Measurements(joined, ()), tracker.size), places


def _sample(tracks: Tracks, excerpt: Excerpt, places: Array, table: Array, time_ms: int | None) -> Sample:
    seen = ~np.isnan([person.in_picture[places, :, 0] for person in tracks.people])
    if time_ms is None:
        # The frame with most faces and hands in view, as near the middle as may be.
        off_middle = abs(np.linspace(-0.9, 0.9, len(places)))
        index = 1 + int((seen.sum(axis=(0, 2)) - off_middle)[1:].argmax())
    else:
        index = excerpt.index_at(time_ms)
    frame = excerpt.shown[index]
    found = (np.flatnonzero(seen[:, index].any(axis=1)) + 1).tolist()
    return Sample(frame.time_ms, draw_people(frame, tracks, places[index]), draw_skin(frame, table), found)


def _given(video: Video, skin_roi: str, samples: list[Sample], tables: list[Array]) -> dict[str, object]:
    """The frame that the user's rectangle lies on, with the skin of the nearest sample."""
    region = parse_region(skin_roi, video)
    frame = frame_at(video, region.time_ms or 0, reading_size(video))
    nearest = int(np.argmin([abs(sample.time_ms - frame.time_ms) for sample in samples]))
    return {
        "region": region,
        "sample": Sample(frame.time_ms, canvas(frame), draw_skin(frame, tables[nearest]), []),
    }
