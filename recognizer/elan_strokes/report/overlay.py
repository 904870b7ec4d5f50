"""A copy of the video with the tracks drawn on it, and a strip of the strokes below."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath, check_writable, replacing, same_file
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.timeline import clock
from elan_strokes.pipeline.detection import Detection
from elan_strokes.report.drawing import COLOURS, INK, WHITE, draw_people, reading_size, tag
from elan_strokes.tracking.tracks import STEP_MS, Tracks
from elan_strokes.video.frames import Frame, read_frames
from elan_strokes.video.pictures import Pixels
from elan_strokes.video.source import Video, open_video

_STRIP_HEIGHT = 88
_REACH_MS = 4000
"""The strip shows this much before and after the present."""


def check_overlay(path: Path, video: Path | None, *, overwrite: bool) -> None:
    if video is None:
        raise StrokesError("An overlay is drawn on the video, and there are only keypoints: give --video.")
    if path.suffix.lower() != ".mp4":
        raise StrokesError(f"The overlay cannot go to {path}: end its name in .mp4.")
    if same_file(path, video):
        raise StrokesError(f"The overlay would replace the recording {video.name}: choose another name.")
    check_writable(path, overwrite=overwrite)


def write_overlay(
    detection: Detection, path: AnyPath, progress: Progress = silent, *, overwrite: bool = False
) -> None:
    """Write a silent MP4 that keeps the recording's times, so that ELAN can link it at the same offset."""
    check_overlay(Path(path), detection.video, overwrite=overwrite)
    video = open_video(detection.video)
    tracks = detection.recording.tracks
    with (
        replacing(Path(path)) as temporary,
        temporary.open("wb") as file,
        av.open(file, "w", format="mp4") as container,
    ):
        stream = container.add_stream("libx264", 1000 // STEP_MS, {"preset": "veryfast", "g": "25"})
        assert isinstance(stream, av.VideoStream)
        for sample, frame in enumerate(_steady_frames(video, tracks)):
            picture = draw_people(frame, tracks, sample, detection.subject)
            now = sample * STEP_MS - detection.offset.milliseconds
            picture = np.vstack([picture, _strip(detection, now, picture.shape[1])])
            if not sample:
                stream.height, stream.width = picture.shape[:2]
            planes = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            progress(sample / len(tracks), "Drawing the overlay video")
        container.mux(stream.encode(None))


def _steady_frames(video: Video, tracks: Tracks) -> Iterator[Frame]:
    """One frame for each sample of the tracks, black where the video shows nothing."""
    width, height = size = reading_size(video)
    black = Frame(0, np.tile(np.array([0, 128, 128], np.uint8)[:, None, None], (1, height, width)))
    frames = read_frames(video, size, step_ms=STEP_MS)
    shown, coming = black, next(frames, None)
    for sample, visible in enumerate(tracks.visible):
        while coming and coming.time_ms // STEP_MS <= sample:
            shown, coming = coming, next(frames, None)
        yield shown if visible else black


def _strip(detection: Detection, now: int, width: int) -> Pixels:
    """The strokes and the probability around `now`, which is on the annotation timeline."""
    strip = np.empty((_STRIP_HEIGHT, width, 3), np.uint8)
    cv2.rectangle(strip, (0, 0), (width, _STRIP_HEIGHT), INK, -1)
    per_ms, middle = width / (2 * _REACH_MS), width // 2
    first, last = (
        bisect_right(detection.strokes, now - _REACH_MS, key=lambda stroke: stroke.end),
        bisect_right(detection.strokes, now + _REACH_MS, key=lambda stroke: stroke.start),
    )
    for stroke in detection.strokes[first:last]:
        left, right = (middle + round((time - now) * per_ms) for time in (stroke.start, stroke.end))
        cv2.rectangle(strip, (left, 34), (right - 2, _STRIP_HEIGHT), COLOURS[stroke.source], -1)
        if stroke.start <= now < stroke.end:
            text = "your example" if stroke.confidence is None else f"proposal {stroke.confidence:.0%}"
            tag(strip, text, middle, 17, COLOURS[stroke.source], WHITE)
    curves = detection.curves
    near = slice(*np.searchsorted(curves.times, [now - _REACH_MS, now + _REACH_MS]))
    x = middle + (curves.times[near] - now) * per_ms
    y = _STRIP_HEIGHT - 3 - 48 * np.nan_to_num(curves.probability[near])
    if len(x):
        cv2.polylines(strip, [np.column_stack([x, y]).astype(np.int32)], False, WHITE, 1, cv2.LINE_AA)
    cv2.line(strip, (middle, 32), (middle, _STRIP_HEIGHT), COLOURS["moving"], 2)
    tag(strip, clock(now), 0, 17, INK, WHITE)
    return strip
