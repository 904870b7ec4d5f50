"""From the sightings in each scene to people who last through the whole video."""

from functools import partial

import numpy as np
from scipy import ndimage

from elan_strokes.core.arrays import Array, Mask, resample, smooth
from elan_strokes.tracking.chunks import Arrays, Measurements
from elan_strokes.tracking.flow import POWER_OF_WIDTH, Sum, movement_of
from elan_strokes.tracking.identities import Sightings
from elan_strokes.tracking.tracks import FACE, HEAD, SIDES, STEP_MS, Person, Tracks, to_mask, to_samples
from elan_strokes.video.region import Region

_NEARBY_MS = 35_000
"""A width is the median over this much time each way, within the shot."""
_WIDTH_DOUBT = 1.15
"""A single scene's width is off by up to this factor. More means that the person came nearer, or a zoom."""
_LONGEST_LAST_FRAME_MS = 100
_STIRRING = 0.6
"""Shoulder widths a second. An arm that moves faster while its hand is hidden may be gesturing."""
_BRIEF = 15
"""Samples. The flow bridges a shorter loss."""


def assemble(
    measured: Measurements, size: tuple[int, int], end_ms: int | None = None, box: Region | None = None
) -> Tracks:
    """Link the sightings in all scenes into people, and put their movements on the even steps.

    Chunks may be missing, if one is there and they are in order. `end_ms` then gives the video's length.
    """
    arrays = measured.arrays
    before, now = arrays["steps"].T[:2]
    end_ms = end_ms or int(now[-1] + np.median(now - before).clip(max=_LONGEST_LAST_FRAME_MS))
    count = -(-end_ms // STEP_MS)
    times = STEP_MS * (np.arange(count) + 0.5)
    covering = np.searchsorted(before, times, "right") - 1
    tracked = (covering >= 0) & (times <= now[covering] + _LONGEST_LAST_FRAME_MS)
    visible = tracked & ~to_mask(to_samples(measured.damaged, count), count)
    sightings = Sightings(arrays["scenes"][:, 0], arrays["scenes"][:, 1], arrays["bodies"])
    linked, boxed = sightings.with_box(box, size) if box else (sightings.people(), None)
    people = [_person(arrays, own, times, visible, size) for own in linked or [np.empty(0, np.int64)]]
    corners = resample(times, (before + now) / 2, arrays["corners"]) if "corners" in arrays else None
    with_box = partial(assemble, measured, size, end_ms)
    return Tracks(tuple(people), visible, end_ms, measured.damaged, corners, boxed, with_box)


def _person(arrays: Arrays, own: Array, times: Array, visible: Mask, size: tuple[int, int]) -> Person:
    before, now, followed, _ = arrays["steps"].T
    parts, widths, sums = _at_each_step(arrays, own)
    # A velocity belongs to the middle of its step, and says nothing about a jump.
    middles, moved = (before + now) / 2, followed > 0
    shown = np.searchsorted(middles, times).clip(1, len(now)) - 1
    hands = (parts[:, :2] - parts[:, 2:]) / widths[:, None, None] + np.array([0, HEAD], np.float32)
    parts[:, 2, 1] -= FACE * widths
    in_picture = np.where(visible[:, None, None], parts[shown] / np.array(size, np.float32), np.nan)
    hidden = np.isnan(in_picture[..., 0])
    sums = resample(times, middles[moved], sums[moved]) * visible[:, None, None]
    away = _lasting(hidden[:, 2]) | hidden[:, 2].all() | ~visible
    sums[away] = 0
    movement = {hand: movement_of(sums[:, sides].sum(axis=1)) for hand, sides in SIDES.items()}
    # A hidden hand is lost, and not at rest, if most of what moves is on its side.
    power = smooth(sums[..., Sum.POWER], 5)
    stirring = (smooth(movement["both"].speed, 5) > _STIRRING)[:, None] & (power > 2 * power[:, ::-1])
    lost = np.column_stack([_lasting(side) for side in (hidden[:, :2] & stirring).T])
    return Person(
        resample(times, now, hands, default=HEAD + 1.7),
        movement,
        in_picture,
        ~lost & ~away[:, None],
        bool(arrays["in_colour"].mean() >= 0.5),
    )


def _at_each_step(arrays: Arrays, own: Array) -> tuple[Array, Array, Array]:
    """One person's parts and steadied widths in pixels, and their sums in those widths."""
    _, now, _, cut = arrays["steps"].T
    starts, lengths = arrays["scenes"][own].T
    first_steps = np.searchsorted(now, starts)
    first_rows = arrays["scenes"][:, 1].cumsum()[own] - lengths
    shots, usual = cut.cumsum()[first_steps], arrays["bodies"][own, 2]
    parts = np.full((len(now), 3, 2), np.nan, np.float32)
    widths, sums = np.ones(len(now), np.float32), np.zeros((len(now), 2, len(Sum)), np.float32)
    for index, length in enumerate(lengths):
        nearby = (shots == shots[index]) & (abs(starts - starts[index]) < _NEARBY_MS)
        steady = np.median(np.repeat(usual[nearby], 1 + lengths[nearby] // 25))
        rows, steps = (slice(first[index], first[index] + length) for first in (first_rows, first_steps))
        measured = arrays["widths"][rows]
        parts[steps] = arrays["parts"][rows]
        widths[steps] = np.clip(steady, measured / _WIDTH_DOUBT, measured * _WIDTH_DOUBT)
        sums[steps] = arrays["sums"][rows] * (measured / widths[steps])[:, None, None] ** POWER_OF_WIDTH
    sums[..., Sum.POWER_DOWN] += HEAD * sums[..., Sum.POWER]
    return parts, widths, sums


def _lasting(mask: Mask) -> Mask:
    """Without its brief stretches."""
    lasting: Mask = ndimage.maximum_filter1d(ndimage.minimum_filter1d(mask, _BRIEF), _BRIEF)
    return lasting
