"""Where tracks come from."""

from dataclasses import replace
from pathlib import Path

from elan_strokes.core.progress import Progress, silent
from elan_strokes.pipeline.methods import Method
from elan_strokes.tracking.chunks import measure
from elan_strokes.tracking.linking import assemble
from elan_strokes.tracking.tracks import Tracks
from elan_strokes.video.source import Video, open_video


def track(video: Path | Video, method: Method, progress: Progress = silent) -> Tracks:
    """Follow everybody through the video, or read their tracks from the cache."""
    video = video if isinstance(video, Video) else open_video(video)
    tracker = method.tracker(video)
    tracks = assemble(measure(video, tracker, progress), tracker.size)
    return replace(tracks, end_ms=min(tracks.end_ms, video.duration_ms))
