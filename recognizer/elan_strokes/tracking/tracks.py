"""Each person's movements at even steps of time: all that leaves tracking, whatever their source."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from elan_strokes.core.arrays import Array, Mask, smooth
from elan_strokes.core.settings import Hand
from elan_strokes.core.timeline import Span
from elan_strokes.video.region import Region

STEP_MS = 40
"""Sample `i` stands for the time from `i * STEP_MS` to the next sample, counted in the video file."""

HEAD, FACE = 0.9, 0.55
"""Shoulder widths from the middle between the shoulders up to the top of the head, and to the face."""

HANDS: tuple[Hand, Hand] = ("right", "left")
SIDES: dict[Hand, list[int]] = {"right": [0], "left": [1], "both": [0, 1]}


@dataclass(frozen=True)
class Movement:
    """How one hand moves over time, or both together. Lengths are in body widths, and y points down.

    A body width is the distance between the shoulders.
    """

    speed: Array
    velocity: Array
    """(time, xy), a second."""
    outward: Array
    """The velocity away from the body's middle."""
    energy: Array
    """How much moves, times its speed squared. The two hands add up to both."""
    energy_y: Array
    """Where that motion is, below the top of the head."""
    reshaping: Array
    """How fast the hand's parts move against each other, as when it turns or its fingers bend."""


@dataclass(frozen=True)
class Person:
    """Axis 0 is time. Of the hands, the gesturer's right comes first."""

    hands: Array
    """(time, hand, xy) in body widths, from the top of the head. Hidden hands are interpolated."""
    movement: dict[Hand, Movement]
    in_picture: Array
    """(time, part, xy) in fractions of the picture: the two hands, then the face. NaN where hidden."""
    seen: Mask
    """(time, hand): False where the hand was lost, so that nothing is known of its movement.

    A hand that only rests out of sight counts as seen, since it is known not to gesture.
    """
    in_colour: bool
    """Without colour a hand is lost when it rests, and may come back as the other one."""
    fingers: Array | None = None
    """(time, hand, fingertip, xy) from the wrist, in body widths. Only keypoints show them."""

    def known(self, hand: Hand) -> Mask:
        """When this hand's movement is known. For both, it is enough that the busier one is seen."""
        if hand != "both":
            return self.seen[:, HANDS.index(hand)]
        energy = smooth(np.column_stack([self.movement[side].energy for side in HANDS]), 5)
        return np.asarray(self.seen.any(axis=1) & (self.seen | (energy <= energy[:, ::-1])).all(axis=1))

    @property
    def is_motionless(self) -> bool:
        return bool(smooth(self.movement["both"].speed, 2).max() < 0.1)


@dataclass(frozen=True)
class Tracks:
    people: tuple[Person, ...]
    """From the picture's left. There is at least one, who never moves if nobody was found."""
    visible: Mask
    """False before the first frame, in damaged stretches, and in those that are not tracked yet."""
    end_ms: int
    damaged: tuple[Span, ...]
    corners: Array | None
    """The paper's features, if its tracker ran."""
    boxed: int | None = None
    """The index of the person in the user's box."""
    with_box: "Callable[[Region], Tracks] | None" = None
    """Works out who is who again, given a box. Keypoints have no need of that."""

    def __len__(self) -> int:
        return len(self.visible)


def to_samples(spans: Iterable[Span], count: int) -> Array:
    """A row of (start, end) for each span: at least one sample, unless it lies outside the video."""
    edges = np.array([(span.start, span.end) for span in spans], np.int64).reshape(-1, 2)
    edges = (edges + STEP_MS // 2) // STEP_MS
    edges[:, 1] = np.maximum(edges[:, 1], edges[:, 0] + 1)
    return edges.clip(0, count)


def to_mask(edges: Array, count: int) -> Mask:
    steps = np.bincount(edges[:, 0], minlength=count + 1) - np.bincount(edges[:, 1], minlength=count + 1)
    mask: Mask = steps.cumsum()[:count] > 0
    return mask
