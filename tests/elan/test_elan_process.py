"""The entry process: its lines, its failures, and Cancel."""

import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from elan_host import Host
from elan_strokes.installing.installer import Choices, install

UNRULY = [sys.executable, str(Path(__file__).with_name("elan_unruly_job.py"))]


@pytest.fixture
def extensions(tmp_path):
    return install(tmp_path / "extensions", Choices()).parent


@pytest.fixture
def video(tmp_path):
    return tmp_path / "clip.mp4"


def assert_all_end(processes):
    assert len(processes) >= 2
    for _ in range(200):
        _, processes = psutil.wait_procs(processes, timeout=0.1)
        if not (processes := [process for process in processes if is_working(process)]):
            return
    for process in processes:
        process.kill()
    pytest.fail(f"Left running: {processes}")


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_first_line_waits_for_nothing(extensions):
    run = Host(extensions).send(None)
    run.read_until("PROGRESS: 0.010 Starting")
    run.process.stdin.close()
    assert "not ELAN's" in run.finish().bar


def test_the_process_that_talks_to_elan_loads_no_slow_library():
    code = "import sys, elan_strokes.elan.entry, elan_strokes.elan.supervisor; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2", "av", "scipy", "sklearn", "lxml", "jinja2"} & set(loaded)


def test_neither_noise_nor_users_text_is_taken_for_a_protocol_line(extensions, video):
    run = Host(extensions, UNRULY).run(video, tier_name="noisy")
    assert (run.outcome, run.unread) == ("done", b"")
    assert run.shares == sorted(run.shares)
    assert [line for line in run.lines if not line.startswith("PROGRESS: 0.")] == [
        "",
        "- 0",
        "- ",
        "- RESULT: FAILED.",
        "- PROGRESS: 1.0",
        "- x 0 RESULT: DONE.",
        "- prepare \\u624b",
        "WARNING: look out",
        "RESULT: DONE.",
    ]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("crash", "crashed"), ("memory", "out of memory"), ("bug", "A fault (KeyError('oops'))")],
)
def test_any_failure_leaves_its_reason_on_the_bar_and_no_empty_file(extensions, video, fault, reason):
    run = Host(extensions, UNRULY).run(video, tier_name=fault)
    assert (run.outcome, run.unread, run.process.returncode) == ("failed", b"", 1)
    assert reason in run.bar
    # ELAN shows only the middle of a text that is wider than the bar.
    assert len(run.bar) <= 56
    assert run.bar.endswith("... (see Report)")
    assert re.search(rf"^ERROR: .*{re.escape(reason)}.*: .*\.$", run.report, re.MULTILINE)
    assert not run.output.exists()


def test_a_broken_installation_says_so(extensions, video):
    code = "import sys; sys.modules['psutil'] = None; from elan_strokes.elan import entry; entry.main()"
    run = Host(extensions, [sys.executable, "-c", code]).send(None)
    assert run.finish().outcome == "failed"
    assert "cannot run" in run.bar
    assert "psutil" in run.report


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_the_bar_lives_and_cancel_works_while_a_library_holds_the_interpreter(extensions, video):
    run = Host(extensions, UNRULY).press_start(video, tier_name="stuck")
    run.read_until("Stuck", times=3)
    family = psutil.Process(run.process.pid).children(recursive=True)
    run.process.terminate()
    assert_all_end(family)
    run.finish()
    assert run.outcome != "done"
    assert not run.output.exists()


def test_cancel_works_where_only_the_shell_is_killed(extensions, video):
    shell = ["cmd", "/c"] if sys.platform == "win32" else ["/bin/sh", "-c", '"$@"; exit', "sh"]
    run = Host(extensions, [*shell, *UNRULY]).press_start(video, tier_name="stuck")
    run.read_until("Stuck")
    family = psutil.Process(run.process.pid).children(recursive=True)
    run.process.kill()
    assert_all_end(family)
    assert not run.finish().output.exists()


def test_the_work_ends_when_elan_hangs_up(extensions, video):
    run = Host(extensions, UNRULY).press_start(video, tier_name="stuck")
    run.read_until("Stuck")
    family = psutil.Process(run.process.pid).children(recursive=True)
    run.process.stdout.close()
    assert_all_end(family)
    assert run.process.wait() == 1


def test_the_work_ends_when_the_entry_is_killed_outright(extensions, video):
    run = Host(extensions, UNRULY).press_start(video, tier_name="waiting")
    run.read_until("Waiting")
    family = psutil.Process(run.process.pid).children(recursive=True)
    run.process.kill()
    assert_all_end(family)
    run.finish()


@pytest.mark.skipif(sys.platform == "win32", reason="cmd.exe cannot hand its process over")
def test_the_launcher_becomes_python_so_that_it_gets_the_signal(extensions):
    run = Host(extensions).send(None)
    run.read_until("Starting")
    assert "elan_strokes.elan" in psutil.Process(run.process.pid).cmdline()
    run.process.stdin.close()
    run.finish()
