"""Running a command while watching its time, its memory and when it prints."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil


@dataclass
class Timed:
    started: float = field(default_factory=time.perf_counter)
    seconds: float = 0
    cpu_seconds: float = 0
    """Of all its processes together. Windows does not tell."""
    megabytes: float = 0
    """The peak of all its processes together. Libraries that they share count in each."""
    lines: list[tuple[float, str]] = field(default_factory=list)

    def now(self):
        return time.perf_counter() - self.started


@contextmanager
def watched(command, **options):
    """Gives the process, and figures that are complete once it has ended with the block."""
    result, cpu_before, ended = Timed(), _children_cpu(), threading.Event()
    process = psutil.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)

    def watch():
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                result.megabytes = max(result.megabytes, sum(p.memory_info().rss for p in family) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    with process:
        yield process, result
    ended.set()
    result.seconds, result.cpu_seconds = result.now(), _children_cpu() - cpu_before


def timed(command, stdin=b"", **options):
    with watched(command, **options) as (process, result):
        process.stdin.write(stdin)
        process.stdin.close()
        result.lines += [(result.now(), line.decode(errors="replace")) for line in process.stdout]
    if process.returncode:
        raise SystemExit(f"Failed: {command}\n{''.join(line for _, line in result.lines[-5:])}")
    return result


def _children_cpu():
    times = os.times()
    return times.children_user + times.children_system
