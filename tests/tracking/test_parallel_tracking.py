"""Tracking in the background: the same result on any number of cores, in any order, and after a kill."""

import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field

import numpy as np
import psutil
import pytest

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.processes import is_alive
from elan_strokes.core.timeline import Span
from elan_strokes.tracking import cache
from elan_strokes.tracking.measuring import Measuring
from elan_strokes.tracking.schedule import Schedule
from elan_strokes.video.source import open_video
from video_files import Kind, overwrite_middle, write

DURATION_MS = 132_000


@dataclass
class Summer:
    """Gives each frame's time and sum, and notes who tracked it."""

    key: str = "summer"
    size: tuple[int, int] = (32, 24)
    step_ms: int = 200

    def track(self, frames):
        rows = np.array([(frame.time_ms, frame.yuv.sum()) for frame in frames[1:]])
        return {"rows": rows, "process": np.array([os.getpid()])}


@dataclass
class Gated(Summer):
    """Tracks one chunk for each permit."""

    permits: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(0))

    def track(self, frames):
        assert self.permits.acquire(timeout=60)
        return super().track(frames)


@dataclass
class Stalling(Summer):
    def track(self, frames):
        time.sleep(60 * (frames[0].time_ms >= 100_000))
        return super().track(frames)


@dataclass
class DyingElsewhere(Summer):
    home: int = field(default_factory=os.getpid)

    def track(self, frames):
        if os.getpid() != self.home:
            os._exit(1)
        return super().track(frames)


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """One that can be sought in and is damaged, and one that cannot, since its clock starts anew."""
    folder, options = tmp_path_factory.mktemp("long"), {"g": "13"}
    damaged = write(folder / "damaged.mkv", Kind("mkv", rate=5, options=options), DURATION_MS)
    spliced = write(folder / "spliced.ts", Kind("ts", rate=5, options=options), DURATION_MS // 2)
    spliced.write_bytes(2 * spliced.read_bytes())
    return {"damaged": open_video(overwrite_middle(damaged, noise=True)), "spliced": open_video(spliced)}


def measured(video, tracker):
    with Measuring(video, tracker) as measuring:
        measuring.wait()
        return measuring.so_far()


def workers_alive():
    return [child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())]


@pytest.mark.parametrize("name", ["damaged", "spliced"])
def test_processes_give_what_one_core_gives(name, videos, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_THREADS", "1")
    alone = measured(videos[name], Summer())
    cache.clear()
    monkeypatch.setenv("ELAN_STROKES_THREADS", "3")
    together = measured(videos[name], Summer())

    assert (len(set(alone.arrays["process"])), len(set(together.arrays["process"]))) == (1, 3)
    assert together.arrays["rows"].tolist() == alone.arrays["rows"].tolist()
    assert together.damaged == alone.damaged
    assert alone.damaged or name != "damaged"
    assert not workers_alive()


def test_a_killed_run_leaves_no_worker_and_is_resumed(videos, monkeypatch):
    video = videos["spliced"]
    monkeypatch.setenv("ELAN_STROKES_THREADS", "2")
    program = (
        "import sys, pathlib; from test_parallel_tracking import *; "
        "measured(open_video(pathlib.Path(sys.argv[1])), Stalling())"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    run = psutil.Popen(
        [sys.executable, "-c", program, video.path], env=environment, stderr=subprocess.DEVNULL
    )
    while len(cache.names("part-")) < 4:
        assert run.poll() is None
        time.sleep(0.05)
    family = run.children(recursive=True)
    run.kill()
    run.wait()
    while any(map(is_alive, family)):
        time.sleep(0.05)
    left = len(cache.names("part-"))

    monkeypatch.setenv("ELAN_STROKES_THREADS", "1")
    resumed = measured(video, Summer()).arrays
    assert np.count_nonzero(resumed["process"] != os.getpid()) == left
    cache.clear()
    assert resumed["rows"].tolist() == measured(video, Summer()).arrays["rows"].tolist()


def test_a_core_is_left_free_while_nobody_waits(videos, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_THREADS", "2")
    with Measuring(videos["spliced"], Summer()) as measuring:
        while measuring.share < 1:
            time.sleep(0.05)
    assert set(measuring.so_far().arrays["process"]) == {os.getpid()}


def test_a_worker_that_dies_ends_the_run_with_a_reason(videos, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_THREADS", "2")
    with pytest.raises(StrokesError, match="ran out of memory"):
        measured(videos["spliced"], DyingElsewhere())


def test_named_stretches_come_first_and_can_be_had_before_the_end(videos, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_THREADS", "1")
    tracker, shares = Gated(), []
    with Measuring(videos["spliced"], tracker, [Span(75_000, 81_000)]) as measuring:
        tracker.permits.release(2)
        measuring.wait([Span(75_000, 81_000)])
        assert measuring.tracked == [Span(70_000, 90_000)]
        assert measuring.so_far().arrays["rows"][[0, -1], 0].tolist() == [70_200, 90_000]

        measuring.prefer([Span(125_000, 131_000)])
        tracker.permits.release(2)
        measuring.wait([Span(125_000, 126_000)])
        assert Span(120_000, DURATION_MS) in measuring.tracked
        assert not measuring.finished

        tracker.permits.release(99)
        measuring.wait(None, lambda share, _: shares.append(share))
    assert measuring.tracked == [Span(0, DURATION_MS)]
    assert shares == sorted(shares)
    assert shares[-1] == measuring.share == 1


@pytest.mark.parametrize("workers", [1, 2, 3, 8])
def test_workers_share_all_chunks_with_few_jumps(workers):
    schedule, taken = Schedule(range(360)), [[] for _ in range(workers)]
    for turn in range(360):
        taken[turn % workers].append(schedule.take(turn % workers))
    assert sorted(chunk for own in taken for chunk in own) == list(range(360))
    assert taken[0][:20] == list(range(20))
    assert sum(np.count_nonzero(np.diff(own) != 1) for own in taken) <= 4 * workers
    assert not schedule
