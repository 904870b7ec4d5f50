"""The numbers that go with a result: each stroke's hand, speed and size, and the curves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from elan_strokes.annotations.examples import Examples
from elan_strokes.annotations.marks import Proposal
from elan_strokes.core.arrays import Array, smooth
from elan_strokes.core.results import Curves, Stroke
from elan_strokes.core.timeline import Span
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.subject import hand_of, right_shares
from elan_strokes.tracking.tracks import HANDS, STEP_MS, Person


def _speeds(person: Person) -> Array:
    return smooth(np.column_stack([person.movement["right"].speed, person.movement["left"].speed]), 1)


def measure_strokes(
    recording: Recording, person: Person, examples: Examples, proposals: Sequence[Proposal]
) -> tuple[Stroke, ...]:
    strokes: list[tuple[Span, float | None]] = [(span, None) for span in examples.strokes]
    strokes = sorted(
        [*strokes, *((each.span, each.confidence) for each in proposals)], key=lambda pair: pair[0]
    )
    spans = [span for span, _ in strokes]
    shown, samples, times = set(recording.shown(spans)), recording.samples(spans), recording.times
    speeds, velocities = _speeds(person), [person.movement[side].velocity for side in HANDS]
    measured = []
    for (span, confidence), (start, end), share in zip(
        strokes, samples, right_shares(person, samples), strict=True
    ):
        known = span.start, span.end, span.label
        source: Literal["example", "proposal"] = "example" if confidence is None else "proposal"
        if span not in shown:
            measured.append(Stroke(*known, source, confidence, None, None, None, None))
            continue
        side = 0 if share >= 0.5 else 1
        peak = start + int(speeds[start:end, side].argmax())
        # The path comes from the velocities: the tracked place can slip along a bare arm.
        path = np.vstack([(0, 0), velocities[side][start:end].cumsum(axis=0) * STEP_MS / 1000])
        size = float(np.hypot(*np.ptp(path, axis=0)))
        peak_time = int(np.clip(times[peak], span.start, span.end))
        hand = hand_of(share) if person.in_colour else None
        measured.append(Stroke(*known, source, confidence, hand, float(speeds[peak, side]), peak_time, size))
    made = (examples.made[span] if confidence is None else None for span, confidence in strokes)
    return tuple(replace(stroke, made=by) for stroke, by in zip(measured, made, strict=True))


def make_curves(recording: Recording, person: Person, probability: Array) -> Curves:
    times = recording.times
    values = np.column_stack([probability[: len(times)], _speeds(person)]).astype(np.float32)
    values[~recording.tracks.visible] = np.nan
    chance, right, left = values[times >= 0].T
    return Curves(times[times >= 0], chance, left, right)
