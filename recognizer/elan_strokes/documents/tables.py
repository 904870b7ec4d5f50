"""Annotations from ELAN's tab-delimited export, and from CSV files as ELAN and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import chardet

from elan_strokes.annotations.labels import fold
from elan_strokes.annotations.marks import mark
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span
from elan_strokes.documents import columns, headings
from elan_strokes.documents.media import MediaLink
from elan_strokes.documents.names import choose_tier
from elan_strokes.documents.reading import read_bytes
from elan_strokes.documents.stroke_table import unguarded

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_MEDIA_LINE = re.compile(r'^"*#(.{1,2000}) -- offset: (-?\d{1,9})', re.MULTILINE)
_RECOGNIZER_HEAD = '"#starttime";"#endtime";"tier_1"'
_RECOGNIZER_LABEL = re.compile(r'("(?!.*"\s*(\n|;+"))(?!.*\n[^\n;]*;[^\n;]*;).*")?', re.DOTALL)
_TIER = re.compile(r"tier([ _-]?(name|id))?")
_LABEL = re.compile(r"(annotation[ _-]?)?(label|value|text)s?|annotations?")
_FILE = re.compile(
    r"file([ _-]?(name|path))?|document|(video|media|recording)([ _-]?(file|name|id))?|"
    r"datei|fichier|bestand|archivo|arquivo|arxiu|"
    r"fa?il|файл|ファイル|文件|파일 이름"
)
_MEND = "export the tier from ELAN, or save columns headed start_ms, end_ms and label as CSV"

Rows = dict[int, list[str]]
"""Cells by line number."""


@dataclass(frozen=True)
class Table:
    """The tiers in a table, and the videos that an export's first lines name."""

    path: Path
    tiers: dict[str, list[Span]]
    videos: list[MediaLink]
    default_tier: str | None

    @classmethod
    def read(cls, path: Path) -> Table:
        content = read_bytes(path)
        found = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)
        text = content.decode(found["encoding"] or "utf-8", "replace")
        try:
            tiers, default = _tiers(_split(text))
        except ValueError as error:
            raise StrokesError(f"Cannot use {path}, as {error}: {_MEND}.") from error
        folder = path.resolve().parent
        links = [MediaLink(folder, url, "", "", int(offset)) for url, offset in _MEDIA_LINE.findall(text)]
        return cls(path, tiers, [link for link in links if link.is_video], default)

    def annotations(self, tier: str = "") -> list[Span]:
        """A tier's annotations. Its name is a value in the column of tiers, or a column's heading."""
        name = choose_tier(tier, list(self.tiers), self.path) if tier else self.default_tier
        if name is None:
            names = ", ".join(map(repr, self.tiers))
            raise StrokesError(f"{self.path} holds several tiers: choose one of {names} as --training-tier.")
        if not self.tiers[name]:
            raise StrokesError(
                f"The column '{name}' of {self.path} is empty, and a column for each tier hides annotations "
                "that have no label: export that tier alone."
            )
        return sorted(self.tiers[name])


def _split(text: str) -> Rows:
    """Split in the way that yields the most rows with times. ELAN's tab-delimited export quotes nothing."""
    if rows := _split_recognizer_csv(text):
        return rows
    ways = [("\t", '"'), ("\t", None), (";", '"'), (",", '"')]
    return max(
        (_split_at(text, delimiter, quote) for delimiter, quote in ways),
        key=lambda rows: sum(map(_has_times, rows.values())),
    )


def _split_recognizer_csv(text: str) -> Rows:
    """ELAN's Recognizers tab escapes nothing within a label, so only the next times show where one ends.

    Any other file gives no rows, also one of these that was edited: a label would swallow what was added.
    """
    head, *parts = re.split(r"\n(\d+(?:\.\d+)?);(\d+(?:\.\d+)?);", text.replace("\r\n", "\n"))
    labels = [label.rstrip() for label in parts[2::3]]
    if head != _RECOGNIZER_HEAD or not all(map(_RECOGNIZER_LABEL.fullmatch, labels)):
        return {}
    records = zip(parts[::3], parts[1::3], (label[1:-1] for label in labels), strict=True)
    return dict(enumerate([["start", "end", "label"], *map(list, records)], 1))


def _split_at(text: str, delimiter: str, quote: str | None) -> Rows:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    try:
        numbered = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error:
        return {}
    return {line: row for line, row in numbered if any(row)}


def _has_times(row: list[str]) -> bool:
    return sum(map(columns.is_time, row)) >= 2


