"""Results as CSV: the stroke table, and the curves."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from elan_strokes.core.files import replacing
from elan_strokes.core.results import Curves, Stroke

Cell = str | int | float | None

STROKE_COLUMNS = (
    "start_ms",
    "end_ms",
    "duration_ms",
    "label",
    "source",
    "confidence",
    "hand",
    "peak_speed_body_widths_per_s",
    "peak_time_ms",
    "size_body_widths",
)
CURVE_COLUMNS = ("time_ms", "stroke_probability", "left_body_widths_per_s", "right_body_widths_per_s")

_FORMULA = re.compile(r"'*\s*[-=+@]")


def stroke_row(stroke: Stroke) -> list[Cell]:
    return [
        int(stroke.start),
        int(stroke.end),
        int(stroke.end - stroke.start),
        stroke.label,
        stroke.source,
        rounded(stroke.confidence),
        stroke.hand,
        rounded(stroke.peak_speed),
        None if stroke.peak_time is None else int(stroke.peak_time),
        rounded(stroke.size),
    ]


def rounded(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else round(float(value), 3)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write atomically. Excel needs the byte-order mark to show accents."""
    with replacing(path) as temporary, temporary.open("w", -1, "utf-8-sig", "replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        csv.writer(file).writerow(header)
        writer.writerows([_guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def curves_csv(curves: Curves) -> bytes:
    """A time series for ELAN, in which NaN leaves a gap."""
    # Without the #, ELAN counts the header as a sample, misjudges the rate, and the curves drift.
    lines = ["#" + ";".join(CURVE_COLUMNS)]
    rows = zip(curves.times, curves.probability, curves.left_speed, curves.right_speed, strict=True)
    lines += [f"{t};{p:.3f};{left:.3f};{right:.3f}" for t, p, left, right in rows if t >= 0]
    return "\n".join([*lines, ""]).replace("nan", "NaN").encode()


def _guarded(text: str) -> str:
    """A spreadsheet would run a cell such as `=1+1` or `-hand` as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
