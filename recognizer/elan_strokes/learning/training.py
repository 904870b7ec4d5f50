"""Signals with what is known about them, from one recording or from several laid end to end."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.learning.targets import Targets
from elan_strokes.signals.channels import FIRST_FINGER, has_fingers

_SEAM = 50
"""Samples between two recordings: about as far as the context of a long gesture reaches."""


class Segment(NamedTuple):
    """An annotation, in samples."""

    start: int
    end: int
    label: str
    is_stroke: bool


@dataclass(frozen=True)
class TrainingSet:
    signals: Array
    targets: Targets
    segments: list[Segment]

    def between(self, start: int, end: int) -> "TrainingSet":
        strokes, masks = self.targets.strokes, self.targets.masks
        within = (strokes[:, 0] >= start) & (strokes[:, 1] <= end)
        targets = Targets(strokes[within] - start, *(mask[start:end] for mask in masks))
        segments = _shifted([each for each in self.segments if start <= each.start < each.end <= end], -start)
        return TrainingSet(self.signals[start:end].copy(), targets, segments)

    def followed_by(self, other: "TrainingSet") -> "TrainingSet":
        """Nothing is learnt or inferred across the seam."""
        own, theirs, by = self.targets, other.targets, len(self.signals) + _SEAM

        def joined(first: Array, seam: bool, second: Array) -> Array:
            return np.concatenate([first, np.full((_SEAM, *first.shape[1:]), seam, first.dtype), second])

        targets = Targets(
            np.concatenate([own.strokes, theirs.strokes + by]),
            joined(own.certain, False, theirs.certain),
            joined(own.ignored, True, theirs.ignored),
            joined(own.unreviewed, False, theirs.unreviewed),
            joined(own.corrected, False, theirs.corrected),
            joined(own.elsewhere, True, np.ones(len(theirs), bool)),
        )
        segments = self.segments + _shifted(other.segments, by)
        signals = joined(self.signals, False, other.signals)
        if has_fingers(self.signals) != has_fingers(other.signals):
            signals[:, FIRST_FINGER:] = 0  # What they teach in one recording would mislead in the other.
        return TrainingSet(signals, targets, segments)


def _shifted(segments: list[Segment], by: int) -> list[Segment]:
    return [each._replace(start=each.start + by, end=each.end + by) for each in segments]
