"""What strokes, whole gestures and signs look like in general, from other people's annotations."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

from elan_strokes.core.arrays import Array
from elan_strokes.core.settings import Unit
from elan_strokes.learning.durations import Durations
from elan_strokes.learning.logistic import balanced, fit_logistic, with_intercept
from elan_strokes.learning.targets import PARTS, part_masks
from elan_strokes.signals.channels import FINGERS, SIGNALS, has_fingers
from elan_strokes.signals.context import PLACES, Context

_MOST_ROWS = 3000
"""Of each recording. Neighbouring moments are nearly copies."""


@dataclass(frozen=True)
class Design:
    """What is settled about a prior before it is fitted."""

    unit: Unit
    signals: tuple[str, ...]
    reach: int
    """Of the context, in samples."""
    durations: Durations
    spread: float
    """How large a coefficient is expected to be, for all the recordings counted as one observation."""


@dataclass(frozen=True, eq=False)
class Prior:
    """A logistic regression for each of `PARTS`."""

    design: Design
    coef: Array
    """(place, signal of the design, part)."""
    intercept: Array

    def decision_function(self, context: Context) -> Array:
        """(time, part): the log odds of being inside a unit, at its start and at its end."""
        coef = np.zeros((len(PLACES), context.signal_count, len(PARTS)), np.float32)
        coef[:, [SIGNALS.index(name) for name in self.design.signals]] = self.coef
        return context.weighted_sum(self.design.reach, coef) + self.intercept.astype(np.float32)

    def as_table(self) -> dict[str, Any]:
        design = self.design
        parts = {
            part: dict(zip(design.signals, self.coef[..., index].T.round(3).tolist(), strict=True))
            for index, part in enumerate(PARTS)
        }
        return {
            "unit": design.unit,
            "reach": design.reach,
            "durations": vars(design.durations),
            "spread": design.spread,
            "intercept": self.intercept.round(3).tolist(),
            **parts,
        }

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Prior":
        durations = Durations(**table["durations"])
        design = Design(table["unit"], tuple(table[PARTS[0]]), table["reach"], durations, table["spread"])
        coef = np.array([list(table[part].values()) for part in PARTS]).T
        return cls(design, coef, np.array(table["intercept"]))


@cache
def shipped_priors() -> tuple[Prior, ...]:
    stored = json.loads((resources.files(__package__) / "priors.json").read_text(encoding="utf-8"))
    return tuple(map(Prior.from_table, stored["priors"]))


def by_unit(priors: Sequence[Prior], signals: Array) -> dict[Unit, Prior]:
    """For each unit, the last of the priors that needs no signal which is missing."""
    missing = set() if has_fingers(signals) else set(FINGERS)
    return {prior.design.unit: prior for prior in priors if missing.isdisjoint(prior.design.signals)}


def fit_prior(design: Design, recordings: Sequence[tuple[Array, Array]]) -> Prior:
    """Fit on the signals and units of recordings that are annotated in full. Each counts the same."""
    columns = [SIGNALS.index(name) for name in design.signals]
    features, ys = [], []
    for signals, strokes in recordings:
        rows = np.arange(0, len(signals), 1 + len(signals) // _MOST_ROWS)
        features.append(Context(signals[:, columns]).features(design.reach, rows))
        ys.append(part_masks(strokes, len(signals))[rows])
    x = with_intercept(np.vstack(features))
    spread = np.append(np.full(x.shape[1] - 1, design.spread), np.inf)
    fits = np.column_stack(
        [
            fit_logistic(
                x,
                np.concatenate([y[:, part] for y in ys]),
                np.concatenate([balanced(y[:, part]) for y in ys]) / len(recordings),
                np.zeros(len(spread)),
                spread,
            )
            for part in range(len(PARTS))
        ]
    )
    return Prior(design, fits[:-1].reshape(len(PLACES), len(columns), len(PARTS)), fits[-1])
