"""The second entry in the Recognizers tab, under a host that behaves as ELAN does."""

import shutil
import sys
import time

import psutil
import pytest

from elan_host import Host
from elan_strokes.annotations.examples import read_examples
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.installing.installer import Choices, install
from review_runs import Client

# Like a real browser, it leaves a process behind that must outlive the run.
BROWSER = '#!/bin/sh\n{sleep} 120 &\necho "$! $1" > "$0.part" && {mv} "$0.part" "$0.opened"\n'


def test_the_panel_asks_only_for_the_video_and_a_tier(tmp_path):
    host = Host(install(tmp_path / "extensions", Choices()).parent, entry="elan-strokes-review")
    shown = [name for name, element in host.parameters.items() if element.get("level") == "basic"]
    assert shown == ["video", "training_tier", "output_tier"]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
def test_start_cancel_start_finish(tmp_path):
    video = write_video(Scene(duration_ms=8000), tmp_path / "talk.mp4")
    browser = tmp_path / "browser"
    browser.write_text(BROWSER.format(sleep=shutil.which("sleep"), mv=shutil.which("mv")))
    browser.chmod(0o755)
    host = Host(install(tmp_path / "extensions", Choices()).parent, entry="elan-strokes-review")
    host.environment["BROWSER"] = str(browser)
    opened, windows = tmp_path / "browser.opened", []

    def start():
        run = host.press_start(video)
        run.read_until("In your browser")
        while not opened.exists():
            time.sleep(0.05)
        number, address = opened.read_text().split()
        opened.unlink()
        windows.append(psutil.Process(int(number)))
        assert address in run.report
        return run, Client(address).settle()

    try:
        run, page = start()
        page.decide(page.proposals[0])
        decided = page.entries
        run.read_until("1 stroke,")
        run.process.terminate()
        assert run.finish().tiers is None
        with pytest.raises(OSError):
            page.fetch("state")

        run, page = start()
        page.finish(names={page.state["tier"]: "My strokes"})
        assert run.finish().outcome == "done"
        assert list(read_examples(run.tiers["My\xa0strokes"]).kept) == decided
        assert "has 1 decided stroke" in run.report
        assert all(window.is_running() and window.status() != psutil.STATUS_ZOMBIE for window in windows)
    finally:
        for window in windows:
            window.kill()
