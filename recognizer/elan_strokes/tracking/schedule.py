"""Which chunk each worker takes next."""

from collections.abc import Iterable
from itertools import groupby


class Schedule:
    """A jump costs a seek and a run-up from a keyframe, so each worker keeps to neighbouring chunks.

    One always works on the earliest chunk that is left, for whoever goes through the video in order.
    """

    def __init__(self, waiting: Iterable[int]) -> None:
        self._waiting = set(waiting)
        self._preferred: list[int] = []
        self._latest: dict[int, int] = {}
        """The chunk that each worker took last."""

    def prefer(self, chunks: Iterable[int]) -> None:
        """Put these before all others, in this order."""
        self._preferred = [*chunks, *self._preferred]

    def __len__(self) -> int:
        return len(self._waiting)

    def leave(self, worker: int) -> None:
        """The worker pauses, so others may have the chunks ahead of it."""
        self._latest.pop(worker, None)

    def take(self, worker: int) -> int:
        latest = self._latest.pop(worker, None)
        self._latest[worker] = chunk = self._choose(latest)
        self._waiting.remove(chunk)
        return chunk

    def _choose(self, latest: int | None) -> int:
        self._preferred = [chunk for chunk in self._preferred if chunk in self._waiting]
        if self._preferred:
            return self._preferred[0]
        approached = {chunk + 1 for chunk in self._latest.values()}
        if min(self._waiting) not in approached:
            return min(self._waiting)
        if latest is not None and latest + 1 in self._waiting:
            return latest + 1
        neighbours = groupby(enumerate(sorted(self._waiting)), lambda pair: pair[1] - pair[0])
        runs = [[chunk for _, chunk in run] for _, run in neighbours]
        # Of a run that another worker is about to enter, the second half is free.
        return max((run[len(run) // 2 :] if run[0] in approached else run for run in runs), key=len)[0]
