"""What the learners see of a person: a few named signals, each with a spread of about 1.

Speeds are relative to the person's own typical movement, and heights to where they typically move. Both are
averaged over motion, not over time, so an hour of sitting still changes nothing. The factors inside the
formulas only bring the signals to the same spread.
"""

import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask, ahead, length, smooth
from elan_strokes.core.settings import Hand
from elan_strokes.tracking.tracks import HANDS, SIDES, STEP_MS, Person

BOTH_HANDS = (
    "speed",
    "downward",
    "vertical",
    "acceleration",
    "back_and_forth",
    "upper_hand",
    "lower_hand",
    "motion_height",
)
"""Signals that mean the same whichever hand moves, so that they survive a mix-up of the two."""

ARMS = (
    *BOTH_HANDS,
    "outward",
    "raised",
    "local_speed",
    *(f"{hand}_{name}" for hand in ("lead", "other") for name in ("speed", "downward", "sideways", "raised")),
)
"""Those that the path of each hand gives. The lead hand is the tier's, or else the busier one."""

FINGERS = (
    "shape_change",
    "bending",
    "twisting",
    "tip_speed",
    "opening",
    "spreading",
    "pointing_up",
    "pointing_out",
)
"""Of the lead hand. They are 0 throughout in video."""

SIGNALS = (*ARMS, "lead_height", "turning", "reshaping", "wrong_hand", *FINGERS)
FIRST_FINGER = len(SIGNALS) - len(FINGERS)

_SLOWEST_PACE = 0.5
"""Shoulder widths a second. It keeps the noise of somebody who never moves small."""
_FASTEST = 8.0
"""Shoulder widths a second. Anything faster is a point that went astray."""
_NEARBY = 37
"""Samples, about one gesture, within which `local_speed` looks for the fastest moment."""
_REST_SAMPLES, _REST_PERCENTILE = 1500, 80
"""A hand rests as low as it lies for a fifth of the minute around."""
_WRONG_HAND_SHARES = (0.1, 0.25)
"""Of the energy. Below the first the tier's hand is idle, and above the second it takes part."""
_STILL_SPEED, _STILL_SAMPLES = -0.7, 13
"""No more than a quarter of the person's pace, for half a second."""


class _Scales:
    """Puts a person's measurements in proportion to their own movement."""

    def __init__(self, speed: Array) -> None:
        speed = smooth(speed.astype(float), 2.8)
        self.pace = max(_SLOWEST_PACE, float(speed @ speed / (speed.sum() + 1e-9)))
        moving = speed**2 / (speed + 0.5 * self.pace) + 1e-9
        self._moving = moving / moving.sum()

    def typical(self, values: Array) -> float:
        return float(self._moving @ values)

    def magnitude(self, values: Array, floor: float = 0.25) -> Array:
        result: Array = 1.6 * np.log((values / self.pace + floor) / (0.5 + floor))
        return result

    def signed(self, values: Array) -> Array:
        result: Array = 1.3 * np.arcsinh(3 * values / self.pace)
        return result

    def relative(self, values: Array, noise: float) -> Array:
        """For an amount that has its own typical size, which is at least `noise`."""
        return self.magnitude(values * 0.5 * self.pace / (self.typical(values) + noise), 0.125)

    def standard(self, values: Array, noise: float = 0.1) -> Array:
        centred = values - self.typical(values)
        result: Array = np.clip(centred / np.sqrt(self.typical(centred**2) + noise**2), -3, 3)
        return result


def describe(person: Person, hand: Hand) -> Array:
    """(time, signal), in the order of `SIGNALS`."""
    scales = _Scales(person.movement["both"].speed.clip(max=_FASTEST))
    lead = max(SIDES[hand], key=lambda side: person.movement[HANDS[side]].speed.sum())
    raised = _above_rest(person.hands[..., 1])
    signals = {
        **_of_both_hands(person, scales),
        **_of_each_hand(person, lead, scales, raised),
        **_of_lead_hand(person, lead, scales),
        **_of_fingers(person, lead, scales),
        "raised": scales.relative(raised[:, SIDES[hand]].max(axis=1), 0.02),
        "wrong_hand": _wrong_hand(person, hand),
    }
    return np.array([signals[name] for name in SIGNALS], np.float32).T.copy()


def _of_both_hands(person: Person, scales: _Scales) -> dict[str, Array]:
    movement = person.movement["both"]
    speed, downs = movement.speed.clip(max=_FASTEST), person.hands[..., 1]
    velocities = np.hstack([_velocity(person, side) for side in SIDES["both"]])
    wandering = np.maximum(smooth(length(smooth(velocities, 0.7)), 3) - length(smooth(velocities, 3)), 0)
    power, power_down = movement.energy, movement.energy * movement.energy_y
    where_moving = (_held(power_down) + 1e-3 * downs.mean(axis=1)) / (_held(power) + 1e-3)
    fastest_nearby = ndimage.maximum_filter1d(smooth(speed, 1.5), _NEARBY)
    return {
        "speed": scales.magnitude(speed),
        "downward": scales.signed(movement.velocity[:, 1]),
        "vertical": scales.magnitude(2 * abs(smooth(movement.velocity[:, 1], 3)), 0.2),
        "acceleration": scales.magnitude(5 * length(smooth(velocities, 1.5, order=1))),
        "back_and_forth": scales.magnitude(3 * wandering),
        "upper_hand": scales.standard(-downs.min(axis=1)),
        "lower_hand": scales.standard(-downs.max(axis=1)),
        "motion_height": scales.standard(-where_moving),
        "outward": scales.signed(movement.outward),
        "local_speed": 1 + scales.magnitude(smooth(speed, 1), 0.15) - scales.magnitude(fastest_nearby, 0.15),
    }


