"""What the learners see of a person: a few named signals, each with a spread of about 1.

Speeds are relative to the person's own typical movement, and heights to where they typically move. Both are
averaged over motion, not over time, so an hour of sitting still changes nothing. The factors inside the
formulas only bring the signals to the same spread.
"""

import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask, length, smooth
from elan_strokes.core.settings import Hand
from elan_strokes.tracking.tracks import HANDS, SIDES, Person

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

FINGERS = ("shape_change", "opening", "pointing_up", "pointing_out")
"""Of the lead hand. They are 0 throughout in video."""

ALONE = ("lead_alone", "other_alone")
"""From 0 to 1: how far only that hand moves. The lead hand is the tier's, or else the busier one."""

SIGNALS = (
    *BOTH_HANDS,
    "outward",
    "raised",
    "local_speed",
    "lead_speed",
    "lead_height",
    "other_speed",
    "reshaping",
    *FINGERS,
    *ALONE,
    "wrong_hand",
)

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

    def magnitude(self, values: Array, floor: float = 0.25) -> Array:
        result: Array = 1.6 * np.log((values / self.pace + floor) / (0.5 + floor))
        return result

    def signed(self, values: Array) -> Array:
        result: Array = 1.3 * np.arcsinh(3 * values / self.pace)
        return result

    def relative(self, values: Array, noise: float) -> Array:
        """For an amount that has its own typical size, which is at least `noise`."""
        return self.magnitude(values * 0.5 * self.pace / (self._moving @ values + noise), 0.125)

    def standard(self, values: Array, noise: float = 0.1) -> Array:
        centred = values - self._moving @ values
        result: Array = np.clip(centred / np.sqrt(self._moving @ centred**2 + noise**2), -3, 3)
        return result


def describe(person: Person, hand: Hand) -> Array:
    """(time, signal), in the order of `SIGNALS`."""
    scales = _Scales(person.movement["both"].speed.clip(max=_FASTEST))
    lead = max(SIDES[hand], key=lambda side: person.movement[HANDS[side]].speed.sum())
    signals = {
        **_of_both_hands(person, scales),
        **_of_each_hand(person, lead, scales),
        **_of_fingers(person, lead, scales),
        "raised": scales.relative(_above_rest(person.hands[:, SIDES[hand], 1]).max(axis=1), 0.02),
        "wrong_hand": _wrong_hand(person, hand),
    }
    return np.array([signals[name] for name in SIGNALS], np.float32).T.copy()


def _of_both_hands(person: Person, scales: _Scales) -> dict[str, Array]:
    movement = person.movement["both"]
    speed, downs = movement.speed.clip(max=_FASTEST), person.hands[..., 1]
    velocities = np.hstack([person.movement[side].velocity for side in HANDS]).clip(-_FASTEST, _FASTEST)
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


def _of_each_hand(person: Person, lead: int, scales: _Scales) -> dict[str, Array]:
    own, other = (person.movement[HANDS[side]] for side in (lead, 1 - lead))
    lately = [smooth(each.speed.clip(max=3 * scales.pace), 10) + 0.1 * scales.pace for each in (own, other)]
    return {
        "lead_speed": scales.magnitude(own.speed.clip(max=_FASTEST)),
        "other_speed": scales.magnitude(other.speed.clip(max=_FASTEST)),
        "lead_height": scales.standard(-person.hands[:, lead, 1]),
        "reshaping": scales.relative(own.reshaping.clip(max=_FASTEST), 0.01),
        "lead_alone": np.interp(lately[1] / lately[0], (0.25, 0.5), (1, 0)),
        "other_alone": np.interp(lately[0] / lately[1], (0.25, 0.5), (1, 0)),
    }


def _of_fingers(person: Person, lead: int, scales: _Scales) -> dict[str, Array]:
    if person.fingers is None or not person.fingers[:, lead].any():
        return dict.fromkeys(FINGERS, np.zeros(len(person.hands)))
    tips = ndimage.median_filter(person.fingers[:, lead], (3, 1, 1))
    with_wrist = np.pad(tips, ((0, 0), (0, 1), (0, 0)))
    first, second = np.triu_indices(with_wrist.shape[1], 1)
    # The distances between its points stay the same while a hand only turns.
    shape = length(with_wrist[:, first] - with_wrist[:, second])
    return {
        "shape_change": scales.relative(abs(smooth(shape, 2, order=1)).mean(axis=1), 1e-4),
        "opening": scales.standard(length(tips).mean(axis=1), 0.02),
        "pointing_up": scales.standard(-tips[..., 1].mean(axis=1), 0.02),
        "pointing_out": scales.standard(tips[..., 0].mean(axis=1) * (2 * lead - 1), 0.02),
    }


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


def signal(signals: Array, name: str) -> Array:
    return signals[:, SIGNALS.index(name)]
