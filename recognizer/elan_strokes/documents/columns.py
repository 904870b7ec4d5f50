"""Finding the start and end times in a table, whichever columns and units hold them."""

import re
from collections.abc import Callable, Sequence
from itertools import cycle
from statistics import median

from elan_strokes.annotations.labels import fold
from elan_strokes.documents.headings import of_the_stroke, starts_and_ends, unit_of

_Unit = Callable[[str], int | None]
"""Reads a cell in that unit."""

_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d{1,9})?)")
_FRAMES = re.compile(r"\d+:\d\d:\d\d[:;]\d\d")
_NUMBER = re.compile(r"[-+]?(\d[\d.,'’ ]{0,24}|[.,]\d{1,20})([eE][-+]?\d{1,2})?")  # noqa: RUF001
_WITH_UNIT = re.compile(r"(.*\d) ?(m?s|m?se[ck]s?|(?:milli)?se(?:conds?|kunden))\.?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'’ ]\d{3})+(?=([.,]0{1,2})?$)")  # noqa: RUF001


def is_time(cell: str) -> bool:
    return any(form.fullmatch(fold(_without_unit(cell)[0])) for form in (_CLOCK, _FRAMES, _NUMBER))


def by_heading(header: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[list[int], list[int]]:
    """The start columns and the end columns. ELAN writes each time in several forms."""

    def with_times(candidates: list[int]) -> list[int]:
        return [index for index in candidates if any(is_time(row[index]) for row in rows)] or candidates[:1]

    return of_the_stroke(header, *map(with_times, starts_and_ends(header)))


def by_position(rows: Sequence[Sequence[str]]) -> tuple[list[int], list[int], int]:
    """The start columns, the end columns and the column after all times, in rows without a header."""
    columns = [[_without_unit(cell)[0] for cell in column] for column in zip(*rows, strict=True)]
    timed = [2 * sum(map(is_time, column)) > len(column) for column in columns]
    first = timed.index(True) if True in timed else 0
    # A participant may be a number. Unlike a start time it never changes, or it stands before a clock time.
    while sum(timed[first + 1 : first + 3]) == 2 and not _CLOCK.fullmatch(columns[first][0]):
        constant = len(rows) > 1 and len(set(columns[first])) == 1
        if not constant and not _CLOCK.fullmatch(columns[first + 1][0]):
            break
        first += 1
    length = [*timed[first:], False].index(False)
    forms = _forms_of_each_time(columns[first : first + length])
    if length < 2 * forms:
        raise ValueError("no columns of start and end times were found")
    end = first + 2 * forms
    if length >= 3 * forms:
        if _is_duration(*columns[first : end + 1 : forms]):
            end += forms
        elif length > 3 * forms or _all_rise(*columns[first + forms : end + 1 : forms]):
            raise ValueError("it is unclear which columns are the start and the end")
    return list(range(first, first + forms)), list(range(first + forms, first + 2 * forms)), end


def precision(heading: str, cells: Sequence[str]) -> int:
    """Ranks the forms of one time. Spreadsheets cut a clock time to `01:02.5`, and misread `62.500`."""
    if not is_time(cells[0]) or _uncountable(heading, cells[:1]):
        return 0
    if _CLOCK.fullmatch(cells[0]):
        return 4 if re.search(r":.*:.*[.,]\d{3}", cells[0]) else 1
    return 3 if all(cell.isdecimal() for cell in cells) else 2


def read_times(headings: tuple[str, str], cells: Sequence[str]) -> list[int | None]:
    """Milliseconds for cells that hold a start, an end, a start and so on. None for an unreadable one."""
    for column, heading in enumerate(headings):
        if cause := _uncountable(heading, cells[column::2]):
            raise ValueError(cause)
    readers: dict[str | None, _Unit] = {"seconds": _as_seconds, "milliseconds": _as_milliseconds}
    headed = cycle(readers.get(unit_of(heading)) for heading in headings)
    stated = [
        (time, unit or above) for (time, unit), above in zip(map(_without_unit, cells), headed, strict=False)
    ]
    units = {unit for _, unit in stated if unit}
    if not units:
        return _by_lengths(cells)
    usual = units.pop() if len(units) == 1 else None
    return [read(time) if (read := unit or usual) else None for time, unit in stated]


def _uncountable(heading: str, cells: Sequence[str]) -> str | None:
    """Why the times of a column cannot be turned into milliseconds."""
    unit = unit_of(heading)
    for cell in cells:
        if unit == "frames" or _FRAMES.fullmatch(cell):
            return "its times count frames, whose length it does not give"
        if unit == "minutes" and is_time(cell) and _without_unit(cell)[1] is None:
            return f"'{cell}' under '{heading}' could be minutes with a fraction, or with seconds"
    return None


def _without_unit(cell: str) -> tuple[str, _Unit | None]:
    if found := _WITH_UNIT.fullmatch(fold(cell)):
        return found[1], _as_milliseconds if found[2].startswith("m") else _as_seconds
    return cell, _as_seconds if _CLOCK.fullmatch(cell) else None


def _by_lengths(cells: Sequence[str]) -> list[int | None]:
    seconds = [_as_seconds(cell) for cell in cells]
    milliseconds = [_as_milliseconds(cell) for cell in cells]
    # No annotation lasts only 30 ms, and hardly any 100 s.
    pairs = zip(seconds[::2], seconds[1::2], strict=True)
    lengths = [abs(end - start) / 1000 for start, end in pairs if start is not None and end is not None]
    whole = all(
        re.fullmatch(r"\d+([.,]0{1,2})?", c) or _THOUSANDS.match(fold(c)) for c in filter(is_time, cells)
    )
    if whole and (not lengths or max(lengths) >= 100):
        return milliseconds
    if not lengths or median(lengths) < (30 if whole else 100) or seconds == milliseconds:
        return seconds
    raise ValueError(f"a time such as {cells[1]} could be seconds or milliseconds")


def _as_seconds(cell: str) -> int | None:
    if clock := _CLOCK.fullmatch(cell):
        return round(1000 * (3600 * int(clock[1] or 0) + 60 * int(clock[2]) + (_number(clock[3]) or 0)))
    number = _number(cell)
    return None if number is None else round(1000 * number)


def _as_milliseconds(cell: str) -> int | None:
    grouped = _THOUSANDS.match(fold(cell))
    number = _number(re.sub(r"\D", "", grouped[0]) if grouped else cell)
    return None if number is None else round(number)


def _number(cell: str) -> float | None:
    """The last point or comma is the decimal mark, and the other kind groups the thousands."""
    text = fold(cell)
    if not _NUMBER.fullmatch(text):
        return None
    grouping = "." if text.rfind(",") > text.rfind(".") else ","
    try:
        return float(re.sub(f"[{grouping}'\u2019 ]", "", text).replace(",", "."))
    except ValueError:
        return None


def _forms_of_each_time(columns: Sequence[Sequence[str]]) -> int:
    """ELAN writes a time as a clock time, in seconds, in milliseconds and in frames, or as some of these."""
    for form in (_CLOCK, _FRAMES):
        found = [index for index, column in enumerate(columns) if form.fullmatch(column[0])]
        if len(found) > 1:
            return found[1] - found[0]
    return 2 if len(columns) > 3 and _same_in_milliseconds(columns[0], columns[1]) else 1


def _same_in_milliseconds(seconds: Sequence[str], milliseconds: Sequence[str]) -> bool:
    return list(map(_as_seconds, seconds)) == list(map(_as_milliseconds, milliseconds))


def _is_duration(starts: Sequence[str], ends: Sequence[str], lengths: Sequence[str]) -> bool:
    for read, rounding in ((_as_seconds, 100), (_as_milliseconds, 0)):
        rows = zip(map(read, starts), map(read, ends), map(read, lengths), strict=True)
        fits = [abs((end or 0) - (start or 0) - (length or 0)) <= rounding for start, end, length in rows]
        if 2 * sum(fits) > len(fits):
            return True
    return False


def _all_rise(earlier: Sequence[str], later: Sequence[str]) -> bool:
    return all((_as_seconds(a) or 0) < (_as_seconds(b) or 0) for a, b in zip(earlier, later, strict=True))
