"""Working out whose strokes a tier holds, and of which hand."""

from dataclasses import dataclass

import numpy as np

from elan_strokes.core.arrays import Array, smooth
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Hand, Settings
from elan_strokes.tracking.tracks import HANDS, Person, Tracks, to_mask

_RIVAL_FIT = 0.6
"""Of the best fit. Somebody who merely gestures at the same time mostly stays well below this."""
_BUSY_SPEED = 0.5
"""Shoulder widths a second. Slower movement hardly counts, and much faster counts little more."""
_AROUND = 12
"""Samples beside an example, for tiers that mark what lies next to the movement, such as holds."""
_USUAL_DISCOUNT = 0.7
"""Below 1, so that somebody who never stops gesturing still beats somebody who sits still."""
_CONTRAST = 0.5
_LEAD = 4
"""Samples before a stroke that belong to it: annotations tend to trail the motion."""
_ONE_HANDED = 0.7
"""A hand's share of the motion from which it acts alone."""
_OFTEN_SHARE, _OFTEN_LIMITS, _HARDLY_EVER = 0.6, (3, 6), 0.1
"""Strict, since following one hand wrongly loses strokes, and following both only adds some."""
_FAR_MORE_OFTEN = 3


@dataclass(frozen=True)
class Subject:
    """Who was followed: `person` of `people`, counted from the picture's left, and their own `hand`."""

    person: int
    people: int
    hand: Hand


def choose_subject(tracks: Tracks, strokes: Array, settings: Settings) -> Subject:
    """The person and hand that are set, or else those that the examples suggest."""
    people = len(tracks.people)
    wanted = settings.person if isinstance(settings.person, int) else None
    if wanted and wanted > people:
        seen = "only one person was" if people == 1 else f"only {people} people were"
        raise StrokesError(f"person is {settings.person}, but {seen} found: give a lower number, or auto.")
    person = wanted or choose_person(tracks, strokes) + 1
    hand = (
        settings.hand
        if settings.hand != "auto" and settings.hand != "each"
        else choose_hand(tracks.people[person - 1], strokes)
    )
    return Subject(person, people, hand)


def choose_person(tracks: Tracks, strokes: Array) -> int:
    """The one in the user's box if the examples could be theirs, or else whose motion best goes with them.

    Without examples it is the first from the left who gestures at least half as much as anybody.
    """
    if tracks.boxed is not None and (not len(strokes) or could_be_theirs(tracks, strokes, tracks.boxed + 1)):
        return tracks.boxed
    fits = _fits(tracks, strokes)
    return int(np.argmax(fits if len(strokes) else fits >= 0.5 * fits.max()))


def could_be_theirs(tracks: Tracks, strokes: Array, person: int) -> bool:
    """False only if the examples fit somebody else far better. People count from 1."""
    fits = _fits(tracks, strokes)
    return bool(person > len(fits) or fits.max() <= 0 or fits[person - 1] >= _RIVAL_FIT * fits.max())


def _fits(tracks: Tracks, strokes: Array) -> Array:
    """For each person, how much busier than usual they are around the examples, or without any how busy."""
    activities = np.log1p(
        np.array([smooth(person.movement["both"].speed, 2) / _BUSY_SPEED for person in tracks.people]) ** 2
    )
    usual: Array = activities.mean(axis=1)
    if not len(strokes):
        return usual
    inside = to_mask(strokes, len(tracks))
    around = to_mask((strokes + np.array([-_AROUND, _AROUND])).clip(0, len(tracks)), len(tracks))
    fits: Array = (
        np.maximum(activities[:, inside].mean(axis=1), activities[:, around].mean(axis=1))
        - _USUAL_DISCOUNT * usual
    )
    # Somebody who happens to gesture meanwhile is no faster in the examples than beside them.
    beside = activities @ (around & ~inside) / max(1, (around & ~inside).sum())
    fits += _CONTRAST * np.maximum(activities[:, inside].mean(axis=1) - beside, 0)
    return fits


def right_shares(person: Person, strokes: Array) -> Array:
    """For each stroke, the right hand's share of the motion."""
    margin = np.array([-_LEAD, 0])
    energies = np.column_stack([person.movement[side].energy for side in HANDS])
    so_far = np.vstack([(0, 0), energies.cumsum(axis=0, dtype=float)])
    power = np.diff(so_far[(strokes + margin).clip(0, len(energies))], axis=1)[:, 0]
    amounts = np.sqrt(power.clip(min=0)) + 1e-6
    shares: Array = amounts[:, 0] / amounts.sum(axis=1)
    return shares


def hand_of(right_share: float) -> Hand:
    return "right" if right_share > _ONE_HANDED else "left" if right_share < 1 - _ONE_HANDED else "both"


def choose_hand(person: Person, strokes: Array) -> Hand:
    """One hand, if it often acts alone in the examples and the other hardly ever does."""
    if not person.in_colour:
        return "both"  # To follow the wrong hand would lose most strokes.
    hands = [hand_of(share) for share in right_shares(person, strokes)]
    pairs: tuple[tuple[Hand, Hand], ...] = (("right", "left"), ("left", "right"))
    often = np.clip(_OFTEN_SHARE * len(hands), *_OFTEN_LIMITS)
    for own, other in pairs:
        if hands.count(own) >= often and hands.count(other) <= _HARDLY_EVER * hands.count(own):
            return own
    return "both"


def leading_hand(person: Person, strokes: Array) -> Hand:
    """For a tier that is known to be one hand's: the one that acts alone far more often, if either does."""
    hands = [hand_of(share) for share in right_shares(person, strokes)]
    right, left = hands.count("right"), hands.count("left")
    return "right" if right > _FAR_MORE_OFTEN * left else "left" if left > _FAR_MORE_OFTEN * right else "both"
