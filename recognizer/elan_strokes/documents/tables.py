"""Annotations from ELAN's tab-delimited export, and from the CSV files of spreadsheets and other tools."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from elan_strokes.annotations.labels import fold, listed
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import Span
from elan_strokes.documents import cells, columns, headings
from elan_strokes.documents.media import MediaLink
from elan_strokes.documents.names import choose_tier, matching
from elan_strokes.documents.reading import read_bytes
from elan_strokes.documents.stroke_table import as_annotation, unguarded
from elan_strokes.documents.table_layout import Layout, layout_of, tells_whose
from elan_strokes.documents.time_units import is_time, read_times

_MEDIA_LINE = re.compile(r'^"*#(.{1,2000}) -- offset: (-?\d{1,9})', re.MULTILINE)
_MEND = "export the tier from ELAN, or save columns headed start_ms, end_ms and label as CSV"

Row = tuple[Span, list[str]]


@dataclass(frozen=True)
class Table:
    """The tiers in a table, and the videos that an export's first lines name."""

    path: Path
    header: list[str]
    tiers: dict[str, list[Row]]
    default_tier: str | None
    details: list[int]
    """The columns that may tell whose a row is, less those that `table_rows` has settled."""
    videos: list[MediaLink]

    @classmethod
    def read(cls, path: Path, settings: Settings = DEFAULTS) -> Table:
        content = read_bytes(path)
        text = content.decode(cells.encoding_of(content), "replace")
        try:
            header, rows = _timed_rows(cells.split(text), settings)
        except ValueError as error:
            raise StrokesError(f"Cannot use {path}, as {error}: {_MEND}.") from error
        layout = layout_of(header, list(zip(*(row for _, row in rows), strict=True)))
        rows, settled = _chosen_rows(header, rows, settings.table_rows, path)
        tiers, default = _tiers(header, rows, layout)
        details = [index for index in layout.details if index not in settled]
        folder = path.resolve().parent
        links = [MediaLink(folder, url, "", "", int(offset)) for url, offset in _MEDIA_LINE.findall(text)]
        return cls(path, header, tiers, default, details, [link for link in links if link.is_video])

    def annotations(self, tier: str = "") -> list[Span]:
        """A tier's annotations. Its name is a value in the column of tiers, or a column's heading."""
        name = choose_tier(tier, list(self.tiers), self.path) if tier else self.default_tier
        if name is None:
            names = ", ".join(map(repr, self.tiers))
            raise StrokesError(
                f"{self.path} holds several tiers: choose one of {names} with --training-tier "
                "(for a --compare-file, with --compare), or save that one alone."
            )
        if not self.tiers[name]:
            raise StrokesError(
                f"The column '{name}' of {self.path} is empty, and a column for each tier hides annotations "
                "that have no label: export that tier alone."
            )
        self._refuse_a_mixture(self.tiers[name])
        return sorted(span for span, _ in self.tiers[name])

    def _refuse_a_mixture(self, rows: list[Row]) -> None:
        """A column shows one by its heading, or by parting rows that could not lie on one tier."""
        groups = {index: _grouped(rows, index) for index in self.details}
        varying = sorted((index for index in groups if len(groups[index]) > 1), key=lambda i: len(groups[i]))
        parting = [index for index in varying if tells_whose(self.header[index], groups[index])]
        if not parting and _overlap(rows):
            parting = [
                index
                for index in varying
                if len(groups[index]) < len(rows) and not any(map(_overlap, groups[index].values()))
            ]
        if parting:
            heading, found = self.header[parting[0]], [row[parting[0]] for _, row in rows]
            raise StrokesError(
                f"{self.path.name} mixes rows that differ in the column '{heading}', {listed(found)}: set "
                f'table_rows to "{heading}={max(found, key=bool)}" to take one kind, '
                f'or to "{heading}=*" for all.'
            )


