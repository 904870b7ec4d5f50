"""What either method's learner does."""

from dataclasses import dataclass
from typing import Protocol

from elan_strokes.arrays import Array, Mask
from elan_strokes.learning.evidence import Evidence
from elan_strokes.learning.svm import Tuning


@dataclass(frozen=True)
class Outcome:
    strokes: Array
    """Rows of (start, end), examples and reviewed time notwithstanding."""
    probability: Array
    """Of a stroke at each moment, whatever the sensitivity."""
    tuning: Tuning | None = None
    """None if no SVM was trained."""
    lag: int = 0
    """How many samples the examples trail the motion."""
    trust: float = 0.0
    """The prior's share in the result."""


class Learner(Protocol):
    def complete(self, evidence: Evidence) -> Mask:
        """The time that the learner takes as annotated in full."""

    def learn(self, evidence: Evidence, start: int, end: int) -> Outcome:
        """Learn from all the evidence, and find the strokes from `start` to `end`, or more."""
