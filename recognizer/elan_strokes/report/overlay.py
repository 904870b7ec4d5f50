"""A copy of the video with the tracks drawn on it, and a strip of the strokes below."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import cv2
import numpy as np

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath, check_writable, replacing, same_file
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.results import Stroke
from elan_strokes.core.timeline import clock
from elan_strokes.pipeline.detection import Detection
from elan_strokes.pipeline.proposing import Result
from elan_strokes.report.drawing import COLOURS, INK, WHITE, canvas, draw_people, tag
from elan_strokes.tracking.tracks import STEP_MS, Tracks
from elan_strokes.video.decoder import cores
from elan_strokes.video.frames import Frame, read_frames
from elan_strokes.video.packets import with_lookahead
from elan_strokes.video.pictures import Pixels
from elan_strokes.video.source import open_video

_USUAL_SIZE = (640, 360)
_PIXELS = math.prod(_USUAL_SIZE)
_HEADING, _LANE = 28, 44
"""Heights in the strip, which has a lane for each result."""
_REACH_MS = 4000
"""The strip shows this much before and after the present."""
_ENCODING = {"preset": "ultrafast", "crf": "27", "g": "50"}  # a slower preset takes longer than the tracking


def check_overlay(path: Path, video: Path | None, *, overwrite: bool) -> None:
    if path.suffix.lower() != ".mp4":
        raise StrokesError(f"The overlay cannot go to {path}: end its name in .mp4.")
    if video and same_file(path, video):
        raise StrokesError(f"The overlay would replace the recording {video.name}: choose another name.")
    check_writable(path, overwrite=overwrite)


def write_overlay(
    detection: Detection, path: AnyPath, progress: Progress = silent, *, overwrite: bool = False
) -> None:
    """Write a silent MP4 that keeps the recording's times, so that ELAN can link it at the same offset."""
    check_overlay(Path(path), detection.video, overwrite=overwrite)
    tracks, subjects = detection.recording.tracks, [result.subject for result in detection.results]

    def draw(sample: int, frame: Frame) -> av.VideoFrame:
        picture, now = canvas(frame, _PIXELS), sample * STEP_MS - detection.offset.milliseconds
        draw_people(picture, tracks, sample, subjects)
        whole = np.vstack([picture, _strip(detection.results, now, picture.shape[1])])
        planes = np.asarray(cv2.cvtColor(whole, cv2.COLOR_RGB2YUV_I420), np.uint8)
        return av.VideoFrame.from_numpy_buffer(planes, "yuv420p")

    with (
        replacing(Path(path)) as temporary,
        temporary.open("wb") as file,
        av.open(file, "w", format="mp4") as container,
        ThreadPoolExecutor(cores()) as pool,
    ):
        stream = container.add_stream("libx264", 1000 // STEP_MS, _ENCODING)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.thread_type = "FRAME"  # so that decoding, drawing and encoding all overlap
        drawings = (pool.submit(draw, *each) for each in enumerate(_steady_frames(detection.video, tracks)))
        for sample, (drawing, _) in enumerate(with_lookahead(drawings)):
            image = drawing.result()
            if not sample:
                stream.width, stream.height = image.width, image.height
            container.mux(stream.encode(image))
            progress(sample / len(tracks), "Drawing the overlay video")
        container.mux(stream.encode(None))


def _steady_frames(path: Path | None, tracks: Tracks) -> Iterator[Frame]:
    """One frame for each sample of the tracks, black where there is no video to show."""
    video = open_video(path) if path else None
    width, height = size = video.size_within(_PIXELS) if video else _USUAL_SIZE
    black = Frame(0, np.tile(np.array([0, 128, 128], np.uint8)[:, None, None], (1, height, width)))
    frames = read_frames(video, size, step_ms=STEP_MS) if video else iter(())
    shown, coming = black, next(frames, None)
    for sample, visible in enumerate(tracks.visible):
        while coming and coming.time_ms // STEP_MS <= sample:
            shown, coming = coming, next(frames, None)
        yield shown if visible else black


def _strip(results: tuple[Result, ...], now: int, width: int) -> Pixels:
    """The strokes and the evidence for them around `now`, which is on the annotation timeline."""
    height = _HEADING + _LANE * len(results)
    strip = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(strip, (0, 0), (width, height), INK, -1)
    for index, result in enumerate(results):
        lane = strip[_HEADING + _LANE * index :][: _LANE - 2]
        stroke = _draw_lane(lane, result, now)
        if len(results) > 1:
            tag(lane, f"person {result.subject.person} {result.subject.hand}", 0, 0, INK, WHITE)
        elif stroke:
            text = "yours" if stroke.confidence is None else f"proposal {stroke.confidence:.0%}"
            tag(strip, text, width // 2, 0, COLOURS[stroke.source], WHITE)
    cv2.line(strip, (width // 2, _HEADING), (width // 2, height), COLOURS["moving"], 2)
    tag(strip, clock(now), 0, 0, INK, WHITE)
    return strip


def _draw_lane(lane: Pixels, result: Result, now: int) -> Stroke | None:
    """Gives the stroke that is going on."""
    height, width, _ = lane.shape
    per_ms, middle = width / (2 * _REACH_MS), width // 2
    first = bisect_right(result.strokes, now - _REACH_MS, key=lambda stroke: stroke.end)
    strokes = result.strokes[first : bisect_right(result.strokes, now + _REACH_MS, key=lambda s: s.start)]
    for stroke in strokes:
        left, right = (middle + round((time - now) * per_ms) for time in (stroke.start, stroke.end))
        cv2.rectangle(lane, (left, 0), (right - 2, height), COLOURS[stroke.source], -1)
    curves = result.curves
    near = slice(*np.searchsorted(curves.times, [now - _REACH_MS, now + _REACH_MS]))
    x = middle + (curves.times[near] - now) * per_ms
    y = height - 2 - (height - 4) * np.nan_to_num(curves.probability[near])
    if len(x):
        cv2.polylines(lane, [np.column_stack([x, y]).astype(np.int32)], False, WHITE, 1, cv2.LINE_AA)
    return next((stroke for stroke in strokes if stroke.start <= now < stroke.end), None)
