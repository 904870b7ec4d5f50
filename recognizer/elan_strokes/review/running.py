"""Serving the review page until the user finishes."""

import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack

from aiohttp import web

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, silent
from elan_strokes.pipeline.detection import Detection
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method, method_for
from elan_strokes.review.footage import Footage
from elan_strokes.review.guard import HOST, new_secret
from elan_strokes.review.handover import Destination
from elan_strokes.review.journal import Journal
from elan_strokes.review.server import Server
from elan_strokes.review.session import Session

_SAVED = "Your decisions are saved: start it again to go on."


async def serve(
    inputs: Inputs,
    destination: Destination,
    on_address: Callable[[str], None],
    progress: Progress = silent,
    *,
    document: str = "",
    method: Method | None = None,
) -> Detection:
    """Give what Finish handed over. Cancelling loses nothing. `on_address` gets the page's address."""
    async with AsyncExitStack() as stack:
        session = Session(inputs, method or method_for(inputs.settings), document, progress)
        stack.callback(session.background.close)
        footage = Footage(inputs.video)
        stack.callback(footage.close)
        journal = Journal(inputs.video or inputs.media.path)
        stack.callback(journal.close)
        server, secret = Server(session, footage, destination), new_secret()
        runner = web.AppRunner(server.application(secret), access_log=None, shutdown_timeout=1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, HOST, 0).start()
        except OSError as error:
            raise StrokesError(
                f"The review page cannot be served ({error.strerror}): in the firewall, let Python accept "
                "connections from this computer itself."
            ) from error
        on_address(f"http://{HOST}:{runner.addresses[0][1]}/{secret}/")
        try:
            await session.run(journal)
        except StrokesError as error:
            session.ending = "The review cannot go on", str(error)
            raise
        finally:
            session.ending = session.ending or ("The review has stopped", _SAVED)
            session.announce()
        assert server.finished
        return server.finished


def open_browser(address: str) -> None:
    """Through a process that ends at once: a browser that was our own child would be ended with the run."""
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", address]
    nowhere = subprocess.DEVNULL
    opener = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
    threading.Thread(target=opener.wait, daemon=True).start()
