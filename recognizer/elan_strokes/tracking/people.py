"""Where the people are in a scene: a heat map shows the necks, at each of several sizes of the picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from scipy.special import expit

from elan_strokes.core.arrays import Array, Mask, length, resample
from elan_strokes.tracking.cues import Cues, channels, cut_out, stacked
from elan_strokes.tracking.heat_maps import HEAT_CELL, Filter, heat_maps
from elan_strokes.tracking.tracks import HEAD
from elan_strokes.video.region import Region

SURE = 0.16
"""Bodies with a higher score are people. A still listener in profile gets about 0.25, a screen 0.1."""
GIVEN = 1.0
"""The score of a body that the user's box stands for."""
WIDTH = 9
"""The shoulder width that the filters look for, in pixels."""

_LARGEST_PIXELS = 14_000
"""The search starts at this size, where the narrowest shoulders span a twentieth of a wide picture."""
_SIZE_STEP = 1.5
"""The filters were fitted to answer to widths this far apart."""
_FAINT = 0.08
"""Lower scores are not worth following. Which of the others are people is settled for the whole video."""
_FAINT_BESIDE = 0.18
"""The same, as a share of the surest body's score."""
_MOST_GROWTH = 1.4
"""Between two pictures. Without this limit a faint body drifts into a larger shape beside it."""
_FURTHEST_STEP = 1.2
"""Shoulder widths between two pictures. Whoever goes faster is passing by."""
_SAME, _OTHER = 0.45, 0.8
"""Shoulder widths between two necks. Nearer ones are averaged, and no two people come nearer."""
_ARM, _PART_WIDTH = 1.8, 0.55
"""Shoulder widths: an arm's length, and the most that a hand with its forearm is taken for."""
_MARGIN = 12
"""Pixels of black around the picture, as the filters learnt to see its edges."""


@dataclass(frozen=True)
class Body:
    """Somebody in one scene, or something that looks like somebody."""

    path: Array
    """For each picture, the neck's x and y and the shoulder width."""
    score: float
    """From 0 to 1. A picture in which they were not found counts as 0."""


def find_bodies(pictures: list[Cues], filters: list[Filter]) -> list[Body]:
    """The bodies in a series of pictures of one scene."""
    found, bodies = _necks_in(pictures, filters), []
    while any(len(rows) for rows in found):
        start = int(np.argmax([rows[:, 3].max(initial=0) for rows in found]))
        path = np.full((len(pictures), 4), np.nan, np.float32)
        path[start], found[start] = found[start][0], found[start][1:]
        for onwards in (range(start + 1, len(found)), range(start - 1, -1, -1)):
            last = path[[start]]
            for index in onwards:
                distances = apart(last, found[index])[0]
                distances[abs(np.log(found[index][:, 2] / last[0, 2])) > np.log(_MOST_GROWTH)] = (
                    _FURTHEST_STEP
                )
                if (distances < _FURTHEST_STEP).any():
                    best = np.argmax(found[index][:, 3] * (_FURTHEST_STEP - distances))
                    path[index] = last[0] = found[index][best]
                    found[index] = np.delete(found[index], best, axis=0)
        steps = np.arange(len(path))
        body = Body(resample(steps, steps, path[:, :3]), float(np.nan_to_num(path[:, 3]).mean()))
        body.path[:, 2] = ndimage.median_filter(body.path[:, 2], 5, mode="nearest")
        bodies.append(body)
    return [body for body in bodies if body.score > _FAINT]


def distinct(bodies: list[Body]) -> list[Body]:
    """Those that are worth following, without the hands and trunks that were taken for bodies."""
    kept: list[Body] = []
    for body in sorted(bodies, key=lambda body: -body.score):
        least = max(_FAINT, _FAINT_BESIDE * kept[0].score if kept else 0)
        if body.score > least and not any(_is_part(body, other) for other in kept):
            kept.append(body)
    return kept


def _is_part(body: Body, other: Body) -> bool:
    """Whether it overlaps a surer body, or is as small as an arm of it and within its reach."""
    reach = length(body.path[:, :2] - other.path[:, :2]) / other.path[:, 2]
    arm = (reach < _ARM) & (body.path[:, 2] < _PART_WIDTH * other.path[:, 2])
    return bool(
        (arm | _is_on(body.path[:, :2], other.path) | _is_on(other.path[:, :2], body.path)).mean() > 0.5
    )


