"""What either method's learner does."""

from dataclasses import dataclass, field
from typing import Protocol

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.core.settings import Unit
from elan_strokes.learning.habits import Lag
from elan_strokes.learning.svm import Hyperparameters
from elan_strokes.learning.targets import Targets


@dataclass(frozen=True)
class Prediction:
    strokes: Array
    """Rows of (start, end) in fractions of samples, examples and reviewed time notwithstanding."""
    probability: Array
    """Of a stroke at each moment, whatever the sensitivity."""
    logits: Array
    """(time, inside / start / end): the learner's log odds before decoding. 0 outside the wanted stretch."""
    hyperparameters: Hyperparameters | None = None
    """None if no SVM was trained."""
    examples: int = 0
    """How many it learnt from."""
    unit: Unit = "strokes"
    lag: Lag = field(default_factory=Lag)
    trust: float = 0.0
    """The prior's share in the result."""


class Learner(Protocol):
    def complete(self, targets: Targets) -> Mask:
        """The time that the learner takes as annotated in full."""

    def features(self, reach: float, moments: Array) -> Array:
        """What the SVM sees."""

    def learn(self, targets: Targets, start: int, end: int) -> Prediction:
        """Learn from all the targets, and find the strokes from `start` to `end`, or more."""
