"""CSV with a column for each coordinate of a named point, as envisionBOX, DeepLabCut and we write it."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from elan_strokes.annotations.labels import listed
from elan_strokes.core.arrays import Array
from elan_strokes.core.errors import StrokesError
from elan_strokes.documents.cells import encoding_of
from elan_strokes.documents.headings import plain, starts_and_ends, unit_of
from elan_strokes.documents.time_units import CLOCK, values
from elan_strokes.keypoints.points import KeypointFile, NamedPoints, has_hands, our_names, where_found

_HEAD_BYTES, _HEAD_ROWS = 65_536, 20
_AXES = "x|y|z|likelihood|visibility|confidence|conf|score|c"
_COORDINATE = re.compile(rf"(?P<axis>{_AXES})(?:\W+(?P<point>.*))?|(?P<named>.*?)\W+(?P<last>{_AXES})")
_TIME = re.compile(r"(time ?stamps?|times?|t|ms|sec(ond)?s|milliseconds)( in)?(\W+(m?s|m?secs?|\w*seconds))?")
_FRAME = re.compile(r"frames?( ?(idx|index|number|num|no|nr|id))?|coords")
_PERSON = re.compile(r"(person|individual|track|subject|participant|speaker)( ?id)?")
_MISSING = {"", "na", "n/a", "#n/a", "none", "null", "-"}

_Row = tuple[int, list[str]]
"""A line's number and its cells."""


@dataclass(frozen=True)
class _Header:
    line: int
    headings: list[str]
    points: dict[tuple[str, str], dict[str, int]]
    """For an individual and one of our names, the columns of `x`, `y` and `confidence`."""
    names: list[str]
    """Of all its points, as the file has them."""

    def find(self, heading: re.Pattern[str]) -> list[int]:
        return [index for index, name in enumerate(self.headings) if heading.fullmatch(name.strip(" )]"))]


def is_point_table(path: Path) -> bool:
    """A table of annotations is none, even if it says where the hands were."""
    with suppress(OSError, StrokesError), _opened(path) as (header, _):
        return not all(starts_and_ends(header.headings))
    return False


def read_point_table(path: Path, rows_are_frames: bool) -> KeypointFile:
    """`rows_are_frames` says what to make of a table without times."""
    with _opened(path) as (header, rows):
        clock = next(iter([*header.find(_TIME), *header.find(_FRAME)]), None)
        if clock is None and not rows_are_frames:
            raise StrokesError(
                f"{path.name} has no times: add a column time_ms or frame, or set frame_rate if each row "
                "is a frame of the video."
            )
        person = next(iter(header.find(_PERSON)), None)
        used = sorted(index for columns in header.points.values() for index in columns.values())
        # envisionBOX leaves out a hand that it missed, and so shifts the other into its columns.
        hands_from = _first_of_hand_model(header)
        lines: list[int] = []
        stamps, owners, numbers = [], [], []
        for line, row in rows:
            row = row[:hands_from] if len(row) < len(header.headings) and hands_from else row
            row += [""] * (len(header.headings) - len(row))
            lines.append(line)
            stamps.append(str(len(lines) - 1) if clock is None else row[clock].strip())
            owners.append("" if person is None else row[person].strip())
            numbers.append(np.array([_number(row[index], line, path) for index in used], np.float32))
    if len(lines) < 2:
        raise StrokesError(f"{path.name} has no keypoints under its header: export it again.")
    heading = "frame" if clock is None or clock not in header.find(_TIME) else header.headings[clock]
    times = _times(stamps, heading, lines, path)
    table = dict(zip(used, np.array(numbers).T, strict=True))
    instants = np.unique(times)
    people = []
    for owner in dict.fromkeys(owners):
        own = np.flatnonzero(np.array(owners) == owner)
        _check_order(times[own], np.array(lines)[own], path)
        people += _people(header, table, own, np.searchsorted(instants, times[own]), len(instants))
    return KeypointFile(instants * _milliseconds(heading, stamps, instants, path), heading == "frame", people)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[_Header, Iterator[_Row]]]:
    """The header, and the rows after it one by one, since an hour may take hundreds of megabytes."""
    with path.open("rb") as binary:
        encoding = encoding_of(binary.read(_HEAD_BYTES))
    with path.open(encoding=encoding, errors="replace", newline="") as file:

        def rows(delimiter: str) -> Iterator[_Row]:
            file.seek(0)
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            try:
                yield from ((reader.line_num, row) for row in reader if any(map(str.strip, row)))
            except csv.Error as error:
                raise StrokesError(
                    f"{path.name} is no CSV at line {reader.line_num}: export it again."
                ) from error

        names: list[str] = []
        for delimiter in ",;\t":
            for header in _possible_headers(list(islice(rows(delimiter), _HEAD_ROWS))):
                if has_hands({name: 0 for _, name in header.points}):
                    yield header, (row for row in rows(delimiter) if row[0] > header.line)
                    return
                names = max(names, header.names, key=len)
    found = f", among {listed(names).replace(' (1)', '')}" if names else ""
    raise StrokesError(
        f"{path.name} has no hand or wrist{found}: it needs columns such as right_wrist_x and right_wrist_y."
    )


