"""Which tiers a run gives: whose each is, and which examples go onto it.

Examples are copied only onto their own person's and hand's tier. Other tiers merely learn from them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.core.settings import Settings
from elan_strokes.documents.owners import stated_owner
from elan_strokes.learning.quality import FEWEST_EXAMPLES
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.other_recordings import as_other
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.subject import Subject, choose_subject, could_be_theirs, leading_hand
from elan_strokes.tracking.tracks import HANDS


@dataclass(frozen=True)
class Assignment:
    """The arguments of `propose` for one result tier."""

    recording: Recording
    examples: Examples
    subject: Subject
    method: Method


@dataclass(frozen=True)
class Plan:
    assignments: list[Assignment]
    unassigned: dict[str, str]
    """Why each of the other training tiers gets no result of its own."""


def assign(recording: Recording, tiers: Sequence[Examples], method: Method, pattern: str = "") -> Plan:
    """With a `pattern` that found the tiers, each result's name begins with its training tier's."""
    settings, people = method.settings, len(recording.tracks.people)
    if settings.person is None and recording.tracks.boxed is not None:
        settings = replace(settings, person=recording.tracks.boxed + 1)
    owned: list[tuple[Examples, Settings]] = []
    annotated: list[tuple[Examples, Subject]] = []
    unassigned = {}
    blank = read_examples(())
    for examples in tiers:
        theirs = _owner(recording, examples, settings, alone=len(tiers) == 1)
        if theirs is None:
            if len(tiers) == 1:  # the reviewed time is then nobody's in particular
                blank = read_examples((), examples.stretches)
            if examples.tier and (pattern or len(tiers) > 1):
                unassigned[examples.tier] = (
                    f"The tier '{examples.tier}' has no strokes, and nothing says whose it is: set "
                    f"tier_owners, as in '{examples.tier}={people} left'."
                )
            continue
        subject = recording.subject_of(examples, theirs)
        if recording.shown(examples.strokes):
            annotated.append((examples, subject))
        if _is_wanted(subject, settings):
            owned.append((examples, theirs))
        elif examples.kept or examples.tier:
            unassigned[examples.tier] = _not_copied(examples, subject, settings)
    owned += [(blank, fresh) for fresh in _uncovered(recording, owned, annotated, settings, len(tiers))]

    assignments = []
    for examples, theirs in owned:
        subject = recording.subject_of(examples, theirs)
        # With enough examples of its own, a tier shows the annotator's habits itself.
        sources = annotated if len(examples.strokes) < FEWEST_EXAMPLES and method.follows_subject else []
        others = [
            as_other(
                f"{_named(other, whose, settings)} in this recording",
                recording,
                other,
                whose,
                len(sources),
            )
            for other, whose in sources
            if other is not examples
        ]
        name = replace(method, settings=theirs).settings_for(subject).tier_name
        if settings.tier_name and settings.several_tiers:
            name += f"-{settings.name_of(subject.person)}-{subject.hand}"
        if pattern:
            name = f"{examples.tier or re.sub(r'[*?]+', 'new', pattern)}-{name}"
        joined = replace(recording, others=(*others, *recording.others))
        assignments.append(
            Assignment(joined, examples, subject, replace(method, settings=replace(theirs, tier_name=name)))
        )
    assignments.sort(key=lambda each: (each.subject.person, each.subject.hand == "left"))
    return Plan(assignments, unassigned)


def _owner(recording: Recording, examples: Examples, settings: Settings, *, alone: bool) -> Settings | None:
    """The settings for this tier's own person and hand, or None if nothing ties it to anybody.

    What only the examples tell stays automatic, so that a held-out test has to choose it again.
    """
    tracks, stated = recording.tracks, stated_owner(examples.tier, examples.participant, settings)
    clues = recording.samples(recording.shown(examples.strokes or examples.replaced))
    person = stated.person or (settings.person if isinstance(settings.person, int) else None)
    if not (stated.person or len(clues)):
        only_candidate = person or len(tracks.people) == 1
        if only_candidate and stated.hand:
            return replace(settings, person=person, hand=stated.hand)
        return (
            settings
            if alone and not settings.several_tiers and (only_candidate or not examples.tier)
            else None
        )
    if person and not stated.person and not could_be_theirs(tracks, clues, person):
        person = None
    shown = choose_subject(tracks, clues, replace(settings, person=person, hand="auto"))
    hand = stated.hand
    if not hand and settings.hand == "each":
        hand = leading_hand(tracks.people[shown.person - 1], clues)
    elif not hand and settings.hand != "auto" and settings.hand != "each":
        hand = shown.hand if {shown.hand, settings.hand} == set(HANDS) else settings.hand
    elif not hand and not examples.strokes and not alone:
        hand = shown.hand
    return replace(settings, person=person if examples.strokes else shown.person, hand=hand or "auto")


def _is_wanted(subject: Subject, settings: Settings) -> bool:
    hands = {"auto": (*HANDS, "both"), "each": HANDS}.get(settings.hand, (settings.hand,))
    return settings.person in (None, "all", subject.person) and subject.hand in hands


def _uncovered(
    recording: Recording,
    owned: Sequence[tuple[Examples, Settings]],
    annotated: Sequence[tuple[Examples, Subject]],
    settings: Settings,
    tiers: int,
) -> list[Settings]:
    """For whoever is asked for and has no training tier."""
    if not settings.several_tiers and (owned or (tiers > 1 and not annotated)):
        return []
    covered = [recording.subject_of(examples, theirs) for examples, theirs in owned]
    people = sorted({subject.person for subject in (*covered, *(whose for _, whose in annotated))})
    if settings.person == "all":
        people = list(range(1, len(recording.tracks.people) + 1))
    elif settings.person or not people:
        people = [recording.subject_of(read_examples(()), settings).person]
    return [
        replace(settings, person=person, hand=hand)
        for person in people
        for hand in (HANDS if settings.hand == "each" else (settings.hand,))
        if not any(each.person == person and hand in ("auto", each.hand) for each in covered)
    ]


def _named(examples: Examples, subject: Subject, settings: Settings) -> str:
    return examples.tier or f"{settings.name_of(subject.person)}-{subject.hand}"


def _not_copied(examples: Examples, subject: Subject, settings: Settings) -> str:
    hands = "both hands" if subject.hand == "both" else f"the {subject.hand} hand"
    what = f"The annotations on '{examples.tier}'" if examples.tier else "The examples"
    return (
        f"{what} belong to {hands} of {settings.name_of(subject.person)}, so they were not copied onto any "
        "new tier. If that is wrong, say whose they are in tier_owners."
    )