def _of_each_hand(person: Person, lead: int, scales: _Scales, raised: Array) -> dict[str, Array]:
    signals: dict[str, Array] = {}
    usually_raised = scales.typical(raised.max(axis=1)) + 0.05
    for hand, side in (("lead", lead), ("other", 1 - lead)):
        across, down = _velocity(person, side).T
        signals |= {
            f"{hand}_speed": scales.magnitude(person.movement[HANDS[side]].speed.clip(max=_FASTEST)),
            f"{hand}_downward": scales.signed(down),
            f"{hand}_sideways": scales.signed(across * (2 * side - 1)),
            f"{hand}_raised": 2 * np.tanh(raised[:, side] / usually_raised) - 1,
        }
    return signals


def _of_lead_hand(person: Person, lead: int, scales: _Scales) -> dict[str, Array]:
    velocity = smooth(_velocity(person, lead), 0.7)
    before, after = ahead(velocity, -1), ahead(velocity, 1)
    # The cosine between the two directions, or 0 for a hand too slow to have one.
    straight = (before * after).sum(axis=1) / (length(before) * length(after) + (0.15 * scales.pace) ** 2)
    return {
        "lead_height": scales.standard(-person.hands[:, lead, 1]),
        "turning": 1 - 2 * straight,
        "reshaping": scales.relative(person.movement[HANDS[lead]].reshaping.clip(max=_FASTEST), 0.01),
    }


def _of_fingers(person: Person, lead: int, scales: _Scales) -> dict[str, Array]:
    if person.fingers is None or not person.fingers[:, lead].any():
        return dict.fromkeys(FINGERS, np.zeros(len(person.hands)))
    tips = ndimage.median_filter(person.fingers[:, lead], (3, 1, 1))
    with_wrist = np.pad(tips, ((0, 0), (0, 1), (0, 0)))
    first, second = np.triu_indices(with_wrist.shape[1], 1)
    # The distances between its points stay the same while a hand only turns.
    shape = length(with_wrist[:, first] - with_wrist[:, second])
    middle = tips.mean(axis=1)
    # Pose tools place the wrist less steadily than the tips, so these are also measured against each other.
    around_middle, swing = tips - middle[:, None], smooth(middle, 1, order=1) * 1000 / STEP_MS
    return {
        "shape_change": scales.relative(abs(smooth(shape, 2, order=1)).mean(axis=1), 1e-4),
        "bending": scales.relative(length(smooth(around_middle, 1, order=1)).mean(axis=1), 1e-4),
        "twisting": scales.relative(length(swing), 1e-3),
        "tip_speed": scales.magnitude(length(smooth(_velocity(person, lead) + swing, 0.5))),
        "opening": scales.standard(length(tips).mean(axis=1), 0.02),
        "spreading": scales.standard(length(around_middle).mean(axis=1), 0.01),
        "pointing_up": scales.standard(-middle[:, 1], 0.02),
        "pointing_out": scales.standard(middle[:, 0] * (2 * lead - 1), 0.02),
    }


def _velocity(person: Person, side: int) -> Array:
    return person.movement[HANDS[side]].velocity.clip(-_FASTEST, _FASTEST)


def _above_rest(downs: Array) -> Array:
    stride = 10
    rests = [
        ndimage.percentile_filter(down[::stride], _REST_PERCENTILE, _REST_SAMPLES // stride)
        for down in downs.T
    ]
    result: Array = np.maximum(0, np.repeat(rests, stride, axis=1).T[: len(downs)] - smooth(downs, 1))
    return result


def _wrong_hand(person: Person, hand: Hand) -> Array:
    """From 0 to 1: how far the motion is only that of a hand which the tier is not about."""
    own, both = (smooth(person.movement[hands].energy, 4) for hands in (hand, "both"))
    result: Array = np.interp((own + 0.1) / (both + 0.1), _WRONG_HAND_SHARES, (1, 0))
    return result


def _held(values: Array) -> Array:
    """A sharp mean with a faint wide one, which takes over in pauses."""
    result: Array = smooth(values, 1.5) + 0.03 * smooth(values, 12)
    return result


def stillness(signals: Array) -> Mask:
    """The moments that are well clear of any movement."""
    still: Mask = (
        ndimage.maximum_filter1d(smooth(signal(signals, "speed"), 1.2), _STILL_SAMPLES) < _STILL_SPEED
    )
    return still


def has_fingers(signals: Array) -> bool:
    return bool(signals[:, FIRST_FINGER:].any())


def signal(signals: Array, name: str) -> Array:
    return signals[:, SIGNALS.index(name)]
