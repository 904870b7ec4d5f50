"""From what the learner found to labelled proposals that fit around the user's own work."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from elan_strokes.annotations.labels import fold, phase_of
from elan_strokes.annotations.marks import Proposal
from elan_strokes.core.timeline import Cover, Span, intersect, subtract
from elan_strokes.learning.learner import Learner, Prediction
from elan_strokes.learning.phases import NOTHING, STROKE, UNKNOWN, phases_around
from elan_strokes.learning.review_next import review_next
from elan_strokes.learning.stroke_types import stroke_types
from elan_strokes.learning.training import TrainingSet
from elan_strokes.pipeline.recording import Recording
from elan_strokes.tracking.tracks import STEP_MS

_SHORTEST_PIECE_MS = 120
"""Of a found span that other annotations cut."""
_SAMPLES_FOR_A_STRETCH, _STRETCHES = 1500, (3, 10)
"""One stretch to review for each minute, within what is done in one sitting."""


def in_free_time(found: Sequence[Span], strokes: Sequence[Span], free: Sequence[Span]) -> list[Span]:
    """The parts of the found spans that lie in free time and are worth an annotation."""
    examples, room = Cover(strokes), Cover(free)
    typical = sorted(stroke.duration for stroke in strokes)[len(strokes) // 2] if strokes else 0
    return [
        piece
        for span in found
        for piece in room.inside(span)
        # What sticks out of an example is the same stroke with other boundaries, unless it is long.
        if piece == span
        or piece.duration >= max(_SHORTEST_PIECE_MS, typical if examples.overlap(span) else 0)
    ]


def with_types(recording: Recording, training: TrainingSet, found: Sequence[Span]) -> list[Span]:
    """The strokes with the examples' labels, where those differ and can be told apart."""
    examples = [segment for segment in training.segments if segment.is_stroke]
    spelling = _spellings([(fold(example.label), example.label) for example in examples])
    if len(spelling) < 2 or not found:
        return list(found)
    samples = np.array([(example.start, example.end) for example in examples])
    types = stroke_types(
        training.signals, samples, [fold(e.label) for e in examples], recording.samples(found)
    )
    return [
        replace(span, label=spelling[name]) if name else span for span, name in zip(found, types, strict=True)
    ]


def other_phases(
    recording: Recording,
    training: TrainingSet,
    learner: Learner,
    prediction: Prediction,
    found: Sequence[Span],
    free: Sequence[Span],
) -> list[Proposal]:
    """The tier's labels for non-strokes, in the free time that the found strokes leave."""
    others = [
        (phase_of(segment.label) or fold(segment.label), segment)
        for segment in training.segments
        if segment.label and not segment.is_stroke
    ]
    spelling = _spellings([(name, segment.label) for name, segment in others])
    if not spelling or prediction.hyperparameters is None:
        return []
    names = list(spelling)
    known = np.where(learner.complete(training.targets), NOTHING, UNKNOWN)
    for name, segment in others:
        known[segment.start : segment.end] = NOTHING + 1 + names.index(name)
    known[training.targets.truth] = STROKE
    room = Cover(subtract(free, found))
    return [
        Proposal(piece, confidence)
        for start, end, state, confidence in phases_around(
            learner, prediction.hyperparameters, known, names, recording.mask(found)
        )
        for span in recording.spans(np.array([(start, end)]))
        for piece in room.inside(replace(span, label=spelling[names[state - NOTHING - 1]]))
        if piece.duration >= STEP_MS
    ]


def to_review(
    recording: Recording,
    prediction: Prediction,
    examples: Sequence[Span],
    found: Sequence[Span],
    settled: Sequence[Span],
    most: int | None,
) -> list[Span]:
    count = len(recording.tracks)
    most = int(np.clip(count // _SAMPLES_FOR_A_STRETCH, *_STRETCHES)) if most is None else most
    near_settled = Cover(settled)
    open_time = subtract(recording.seen, [*settled, *filter(near_settled.overlap, examples)])
    chance = np.where(recording.mask(examples), 1, prediction.probability[:count])
    stretches = review_next(chance, recording.samples([*examples, *found]), ~recording.mask(open_time), most)
    return intersect(recording.spans(stretches), open_time)


def _spellings(labels: Sequence[tuple[str, str]]) -> dict[str, str]:
    """For each name, the user's commonest way to write it."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, label in labels:
        counts[name][label] += 1
    return {name: count.most_common(1)[0][0] for name, count in counts.items()}
