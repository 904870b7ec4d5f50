"""Fitting the tracker's filters by gradient descent, on drawn people first and then on real ones as well.

A moment is the cues of a picture and its people, each as the places of the right hand, the left hand and the
neck (NaN if not known) and the shoulder width.
"""

import json
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, softmax

from descent import descend
from elan_strokes.core.arrays import length
from elan_strokes.tracking import crops, people
from elan_strokes.tracking.cues import Cues, channels, cut_out
from elan_strokes.tracking.heat_maps import HEAT_CELL, Filter, unfold

BATCH = 16
UNIT = 0.002
"""Coefficients are stored as whole multiples of this."""
CREDIT = (
    "Fitted by benchmarks/hands.py on drawn people, and on positions that MediaPipe Holistic 0.10.21 "
    "model-labelled in 14 public clips. docs/tracking.md names their sources."
)


def new_filters(rng, cues, maps, spacings, wide=24):
    def new(size, inputs, outputs, gain, *more):
        weights = rng.normal(0, gain / np.sqrt(size * size * inputs), (size, size, inputs, outputs))
        return Filter(weights.astype(np.float32), np.zeros(outputs, np.float32), *more)

    around = [new(3, wide, wide, 0.6, 1, spacing) for spacing in spacings]
    filters = [new(4, cues, 16, 1, 2), new(3, 16, wide, 1.4, 2), *around, new(1, wide, 4 * maps, 0.1)]
    filters[-1].bias[:4] = -4
    return filters


def gradients(filters, cues, loss_slope):
    """Runs as `heat_maps` does, and then backwards. Gives the slopes of all weights and biases, in order."""
    maps, kept = cues, []
    for each in filters[:-1]:
        windows = each.windows(maps)
        response = np.maximum(each.respond(windows), 0)
        kept.append((maps.shape, windows, response > 0))
        maps = response if each.stride > 1 else maps + response
    slope = loss_slope(unfold(filters[-1].respond(maps))).astype(np.float32)
    count, height, width, _ = maps.shape
    slope = slope.reshape(count, -1, height, 2, width, 2).transpose(0, 2, 4, 1, 3, 5)

    def slopes_of(each, windows, slope):
        flat = slope.reshape(-1, len(each.bias))
        return [(windows.reshape(len(flat), -1).T @ flat).reshape(each.weights.shape), flat.sum(axis=0)]

    slopes = slopes_of(filters[-1], maps, slope)
    slope = (slope.reshape(count * height * width, -1) @ filters[-1].weights[0, 0].T).reshape(maps.shape)
    for each, (shape, windows, active) in zip(filters[-2::-1], kept[::-1], strict=True):
        own = slope * active
        slopes = slopes_of(each, windows, own) + slopes
        if each.stride == 1:
            back = each._replace(weights=each.weights[::-1, ::-1].swapaxes(2, 3), bias=0 * each.bias)
            slope = slope + back.respond(back.windows(own))
        elif each is not filters[0]:
            padded = np.zeros(np.add(shape, (0, 2, 2, 0)), np.float32)
            for y, x in np.ndindex(3, 3):
                spread = own.reshape(-1, len(each.bias)) @ each.weights[y, x].T
                padded[:, y : y + shape[1] : 2, x : x + shape[2] : 2] += spread.reshape(*own.shape[:3], -1)
            slope = padded[:, 1:-1, 1:-1]
    return slopes


def framed(rng, cues, neck, width, headless=False):
    """Often with the picture's edge near the person: at the chest, the neck or an arm. Also gives its box."""
    size = np.array(cues.colour.shape[1::-1])
    near = neck + width * rng.uniform([(-2, -1.2), (0.6, 0.6)], [(-0.6, 0.05), (2, 2.2)])
    box = np.where(rng.random((2, 2)) < [(0.1, 0.15), (0.1, 0.35)], near, [(0, 0), size]).astype(int)
    if headless:
        box[0, 1] = neck[1] - width * rng.uniform(-0.05, 0.45)
    (left, top), (right, bottom) = box = box.clip([(0, 0), (9, 9)], [size - 9, size])
    return Cues(*(each[top:bottom, left:right] for each in cues)), box


