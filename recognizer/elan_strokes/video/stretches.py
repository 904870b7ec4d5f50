"""Reading stretches of a video in any order, each with the same frames whatever was read before."""

from collections.abc import Callable, Generator
from dataclasses import replace

from elan_strokes.core.timeline import Span, intersect
from elan_strokes.video.frames import PAUSE_MS, Frame, read_with_damage
from elan_strokes.video.source import Video


class StretchReader:
    """Reads on where one stretch follows another, since a jump decodes from an earlier keyframe."""

    def __init__(self, video: Video, size: tuple[int, int], step_ms: int) -> None:
        # After a splice, a seek would give other times than reading through. Passing packets by is quick.
        self._video = replace(video, seekable=False) if video.spliceable else video
        self._size, self._step_ms = size, step_ms
        self._items: Generator[Frame | Span, None, None] | None = None
        self._position: int | None = None
        self._held: list[Frame | Span] = []
        """What was read for the last stretch and also concerns the next."""

    def read(self, stretch: Span, reached: Callable[[int], None]) -> tuple[list[Frame], list[Span]]:
        """Its frames and the first of the next stretch, unless that comes late, and the damage within it.

        `reached` is told each frame's time, and may raise to stop the reading.
        """
        if self._items is None or stretch.start != self._position:
            self.close()
            self._items = read_with_damage(self._video, self._size, self._step_ms, stretch.start, frugal=True)
        self._position = None
        frames = [item for item in self._held if isinstance(item, Frame)]
        damaged = [item for item in self._held if isinstance(item, Span)]
        while not (frames and frames[-1].time_ms >= stretch.end) and (item := next(self._items, None)):
            if isinstance(item, Span):
                damaged.append(item)
            else:
                frames.append(item)
                reached(item.time_ms)
        self._position, self._held = stretch.end, [*frames[-1:], *damaged[-1:]]
        until = stretch.end + PAUSE_MS + self._step_ms
        return [f for f in frames if stretch.start <= f.time_ms <= until], intersect(damaged, [stretch])

    def close(self) -> None:
        if self._items is not None:
            self._items.close()
        self._items, self._held = None, []
