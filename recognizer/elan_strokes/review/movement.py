"""The followed person: when they move, where that turns, and where they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from elan_strokes.core.arrays import Array, runs
from elan_strokes.core.results import Curves
from elan_strokes.core.timeline import Span, union
from elan_strokes.tracking.tracks import STEP_MS, Person

_REST = 0.25
"""Slower than this share of the person's usual pace is rest. At 0.4, gentle gestures are lost."""
_NOISE, _WEAKEST, _FEWEST_STROKES = 2.5, 0.6, 5
"""In a restless picture, rest reaches up to this multiple of the slowest quarter of the time. But it stays
under this share of the user's weakest stroke, once there are so many."""
_LAG_MS = 240
"""By about so much an annotation may trail its motion."""
_BRISK = 1.5
"""Movement of this multiple of the speed of rest may well be a stroke. It is shown with the lag after it, and
for as long as a stroke typically lasts."""
_SLOWEST_PACE = 0.5
"""In body widths a second. Without it, the noise of somebody who never moves would be movement."""
_POSSIBLE = 0.15
"""Where a stroke is at least this probable, the time is shown however still it is."""
_MARGIN = 0.3
"""Around the face and hands, as a share of their reach."""
_SMALLEST_VIEW = 0.35
"""As a share of the picture's height."""

PageBox = dict[str, float]


@dataclass(frozen=True)
class Activity:
    curves: Curves
    speed: Array
    """At the curves' times, and NaN where it is not known."""
    pace: float
    rest: float
    """The speed up to which the person rests."""

    @classmethod
    def of(cls, curves: Curves, hand: str, strokes: Sequence[Span]) -> "Activity":
        """Unless the user has named a hand, both count: the tracker may take one for the other."""
        speeds = {"right": curves.right_speed, "left": curves.left_speed}
        speed = speeds.get(hand, np.fmax(curves.right_speed, curves.left_speed))
        known = speed[~np.isnan(speed)].astype(float)
        pace = max(_SLOWEST_PACE, float(known @ known / (known.sum() + 1e-9)))
        movement = cls(curves, speed, pace, _REST * pace)
        during = (speed[movement.samples(Span(span.start - _LAG_MS, span.end))] for span in strokes)
        peaks = [np.nanmax(values) for values in during if not np.isnan(values).all()]
        if len(peaks) < _FEWEST_STROKES:
            return movement
        noise = min(_NOISE * np.quantile(known, 0.25), _WEAKEST * min(peaks))
        return replace(movement, rest=max(movement.rest, float(noise)))

    def moving(self, typical_ms: int) -> list[Span]:
        brisk = (
            Span(span.start, max(span.end + _LAG_MS, span.start + typical_ms))
            for span in self._spans(self.speed > _BRISK * self.rest)
        )
        return union([*brisk, *self._spans((self.speed > self.rest) | (self.curves.probability > _POSSIBLE))])

    def unknown(self) -> list[Span]:
        return self._spans(np.isnan(self.curves.probability))

    def samples(self, span: Span) -> slice:
        first, last = np.searchsorted(self.curves.times, [span.start - STEP_MS, span.end + STEP_MS])
        return slice(int(first), int(last))

    def turns(self, span: Span) -> list[int]:
        """Where the hand starts, stops, or slows down between two movements."""
        within = self.samples(span)
        speed, times = self.speed[within], self.curves.times[within]
        moving = speed > self.rest
        slowest = moving[1:-1] & (speed[1:-1] < speed[:-2]) & (speed[1:-1] <= speed[2:])
        at_rest = ~moving[1:-1] & (moving[:-2] | moving[2:])
        return [int(time) for time in times[1:-1][slowest | at_rest]]

    def _spans(self, mask: Array) -> list[Span]:
        first = int(self.curves.times[0]) - STEP_MS // 2 if len(mask) else 0
        return [Span(max(0, first + start), first + end) for start, end in (STEP_MS * runs(mask)).tolist()]


def reach_of(person: Person) -> Array:
    """The corners of the box in which the face and hands usually are, in fractions of the picture."""
    points = person.in_picture[:: 1 + len(person.in_picture) // 5000].reshape(-1, 2)
    points = points[~np.isnan(points[:, 0])]
    return np.quantile(points, [0.02, 0.98], axis=0) if len(points) else np.array([[0.0, 0], [1, 1]])


def box_around(points: Array, shape: float, narrowest: float = 0) -> PageBox:
    """The part of a picture that shows these points with some room. Shapes are width over height."""
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    size = (high - low) * (shape, 1)
    size += 2 * _MARGIN * size.max()
    size[1] = max(size[1], _SMALLEST_VIEW)
    size[0] = max(size[0], narrowest * size[1])
    size = np.minimum(size / (shape, 1), 1)
    corner = np.clip((low + high - size) / 2, 0, 1 - size)
    return dict(zip(("x", "y", "width", "height"), [*corner.tolist(), *size.tolist()], strict=True))
