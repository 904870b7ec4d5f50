"""Working out whose strokes a tier holds, and of which hand."""

from dataclasses import dataclass

import numpy as np

from elan_strokes.core.arrays import Array, smooth
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Hand, Settings
from elan_strokes.tracking.tracks import HANDS, Person, Tracks, to_mask


@dataclass(frozen=True)
class Subject:
    """Who was followed: `person` of `people`, counted from the picture's left, and their own `hand`."""

    person: int
    people: int
    hand: Hand


def choose_subject(tracks: Tracks, strokes: Array, settings: Settings) -> Subject:
    """The person and hand that are set, or else those that the examples suggest."""
    people = len(tracks.people)
    if settings.person and settings.person > people:
        seen = "only one person was" if people == 1 else f"only {people} people were"
        raise StrokesError(f"person is {settings.person}, but {seen} found: give a lower number, or auto.")
    person = settings.person or choose_person(tracks, strokes) + 1
    hand = choose_hand(tracks.people[person - 1], strokes) if settings.hand == "auto" else settings.hand
    return Subject(person, people, hand)


def choose_person(tracks: Tracks, strokes: Array) -> int:
    """The one who is busy around the examples, and whose motion changes with them.

    Without examples it is the first from the left who gestures at least half as much as anybody.
    """
    activities = [np.log1p((smooth(person.movement["both"].speed, 2) / 0.5) ** 2) for person in tracks.people]
    if not len(strokes):
        amounts = np.mean(activities, axis=1)
        return int(np.argmax(amounts >= 0.5 * amounts.max()))
    inside = to_mask(strokes, len(tracks))
    around = to_mask((strokes + np.array([-12, 12])).clip(0, len(tracks)), len(tracks))
    fits = [
        max(activity[inside].mean(), activity[around].mean()) - 0.7 * activity.mean()
        for activity in activities
    ]
    return int(np.argmax(fits))


def right_shares(person: Person, strokes: Array) -> Array:
    """For each stroke, the right hand's share of the motion."""
    margin = np.array([-4, 0])  # annotations tend to trail the motion
    energies = np.column_stack([person.movement[side].energy for side in HANDS])
    so_far = np.vstack([(0, 0), energies.cumsum(axis=0, dtype=float)])
    power = np.diff(so_far[(strokes + margin).clip(0, len(energies))], axis=1)[:, 0]
    amounts = np.sqrt(power.clip(min=0)) + 1e-6
    shares: Array = amounts[:, 0] / amounts.sum(axis=1)
    return shares


def hand_of(right_share: float) -> Hand:
    return "right" if right_share > 0.7 else "left" if right_share < 0.3 else "both"


def choose_hand(person: Person, strokes: Array) -> Hand:
    """One hand, if it often acts alone in the examples and the other hardly ever does."""
    if not person.in_colour:
        return "both"  # To follow the wrong hand would lose most strokes.
    hands = [hand_of(share) for share in right_shares(person, strokes)]
    pairs: tuple[tuple[Hand, Hand], ...] = (("right", "left"), ("left", "right"))
    for own, other in pairs:
        if hands.count(own) >= np.clip(0.6 * len(hands), 3, 6) and hands.count(other) <= 0.1 * hands.count(
            own
        ):
            return own
    return "both"
