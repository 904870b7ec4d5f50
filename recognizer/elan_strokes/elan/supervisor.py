"""Running the job in a child process, passing on what it says, and ending it on Cancel."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.processes import is_alive, kill_descendants, serve_only
from elan_strokes.elan import job
from elan_strokes.elan.channel import Channel
from elan_strokes.elan.outputs import remove_empty_outputs
from elan_strokes.elan.request import Request, read_request

_POLL_SECONDS = 0.1


class _CancelledError(Exception):
    pass


def serve(channel: Channel) -> bool:
    """Answer the request on stdin, and say whether that went well."""
    cancelled = _watch_for_cancel(channel)
    request = Request({})
    try:
        request = read_request(sys.stdin.buffer.read())
        _run_in_child(request, channel, cancelled)
    except (StrokesError, _CancelledError) as error:
        remove_empty_outputs(request)
        if isinstance(error, StrokesError):
            channel.fail(str(error), [*request.paths("input").values(), *request.paths("output").values()])
        return False
    channel.succeed()
    return True


def _watch_for_cancel(channel: Channel) -> Callable[[], bool]:
    """On Windows no signal comes: ELAN kills cmd.exe, which is our parent or, in a venv, grandparent."""
    signals = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: signals.append(received))
    behind_a_launcher = sys.platform == "win32" and sys.prefix != sys.base_prefix
    starters = []
    with suppress(psutil.Error):
        starters = psutil.Process().parents()[: 2 if behind_a_launcher else 1]
    return lambda: bool(signals) or channel.closed or not all(map(is_alive, starters))


def _run_in_child(request: Request, channel: Channel, cancelled: Callable[[], bool]) -> None:
    context = multiprocessing.get_context("spawn")
    messages, sender = context.Pipe(duplex=False)
    child = context.Process(target=_work, args=(request, sender, os.getpid()))
    try:
        child.start()
    except OSError as error:
        raise StrokesError(f"Cannot start the work ({error.strerror}): close other programs.") from error
    sender.close()
    try:
        while not cancelled():
            channel.keep_alive()
            match _next_message(messages):
                case "progress", share, step:
                    channel.progress(share, step)
                case "note", text:
                    channel.note(text)
                case "warning", text:
                    channel.warn(text)
                case "failed", reason:
                    raise StrokesError(reason)
                case ("done",):
                    return
        # A line lets ELAN stop reading before the pipe ends, which it would report as an error.
        channel.show("Cancelled")
        raise _CancelledError
    finally:
        kill_descendants()
        child.join()


def _next_message(messages: Any) -> Any:
    try:
        return messages.recv() if messages.poll(_POLL_SECONDS) else None
    except (EOFError, OSError):
        return (
            "failed",
            "The run crashed or ran out of memory: close other programs and start again, "
            "or run elan-strokes doctor.",
        )


def _work(request: Request, sender: Any, parent: int) -> None:
    serve_only(parent)
    lock = threading.Lock()

    def send(*message: object) -> None:
        with lock:
            sender.send(message)

    try:
        summary, warnings = job.run(
            request, lambda share, step: send("progress", float(share), step), lambda text: send("note", text)
        )
    except StrokesError as error:
        send("failed", str(error))
    except MemoryError:
        send("failed", "The computer ran out of memory: close other programs and start again.")
    except Exception as error:
        for line in traceback.format_exc().splitlines():
            send("note", line)
        send("failed", f"A fault ({error!r}): run elan-strokes doctor, and keep ELAN's report.")
    else:
        for sentence in summary:
            send("note", sentence)
        for sentence in warnings:
            send("warning", sentence)
        send("done")
