"""Filling the cache for a corpus, so that the first run on each video is already a rerun."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.settings import Settings
from elan_strokes.corpus.cluster import run_jobs
from elan_strokes.corpus.workers import Failure, attempt
from elan_strokes.documents.eaf import Document, is_document
from elan_strokes.documents.folders import files_below
from elan_strokes.documents.names import matching
from elan_strokes.documents.videos import chosen_links
from elan_strokes.pipeline.methods import method_for
from elan_strokes.pipeline.sources import Tracking
from elan_strokes.tracking import cache
from elan_strokes.video.source import open_video

_VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mpg", ".mpeg", ".mts", ".m2ts", ".avi", ".dv", ".mkv", ".webm")


@dataclass(frozen=True)
class TrackReport:
    tracked: list[Path]
    problems: list[str]


def track_corpus(
    paths: Sequence[Path],
    settings: Settings,
    *,
    video: str = "",
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    warn: Callable[[str], None] = print,
) -> TrackReport:
    """Track the videos among the paths and below them, and those that documents there link."""
    report = TrackReport([], [])
    durations: dict[Path, int] = {}
    for path in _videos(paths, video, report.problems):
        progress(0, f"Checking video {len(durations) + 1}")
        opened = attempt(open_video, path)
        if isinstance(opened, Failure):
            report.problems.append(f"{path}: {opened.cause}")
        else:
            durations[path] = opened.duration_ms
    if not durations and not report.problems:
        raise StrokesError("No video was found: name videos, documents that link them, or their folder.")
    if durations and not scheduler:
        _check_cache()
    whole_ms, done_ms = sum(durations.values()), 0
    if warning := cache.capacity_warning(whole_ms):
        warn(warning)

    # The longest come first, so that no worker is left alone with one at the end.
    videos = sorted(durations, key=durations.__getitem__, reverse=True)
    progress(0, f"0 of {len(videos)} videos")
    for path, result in run_jobs(partial(_track, settings), videos, workers, scheduler):
        if isinstance(result, Failure):
            report.problems.append(f"{path}: {result.cause}")
        else:
            report.tracked.append(path)
        done_ms += durations[path]
        progress(done_ms / max(1, whole_ms), f"{len(report.tracked)} of {len(videos)} videos")
    # The first estimate may have had no tracks to go by.
    if not warning and (warning := cache.capacity_warning(whole_ms)):
        warn(warning)
    return report


def _track(settings: Settings, video: Path) -> None:
    source = open_video(video)
    with Tracking(source, method_for(settings).tracker(source)) as tracking:
        tracking.wait()
    if not tracking.saved:
        raise StrokesError(
            f"Its tracks could not be kept in the cache at {cache.folder()}: make room on that disk, raise "
            "ELAN_STROKES_CACHE_LIMIT, or wait until the video is copied in full."
        )


def _check_cache() -> None:
    """Other commands do without a cache, but here a night's work would be lost."""
    if not cache.write("probe", b"."):
        raise StrokesError(
            f"Nothing can be kept in the cache at {cache.folder()}: set ELAN_STROKES_CACHE to a folder that "
            "you can write to, and ELAN_STROKES_CACHE_LIMIT above 0."
        )
    cache.remove("probe")


def _videos(paths: Sequence[Path], pattern: str, problems: list[str]) -> list[Path]:
    def wanted(name: str) -> bool:
        is_video = name.lower().endswith(_VIDEO_SUFFIXES) and not name.startswith(".")
        return is_document(name) or (is_video and bool(matching(pattern or "*", [name])))

    videos = []
    for path in paths:
        if not path.exists():
            raise StrokesError(f"{path} does not exist: check the name and the folder.")
        for file in files_below(path, wanted, problems.append) if path.is_dir() else [path]:
            videos += _linked(file, pattern, problems) if is_document(file.name) else [file]
    return list(dict.fromkeys(video.resolve() for video in videos))


def _linked(document: Path, pattern: str, problems: list[str]) -> list[Path]:
    try:
        located = [
            (link, link.locate()) for link in chosen_links(Document.read_header(document).videos, pattern)
        ]
    except StrokesError as error:
        problems.append(str(error))
        return []
    problems += [
        f"Cannot find {link.name}, which {document} links: put it beside the document."
        for link, path in located
        if not path
    ]
    return [path for _, path in located if path]
