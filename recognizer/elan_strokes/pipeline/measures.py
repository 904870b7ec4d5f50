"""The numbers that go with a result: each stroke's hand, kinematics and apex, and the curves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from elan_strokes.annotations.apexes import by_stroke
from elan_strokes.annotations.examples import Examples
from elan_strokes.annotations.marks import Proposal
from elan_strokes.core.arrays import Array, Mask, means, smooth
from elan_strokes.core.results import Curves, Stroke
from elan_strokes.core.settings import Hand, Settings
from elan_strokes.core.timeline import Span
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.kinematics import annotator_lag, measure
from elan_strokes.signals.subject import Subject, hand_of, right_shares
from elan_strokes.tracking.tracks import HANDS, Person

_IDLE_SHARE = 0.15
"""A hand with less of the motion than this took no part in a stroke, even on its own tier."""
_MOSTLY_SEEN = 0.75
"""With less of a stroke, the peak or the apex may well lie in the part that was not seen."""


def list_strokes(examples: Examples, proposals: Sequence[Proposal], tier: str) -> list[Stroke]:
    """A tier's strokes in order, with what the annotations alone tell of them."""
    strokes = [
        *(Stroke(s.start, s.end, s.label, "example", made=examples.made[s]) for s in examples.strokes),
        *(Stroke(s.start, s.end, s.label, "proposal", confidence) for s, confidence in proposals),
    ]
    strokes.sort(key=_span)
    apexes = by_stroke(examples.apexes, list(map(_span, strokes)))
    strokes = [replace(stroke, tier=tier, speaker=examples.participant) for stroke in strokes]
    return [
        replace(stroke, apex=apexes[_span(stroke)], apex_from="corrected")
        if _span(stroke) in apexes
        else stroke
        for stroke in strokes
    ]


def owned_by(strokes: Sequence[Stroke], person: int, settings: Settings) -> list[Stroke]:
    """A name from `people` comes before the tier's participant."""
    name, is_named = settings.name_of(person), person <= len(settings.people)
    return [replace(s, person=person, speaker=name if is_named else s.speaker or name) for s in strokes]


def measure_strokes(
    recording: Recording, subject: Subject, strokes: Sequence[Stroke], settings: Settings
) -> tuple[Stroke, ...]:
    """Add what the video shows. Nothing is learnt, so the same strokes always get the same figures."""
    person, spans = recording.tracks.people[subject.person - 1], list(map(_span, strokes))
    samples, shown = recording.samples(spans), set(recording.shown(spans))
    shares = right_shares(person, samples)
    sides = np.array([_side(share, subject.hand) for share in shares], np.intp)
    seen = [means(person.seen[:, side] & recording.tracks.visible, samples) for side in range(len(HANDS))]
    usable = [i for i, span in enumerate(spans) if span in shown and seen[sides[i]][i] >= _MOSTLY_SEEN]
    velocities = np.stack([person.movement[hand].velocity for hand in HANDS], axis=1)
    lag, offset = annotator_lag(velocities, samples[usable], sides[usable]), recording.offset.milliseconds

    measured = owned_by(strokes, subject.person, settings)
    for index in usable:
        stroke, side, hand = measured[index], sides[index], hand_of(shares[index])
        hand = hand if hand == HANDS[side] else "both"
        stroke = replace(stroke, hand=hand if person.in_colour else None, lag=lag)
        if found := measure(velocities[:, side], stroke.start + offset - lag, stroke.end + offset - lag):
            peak, apex = (_annotation_time(t, offset) for t in (found.peak_time, found.apex(settings.apex)))
            stroke = replace(stroke, peak_speed=found.peak_speed, peak_time=peak, size=found.size)
            if stroke.apex is None and apex is not None:
                stroke = replace(stroke, apex=apex, apex_from=settings.apex)
        measured[index] = stroke
    return tuple(measured)


def make_curves(recording: Recording, person: Person, probability: Array, known: Mask) -> Curves:
    times = recording.times
    speeds = smooth(np.column_stack([person.movement[hand].speed for hand in HANDS]), 1)
    values = np.column_stack([probability[: len(times)], speeds]).astype(np.float32)
    values[~np.column_stack([known, person.seen & recording.tracks.visible[:, None]])] = np.nan
    chance, right, left = values[times >= 0].T
    return Curves(times[times >= 0], chance, left, right)


def _span(stroke: Stroke) -> Span:
    return Span(stroke.start, stroke.end)


def _side(right_share: float, tier_hand: Hand) -> int:
    """Which hand is measured: the tier's, or else the one that moves more."""
    return int(right_share < {"right": _IDLE_SHARE, "both": 0.5, "left": 1 - _IDLE_SHARE}[tier_hand])


def _annotation_time(video_ms: int | None, offset_ms: int) -> int | None:
    return None if video_ms is None or video_ms < offset_ms else video_ms - offset_ms
