"""The same jobs on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.version import VERSION
from elan_strokes.corpus.workers import Failure, Job, Outcome, attempt, run_locally

_MOST_AT_ONCE = 1000


def run_jobs(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int | None, scheduler: str | None
) -> Iterator[tuple[Job, Outcome | Failure]]:
    """On the cluster if one is named, and otherwise on this machine."""
    return _run_on_cluster(work, jobs, scheduler) if scheduler and jobs else run_locally(work, jobs, workers)


def _run_on_cluster(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], scheduler: str
) -> Iterator[tuple[Job, Outcome | Failure]]:
    """Give each job with its result as it ends. Dask hands the job of a worker that dies to another."""
    try:
        import distributed
    except ImportError as error:
        raise StrokesError(
            "--scheduler needs Dask: install elan-strokes with its extra, elan-strokes[cluster]."
        ) from error
    dask: Any = distributed
    try:
        client = dask.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise StrokesError(
            f"No Dask scheduler answers at {scheduler}: check that it runs, and give its address as in "
            "tcp://host:8786."
        ) from error
    # Dask logs a traceback on losing the scheduler, which we report in a sentence.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    with client:
        try:
            yield from _results(dask, client, work, iter(jobs))
        except (CancelledError, OSError, dask.client.ClosedClientError) as error:
            raise StrokesError(
                f"Lost the scheduler at {scheduler}: restart it, and repeat the command to resume."
            ) from error


def _results(
    dask: Any, client: Any, work: Callable[[Job], Outcome], waiting: Iterator[Job]
) -> Iterator[tuple[Job, Outcome | Failure]]:
    running, finished = {}, dask.as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for job in islice(waiting, count):
            future = client.submit(_attempt_remotely, work, job, VERSION, pure=False)
            running[future.key] = job
            finished.add(future)

    submit(_MOST_AT_ONCE)
    for future in finished:
        # A finished job can still fail: if its worker dies before we fetch the result, it is run again.
        try:
            result = future.result()
        except dask.KilledWorker:
            result = Failure("Every worker that took this file died: give the workers more memory.")
        except Exception as error:
            if future.status != "error":
                raise
            result = Failure(f"The cluster could not run this file ({error}): check the workers' set-up.")
        future.release()
        yield running.pop(future.key), result
        submit(1)


def _attempt_remotely(work: Callable[[Job], Outcome], job: Job, version: str) -> Outcome | Failure:
    if version != VERSION:
        return Failure(f"A worker has elan-strokes {VERSION}: install {version} there too.")
    return attempt(work, job)
