"""Results as tables: the strokes, whose columns docs/table.md describes, and the curves."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from elan_strokes.annotations.marks import mark, mark_made
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import replacing, write_atomically
from elan_strokes.core.results import Curves, Stroke

Cell = str | int | float | None

TABLE_VERSION = 2
"""Version 1 has the first ten columns, and so no column for the version."""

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
    "apex_ms",
    "apex_from",
    "annotation_lag_ms",
    "made",
    "person",
    "speaker",
    "tier",
    "table_version",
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
        stroke.peak_time,
        rounded(stroke.size),
        stroke.apex,
        stroke.apex_from,
        stroke.lag,
        stroke.made or "proposed",
        stroke.person,
        stroke.speaker,
        stroke.tier,
        TABLE_VERSION,
    ]


def upgraded(row: Sequence[Cell]) -> list[Cell]:
    """A stored row with today's columns. What version 1 did not record is empty."""
    missing = len(STROKE_COLUMNS) - len(row)
    return [*row, *[None] * (missing - 1), 1] if missing > 0 else list(row)


def as_annotation(label: str, cells: Mapping[str, str]) -> str:
    """A row's label with its mark again, so that our own work is not taken for the user's."""
    if cells.get("table_version", "").isdecimal() and int(cells["table_version"]) > TABLE_VERSION:
        raise StrokesError("The table was written by a later elan-strokes: install that version here too.")
    if (made := cells.get("made")) in ("edited", "accepted"):
        return mark_made(label, "edited" if made == "edited" else "accepted")
    return mark(label, 0) if cells.get("source") == "proposal" else label


def rounded(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else round(float(value), 3)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write atomically. Excel needs the byte-order mark to show accents."""
    with replacing(path) as temporary, temporary.open("w", -1, "utf-8-sig", "replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        csv.writer(file).writerow(header)
        writer.writerows([_guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def write_workbook(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Unlike in CSV, each cell has a type, so a spreadsheet takes no label for a date, number or formula."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("strokes")
        sheet.freeze_panes(1, 0)
        for line, row in enumerate(chain([header], rows)):
            for column, cell in enumerate(row):
                if cell not in (None, ""):
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(line, column, cell)
    write_atomically(path, content.getvalue())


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
