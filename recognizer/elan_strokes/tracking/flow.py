"""The moving points near each hand, boiled down to a few sums."""

from enum import IntEnum

import numpy as np

from elan_strokes.core.arrays import Array, length
from elan_strokes.tracking.hands import off_face, trust
from elan_strokes.tracking.motion import Points
from elan_strokes.tracking.tracks import Movement

_DOUBT = 3.0
"""The weight of an imagined point that stands still, so that a stray point or two are no movement."""


class Sum(IntEnum):
    """Weighted sums over points. Those of the two hands add up to those of the person."""

    WEIGHT = 0
    SPEED = 1
    ACROSS = 2
    DOWN = 3
    OUTWARD = 4
    POWER = 5
    POWER_DOWN = 6
    RESHAPING = 7


POWER_OF_WIDTH = np.array([0, 1, 1, 1, 1, 0, 1, 1], np.float32)
"""Which sums are proportional to the unit of length."""


def movement_of(sums: Array) -> Movement:
    """From the (time, `Sum`) of one hand, or of both added up."""
    means = sums / (sums[:, [Sum.WEIGHT]] + _DOUBT)
    energy = sums[:, Sum.POWER]
    energy_y = sums[:, Sum.POWER_DOWN] / np.maximum(energy, 1e-20)
    return Movement(
        means[:, Sum.SPEED],
        means[:, [Sum.ACROSS, Sum.DOWN]],
        means[:, Sum.OUTWARD],
        energy,
        energy_y,
        means[:, Sum.RESHAPING],
    )


def sum_by_hand(points: Points, hands: Array, hand_velocities: Array, face: Array) -> Array:
    """(frame, hand, sum). Each point belongs mostly to the nearer hand."""
    x, y = np.moveaxis(points.position, -1, 0)
    distances = length(points.position[:, None] - hands[:, :, None])
    pull = 1 / (distances**2 + 0.02) ** 2
    pull /= pull.sum(axis=1, keepdims=True)
    # A hand too fast for Lucas-Kanade is still seen to change its place, which stands in for lost points.
    rescued = points.lost & (distances.min(axis=1) < 0.3)
    velocity = np.where(rescued[..., None], pull.transpose(0, 2, 1) @ hand_velocities, points.velocity)
    across, down = np.moveaxis(velocity, -1, 0)
    speed = np.minimum(length(velocity), 8)
    weight = trust(points) * (~points.lost + 0.5 * rescued) * (0.2 + 0.8 * off_face(points.position, face))
    # Faster points count for more: the hand outruns the arm that carries it.
    leading, power = weight * np.sqrt(speed), weight * speed**2
    on_hand = pull * leading[:, None] * (distances < 0.3)
    as_one = on_hand @ velocity / (on_hand.sum(axis=2, keepdims=True) + 1e-6)
    reshaping = (on_hand * length(velocity[:, None] - as_one[:, :, None]).clip(max=8)).sum(axis=2)
    terms = {
        Sum.WEIGHT: leading,
        Sum.SPEED: leading * speed,
        Sum.ACROSS: leading * across,
        Sum.DOWN: leading * down,
        Sum.OUTWARD: leading * across * np.tanh(5 * x),
        Sum.POWER: power,
        Sum.POWER_DOWN: power * y,
    }
    return np.dstack([pull @ np.stack(list(terms.values()), axis=-1), reshaping])
