"""Running a command while watching its time, its memory and when it prints."""

import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float
    """The peak of all its processes together."""
    lines: list[tuple[float, str]]


def timed(command, stdin=b"", **options):
    start, peak, lines = time.perf_counter(), 0, []
    process = psutil.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
    ended = threading.Event()

    def watch():
        nonlocal peak
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))

    threading.Thread(target=watch, daemon=True).start()
    with process:
        process.stdin.write(stdin)
        process.stdin.close()
        lines += [(time.perf_counter() - start, line.decode(errors="replace")) for line in process.stdout]
    seconds = time.perf_counter() - start
    ended.set()
    if process.returncode:
        raise SystemExit(f"Failed: {command}\n{''.join(line for _, line in lines[-5:])}")
    return Timed(seconds, peak / 1e6, lines)
