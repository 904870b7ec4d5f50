"""Exchanging a person's left and right."""

from dataclasses import replace

import numpy as np

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.tracking.tracks import Movement, Person

_FLIP = np.array([-1, 1], np.float32)


def swapped(person: Person, during: Mask) -> Person:
    """Each hand gets the other's name at these moments."""

    def either(usual: Array, other: Array) -> Array:
        return np.where(during.reshape(-1, *[1] * (usual.ndim - 1)), other, usual)

    def mixed(own: Movement, other: Movement) -> Movement:
        return Movement(**{name: either(values, getattr(other, name)) for name, values in vars(own).items()})

    right, left = person.movement["right"], person.movement["left"]
    return replace(
        person,
        hands=either(person.hands, person.hands[:, ::-1]),
        movement=person.movement | {"right": mixed(right, left), "left": mixed(left, right)},
        in_picture=either(person.in_picture, person.in_picture[:, [1, 0, 2]]),
        seen=either(person.seen, person.seen[:, ::-1]),
        fingers=None if person.fingers is None else either(person.fingers, person.fingers[:, ::-1]),
    )


def mirrored(person: Person) -> Person:
    """As if the video had been flipped back. Places in the picture stay where it shows them."""
    person = swapped(person, np.ones(len(person.hands), bool))
    return replace(
        person,
        hands=person.hands * _FLIP,
        movement={hand: replace(own, velocity=own.velocity * _FLIP) for hand, own in person.movement.items()},
        fingers=None if person.fingers is None else person.fingers * _FLIP,
    )
