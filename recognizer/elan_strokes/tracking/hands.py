"""Following one person's face and hands through a scene. Lengths are in body widths from the head's top.

Each frame offers some candidates, spots of skin and centres of motion, and the Viterbi algorithm finds
the best pair of paths through them. Without any skin, the centres of motion are enough.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, length
from elan_strokes.tracking.motion import Points
from elan_strokes.tracking.patches import Patches

_CANDIDATES = 7
_HIDING_COST = 4.0
"""For a hand to vanish or to come back, in the units of one frame's reward."""


@dataclass(frozen=True)
class _Candidates:
    """Arrays of (frame, candidate). The last candidate stands for a hidden hand."""

    position: Array
    velocity: Array
    reward: Array
    moving: Array
    """The part of the reward that is for motion."""
    region: Array


def follow_face(patches: Patches, usual: Array) -> Array:
    """The patch near the face's usual place. NaN stays NaN."""
    if np.isnan(usual).any():
        return np.full((len(patches.position), 2), np.nan, np.float32)
    distance = length(patches.position - usual)
    fit = patches.strength * np.exp(-8 * distance**2) * (distance < 0.5)
    nearest = patches.position[np.arange(len(fit)), fit.argmax(axis=1)]
    face: Array = ndimage.median_filter(
        np.where(fit.any(axis=1, keepdims=True), nearest, usual), (15, 1), mode="nearest"
    )
    return face


def off_face(position: Array, face: Array, size: float = 1.0) -> Array:
    """0 on the face and 1 elsewhere."""
    distance = (
        length((position - np.nan_to_num(face, nan=-9)[:, None]) / np.array([0.22, 0.31], np.float32)) / size
    )
    result: Array = 1 - np.exp(-0.5 * np.square(distance**2))
    return result


def trust(points: Points) -> Array:
    """How much each point counts."""
    result: Array = np.sqrt(points.change) * (0.15 + points.skin)
    return result


def follow_hands(points: Points, patches: Patches, face: Array, seconds: Array) -> Array:
    """(frame, hand, xy), the gesturer's right first, NaN when hidden."""
    candidates = _find_candidates(points, patches, face)
    rewards = _pair_rewards(candidates) * np.minimum(seconds / 0.04, 3)[:, None, None]
    path = _best_pair_of_paths(rewards, _step_costs(candidates, seconds))
    hands = np.take_along_axis(candidates.position, path[..., None], axis=1)
    hands[path == _CANDIDATES] = np.nan
    return hands


def _nearness(first: Array, second: Array, radius: float) -> Array:
    """(frame, first, second): 1 for the same place, falling off as a Gaussian."""
    across, down = (first[:, :, None, axis] - second[:, None, :, axis] for axis in (0, 1))
    result: Array = np.exp(np.maximum((across**2 + down**2) * (-0.5 / radius**2), -30))
    return result


def _centres_of_motion(position: Array, energy: Array) -> Array:
    """The two places in each frame around which most motion gathers."""
    strongest = np.argsort(-energy, axis=1)[:, :32]
    position = np.take_along_axis(position, strongest[..., None], axis=1)
    energy = np.take_along_axis(energy, strongest, axis=1)
    near = _nearness(position, position, 0.15)
    centres = []
    for _ in range(2):
        around = near[np.arange(len(near)), (near @ energy[..., None])[..., 0].argmax(axis=1)]
        weight = (around * energy + 1e-9)[:, None]
        centres.append(weight @ position / weight.sum(axis=2, keepdims=True))
        energy = energy * (1 - around**0.2)
    return np.concatenate(centres, axis=1)


