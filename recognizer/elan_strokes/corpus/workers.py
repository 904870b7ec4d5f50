"""Running jobs in other processes, so that one that fails or dies stops nothing else."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar

import loky
import psutil

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.processes import serve_only, thread_limits

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_MEMORY_PER_WORKER = 1_000_000_000
_NO_ALARM = "ignore:resource_tracker"
"""For loky's helper process, which tidies up after Ctrl-C and would then warn of a leak."""


@dataclass(frozen=True)
class Failure:
    cause: str


def attempt(work: Callable[[Job], Outcome], job: Job) -> Outcome | Failure:
    try:
        return work(job)
    except StrokesError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"Unexpected {type(error).__name__} ({error}): try this file alone, and report it.")


def run_locally(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int | None = None
) -> Iterator[tuple[Job, Outcome | Failure]]:
    """Give each job with its result as it ends. By default each core has a worker, if memory allows."""
    cores = loky.cpu_count()
    count = max(
        1, min(len(jobs), workers or min(cores, psutil.virtual_memory().available // _MEMORY_PER_WORKER))
    )
    limits = thread_limits(max(1, cores // count))
    if _NO_ALARM not in sys.warnoptions:
        sys.warnoptions.append(_NO_ALARM)
    # A pool fails all its jobs when a worker dies, so each worker is a pool of its own.
    pools: list[Any] = [None] * count
    running: dict[Future[Outcome | Failure], tuple[Job, int]] = {}
    waiting, idle = list(reversed(jobs)), list(range(count))
    try:
        while waiting or running:
            while waiting and idle:
                job, slot = waiting.pop(), idle.pop()
                pools[slot] = pools[slot] or loky.ProcessPoolExecutor(
                    1, initializer=serve_only, initargs=(os.getpid(),), env=limits
                )
                running[pools[slot].submit(attempt, work, job)] = job, slot
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, slot = running.pop(future)
                idle.append(slot)
                if future.exception():
                    pools[slot] = None
                    yield (
                        job,
                        Failure(
                            "The worker died, perhaps for lack of memory: run again, with fewer --workers."
                        ),
                    )
                else:
                    yield job, future.result()
    finally:
        for pool in filter(None, pools):
            pool.shutdown(kill_workers=True)
