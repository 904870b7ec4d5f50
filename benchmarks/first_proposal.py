"""How soon the review page shows a proposal for a video that was never tracked, and the server's memory."""

import os
import shutil
import signal
import sys
import time

from playwright.sync_api import sync_playwright

from served import LAPTOP, wait_until_ready
from timing import watched


def measure_review(video, folder):
    """The browser is open already, as a user's is. The server runs on until the whole video is tracked."""
    cache = folder / "review-cache"
    environment = os.environ | {"ELAN_STROKES_CACHE": str(cache), "ELAN_STROKES_REVIEWS": str(folder / "log")}
    command = [sys.executable, "-m", "elan_strokes", "review", video, "-o", "reviewed.eaf", "--no-browser"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=LAPTOP)
        with watched(command, cwd=folder, env=environment) as (server, run):
            try:
                page.goto(server.stdout.readline().decode().split()[-1])
                wait_until_ready(page)
                while not page.locator(".part").count():  # movement without a proposal came first
                    page.keyboard.press("Delete")
                    wait_until_ready(page)
                first = run.now()
                while not any(cache.glob("tracks-*")) and server.poll() is None:
                    time.sleep(0.5)
                tracked = run.now()
                page.keyboard.press("Enter")
                time.sleep(3)  # for the server to take in the whole and learn from it
                wait_until_ready(page, learnt=True)
            finally:
                server.send_signal(signal.SIGTERM)
    print(f"  review: first proposal after {first:.1f} s, all tracked after {tracked:.0f} s")
    print(f"  review's server: {run.megabytes:.0f} MB")