def _tiers(rows: Rows) -> tuple[dict[str, list[Span]], str | None]:
    timed = [line for line, row in rows.items() if _has_times(row) and not row[0].startswith("# ")]
    if not timed:
        raise ValueError("no row has a start and an end time, or a quotation mark is left open")
    width = max(len(row) for row in rows.values())
    rows = {line: row + [""] * (width - len(row)) for line, row in rows.items()}
    above = [line for line in rows if line < timed[0] and all(headings.starts_and_ends(rows[line]))]
    if not above:
        if any(headings.lacks_an_end(rows[line]) for line in rows if line < timed[0]):
            raise ValueError("it has a start and a duration, but no end")
        starts, ends, after = columns.by_position([rows[line] for line in timed])
        spans = _spans(rows, min(timed), [""] * width, starts, ends)
        return _by_tier_column(rows, spans, 0 if starts[0] else None, after if after < width else None)
    header = rows[above[-1]]
    starts, ends = columns.by_heading(header, [rows[line] for line in timed])
    return _by_headings(rows, _spans(rows, above[-1] + 1, header, starts, ends), header)


def _spans(rows: Rows, first: int, header: list[str], starts: list[int], ends: list[int]) -> dict[int, Span]:
    """The times on each line, without titles, notes and totals."""
    body = {
        line: row
        for line, row in rows.items()
        if line >= first
        and not row[0].startswith("# ")
        and not re.fullmatch(r"(grand )?totals?:?|sum|summe", fold(row[0]))
        and row != header
        and (
            re.search(r"\d|#[A-Z#]", "".join(row[index] for index in ends))
            or any(columns.is_time(row[index]) for index in starts)
        )
    }
    if not body:
        raise ValueError("its columns for the start and the end hold no times")

    def precision(index: int) -> int:
        return columns.precision(header[index], [row[index] for row in body.values()])

    start, end = max(starts, key=precision), max(ends, key=precision)
    cells = [row[index] for row in body.values() for index in (start, end)]
    times = columns.read_times((header[start], header[end]), cells)
    spans = {}
    for (line, row), begins, stops in zip(body.items(), times[::2], times[1::2], strict=True):
        if begins is None or stops is None or not 0 <= begins <= stops:
            raise ValueError(f"line {line} runs from '{row[start]}' to '{row[end]}', which is no time span")
        spans[line] = Span(begins, stops)
    return spans


def _by_headings(
    rows: Rows, spans: dict[int, Span], header: list[str]
) -> tuple[dict[str, list[Span]], str | None]:
    def find(heading: re.Pattern[str]) -> int | None:
        return next((index for index, name in enumerate(header) if heading.fullmatch(fold(name))), None)

    tier, label, exported = find(_TIER), find(_LABEL), headings.times_of_export(header)
    if exported and None in (tier, label):
        tier = label = None
    cells = [{rows[line][index] for line in spans} - {""} for index in range(len(header))]
    files = [
        index
        for index, name in enumerate(header)
        if _FILE.fullmatch(fold(name)) and (not exported or any(c.endswith(".eaf") for c in cells[index]))
    ]
    for index in files:
        if len(cells[index]) > 1:
            raise ValueError(f"its column '{header[index]}' names several recordings")
    if label is not None and (source := find(re.compile("source"))) is not None:
        # Our own stroke table: its proposals are no examples.
        for row in rows.values():
            row[label] = mark(row[label], 0) if row[source] == "proposal" else row[label]
    # An export from several files ends in each file's name and path.
    last = min((index for index in files if exported and index >= len(header) - 2), default=len(header))
    times = exported or [index for index, name in enumerate(header) if _holds_times(name, cells[index])]
    named = [index for index in range(last) if header[index] and index not in (*files, *times, tier)]
    if label is None and len(named) == 1:
        label = named[0]
    if tier is not None and (label is not None or not named):
        return _by_tier_column(rows, spans, tier, label)
    if not named:
        return {"": list(spans.values())}, ""
    # With a column for each tier, an empty cell means that the row belongs to another tier.
    tiers = {
        header[index]: [
            _labelled(span, rows[line][index])
            for line, span in spans.items()
            if rows[line][index] or index == label
        ]
        for index in named
    }
    return tiers, None if label is None else header[label]


def _holds_times(heading: str, cells: set[str]) -> bool:
    return headings.is_time_heading(heading) and any(map(columns.is_time, cells))


def _by_tier_column(
    rows: Rows, spans: dict[int, Span], tier: int | None, label: int | None
) -> tuple[dict[str, list[Span]], str | None]:
    if any(len({rows[n][i] for n in spans if rows[n][i].endswith(".eaf")}) > 1 for i in (-2, -1)):
        raise ValueError("it was exported from several documents")
    tiers = defaultdict(list)
    spellings: dict[str, str] = {}
    for line, span in spans.items():
        row = rows[line]
        name = "" if tier is None else spellings.setdefault(fold(row[tier]), row[tier])
        tiers[name].append(_labelled(span, "" if label is None else row[label]))
    return dict(tiers), next(iter(tiers)) if len(tiers) == 1 else None


def _labelled(span: Span, cell: str) -> Span:
    return Span(span.start, span.end, unguarded(cell))
