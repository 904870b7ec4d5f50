"""The report: one page on what a run followed, found and was set to."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elan_strokes.core.files import AnyPath, check_writable
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.settings import DECLARATIONS
from elan_strokes.learning.quality import FEWEST_EXAMPLES
from elan_strokes.pipeline.detection import Detection
from elan_strokes.report.charts import learning_chart, timeline_data
from elan_strokes.report.drawing import draw_corners, draw_people, draw_skin, reading_size
from elan_strokes.report.excerpts import read_excerpt
from elan_strokes.report.html import write_page
from elan_strokes.tracking.tracks import STEP_MS, Tracks
from elan_strokes.video.frames import frame_at
from elan_strokes.video.pictures import Pixels
from elan_strokes.video.source import Video, open_video

_MOMENTS = 3
_EXCERPT_MS = 6000
_ARROW_SECONDS = 0.05


@dataclass(frozen=True)
class Figure:
    time_ms: int
    """On the annotation timeline."""
    picture: Pixels


def write_report(
    detection: Detection, path: AnyPath, progress: Progress = silent, *, overwrite: bool = False
) -> None:
    """Write the report as one HTML file, which contains frames of the video, if there is one."""
    check_writable(Path(path), overwrite=overwrite)
    progress(0.1, "Drawing the report's pictures")
    video = open_video(detection.video) if detection.video else None
    followed, corners, skin = _figures(detection, video) if video else ([], None, None)
    progress(0.4, "Testing with fewer examples")
    curve = sorted(detection.learning_curve(), key=lambda quality: quality.strokes)
    progress(0.95, "Writing the report")
    write_page(
        "report",
        Path(path),
        video=video,
        detection=detection,
        proposals=sum(stroke.source == "proposal" for stroke in detection.strokes),
        followed=followed,
        corners=corners,
        skin=skin,
        curve=curve,
        chart=learning_chart(curve) if curve else None,
        fewest_examples=FEWEST_EXAMPLES,
        timeline=timeline_data(detection),
        declarations=DECLARATIONS,
    )


def _figures(detection: Detection, video: Video) -> tuple[list[Figure], Figure | None, Figure | None]:
    """Who was followed, and what the tracker saw."""
    tracks, followed = detection.recording.tracks, []
    moments = _moments(detection, tracks)
    for time in moments:
        frame = frame_at(video, time, reading_size(video))
        picture = draw_people(frame, tracks, time // STEP_MS, detection.subject)
        followed.append(Figure(frame.time_ms - detection.offset.milliseconds, picture))
    if detection.recording.from_keypoints:
        return followed, None, None
    return followed, *_corners_and_skin(video, detection, _fastest_near(detection, moments))


def _moments(detection: Detection, tracks: Tracks) -> list[int]:
    """Positions in the file: the peaks of strokes from all over the video, or any that show something.

    They are not picked for how well they were tracked, so that the pictures can reveal a fault.
    """
    offset = detection.offset.milliseconds
    peaks = [stroke.peak_time + offset for stroke in detection.strokes if stroke.peak_time is not None]
    times = np.array(peaks or STEP_MS * np.flatnonzero(tracks.visible)).clip(0, STEP_MS * len(tracks) - 1)
    return [int(part[len(part) // 2]) for part in np.array_split(times, _MOMENTS) if len(part)] or [0]


def _fastest_near(detection: Detection, moments: list[int]) -> int:
    """Where a hand moves most, close to one of the moments. Annotations can lie beside the motion."""
    curves = detection.curves
    times = curves.times + detection.offset.milliseconds
    near = (abs(times[:, None] - moments) < 400).any(axis=1)
    speeds = np.nan_to_num(np.maximum(curves.left_speed, curves.right_speed)) * near
    return int(times[speeds.argmax()]) if speeds.any() else moments[0]


def _corners_and_skin(
    video: Video, detection: Detection, time_ms: int
) -> tuple[Figure | None, Figure | None]:
    tracker = detection.method.tracker(video)
    excerpt = read_excerpt(video, tracker, time_ms, _EXCERPT_MS)
    if excerpt is None:
        return None, None
    frame = excerpt.shown[excerpt.nearest]
    view = tracker.inspect(excerpt.frames)
    places, velocities = (values / tracker.size for values in view.corners(excerpt.nearest))
    time = frame.time_ms - detection.offset.milliseconds
    return (
        Figure(time, draw_corners(frame, places, velocities * _ARROW_SECONDS)),
        Figure(time, draw_skin(frame, view.skin_table)),
    )