def _timed_rows(rows: cells.Rows, settings: Settings) -> tuple[list[str], list[Row]]:
    """The header and the rows below it, without titles, notes and totals."""
    timed = [line for line, row in rows.items() if cells.has_times(row)]
    if not timed:
        raise ValueError("no row has a start and an end time, or a quotation mark is left open")
    filled = list(zip(*(rows[line] for line in timed), strict=True))
    above = [line for line in rows if line < timed[0]]
    if top := max((line for line in above if all(headings.starts_and_ends(rows[line]))), default=0):
        header, (starts, ends) = rows[top], columns.by_heading(rows[top], filled)
    elif any(headings.lacks_an_end(rows[line]) for line in above):
        raise ValueError("it has a start and a duration, but no end")
    else:
        top, (header, starts, ends) = timed[0] - 1, columns.by_position(filled)
    body = {
        line: row
        for line, row in rows.items()
        if line > top
        and row != header
        and not re.fullmatch(r"(grand )?totals?:?|sum|summe", fold(row[0]))
        and (re.search(r"\d|#[A-Z#]", "".join(row[i] for i in ends)) or any(is_time(row[i]) for i in starts))
    }
    if not body:
        raise ValueError("its columns for the start and the end hold no times")

    def precision(index: int) -> int:
        return columns.precision(header[index], [row[index] for row in body.values()])

    start, end = max(starts, key=precision), max(ends, key=precision)
    written = [row[index] for row in body.values() for index in (start, end)]
    times = read_times((header[start], header[end]), written, settings)
    found = []
    for (line, row), begins, stops in zip(body.items(), times[::2], times[1::2], strict=True):
        if begins is None or stops is None or not 0 <= begins <= stops:
            raise ValueError(f"line {line} runs from '{row[start]}' to '{row[end]}', which is no time span")
        found.append((Span(int(begins), int(stops)), row))
    return header, found


def _chosen_rows(header: list[str], rows: list[Row], choices: str, path: Path) -> tuple[list[Row], list[int]]:
    """The rows that fit choices such as `Subject=A; model=CNN`, and the columns that these name."""
    named, settled = [fold(heading) for heading in header], []
    for choice in filter(str.strip, choices.strip("\"'").split(";")):
        heading, sign, pattern = (part.strip() for part in choice.partition("="))
        if not sign or not heading or fold(heading) not in named:
            raise StrokesError(
                f"table_rows is '{choice.strip()}': write it as COLUMN=VALUE, with one of the columns of "
                f"{path.name}, {', '.join(repr(name) for name in header if name)}."
            )
        settled.append(index := named.index(fold(heading)))
        groups = _grouped(rows, index)
        if not (fitting := matching(pattern, list(groups))):
            raise StrokesError(
                f"No row of {path.name} has '{pattern}' in the column '{heading}': "
                f"in table_rows, choose among {listed(row[index] for _, row in rows)}."
            )
        rows = [row for value in fitting for row in groups[value]]
    return rows, settled


def _tiers(header: list[str], rows: list[Row], layout: Layout) -> tuple[dict[str, list[Row]], str | None]:
    headings_here = list(map(fold, header))

    def labelled(some: Iterable[Row], index: int | None) -> list[Row]:
        return [(Span(span.start, span.end, label(row, index)), row) for span, row in some]

    def label(row: list[str], index: int | None) -> str:
        text = "" if index is None else unguarded(row[index])
        return as_annotation(text, dict(zip(headings_here, row, strict=True)))

    if layout.tier is not None:
        tiers = {name: labelled(some, layout.label) for name, some in _grouped(rows, layout.tier).items()}
        return tiers, next(iter(tiers)) if len(tiers) == 1 else None
    # With a column for each tier, an empty cell means that the row belongs to another tier.
    tiers = {header[i]: labelled((each for each in rows if each[1][i]), i) for i in layout.tiers}
    if layout.label is None and tiers:
        return tiers, None
    default = "" if layout.label is None else header[layout.label]
    return {**tiers, default: labelled(rows, layout.label)}, default


def _grouped(rows: Iterable[Row], index: int) -> dict[str, list[Row]]:
    """By the value in a column, as it is first spelt."""
    groups = defaultdict(list)
    spellings: dict[str, str] = {}
    for span, row in rows:
        groups[spellings.setdefault(fold(row[index]), row[index])].append((span, row))
    return dict(groups)


def _overlap(rows: Sequence[Row]) -> bool:
    """By more than sloppy typing would explain."""
    spans = sorted(span for span, _ in rows if span.duration)
    return any(2 * one.overlap(other) > min(one.duration, other.duration) for one, other in pairwise(spans))
