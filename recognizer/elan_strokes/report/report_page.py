"""The report: one page on what a run followed, found and was set to."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from elan_strokes.core.files import AnyPath, check_writable
from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.core.results import Quality
from elan_strokes.core.settings import DECLARATIONS
from elan_strokes.learning.quality import FEWEST_EXAMPLES
from elan_strokes.pipeline.detection import Detection
from elan_strokes.pipeline.proposing import Result
from elan_strokes.pipeline.recording import Recording
from elan_strokes.report.charts import Chart, learning_chart, timeline_data
from elan_strokes.report.doubtful_clips import MOST_CLIPS, doubtful_clips
from elan_strokes.report.drawing import canvas, draw_corners, draw_people, draw_skin, reading_size
from elan_strokes.report.html import write_page
from elan_strokes.report.inspection import frames_around
from elan_strokes.tracking.tracks import STEP_MS
from elan_strokes.video.frames import frame_at
from elan_strokes.video.pictures import Pixels
from elan_strokes.video.source import Video, open_video

_MOMENTS = 3
_ARROW_SECONDS = 0.05
_DRAWING = "Drawing the report's pictures"


@dataclass(frozen=True)
class Figure:
    time_ms: int
    """On the annotation timeline."""
    picture: Pixels


@dataclass(frozen=True)
class Part:
    """What the report shows of one result."""

    result: Result
    timeline: dict[str, object]
    followed: list[Figure]
    curve: list[Quality]
    chart: Chart | None


def write_report(
    detection: Detection, path: AnyPath, progress: Progress = silent, *, overwrite: bool = False
) -> None:
    """Write the report as one HTML file, which contains frames of the recording if it has a video."""
    check_writable(Path(path), overwrite=overwrite)
    recording, share = detection.recording, 0.9 / len(detection.results)
    video = open_video(recording.video) if recording.video else None
    parts = [
        _part(detection, result, video, part_of(progress, share * index, share * (index + 1)))
        for index, result in enumerate(detection.results)
    ]
    progress(0.9, _DRAWING)
    write_page(
        "report",
        Path(path),
        name=recording.path.name,
        duration_ms=recording.tracks.end_ms,
        video=video,
        detection=detection,
        parts=parts,
        seen=_corners_and_skin(video, detection) if video and not recording.from_keypoints else None,
        fewest_examples=FEWEST_EXAMPLES,
        declarations=DECLARATIONS,
    )


def _part(detection: Detection, result: Result, video: Video | None, progress: Progress) -> Part:
    recording = detection.recording
    progress(0, _DRAWING)
    followed, clips = [], {}
    if video:
        for time in _moments(recording, result):
            frame = frame_at(video, time, reading_size(video))
            picture = draw_people(canvas(frame), recording.tracks, time // STEP_MS, [result.subject])
            followed.append(Figure(frame.time_ms - recording.offset.milliseconds, picture))
        progress(0.1, _DRAWING)
        most = max(1, MOST_CLIPS // len(detection.results))
        clips = doubtful_clips(video, recording, result.subject, result.strokes, most)
    progress(0.4, "Testing with fewer examples")
    curve = sorted(replace(detection, results=(result,)).learning_curve(), key=lambda each: each.strokes)
    chart = learning_chart(curve) if curve else None
    return Part(result, timeline_data(result, clips), followed, curve, chart)


def _moments(recording: Recording, result: Result) -> list[int]:
    """Positions in the file: the peaks of strokes from all over the video, or any that show something.

    They are not picked for how well they were tracked, so that the pictures can reveal a fault.
    """
    offset, tracks = recording.offset.milliseconds, recording.tracks
    peaks = [stroke.peak_time + offset for stroke in result.strokes if stroke.peak_time is not None]
    times = np.array(peaks or STEP_MS * np.flatnonzero(tracks.visible)).clip(0, STEP_MS * len(tracks) - 1)
    return [int(part[len(part) // 2]) for part in np.array_split(times, _MOMENTS) if len(part)] or [0]


def _fastest_moment(recording: Recording, result: Result) -> int:
    """Where a hand moves most, close to one of the moments. Annotations can lie beside the motion."""
    curves, moments = result.curves, _moments(recording, result)
    times = curves.times + recording.offset.milliseconds
    near = (abs(times[:, None] - moments) < 400).any(axis=1)
    speeds = np.nan_to_num(np.maximum(curves.left_speed, curves.right_speed)) * near
    return int(times[speeds.argmax()]) if speeds.any() else moments[0]


def _corners_and_skin(video: Video, detection: Detection) -> tuple[Figure, Figure] | None:
    tracker = detection.method.tracker(video)
    time_ms = _fastest_moment(detection.recording, detection.results[0])
    frames = frames_around(video, tracker, time_ms)
    if len(frames) < 2:
        return None
    index = min(range(1, len(frames)), key=lambda each: abs(frames[each].time_ms - time_ms))
    frame, view = frame_at(video, frames[index].time_ms, reading_size(video)), tracker.inspect(frames)
    places, velocities = (values / tracker.size for values in view.corners(index))
    time = frame.time_ms - detection.offset.milliseconds
    return (
        Figure(time, draw_corners(frame, places, velocities * _ARROW_SECONDS)),
        Figure(time, draw_skin(frame, view.skin_table)),
    )