def _possible_headers(rows: list[_Row]) -> Iterator[_Header]:
    above: dict[str, list[str]] = {}
    for line, row in rows:
        above[plain(row[0])] = row
        # DeepLabCut gives the individual and the body part in rows of their own.
        individuals, parts = (above.get(name, []) + [""] * len(row) for name in ("individuals", "bodyparts"))
        headings = [
            plain(f"{part} {cell}" if index else cell)
            for index, (part, cell) in enumerate(zip(parts, row, strict=False))
        ]
        columns: dict[str, list[tuple[str, dict[str, int]]]] = defaultdict(list)
        for index, heading in enumerate(headings):
            if found := _COORDINATE.fullmatch(heading):
                name, axis = found["point"] or found["named"] or "", found["axis"] or found["last"]
                _add(columns[individuals[index]], name, axis if axis in "xyz" else "confidence", index)
        points, names = {}, []
        for individual, own in columns.items():
            own = [(name, axes) for name, axes in own if {"x", "y"} <= set(axes)]
            names += [name for name, _ in own if name]
            for name, index in our_names([name for name, _ in own]).items():
                points[individual, name] = {axis: at for axis, at in own[index][1].items() if axis != "z"}
        yield _Header(line, headings, points, list(dict.fromkeys(names)))


def _add(points: list[tuple[str, dict[str, int]]], name: str, axis: str, index: int) -> None:
    """A bare `likelihood` belongs to the point before it. A name may come twice: for body and hand."""
    axes = next((axes for known, axes in reversed(points) if name in (known, "")), None)
    if axes is None or axis in axes:
        points.append((name, axes := {}))
    axes[axis] = index


def _first_of_hand_model(header: _Header) -> int | None:
    """The column of the wrist that comes just before MediaPipe's THUMB_CMC."""
    thumbs = [index for index, heading in enumerate(header.headings) if "thumb cmc" in heading]
    wrists = [index for index, heading in enumerate(header.headings) if re.fullmatch("x .* wrist", heading)]
    return max((index for index in wrists if thumbs and index < thumbs[0]), default=None)


def _number(cell: str, line: int, path: Path) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        if cell.strip().casefold() in _MISSING:
            return np.nan
    raise StrokesError(
        f"Line {line} of {path.name} has '{cell[:40]}' for a coordinate: give a number, or nothing."
    )


def _times(stamps: Sequence[str], heading: str, lines: Sequence[int], path: Path) -> Array:
    times = values(stamps)
    for line, stamp, time in zip(lines, stamps, times, strict=True):
        if time is None or time < 0:
            raise StrokesError(
                f"Line {line} of {path.name} has '{stamp[:40]}' under '{heading}': "
                "count from 0 at the start of the video."
            )
    return np.array(times)


def _milliseconds(heading: str, stamps: Sequence[str], instants: Array, path: Path) -> int:
    """In one unit of the times. Without a stated unit, only one may give a rate of 2 to 250 a second."""
    unit = "seconds" if CLOCK.fullmatch(stamps[-1]) else unit_of(heading)
    step = float(np.median(np.diff(instants)))
    if unit == "seconds" or (unit is None and step <= 0.5):
        return 1000
    if unit is None and not 4 <= step <= 500:
        raise StrokesError(
            f"The column '{heading}' of {path.name} goes in steps of {step:g}, in no stated unit: "
            "head it time_ms, time_s or frame."
        )
    return 1


def _check_order(times: Array, lines: Array, path: Path) -> None:
    """A webcam may give one frame twice, but not every other one."""
    steps = np.diff(times)
    wrong = steps <= 0 if 4 * (steps == 0).sum() >= len(steps) else steps < 0
    if wrong.any():
        raise StrokesError(
            f"The time does not rise at line {lines[1 + wrong.argmax()]} of {path.name}: give one recording, "
            "in order, with a column person if its rows are of several people."
        )


def _people(
    header: _Header, table: dict[int, Array], rows: Array, places: Array, count: int
) -> list[NamedPoints]:
    people: dict[str, NamedPoints] = defaultdict(dict)
    for (individual, name), columns in header.points.items():
        xy = np.column_stack([table[columns[axis]][rows] for axis in "xy"])
        confidence = table[columns["confidence"]][rows] if "confidence" in columns else np.ones(len(rows))
        people[individual][name] = np.full((count, 2), np.nan)
        people[individual][name][places] = where_found(xy, confidence)
    return list(people.values())
