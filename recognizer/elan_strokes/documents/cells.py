"""Splitting a table's text into cells, however a spreadsheet or ELAN saved it."""

import csv
import io
import re

import chardet

from elan_strokes.documents.time_units import is_time

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_RECOGNIZER_HEAD = '"#starttime";"#endtime";"tier_1"'
_RECOGNIZER_LABEL = re.compile(r'("(?!.*"\s*(\n|;+"))(?!.*\n[^\n;]*;[^\n;]*;).*")?', re.DOTALL)

Rows = dict[int, list[str]]
"""Cells by line number."""


def encoding_of(content: bytes) -> str:
    found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def split(text: str) -> Rows:
    """Split in the way that yields the most rows with times. ELAN's tab-delimited export quotes nothing."""
    ways = [("\t", '"'), ("\t", None), (";", '"'), (",", '"')]
    rows = _split_recognizer_csv(text) or max(
        (_split_at(text, delimiter, quote) for delimiter, quote in ways),
        key=lambda rows: sum(map(has_times, rows.values())),
    )
    width = max(map(len, rows.values()), default=0)
    return {line: row + [""] * (width - len(row)) for line, row in rows.items()}


def has_times(row: list[str]) -> bool:
    return sum(map(is_time, row)) >= 2


def _split_recognizer_csv(text: str) -> Rows:
    """ELAN's Recognizers tab escapes nothing within a label, so only the next times show where one ends.

    Any other file gives no rows, also one of these that was edited: a label would swallow what was added.
    """
    head, *parts = re.split(r"\n(\d+(?:\.\d+)?);(\d+(?:\.\d+)?);", text.replace("\r\n", "\n"))
    labels = [label.rstrip() for label in parts[2::3]]
    if head != _RECOGNIZER_HEAD or not all(map(_RECOGNIZER_LABEL.fullmatch, labels)):
        return {}
    records = zip(parts[::3], parts[1::3], (label[1:-1] for label in labels), strict=True)
    return dict(enumerate([["start (s)", "end (s)", "label"], *map(list, records)], 1))


def _split_at(text: str, delimiter: str, quote: str | None) -> Rows:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    try:
        numbered = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error:
        return {}
    return {line: row for line, row in numbered if any(row) and not row[0].startswith("# ")}