def _necks_in(pictures: list[Cues], filters: list[Filter]) -> list[Array]:
    """For each picture, rows of x, y, shoulder width and score, from the surest down."""
    shape = np.array(pictures[0].colour.shape[1::-1])
    step, found = max(0.75, float(shape.prod() / _LARGEST_PIXELS) ** 0.5), [np.empty((0, 5))]
    narrowest = 0.9 * WIDTH * step
    while shape.min() / step > 1.2 * WIDTH:
        width, height = (4 * np.ceil((shape / step + 2 * _MARGIN) / 4)).astype(int).tolist()
        parts = [cut_out(cues, np.full(2, -_MARGIN * step), step, (width, height)) for cues in pictures]
        heat = heat_maps(filters, np.stack(channels(stacked(parts)), axis=-1))
        scores = expit(heat[:, 0])
        tops = np.array([cv2.dilate(each, np.ones((3, 3), np.uint8)) for each in scores])
        index, y, x = np.nonzero((scores >= tops) & (scores > _FAINT))
        places = (HEAT_CELL * centres(scores, index, y, x)[0] - _MARGIN) * step
        widths = WIDTH * step * 2 ** heat[index, 1, y, x].clip(-1, 1)
        found.append(np.column_stack([index, places, widths, scores[index, y, x]]))
        step *= _SIZE_STEP
    rows = np.concatenate(found)
    rows = rows[rows[:, 3] > narrowest]  # too little shows of anything smaller to tell it from a pattern
    return [_merged(rows[rows[:, 0] == index, 1:]) for index in range(len(pictures))]


def centres(maps: Array, index: Array, y: Array, x: Array) -> tuple[Array, Array]:
    """The centre of mass, as xy in cells, and the mass of the nine cells around each given one."""
    down, across = np.mgrid[:3, :3].reshape(2, 9)
    around = np.pad(maps, ((0, 0), (1, 1), (1, 1)))[
        index[..., None], y[..., None] + down, x[..., None] + across
    ]
    mass = around.sum(axis=-1) + 1e-12
    return np.stack([x - 0.5 + around @ across / mass, y - 0.5 + around @ down / mass], axis=-1), mass


def apart(first: Array, second: Array) -> Array:
    """(first, second): how far bodies are apart, in shoulder widths. Size counts as distance too."""
    first, second = first[:, None], second[None]
    shift = length(first[..., :2] - second[..., :2]) / np.maximum(first[..., 2], second[..., 2])
    distance: Array = np.hypot(shift, 0.5 * np.log(first[..., 2] / second[..., 2]))
    return distance


def _merged(rows: Array) -> Array:
    """One body shows at several sizes of the picture."""
    bodies = []
    while len(rows):
        best = rows[[rows[:, 3].argmax()]]
        distances = apart(best, rows)[0]
        same = rows[distances < _SAME]
        bodies.append([*np.average(same[:, :3], axis=0, weights=same[:, 3] ** 2), best[0, 3]])
        rows = rows[distances > _OTHER]
    return np.array(bodies, np.float32).reshape(-1, 4)


def body_in(box: Region, size: Array, bodies: list[Body], pictures: int) -> list[Body]:
    """The bodies, and one more if none of them is in the box. That one fills it, head at the top."""
    if any(body.score > SURE and is_in(box, np.median(body.path, axis=0), size) for body in bodies):
        return bodies
    width = min(box.width * size[0] / 2, box.height * size[1] / 2.5)
    neck = (box.x + box.width / 2) * size[0], box.y * size[1] + HEAD * width
    return [*bodies, Body(np.tile(np.array([*neck, width], np.float32), (pictures, 1)), GIVEN)]


def is_in(box: Region, bodies: Array, size: Array) -> Mask:
    """Whether each neck is in the box, or the box is on the body, as a single click is."""
    middle = size * (box.x + box.width / 2, box.y + box.height / 2)
    inside: Mask = box.holds(bodies[..., :2] / size) | _is_on(middle, bodies)
    return inside


def _is_on(places: Array, bodies: Array) -> Mask:
    """On the head or the trunk."""
    across, down = np.moveaxis((places - bodies[..., :2]) / bodies[..., 2:3], -1, 0)
    on: Mask = (abs(across) < 1) & (down > -1.3) & (down < 1.8)
    return on
