"""Child processes that never outlive the process that they work for."""

import os
import signal
import threading
import time
from contextlib import suppress

import psutil

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "ELAN_STROKES_THREADS")


def thread_limits(threads: int) -> dict[str, str]:
    """The environment that keeps a child process to this many cores, unless the user has set another."""
    return {name: os.environ.get(name, str(threads)) for name in _THREAD_LIMITS}


def is_alive(process: psutil.Process) -> bool:
    try:
        # Asking Windows for a status is slow, and it has no zombies.
        return process.is_running() and (psutil.WINDOWS or process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return process.is_running()


def kill_descendants() -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()


def serve_only(parent: int) -> None:
    """End with the parent, which cannot clean up if it is killed outright. Ctrl-C is the parent's too."""

    def watch(process: psutil.Process) -> None:
        while is_alive(process):
            time.sleep(0.1)
        kill_descendants()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=(psutil.Process(parent),), daemon=True).start()
