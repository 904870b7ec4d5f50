"""Inventing gestures: where a figure's hands are at any time, and in which phase.

Lengths are in picture heights. A hand's x points away from the body's middle, and y points down.
"""

import math
import random
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from elan_strokes.core.timeline import Span

Hands = Literal["left", "right", "both", "mixed"]
"""The figure's own hand that gestures. With `mixed`, it changes from one gesture to the next."""

_REST = complex(0.10, 0.88)


@dataclass(frozen=True)
class Move:
    """One phase. Places are complex numbers, x + iy."""

    span: Span
    hand: str
    origin: complex
    target: complex
    bend: float = 0

    def place(self, time_ms: float) -> complex:
        share = min(1, (time_ms - self.span.start) / self.span.duration)
        way = share**3 * (10 - 15 * share + 6 * share**2)  # the path of least jerk, which arms follow
        return self.origin + (self.target - self.origin) * complex(way, self.bend * math.sin(math.pi * way))


class Gestures:
    """A seeded series of gestures. A longer series starts with the same gestures as a shorter one."""

    def __init__(self, duration_ms: int, seed: int, hands: Hands) -> None:
        chance = random.Random(seed)
        self.moves: list[Move] = []
        time = chance.randint(500, 1100)
        while True:
            hand = chance.choice(("right", "right", "left", "both")) if hands == "mixed" else hands
            gesture = _gesture(time, hand, chance)
            if gesture[-1].span.end > duration_ms:
                break
            self.moves += gesture
            time = gesture[-1].span.end + chance.randint(500, 1500)
        self._starts = [move.span.start for move in self.moves]

    def place(self, hand: str, time_ms: float) -> complex:
        index = bisect_right(self._starts, time_ms) - 1
        if index < 0 or self.moves[index].hand not in (hand, "both"):
            return _REST
        return self.moves[index].place(time_ms)


def _gesture(start: int, hand: str, chance: random.Random) -> list[Move]:
    moves: list[Move] = []

    def add(phase: str, shortest: int, longest: int, target: complex | None = None, bend: float = 0) -> None:
        time, origin = (moves[-1].span.end, moves[-1].target) if moves else (start, _REST)
        span = Span(time, time + chance.randint(shortest, longest), phase)
        moves.append(Move(span, hand, origin, origin if target is None else target, bend))

    for _ in range(chance.choice((1, 1, 2))):
        origin, way = chance.choice(
            (
                (0.15 + 0.52j, 0.03 + 0.19j),  # a downward beat
                (0.08 + 0.64j, 0.21 - 0.02j),  # a sweep
                (0.10 + 0.67j, 0.16 - 0.17j),  # pointing
                (0.29 + 0.54j, -0.18 + 0.10j),  # drawing in
            )
        )
        origin += complex(chance.uniform(-0.02, 0.02), chance.uniform(-0.03, 0.03))
        add("preparation", 480, 700, origin, chance.uniform(-0.1, 0.1))
        if chance.random() < 0.25:
            add("hold", 150, 300)
        add("stroke", 320, 520, origin + way * chance.uniform(0.9, 1.15), chance.uniform(-0.3, 0.3))
        if chance.random() < 0.7:
            add("hold", 200, 550)
    add("retraction", 600, 850, _REST, chance.uniform(-0.1, 0.1))
    return moves
