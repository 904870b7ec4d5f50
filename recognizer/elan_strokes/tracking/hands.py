"""Following one person's hands: heat maps offer places, and the Viterbi algorithm finds two paths."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from elan_strokes.core.arrays import Array, Mask, length, smooth
from elan_strokes.tracking import crops
from elan_strokes.tracking.cues import Cues, channels
from elan_strokes.tracking.heat_maps import HEAT_CELL, Filter, heat_maps
from elan_strokes.tracking.people import centres

_CANDIDATES = 4
_SURELY_ABSENT = 0.9
"""With this probability that the neck is not there, the person is taken to be away."""
_ABSENCE = 0.05
"""The weight of the answer that a hand is not there. At 1, hands near the picture's edge are given up."""
_BATCH = 8
"""So many crops are filtered at once, which keeps the work in the processor's cache."""

# Costs are in units of log probability. They were chosen on the clips of benchmarks/hands.py.
_HIDING_COST = 3.0
"""For a hand to vanish or to come back."""
_STRIDE_COST = 4.0
"""For each shoulder width that a hand moves between two crops."""
_SHARING_COST = 1.5
"""For both hands to be in one place."""


@dataclass(frozen=True)
class Parts:
    """Axis 0 is the crop. Places are in shoulder widths from where the neck was expected."""

    hands: Array
    """(crop, hand, xy), the person's right first. NaN when hidden."""
    neck: Array
    in_view: Mask
    """False while the person is covered or away."""
    skin: Array


def follow_parts(cues: Cues, filters: list[Filter], skin: Array | None) -> Parts:
    """From a stack of crops. Without a given colour of skin, that of the face is taken."""
    skin = _face_colour(Cues(cues.colour[::4], cues.change[::4])) if skin is None else skin
    maps, absent = _chances(cues, filters, skin)
    places, likely = _peaks(maps[:, :2].reshape(-1, *maps.shape[2:]), _CANDIDATES)
    places = np.pad(
        places.reshape(len(maps), 2, -1, 2), ((0, 0), (0, 0), (0, 1), (0, 0)), constant_values=np.nan
    )
    path = _best_paths(
        places, np.log(np.dstack([likely.reshape(len(maps), 2, -1), _ABSENCE * absent[:, :2]]) + 1e-4)
    )
    hands = np.take_along_axis(places, path[..., None, None], axis=2)[:, :, 0]
    return Parts(hands, _peaks(maps[:, 2], 1)[0][:, 0], smooth(absent[:, 2], 0.8) < _SURELY_ABSENT, skin)


def presence(cues: Cues, filters: list[Filter]) -> float:
    """A second opinion, from 0 to 1, on whether these crops show a person."""
    return 1 - float(_chances(cues, filters, _face_colour(cues))[1][:, 2].mean())


def _face_colour(cues: Cues) -> Array:
    colour: Array = np.median(crops.face_colours(channels(cues)), axis=0)
    return colour


def _chances(cues: Cues, filters: list[Filter], skin: Array) -> tuple[Array, Array]:
    """For the right hand, the left hand and the neck: (crop, part, y, x), and that the part is not there."""
    # Every other crop is mirrored: a second opinion that costs nothing.
    flipped = np.arange(len(cues.colour)) % 2 == 1
    cues = Cues(*(np.where(flipped[:, None, None, None], each[:, :, ::-1], each) for each in cues))
    batches = (Cues(*(each[i : i + _BATCH] for each in cues)) for i in range(0, len(cues.colour), _BATCH))
    heat = np.concatenate([heat_maps(filters, crops.with_skin_and_place(channels(b), skin)) for b in batches])
    heat[flipped] = heat[flipped][:, [1, 0, 2], :, ::-1]
    chances = softmax(np.pad(heat.reshape(len(heat), 3, -1), ((0, 0), (0, 0), (0, 1))), axis=2)
    return chances[..., :-1].reshape(heat.shape), chances[..., -1]


def _peaks(maps: Array, count: int) -> tuple[Array, Array]:
    """The places of each map's highest hills, and their probabilities."""
    rest, index, side = maps.copy(), np.arange(len(maps))[:, None], maps.shape[1]
    around, tops = np.mgrid[-1:2, -1:2].reshape(2, 1, 9), []
    for _ in range(count):
        top = np.array(np.divmod(rest.reshape(len(maps), -1).argmax(axis=1), side))
        y, x = (top[..., None] + around).clip(0, side - 1)
        rest[index, y, x] = 0
        tops.append(top)
    places, mass = centres(maps, index, *np.stack(tops, axis=-1))
    return ((HEAT_CELL * places - crops.NECK) / crops.WIDTH).astype(np.float32), mass


def _best_paths(places: Array, rewards: Array) -> Array:
    """(crop, hand): which of the places (crop, hand, candidate, xy) to take. The last candidate is hidden."""
    between = np.nan_to_num(length(places[:, 0, :, None] - places[:, 1, None]), nan=9)
    pairs = rewards[:, 0, :, None] + rewards[:, 1, None] - _SHARING_COST * np.exp(-((between / 0.25) ** 2))
    costs = np.nan_to_num(
        _STRIDE_COST * length(places[:-1, :, :, None] - places[1:, :, None]), nan=_HIDING_COST
    )
    costs[..., -1, -1] = 0
    count = pairs[0].size
    costs = (costs[:, 0, :, None, :, None] + costs[:, 1, None, :, None]).reshape(-1, count, count)
    totals = [pairs[0].ravel()]
    for cost, reward in zip(costs, pairs[1:], strict=True):
        totals.append((totals[-1][:, None] - cost).max(axis=0) + reward.ravel())
    path = [totals[-1].argmax()]
    for total, cost in zip(totals[-2::-1], costs[::-1], strict=True):
        path.append((total - cost[:, path[-1]]).argmax())
    return np.column_stack(np.divmod(path[::-1], places.shape[2]))
