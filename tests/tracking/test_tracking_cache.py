"""Chunked tracking and its cache: whatever happens to the cache, the result is the same."""

import errno
import io
import os
import shutil
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from elan_strokes.cli.main import main
from elan_strokes.core.errors import StrokesError
from elan_strokes.tracking import cache, cache_entry
from elan_strokes.tracking.measuring import Measuring
from elan_strokes.video.source import open_video
from video_files import MJPEG, Kind, overwrite_middle, write

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="file modes and change times")


class Cancelled(BaseException):
    pass


@dataclass
class Adder:
    """A tracker whose every row depends on all earlier frames of its chunk."""

    key: str = "adder"
    size: tuple[int, int] = (32, 24)
    step_ms: int = 200
    cancel_after: int | None = None
    chunks: int = 0

    def track(self, frames):
        if self.chunks == self.cancel_after:
            raise Cancelled
        self.chunks += 1
        sums = np.cumsum([frame.yuv.sum() for frame in frames[1:]])
        times = np.array([frame.time_ms for frame in frames])
        return {"from": times[:-1], "to": times[1:], "sum": sums}


def measure(video, tracker):
    with Measuring(video, tracker) as measuring:
        measuring.wait()
        return measuring.so_far()


def run(path, **tracker_settings):
    """The result, and how many chunks had to be tracked for it."""
    tracker = Adder(**tracker_settings)
    result = measure(open_video(path), tracker)
    return ({name: rows.tolist() for name, rows in result.arrays.items()}, result.damaged), tracker.chunks


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write(tmp_path_factory.mktemp("tracked") / "talk.mp4", Kind(rate=5, options={"g": "7"}), 35_000)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ELAN_STROKES_THREADS", "1")  # so that a cancel comes after a known chunk
    return tmp_path / "cache"


@pytest.fixture(params=["small", "large"])
def video(request, original, tmp_path, monkeypatch):
    """Small files are hashed on every run, and large ones once."""
    if request.param == "large":
        monkeypatch.setattr(cache_entry, "SMALL_FILE", 0)
    path = Path(shutil.copy(original, tmp_path))
    os.utime(path, (1e9, 1e9))
    return path


@pytest.fixture(scope="module")
def expected(original):
    return run(original)[0]


def test_chunks_join_without_gap_or_overlap(expected):
    rows, damaged = expected
    assert rows["from"] == list(range(0, 34_800, 200))
    assert rows["to"] == list(range(200, 35_000, 200))
    assert damaged == ()


def test_a_rerun_and_a_moved_or_copied_file_hit(video, expected):
    assert run(video) == (expected, 4)
    assert run(video) == (expected, 0)
    assert run(Path(shutil.copy(video, video.with_name("copy.mp4")))) == (expected, 0)
    assert run(video.rename(video.with_name("moved.mp4"))) == (expected, 0)


@pytest.mark.parametrize("video", ["large"], indirect=True)
def test_a_large_file_is_not_read_again(video, expected, monkeypatch):
    run(video)
    monkeypatch.setattr(cache_entry, "BLOCK_BYTES", "reading would fail")
    assert run(video) == (expected, 0)


