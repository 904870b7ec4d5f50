"""What strokes look like in general: three logistic regressions fitted on other people's annotations."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources

import numpy as np

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.learning.logistic import balanced, fit_logistic, with_constant
from elan_strokes.signals.channels import GENERAL, around_edges, general, in_context
from elan_strokes.tracking.tracks import to_mask

PARTS = ("inside", "start", "end")
_SPREAD = 8.0


@dataclass(frozen=True)
class Prior:
    coefficients: tuple[Array, ...]
    """For each of `PARTS`: one for each context and general signal, then the constant."""

    def logits(self, signals: Array) -> Array:
        """(time, part): the log odds of being inside a stroke, at its start and at its end."""
        edges = around_edges(general(signals))
        return np.column_stack([self.inside(signals), self._apply(1, edges), self._apply(2, edges)])

    def inside(self, signals: Array) -> Array:
        return self._apply(0, in_context(general(signals)))

    def _apply(self, part: int, features: Array) -> Array:
        weights = self.coefficients[part].astype(np.float32)
        result: Array = features @ weights[:-1] + weights[-1]
        return result

    def as_table(self) -> dict[str, dict[str, list[float]]]:
        return {
            part: dict(zip(GENERAL, weights[:-1].reshape(-1, len(GENERAL)).T.round(3).tolist(), strict=True))
            | {"constant": weights[-1:].round(3).tolist()}
            for part, weights in zip(PARTS, self.coefficients, strict=True)
        }


def shipped_prior() -> Prior:
    stored = json.loads((resources.files(__package__) / "prior.json").read_text(encoding="utf-8"))
    tables = (stored[part] for part in PARTS)
    return Prior(tuple(np.append(np.transpose([t[name] for name in GENERAL]), t["constant"]) for t in tables))


def fit_prior(recordings: Sequence[tuple[Array, Array]]) -> Prior:
    """Fit on the signals and strokes of recordings that are annotated in full. Each counts the same."""
    truths = [part_masks(strokes, len(signals)) for signals, strokes in recordings]
    coefficients = []
    for part, context in enumerate((in_context, around_edges, around_edges)):
        x = with_constant(np.vstack([context(general(signals)) for signals, _ in recordings]))
        weights = np.concatenate([balanced(each[part]) for each in truths]) / len(recordings)
        spread = np.append(np.full(x.shape[1] - 1, _SPREAD), 100)
        truth = np.concatenate([each[part] for each in truths])
        coefficients.append(fit_logistic(x, truth, weights, np.zeros(x.shape[1]), spread))
    return Prior(tuple(coefficients))


def part_masks(strokes: Array, count: int) -> list[Mask]:
    """For each of `PARTS`, the samples at which it is true. An edge is three samples wide."""
    edges = ((times[:, None] + (-1, 2)).clip(0, count) for times in strokes.T)
    return [to_mask(spans, count) for spans in (strokes, *edges)]
