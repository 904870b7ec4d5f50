"""Tracks from a file of keypoints, in place of the tracker's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.timeline import MediaOffset, Span, clock
from elan_strokes.keypoints.formats import read_keypoints
from elan_strokes.keypoints.points import KeypointFile, NamedPoints
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import Recording
from elan_strokes.tracking.keypoint_tracks import tracks_from_keypoints
from elan_strokes.video.frame_times import times_of_frames
from elan_strokes.video.source import MAX_HOURS, Video, open_video

_SHAPE, _MARGIN = 4 / 3, 1.2
_LENGTHS_DIFFER = 0.1
"""Keypoints whose length is further than this share from the video's are of another video or rate."""


class KeypointSource:
    """Reads the file at once, so nothing is left to wait for."""

    share, finished = 1.0, True

    def __init__(self, path: Path, video_path: Path | None, method: Method) -> None:
        method.check_keypoints()
        rate = method.settings.frame_rate
        keypoints = read_keypoints(path, rows_are_frames=rate is not None)
        video = open_video(video_path) if video_path else None
        times = _milliseconds(keypoints, path, video_path, rate)
        people, size = _placed(keypoints, video)
        self.path, self._video, self._size = path, video, size
        self._tracks = tracks_from_keypoints(
            times, people, (size[0] * (video.pixel_aspect if video else 1), size[1])
        )
        self.duration_ms, self._frame_ms = self._tracks.end_ms, float(np.median(np.diff(times)))
        self.tracked = [Span(0, self.duration_ms)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def prefer(self, spans: Iterable[Span]) -> None:
        pass

    def wait(self, spans: Iterable[Span] | None = None, progress: Progress = silent) -> None:
        progress(1, "Reading the keypoints")

    def recording(self, offset: MediaOffset) -> Recording:
        video, warnings = self._video, []
        if video and abs(self.duration_ms / video.duration_ms - 1) > _LENGTHS_DIFFER:
            warnings.append(
                f"{self.path.name} lasts {clock(self.duration_ms)}, but {video.path.name} "
                f"{clock(video.duration_ms)}: check that they belong together, and frame_rate."
            )
        return Recording(
            self.path,
            self._tracks,
            offset,
            warnings=tuple(warnings),
            picture_size=self._size,
            frame_ms=self._frame_ms,
            from_keypoints=True,
            filmed_in=video.path if video else None,
        )


def _milliseconds(keypoints: KeypointFile, path: Path, video: Path | None, rate: float | None) -> Array:
    times = keypoints.times
    if keypoints.in_frames and rate:
        times = times * 1000 / rate
    elif keypoints.in_frames and video:
        times = times_of_frames(video, times)
    elif keypoints.in_frames:
        raise StrokesError(
            f"{path.name} counts frames, and does not say how many make a second: set frame_rate, "
            "or give the video too."
        )
    if len(times) and times[-1] > MAX_HOURS * 3_600_000:
        raise StrokesError(
            f"The times in {path.name} run past {MAX_HOURS} hours: count from 0 at the start of the video."
        )
    return times


def _placed(keypoints: KeypointFile, video: Video | None) -> tuple[list[NamedPoints], tuple[float, float]]:
    """The people in square pixels, and the picture's size in stored pixels."""
    places = np.concatenate(
        [np.empty((0, 2)), *(xy for points in keypoints.people for xy in points.values())]
    )
    places = places[np.isfinite(places).all(axis=1)]
    low, high = np.quantile(places, (0.05, 0.95), axis=0) if len(places) else np.ones((2, 2))
    # MediaPipe gives fractions of the width and the height, which pass 1 where a hand leaves the picture.
    size = (1, 1) if low.min() >= 0 and high.max() <= 2 else keypoints.picture_size
    corner, scale = np.zeros(2), np.ones(2)
    if video:
        picture: tuple[float, float] = (video.width, video.height)
        scale = np.divide(picture, size or picture) * (video.pixel_aspect, 1)
    else:
        # Any picture will do that holds them all, so it gets the shape in which they are sketched.
        corner = corner if size else _MARGIN * low.clip(max=0)
        extent = size or (_MARGIN * (high - corner)).clip(min=1e-3)
        height = float(max(extent[0] / _SHAPE, extent[1]))
        picture = (_SHAPE * height, height)
    return [{name: (xy - corner) * scale for name, xy in each.items()} for each in keypoints.people], picture