def recoloured(rng, pictures):
    """The channels of a batch, each picture in other light and as if through another camera."""
    colour, change = (np.array(each, np.float32) for each in zip(*pictures, strict=True))

    def each(values):
        return values.astype(np.float32)[:, None, None]

    count = len(colour)
    gain = each(np.exp(rng.normal(-0.08, 0.3, count)))
    strength = gain * each(np.exp(rng.normal(0, 0.3, count)) * (rng.random(count) > 0.06))
    turn, blue, red = each(rng.normal(0, 0.17, count)), colour[..., 1] - 128, colour[..., 2] - 128
    colour[..., 0] = np.minimum(255, gain * colour[..., 0])
    colour[..., 1] = 128 + strength * (blue + turn * red + each(rng.normal(0, 3, count)))
    colour[..., 2] = 128 + strength * (red - turn * blue + each(rng.normal(0, 3, count)))
    change *= gain[..., None] * each(np.exp(rng.normal(0, 0.4, (count, 3))))
    return channels(Cues(colour, change))


def mirrored(cues):
    return Cues(*(each[:, ::-1] for each in cues))


def bumps(places, side, spread):
    """(..., y, x): a Gaussian around each place, in a heat map of a square picture."""
    cells = HEAT_CELL * (np.arange(side // HEAT_CELL, dtype=np.float32) + 0.5)
    across, down = (
        np.exp(-0.5 * np.minimum(((cells - places[..., [axis]]) / spread) ** 2, 40)) for axis in (0, 1)
    )
    return down[..., None] * across[..., None, :]


def elsewhere(rng, cues, parts, width):
    """A place that is easily taken for a neck: below a hand, or where much changes."""
    hand = parts[rng.integers(2)]
    if rng.random() < 0.4 and not np.isnan(hand).any():
        return hand + width * rng.normal((0, 0.2), 0.15)
    places = rng.integers(0, cues.change.shape[1::-1], (4, 2))
    return places[cues.change[places[:, 1], places[:, 0], 2].argmax()]


def hand_batch(rng, moments):
    """The loss is the cross-entropy over each map's cells and one more answer, that the part is not there."""
    pictures, places, absent = [], [], []
    for cues, everybody in moments:
        nobody = np.full((3, 2), 64.0), rng.uniform(12, 28)
        parts, width = everybody[0] if everybody else nobody
        cues, box = framed(rng, cues, parts[2], width)
        neck, width = parts[2] + width * rng.normal(0, 0.12, 2), width * np.exp(rng.normal(0, 0.13))
        astray = False
        if rng.random() < 0.1:  # something was taken for a body
            neck, other = (
                elsewhere(rng, cues, parts - box[0], width) + box[0],
                width * 2 ** rng.uniform(-2, 0.3),
            )
            astray = all(
                length(neck - each[2]) > 0.9 * other or other < 0.4 * size for each, size in everybody
            )
            neck, width = (neck, other) if astray else (parts[2], width)
        cues, inside = (
            crops.crop(cues, neck - box[0], width),
            (parts - neck) * crops.WIDTH / width + crops.NECK,
        )
        gone = ((parts < box[0] - 1) | (parts > box[1] + 1) | (inside < 0) | (inside > crops.SIDE)).any(
            axis=1
        )
        gone = gone & [True, True, False] | (not everybody) | astray
        if astray:
            inside[:2] = np.nan
        if pictures and rng.random() < 0.04:  # somebody walks past in front
            left = rng.integers(-10, 36)
            left, right = max(0, left), left + rng.integers(14, 36)
            cues.colour[:, left:right] = np.roll(pictures[-1].colour, rng.integers(-20, 20, 2), (0, 1))[
                :, left:right
            ]
            cues.change[:, left:right] = abs(np.diff(cues.colour[..., :1].astype(int), axis=1, append=0))[
                :, left:right
            ] // 2 + rng.integers((3, 15, 30), (25, 70, 120))
            gone |= (left + 1 < inside[:, 0]) & (inside[:, 0] < right - 1)
        if rng.random() < 0.5:
            cues, inside, gone = (
                mirrored(cues),
                inside[[1, 0, 2]] * (-1, 1) + (crops.SIDE, 0),
                gone[[1, 0, 2]],
            )
        pictures.append(cues)
        places.append(inside)
        absent.append(gone)
    planes, places, absent = recoloured(rng, pictures), np.array(places), np.array(absent)[..., None]
    known = ~np.isnan(places[..., :1]) * np.array([[1], [1], [0.6]])
    wanted = bumps(np.nan_to_num(places), crops.SIDE, 1.3).reshape(len(places), 3, -1)
    wanted *= ~absent / wanted.sum(axis=2, keepdims=True)

    def slope(heat):
        chances = softmax(np.pad(heat.reshape(wanted.shape), ((0, 0), (0, 0), (0, 1))), axis=2)
        return (known * (chances[..., :-1] - wanted)).reshape(heat.shape)

    return crops.with_skin_and_place(planes, crops.face_colours(planes)), slope


def body_batch(rng, moments, side=56, harder=False):
    """The first map is to show necks of about the sought width, and the second how far off that width is."""
    pictures, wanted, weights, sizes = [], [], [], []
    for cues, everybody in moments:
        parts, width = everybody[0] if everybody else (np.full((3, 2), 64), 20)
        neck = parts[2]
        cues, box = framed(rng, cues, neck, width, headless=harder and rng.random() < 0.15)
        if harder and rng.random() < 0.2:  # a listener, who hardly moves
            cues = Cues(cues.colour, (cues.change * rng.uniform(0.1, 0.5)).astype(np.uint8))
        step, middle = width / people.WIDTH * 2 ** rng.normal(0, 0.4), neck
        if rng.random() < 0.45 or not everybody:
            step = 2 ** rng.uniform(-0.6, np.log2(1.5 * width / people.WIDTH))
            middle = box[0] + elsewhere(rng, cues, parts - box[0], width)
        corner = middle - step * side * rng.uniform(0.2, 0.8, 2)
        cues = cut_out(cues, corner - box[0], step, (side, side))
        maps = np.zeros((3, side // HEAT_CELL, side // HEAT_CELL), np.float32)
        for parts, width in everybody:
            if box[0, 0] <= parts[2, 0] <= box[1, 0]:
                off, bump = np.log2(width / step / people.WIDTH), bumps((parts[2] - corner) / step, side, 2.0)
                maps += np.multiply.outer([np.exp(-((off / 0.65) ** 4)), abs(off) < 0.8, off], bump) * [
                    [[1]],
                    [[1]],
                    [[0]],
                ]
                maps[2][bump > 0.02] = off
        if rng.random() < 0.5:
            cues, maps = mirrored(cues), maps[..., ::-1]
        pictures.append(cues)
        wanted.append(maps)
    necks, weights, sizes = np.moveaxis(wanted, 1, 0)

    def slope(heat):
        missed = expit(heat[:, 0]) - necks
        missed *= 1 + 2 * necks + 4 * missed.clip(min=0)  # a false person costs more than a faint true one
        return np.stack([missed, weights * np.clip(5 * (heat[:, 1] - sizes), -1, 1)], axis=1)

    return np.stack(recoloured(rng, pictures), axis=-1), slope


@dataclass(frozen=True)
class Recipe:
    batch: object
    later_batch: object
    cues: int
    maps: int
    spacings: tuple
    drawn_steps: int
    real_steps: int

    def on_drawn(self, drawn):
        rng = np.random.default_rng(0)
        filters = new_filters(rng, self.cues, self.maps, self.spacings)

        def on_a_batch(filters):
            return gradients(filters, *self.batch(rng, pick(rng, drawn, BATCH)))

        return descend(filters, on_a_batch, self.drawn_steps, 4e-3)

    def on_real(self, filters, drawn, clips):
        """Half of each batch is real, and every clip counts the same however long it is."""
        rng = np.random.default_rng(1)

        def on_a_batch(filters):
            real = [pick(rng, clip, 1)[0] for clip in pick(rng, clips, BATCH // 2)]
            return gradients(filters, *self.later_batch(rng, real + pick(rng, drawn, BATCH // 2)))

        return descend(filters, on_a_batch, self.real_steps, 1.5e-3)


RECIPES = {
    "bodies": Recipe(body_batch, partial(body_batch, harder=True), 6, 2, (1, 2, 2, 1), 14_000, 2000),
    "hands": Recipe(hand_batch, hand_batch, 9, 3, (1, 2, 3, 1), 20_000, 1500),
}


def pick(rng, items, count):
    return [items[index] for index in rng.integers(len(items), size=count)]


def as_json(fitted):
    """One filter a line."""

    def spell(each):
        weights, bias = (np.rint(values.ravel() / UNIT).astype(int).tolist() for values in each[:2])
        stored = {"shape": each.weights.shape, **each._asdict(), "weights": weights, "bias": bias}
        return json.dumps(stored, separators=(",", ":"))

    parts = [f'"{name}": [\n' + ",\n".join(map(spell, filters)) + "\n]" for name, filters in fitted.items()]
    return "{\n" + ",\n".join(['"version": 1', f'"credit": "{CREDIT}"', f'"unit": {UNIT}', *parts]) + "\n}\n"
