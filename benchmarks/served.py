"""The real review page in Chromium, served from a thread of this process, with a journal of its own."""

import asyncio
import os
import queue
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from elan_strokes.review.handover import Destination
from elan_strokes.review.running import serve

LAPTOP = {"width": 1366, "height": 650}
"""What a browser leaves of a screen of 1366x768."""


def wait_until_ready(page, *, learnt=False):
    busy = "[aria-busy], [data-loading]" + ", [data-learning]" * learnt
    page.wait_for_selector(f"body:is([data-phase=card], [data-phase=done]):not({busy})", timeout=0)


@contextmanager
def reviewing(inputs, method=None):
    """Gives the page, and a list that holds the detection once the block has ended and Finish was pressed."""
    addresses, handed = queue.Queue(), []
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(1) as thread,
        sync_playwright() as playwright,
    ):
        os.environ["ELAN_STROKES_REVIEWS"] = folder
        destination = Destination("Hand over", "", lambda detection, _: handed.append(detection))
        served = thread.submit(asyncio.run, serve(inputs, destination, addresses.put, method=method))
        served.add_done_callback(lambda _: addresses.put(None))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=LAPTOP)
        page.goto(addresses.get() or served.result())
        wait_until_ready(page)
        try:
            yield page, handed
        finally:
            page.reload()
            wait_until_ready(page)
            page.click("#open-finish")
            page.click("#hand-over")
            served.result()
