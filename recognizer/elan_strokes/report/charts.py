"""The numbers behind the report's two charts."""

import base64
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.core.arrays import Array
from elan_strokes.core.results import Quality, Stroke
from elan_strokes.core.timeline import Span
from elan_strokes.documents.names import REVIEW_NEXT
from elan_strokes.pipeline.proposing import Result
from elan_strokes.tracking.tracks import STEP_MS

_TOP, _UNKNOWN = 250, 255
"""Curves travel as one byte a sample, which keeps an hour's page small."""


@dataclass(frozen=True)
class Chart:
    """Places are shares of the plot's width and height, from its lower left."""

    across: list[tuple[float, int]]
    up: list[tuple[float, float]]
    lines: dict[str, list[tuple[float, float]]]
    """By the name of the field of `Quality`."""


def learning_chart(curve: Sequence[Quality]) -> Chart:
    most = max(quality.strokes for quality in curve)
    lowest = math.floor(4 * min(0, *(quality.kappa or 0 for quality in curve))) / 4

    def height(score: float) -> float:
        return (score - lowest) / (1 - lowest)

    lines = {
        name: [(q.strokes / most, height(score)) for q in curve if (score := getattr(q, name)) is not None]
        for name in ("found", "event_f1", "kappa")
    }
    return Chart(
        [(count / most, count) for count in (0, *(quality.strokes for quality in curve))],
        [(height(quarter / 4), quarter / 4) for quarter in range(round(4 * lowest), 5)],
        {name: points for name, points in lines.items() if points},
    )


def timeline_data(result: Result, clips: Mapping[int, object]) -> dict[str, object]:
    """What report.js draws. All times are on the annotation timeline."""
    curves, (first, *further) = result.curves, result.tiers
    times = {(stroke.start, stroke.end) for stroke in result.strokes}
    others = [span for span in first.spans if (span.start, span.end) not in times]
    proposals = [
        _item(stroke) | {"percent": round(100 * stroke.confidence)}
        for stroke in result.strokes
        if stroke.confidence is not None
    ]
    yours = [stroke for stroke in result.strokes if stroke.confidence is None]
    to_review = [span for tier in further if REVIEW_NEXT in tier.name for span in tier.spans]
    lanes = [
        ("Your strokes", "Your stroke", "example", list(map(_item, yours))),
        ("Your other labels", "Your label", "ignored", [_item(s) for s in others if not is_marked(s.label)]),
        ("Proposals", "Proposal", "proposal", proposals),
        ("Other proposals", "Proposed label", "ignored", [_item(s) for s in others if is_marked(s.label)]),
        ("Reviewed", "Reviewed", "reviewed", list(map(_item, result.examples.reviewed))),
        ("Review next", "To review", "ignored", list(map(_item, to_review))),
    ]
    speeds = np.nan_to_num(np.append(curves.left_speed, curves.right_speed))
    # One slip of the tracker must not flatten the rest.
    fastest = max(1, math.ceil(np.quantile(np.append(speeds, 0), 0.999)))
    ends = [STEP_MS, *(curves.times[-1:] + STEP_MS // 2).tolist(), *(span.end for span in first.spans)]
    return {
        "end": max(ends),
        "lanes": [
            {"name": name, "item": item, "colour": colour, "spans": spans}
            for name, item, colour, spans in lanes
            if spans or colour == "proposal"
        ],
        "proposals": [proposal | {"clip": clips.get(proposal["start"])} for proposal in proposals],
        "first": int(curves.times[0]) if len(curves.times) else 0,
        "step": STEP_MS,
        "top": _TOP,
        "probability": _packed(curves.probability),
        "right": _packed(curves.right_speed / fastest),
        "left": _packed(curves.left_speed / fastest),
    }


def _item(span: Span | Stroke) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "label": unmark(span.label)}


def _packed(shares: Array) -> str:
    levels = np.nan_to_num(np.rint(shares.clip(0, 1) * _TOP), nan=_UNKNOWN)
    return base64.b64encode(levels.astype(np.uint8).tobytes()).decode()
