"""The moving points near each hand, boiled down to a few sums."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from elan_strokes.core.arrays import Array, Mask, length
from elan_strokes.tracking.lucas_kanade import follow_both_ways
from elan_strokes.tracking.motion import CELL, SHRINK, Motion
from elan_strokes.tracking.tracks import Movement

_FEWEST_POINTS, _POINTS = 2, 24
"""That are followed on one person in one frame. Twice as many find strokes no better."""
_HAND_RADIUS, _ARM_RADIUS = 0.35, 0.45
"""Shoulder widths around a hand and around its forearm. What lies further off does not count."""
_UP_THE_ARM = 0.4
_SHOULDERS = np.array([(-0.5, 0), (0.5, 0)], np.float32)
_ARM_WEIGHT, _LEAST_WEIGHT = 0.4, 0.08
_NOISE = 2
"""Levels of 255. A cell that changes less is not followed."""
_FASTEST = 12.0
"""Shoulder widths a second, about 4 m/s. More is a mistake."""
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


@dataclass(frozen=True)
class Points:
    """Moving points on one person, as arrays of (frame, point). Unused places have no `weight`."""

    position: Array
    velocity: Array
    """Pixels of the frame a second."""
    weight: Array
    lost: Mask
    """Where something changed but could not be followed, so that the velocity means nothing."""


def follow_points(motion: Motion, scene: range, hands: Array, necks: Array, widths: Array) -> Points:
    """Follow the cells that changed most near the hands (frame, hand, xy) back to the frame before."""
    changes, side = motion.changes[scene.start : scene.stop], SHRINK * CELL
    count, rows, columns = changes.shape
    arms = hands + _UP_THE_ARM * (necks[:, None] + widths[:, None, None] * _SHOULDERS - hands)
    middles, radii = np.hstack([hands, arms]), np.outer(widths, np.repeat([_HAND_RADIUS, _ARM_RADIUS], 2))
    across, down = (
        np.exp(
            -0.5
            * ((side * (np.arange(cells) + 0.5) - middles[..., [axis]]) / radii[..., None]).clip(-5, 5) ** 2,
            dtype=np.float32,
        )
        for axis, cells in enumerate((columns, rows))
    )
    down[:, 2:] *= _ARM_WEIGHT
    nearness = (down.transpose(0, 2, 1) @ across).reshape(count, -1)
    noise = np.maximum(_NOISE, 3 * np.median(changes[:, ::3, ::3], axis=(1, 2)).astype(np.float32))[:, None]
    changes = changes.reshape(count, -1)
    worth = changes * nearness * (changes >= noise)
    best = np.argpartition(-worth, min(_POINTS, rows * columns - 1), axis=1)[:, :_POINTS]
    change, nearness, worth = (np.take_along_axis(each, best, 1) for each in (changes, nearness, worth))
    used = (worth > 0) & (nearness > _LEAST_WEIGHT) & ~motion.jumps[scene][:, None]
    position = side * (np.stack(np.divmod(best, columns)[::-1], axis=-1) + 0.5).astype(np.float32)
    used &= used.sum(axis=1, keepdims=True) >= _FEWEST_POINTS
    origin, found = _origins(motion, scene, position, used, widths)
    velocity = (position - origin) / motion.seconds[scene][:, None, None]
    return Points(position, velocity, np.sqrt(change, dtype=np.float32) * nearness.clip(max=1) * used, ~found)


def _origins(motion: Motion, scene: range, position: Array, used: Mask, widths: Array) -> tuple[Array, Mask]:
    """Where the points were a frame earlier. Looking only at the picture around them is much quicker."""
    origin, found = position.copy(), np.zeros_like(used)
    margins, within = 8 + _FASTEST / 2 * (widths * motion.seconds[scene])[:, None], used[..., None]
    corners = (position.min(axis=1, where=within, initial=1e6) - margins).clip(min=0).round()
    boxes = np.hstack([corners, position.max(axis=1, where=within, initial=0) + margins]).astype(int).tolist()
    for row in np.flatnonzero(used.any(axis=1)).tolist():
        (left, top, right, bottom), index, chosen = boxes[row], scene[row], used[row]
        now, before = (motion.frames[each].yuv[0, top:bottom, left:right] for each in (index, index - 1))
        there, found[row, chosen] = follow_both_ways(now, before, position[row, chosen] - corners[row])
        there += corners[row]
        move = motion.camera_move(index - 1, index)
        origin[row, chosen] = there if move is None else there @ move[:, :2].T + SHRINK * move[:, 2]
    return origin, found


def sum_by_hand(points: Points, hands: Array, hand_velocities: Array) -> Array:
    """(frame, hand, `Sum`), from places in shoulder widths. Each point belongs mostly to the nearer hand."""
    x, y = np.moveaxis(points.position, -1, 0)
    distances = length(points.position[:, None] - hands[:, :, None])
    pull = 1 / (distances**2 + 0.02) ** 4
    pull /= pull.sum(axis=1, keepdims=True)
    # A hand too fast for Lucas-Kanade is still seen to change its place, which stands in for lost points.
    rescued = points.lost & (distances.min(axis=1) < _HAND_RADIUS)
    velocity = np.where(rescued[..., None], pull.transpose(0, 2, 1) @ hand_velocities, points.velocity)
    velocity *= np.minimum(1, _FASTEST / (length(velocity)[..., None] + 1e-9))
    across, down = np.moveaxis(velocity, -1, 0)
    speed, weight = length(velocity), points.weight * (~points.lost + 0.5 * rescued)
    # Faster points count for more: the hand outruns the arm that carries it.
    leading, power = weight * speed**0.3, weight * speed**2
    on_hand = pull * leading[:, None] * (distances < _HAND_RADIUS)
    as_one = on_hand @ velocity / (on_hand.sum(axis=2, keepdims=True) + 1e-6)
    reshaping = (on_hand * length(velocity[:, None] - as_one[:, :, None])).sum(axis=2)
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