@posix_only
def test_one_changed_byte_misses_even_with_the_same_size_and_date(video):
    run(video)
    with video.open("r+b") as file:
        file.seek(video.stat().st_size // 2)
        byte = file.read(1)[0]
        file.seek(-1, os.SEEK_CUR)
        file.write(bytes([byte ^ 1]))
    os.utime(video, (1e9, 1e9))
    assert run(video)[1] > 0


def test_a_file_that_changes_during_the_run_is_not_stored(video):
    class Toucher(Adder):
        def track(self, frames):
            os.utime(video)
            return super().track(frames)

    measure(open_video(video), Toucher())
    assert run(video)[1] == 4


@pytest.mark.parametrize("change", [{"key": "other"}, {"size": (16, 12)}, {"step_ms": 400}])
def test_another_tracker_misses(original, change):
    run(original)
    assert run(original, **change)[1] == 4


def test_a_cancelled_run_resumes_and_leaves_no_thread_or_part(video, expected, folder):
    threads = threading.active_count()
    for _ in range(2):
        with pytest.raises(Cancelled):
            run(video, cancel_after=1)
    assert threading.active_count() == threads
    assert run(video) == (expected, 2)
    assert not list(folder.glob("part-*"))


@pytest.mark.parametrize("chunks_done", [1, 2, 3])
def test_damage_survives_resuming_and_the_cache(chunks_done, tmp_path):
    path = overwrite_middle(
        write(tmp_path / "damaged.avi", Kind("avi", "mjpeg", rate=5, pixels=MJPEG.pixels), 45_000), True
    )
    whole, chunks = run(path)
    assert len(whole[1]) == 1
    cache.clear()
    with pytest.raises(Cancelled):
        run(path, cancel_after=chunks_done)
    assert run(path) == (whole, chunks - chunks_done)
    assert run(path) == (whole, 0)


@pytest.mark.parametrize("spoil", [lambda b: b"", lambda b: b[:-9], lambda b: b[:40] + b"?" + b[41:]])
def test_damaged_entries_are_made_anew(video, expected, folder, spoil):
    def spoil_all():
        for path in folder.iterdir():
            path.write_bytes(spoil(path.read_bytes()))

    with pytest.raises(Cancelled):
        run(video, cancel_after=2)
    for _ in ("unfinished", "finished"):
        spoil_all()
        assert run(video) == (expected, 4)
    assert run(video) == (expected, 0)


def test_runs_at_once(video, expected):
    with ThreadPoolExecutor(3) as pool:
        assert [result for result, _ in pool.map(run, [video] * 3)] == [expected] * 3
    assert run(video) == (expected, 0)


def test_a_cache_that_cannot_be_made(video, expected, folder):
    folder.write_text("a file where the folder should be")
    assert run(video) == (expected, 4)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk(video, expected, folder, monkeypatch, code):
    real_open = Path.open

    def failing_open(path, mode="r", *args, **kwargs):
        if "w" in mode:
            raise OSError(code, os.strerror(code))
        return real_open(path, mode, *args, **kwargs)

    monkeypatch.setattr(Path, "open", failing_open)
    assert run(video) == (expected, 4)
    assert not list(folder.iterdir())


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_passing_read_error_is_not_kept_as_damage(suffix, tmp_path, monkeypatch):
    kind = Kind(suffix, rate=5, options={"g": "7", "crf": "5"})
    video = open_video(write(tmp_path / f"talk.{suffix}", kind, 35_000))
    middle, real_open = video.path.stat().st_size * 2 // 3, Path.open

    class Flaky(io.FileIO):
        def read(self, size):
            if self.tell() <= middle < self.tell() + min(size, 4096):
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return super().read(min(size, 4096))

    with monkeypatch.context() as patch, pytest.raises(StrokesError, match="Cannot read"):
        patch.setattr(
            Path, "open", lambda p, *a, **k: Flaky(p) if k.get("buffering") == 0 else real_open(p, *a, **k)
        )
        measure(video, Adder())
    (rows, damaged), _ = run(video.path)
    assert (len(rows["to"]), damaged) == (174, ())


@posix_only
def test_only_the_owner_can_read_it(video, folder):
    run(video)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())} == {0o700, 0o600}


def test_what_was_used_longest_ago_goes_first(original, folder, monkeypatch):
    run(original, key="first")
    run(original, key="second")
    monkeypatch.setenv("ELAN_STROKES_CACHE_LIMIT", f"{cache.usage().size * 1.25 / 1000:.0f} kB")
    for path in folder.iterdir():
        os.utime(path, (1e9, 1e9))
    run(original, key="first")
    run(original, key="third")
    assert cache.usage().size <= cache.limit()
    assert [run(original, key=key)[1] for key in ("first", "third", "second")] == [0, 0, 4]


@pytest.mark.parametrize(("text", "size"), [("500MB", 5e8), ("2,5 gb", 2.5e9), ("1T", 1e12), ("0", 0)])
def test_limits(text, size, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_CACHE_LIMIT", text)
    assert cache.limit() == size


@pytest.mark.parametrize("text", ["lots", "20", "1,500 MB"])
def test_an_unclear_limit_is_refused_before_tracking(text, original, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_CACHE_LIMIT", text)
    with pytest.raises(StrokesError, match="ELAN_STROKES_CACHE_LIMIT"):
        run(original, cancel_after=0)


def test_the_warning_for_a_corpus_goes_by_the_tracks_at_hand(original, monkeypatch):
    run(original, key="first")
    run(original, key="second")
    monkeypatch.setenv("ELAN_STROKES_CACHE_LIMIT", f"{cache.usage().size // 10} kB")
    assert cache.capacity_warning(70_000 * 90) is None
    assert "ELAN_STROKES_CACHE_LIMIT" in cache.capacity_warning(70_000 * 110)


def test_a_shared_cache_is_read_and_never_written(video, expected, tmp_path, monkeypatch):
    shared = tmp_path / "shared"
    run(video)
    assert CliRunner().invoke(main, ["cache", "--share", str(shared), "--clear"]).exit_code == 0
    before = {path: path.stat().st_mtime_ns for path in shared.iterdir()}
    monkeypatch.setenv("ELAN_STROKES_SHARED_CACHE", str(shared))

    assert run(video) == (expected, 0)
    assert run(video, key="other")[1] == 4
    cache.clear()
    assert {path: path.stat().st_mtime_ns for path in shared.iterdir()} == before
    assert all(path.stat().st_mode & stat.S_IROTH for path in (shared, *before))


def test_the_command_shows_the_cache_and_clears_only_our_files(original, folder):
    run(original)
    (folder / "tracks-notes.txt").write_text("mine")
    shown = CliRunner().invoke(main, ["cache"]).output
    assert str(folder) in shown
    assert "1, lasting 00:00:35" in shown
    assert CliRunner().invoke(main, ["cache", "--clear"]).exit_code == 0
    assert [path.name for path in folder.iterdir()] == ["tracks-notes.txt"]
