"""Running jobs in other processes, so that one that fails or dies stops nothing else."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any, Generic, TypeVar

import psutil

from elan_strokes.errors import StrokesError

Job = TypeVar("Job")
Result = TypeVar("Result")

_MEMORY_PER_WORKER = 1_000_000_000
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "ELAN_STROKES_THREADS",
)


@dataclass(frozen=True)
class Failure:
    cause: str


def attempt(work: Callable[[Job], Result], job: Job) -> Result | Failure:
    try:
        return work(job)
    except StrokesError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"Unexpected {type(error).__name__} ({error}): try this file alone, and report it.")


def run_locally(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int | None = None
) -> Iterator[tuple[Job, Result | Failure]]:
    """Give each job with its result as it ends. By default each core has a worker, if memory allows.

    A standard process pool would not do: it fails every job when one worker dies.
    """
    cores = _cores()
    count = min(
        len(jobs), workers or max(1, min(cores, psutil.virtual_memory().available // _MEMORY_PER_WORKER))
    )
    waiting = list(reversed(jobs))
    idle: list[_Worker[Job, Result]] = []
    busy: dict[Any, _Worker[Job, Result]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker = idle.pop() if idle else _Worker(work, threads=max(1, cores // count))
                busy[worker.pipe] = worker
                worker.start(waiting.pop())
            worker = busy[wait(busy)[0]]
            result = worker.result()
            del busy[worker.pipe]
            if worker.process.is_alive():
                idle.append(worker)
            yield worker.job, result
    finally:
        for worker in [*idle, *busy.values()]:
            worker.stop()


class _Worker(Generic[Job, Result]):
    def __init__(self, work: Callable[[Job], Result], threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, work))
        # Libraries read their limits on import, which in the worker precedes any code of ours.
        limits = {name: str(threads) for name in _THREAD_LIMITS if name not in os.environ}
        os.environ.update(limits)
        try:
            self.process.start()
        finally:
            for name in limits:
                del os.environ[name]
        far_end.close()

    def start(self, job: Job) -> None:
        self.job = job
        with suppress(OSError):  # `result` tells of the death.
            self.pipe.send(job)

    def result(self) -> Result | Failure:
        try:
            result: Result | Failure = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join(5)
            self.stop()
            return Failure(
                f"The worker died (exit code {self.process.exitcode}), perhaps for lack of memory: "
                "run again, with fewer --workers."
            )
        return result

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(pipe: Any, work: Callable[[Job], Result]) -> None:
    # Ctrl-C reaches the whole group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(attempt(work, pipe.recv()))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _cores() -> int:
    """Those that this process may use, which under a batch system are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
