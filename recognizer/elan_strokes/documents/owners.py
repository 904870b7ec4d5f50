"""Whose tier it is, as far as the settings, its participant or its name say."""

import re
from typing import NamedTuple, cast

from elan_strokes.annotations.labels import fold
from elan_strokes.core.settings import Hand, Settings
from elan_strokes.documents.names import matching


class Owner(NamedTuple):
    person: int | None = None
    hand: Hand | None = None


def stated_owner(tier: str, participant: str, settings: Settings) -> Owner:
    """`tier_owners` comes first, and also covers the results that are named after a tier."""
    of_participant = (
        settings.number_of(participant) if fold(participant) in map(fold, settings.people) else None
    )
    for pattern, person, hand in settings.owners():
        if matching(pattern, [tier]) or matching(f"{pattern}-*", [tier]):
            return Owner(person or of_participant, hand)
    names = "|".join([r"person\d+", *(re.escape(fold(name)) for name in settings.people)])
    if ours := re.findall(rf"(?:^|-)({names})-(left|right|both)\b", fold(tier)):
        return Owner(settings.number_of(ours[-1][0]), cast(Hand, ours[-1][1]))
    return Owner(of_participant)