def _find_candidates(points: Points, patches: Patches, face: Array) -> _Candidates:
    weight = trust(points) * ~points.lost
    energy = weight * np.minimum(length(points.velocity), 4) ** 1.5
    energy *= 0.15 + 0.85 * off_face(points.position, face)
    centres = _centres_of_motion(points.position, energy)
    position = np.concatenate([patches.position, centres], axis=1)
    exists = np.column_stack([patches.strength > 0, *[energy.any(axis=1)] * 2])
    on_patch = _nearness(centres, patches.position, 0.3) * (patches.region > 0)[:, None]
    regions = np.take_along_axis(patches.region, on_patch.argmax(axis=2), 1) * (on_patch.max(axis=2) > 0.5)

    not_face = off_face(position, face)
    # Face and neck apart: one wide zone would also rule out a hand that is held beside the head.
    skin = np.pad(patches.strength, ((0, 0), (0, 2)))
    for lower, size in ((0.05, 1.0), (0.3, 0.7)):
        skin = skin * off_face(position, face + np.array([0, lower], np.float32), size)
    skin = np.minimum(skin / (np.quantile(skin.max(axis=1), 0.6) + 0.02), 1)
    near = _nearness(position, points.position, 0.17)
    motion = (near @ energy[..., None])[..., 0]
    moving = 3 * motion / (motion + 0.5 * np.quantile(motion.max(axis=1), 0.75) + 0.3)
    near *= weight[:, None]
    velocity = near @ points.velocity / (near.sum(axis=2, keepdims=True) + 0.5)
    too_low = np.maximum(position[..., 1] - 2.3, 0)
    reward = np.where(exists, 0.8 * skin**0.6 + moving - 0.25 - 0.4 * (1 - not_face) - too_low, -5)

    best = np.arange(len(reward))[:, None], np.argsort(-reward, axis=1)[:, :_CANDIDATES]
    columns = (position, velocity, reward, moving, np.column_stack([patches.region, regions]))
    return _Candidates(*(np.concatenate([c[best], np.zeros_like(c[:, :1])], axis=1) for c in columns))


def _pair_rewards(candidates: _Candidates) -> Array:
    """(frame, right hand's candidate, left hand's candidate)."""
    position, reward, region = candidates.position, candidates.reward, candidates.region
    x = position[..., 0]
    own_side = (reward - 0.1 * np.clip(x, 0, 0.6))[:, :, None] + (reward - 0.1 * np.clip(-x, 0, 0.6))[:, None]
    crossed = np.clip(x[:, :, None] - x[:, None], 0, 0.4)
    # One blob, one bare arm or one sweep of a sleeve pays only once, or both hands would ride on it.
    joined = np.maximum(
        _nearness(position, position, 0.2), (region[:, :, None] == region[:, None]) * (region > 0)[:, None]
    )
    heading = candidates.velocity / (length(candidates.velocity)[..., None] + 0.05)
    together = np.maximum(heading @ heading.transpose(0, 2, 1), 0) * _nearness(position, position, 0.7)
    counted_twice = np.maximum(
        0.9 * joined * _lesser(np.maximum(reward, 0)), together * _lesser(candidates.moving)
    )
    penalty = crossed + counted_twice
    penalty[:, -1] = penalty[:, :, -1] = 0
    rewards: Array = own_side - penalty
    return rewards


def _lesser(values: Array) -> Array:
    result: Array = np.minimum(values[:, :, None], values[:, None])
    return result


def _cost_of_jump(distance: Array) -> Array:
    excess = np.maximum(distance - 0.06, 0)
    cost: Array = 4 * excess + 10 * excess**2
    return cost


def _step_costs(candidates: _Candidates, seconds: Array) -> Array:
    """(step, candidate before, candidate after)."""
    came_from = candidates.position - 0.7 * candidates.velocity * seconds[:, None, None]
    jump = length(came_from[1:, None] - candidates.position[:-1, :, None])
    costs: Array = np.minimum(_cost_of_jump(jump), 2.2 * _HIDING_COST)
    costs[:, -1] = costs[:, :, -1] = _HIDING_COST
    costs[:, -1, -1] = 0
    return costs


def _best_pair_of_paths(rewards: Array, costs: Array) -> Array:
    totals = [rewards[0]]
    for cost, reward in zip(costs, rewards[1:], strict=True):
        right_moved = (totals[-1][:, None] - cost[:, :, None]).max(axis=0)
        totals.append((right_moved[:, :, None] - cost).max(axis=1) + reward)
    path = [divmod(int(totals[-1].argmax()), _CANDIDATES + 1)]
    for total, cost in zip(totals[-2::-1], costs[::-1], strict=True):
        right, left = path[-1]
        path.append(divmod(int((total - cost[:, right, None] - cost[:, left]).argmax()), _CANDIDATES + 1))
    return np.array(path[::-1])
