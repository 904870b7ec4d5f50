"""What the learners see of a person: a few signals, each with its context in time.

Speeds are relative to the person's own typical movement, and heights to where they typically move. Both are
averaged over motion, not over time, so an hour of sitting still changes nothing.
"""

import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask, ahead, length, smooth
from elan_strokes.core.settings import Hand
from elan_strokes.tracking.tracks import Person

GENERAL = (
    "speed",
    "downward",
    "vertical",
    "acceleration",
    "back_and_forth",
    "upper_hand",
    "lower_hand",
    "motion_height",
)
"""Signals that mean the same for any gesturer, whichever hand they use. The prior knows only these."""

SIGNALS = (*GENERAL, "outward", "other_hand_alone")

CONTEXT = 20
"""How many samples the context reaches each way by default."""


def describe(person: Person, hand: Hand) -> Array:
    """(time, signal), in the order of `SIGNALS`, each with a spread of about 1.

    Both hands are described even for a tier of one, since the tracker sometimes takes one for the other.
    """
    movement = person.movement["both"]
    speed = smooth(movement.speed.astype(float), 2.8)
    # The floor keeps the noise of somebody who never moves small.
    pace = max(0.5, float(speed @ speed / (speed.sum() + 1e-9)))
    moving = speed**2 / (speed + 0.5 * pace) + 1e-9

    def magnitude(values: Array, floor: float = 0.25) -> Array:
        result: Array = 1.6 * np.log((values / pace + floor) / (0.5 + floor))
        return result

    def signed(values: Array) -> Array:
        result: Array = 1.3 * np.arcsinh(3 * values / pace)
        return result

    def height(down: Array) -> Array:
        up = np.average(down, weights=moving) - down
        result: Array = np.clip(up / np.sqrt(np.average(up**2, weights=moving) + 0.01), -3, 3)
        return result

    power, power_down = movement.energy, movement.energy * movement.energy_y
    velocities = np.hstack([person.movement["right"].velocity, person.movement["left"].velocity])
    wandering = np.maximum(smooth(length(smooth(velocities, 0.7)), 3) - length(smooth(velocities, 3)), 0)
    downs = person.hands[..., 1]
    where_moving = (_held(power_down) + 1e-3 * downs.mean(axis=1)) / (_held(power) + 1e-3)
    signals = {
        "speed": magnitude(movement.speed),
        "downward": signed(movement.velocity[:, 1]),
        "vertical": magnitude(2 * abs(smooth(movement.velocity[:, 1], 3)), 0.2),
        "acceleration": magnitude(5 * length(smooth(velocities, 1.5, order=1))),
        "back_and_forth": magnitude(3 * wandering),
        "upper_hand": height(downs.min(axis=1)),
        "lower_hand": height(downs.max(axis=1)),
        "motion_height": height(where_moving),
        "outward": signed(movement.outward),
        "other_hand_alone": _other_hand_alone(person, hand),
    }
    return np.column_stack([signals[name] for name in SIGNALS]).astype(np.float32)


def _other_hand_alone(person: Person, hand: Hand) -> Array:
    """From 0 to 1: how far the motion is only that of the hand which the tier is not about."""
    own, both = (smooth(person.movement[hands].energy, 4) for hands in (hand, "both"))
    result: Array = np.clip((0.25 - (own + 0.1) / (both + 0.1)) / 0.15, 0, 1)
    return result


def in_context(signals: Array, reach: float = CONTEXT) -> Array:
    """Means at three time scales, slopes at two, and the signals a little before and after."""
    if reach < 1:
        return signals
    unit = reach / 20
    nearby = smooth(signals, 3 * unit)
    return np.hstack(
        [
            *(smooth(signals, sigma * unit) for sigma in (1.5, 4, 10)),
            *(1.3 * sigma * unit * smooth(signals, max(0.5, sigma * unit), order=1) for sigma in (3, 8)),
            *(ahead(nearby, round(steps * unit)) for steps in (-8, 8)),
        ]
    )


def around_edges(signals: Array) -> Array:
    """A sharper context, in which to see where a stroke begins or ends."""
    sharp, soft = smooth(signals, 1), smooth(signals, 3)
    return np.hstack(
        [*(ahead(sharp, n) for n in (-3, 0, 3)), *(ahead(soft, n) for n in (-8, 8)), smooth(signals, 8)]
    )


def stillness(signals: Array) -> Mask:
    """The moments that are well clear of any movement."""
    still: Mask = ndimage.maximum_filter1d(smooth(signal(signals, "speed"), 1.2), 13) < -0.7
    return still


def signal(signals: Array, name: str) -> Array:
    return signals[:, SIGNALS.index(name)]


def general(signals: Array) -> Array:
    return signals[:, : len(GENERAL)]


def _held(values: Array) -> Array:
    """A sharp mean with a faint wide one, which takes over in pauses."""
    result: Array = smooth(values, 1.5) + 0.03 * smooth(values, 12)
    return result
