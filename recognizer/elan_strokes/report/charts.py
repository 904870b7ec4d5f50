"""The numbers behind the report's two charts."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elan_strokes.annotations.marks import is_marked
from elan_strokes.core.arrays import Array
from elan_strokes.core.results import Quality
from elan_strokes.core.timeline import Span
from elan_strokes.pipeline.detection import Detection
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


def timeline_data(detection: Detection) -> dict[str, object]:
    """What report.js draws. All times are on the annotation timeline."""
    curves, (first, *further) = detection.curves, detection.tiers
    times = {(stroke.start, stroke.end) for stroke in detection.strokes}

    def annotations(*, strokes: bool, proposed: bool) -> list[Span]:
        wanted = (strokes, proposed)
        return [s for s in first.spans if ((s.start, s.end) in times, is_marked(s.label)) == wanted]

    lanes: list[tuple[str, str, Sequence[Span]]] = [
        ("Your examples", "example", annotations(strokes=True, proposed=False)),
        ("Your other labels", "ignored", annotations(strokes=False, proposed=False)),
        ("Proposals", "proposal", annotations(strokes=True, proposed=True)),
        ("Other proposals", "ignored", annotations(strokes=False, proposed=True)),
        ("Reviewed", "ignored", detection.reviewed),
        *(("Review next", "ignored", tier.spans) for tier in further),
    ]
    speeds = np.nan_to_num(np.append(curves.left_speed, curves.right_speed))
    # One slip of the tracker must not flatten the rest.
    fastest = max(1, math.ceil(np.quantile(np.append(speeds, 0), 0.999)))
    ends = [
        STEP_MS,
        *(curves.times[-1:] + STEP_MS // 2).tolist(),
        *(s.end for *_, spans in lanes for s in spans),
    ]
    return {
        "end": max(ends),
        "lanes": [
            {"name": name, "colour": colour, "spans": [(s.start, s.end, s.label) for s in spans]}
            for name, colour, spans in lanes
            if spans or colour != "ignored"
        ],
        "first": int(curves.times[0]) if len(curves.times) else 0,
        "step": STEP_MS,
        "top": _TOP,
        "fastest": fastest,
        "probability": _packed(curves.probability),
        "right": _packed(curves.right_speed / fastest),
        "left": _packed(curves.left_speed / fastest),
    }


def _packed(shares: Array) -> str:
    levels = np.nan_to_num(np.rint(shares.clip(0, 1) * _TOP), nan=_UNKNOWN)
    return base64.b64encode(levels.astype(np.uint8).tobytes()).decode()
