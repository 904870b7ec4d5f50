"""Reading a table's times as milliseconds. A unit that nobody states is taken only if no other could be."""

import re
from collections.abc import Sequence
from itertools import cycle
from statistics import median

from elan_strokes.annotations.labels import fold
from elan_strokes.core.declarations import AUTO
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.documents.headings import unit_of

CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d{1,9})?)")
TIMECODE = re.compile(r"\d+:\d\d:\d\d[:;]\d\d")
_WITH_UNIT = re.compile(r"(.*\d) ?(m?s|m?se[ck]s?|(?:milli)?se(?:conds?|kunden))\.?")
_NUMBERS = {
    mark: re.compile(
        rf"(?=.*\d)[-+]?(\d{{0,15}}|[1-9]\d{{0,2}}([{other}'\u2019 ]\d{{3}}){{1,4}})"
        rf"([{mark}]\d*)?(e[-+]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}
"""For each decimal mark. The other one groups thousands."""

_LONGEST_MS = 100_000
"""Annotations are seldom longer than this."""
_MOST_FRAMES = 200
"""Nor do they last more frames: that is 8 s at 25 a second, and over 3 s at 60."""

Times = list[float | None]
"""A start, an end, a start and so on. None is a cell that cannot be read."""


def is_time(cell: str) -> bool:
    text = _split_unit(cell)[0]
    return any(form.fullmatch(text) for form in (CLOCK, TIMECODE, *_NUMBERS.values()))


def values(cells: Sequence[str], *, grouped: bool = False) -> Times:
    """Numbers, with the one decimal mark that fits the most cells. A clock time counts in seconds.

    Where both marks fit, `1.250` is a fraction, unless thousands are expected to be `grouped`.
    """
    readings = [[_value(_split_unit(cell)[0], mark) for cell in cells] for mark in _NUMBERS]
    readings.sort(key=lambda reading: sum(filter(None, reading)), reverse=grouped)
    return min(readings, key=lambda reading: reading.count(None))


def read_times(headings: tuple[str, str], cells: Sequence[str], settings: Settings) -> Times:
    """The unit is the cell's own, or else its heading's, or else the setting's."""
    if any(map(TIMECODE.fullmatch, cells)):
        raise ValueError("its times end in a count of frames")
    units = [_split_unit(cell)[1] or unit_of(heading) for cell, heading in zip(cells, cycle(headings))]
    if "minutes" in units:
        raise ValueError(
            f"'{cells[units.index('minutes')]}' could be minutes with a fraction, or with seconds"
        )
    usual: str = settings.table_unit
    if usual == AUTO and None in units:
        stated = set(filter(None, units))
        usual = stated.pop() if len(stated) == 1 else _only_unit(cells, units.index(None))
    return _in_milliseconds(cells, [unit or usual for unit in units], settings.frame_rate)


def _in_milliseconds(cells: Sequence[str], units: Sequence[str], rate: float | None = None) -> Times:
    if "frames" in units and rate is None:
        raise StrokesError("The table's times count frames: set frame_rate to the video's frames a second.")
    fractions, thousands = values(cells), values(cells, grouped=True)
    counts = thousands if _length(thousands) < _LONGEST_MS else fractions
    times: Times = []
    for unit, fraction, count in zip(units, fractions, counts, strict=True):
        value = fraction if unit == "seconds" else count
        step = 1000 / rate if rate and unit == "frames" else 1000 if unit == "seconds" else 1
        times.append(None if value is None else round(value * step))
    return times


def _only_unit(cells: Sequence[str], first_bare: int) -> str:
    """Seconds have fractions. Whole numbers are milliseconds if they are too far apart to be frames."""
    fractions, counts = values(cells), values(cells, grouped=True)
    fitting: dict[tuple[int, ...], str] = {}
    if not _are_whole(fractions) and 0 <= 1000 * _length(fractions) < _LONGEST_MS:
        fitting[tuple(round(1000 * (time or 0)) for time in fractions)] = "seconds"
    if _are_whole(counts) and _MOST_FRAMES <= _length(counts) < _LONGEST_MS:
        fitting.setdefault(tuple(round(time or 0) for time in counts), "milliseconds")
    if len(fitting) != 1 or any(_split_unit(cell)[1] for cell in cells):
        start, end = cells[first_bare - first_bare % 2 :][:2]
        raise StrokesError(
            f"The table does not give the unit of its times, as in {start} to {end}: "
            "set table_unit to seconds, milliseconds or frames."
        )
    return fitting.popitem()[1]


def _are_whole(times: Times) -> bool:
    return not any(time % 1 for time in times if time)


def _length(times: Times) -> float:
    """Of a typical annotation."""
    pairs = zip(times[::2], times[1::2], strict=True)
    return median([abs(end - start) for start, end in pairs if start is not None and end is not None] or [0])


def _split_unit(cell: str) -> tuple[str, str | None]:
    text = fold(cell)
    if found := _WITH_UNIT.fullmatch(text):
        return found[1], "milliseconds" if found[2].startswith("m") else "seconds"
    return text, "seconds" if CLOCK.fullmatch(text) else None


def _value(text: str, mark: str) -> float | None:
    if clock := CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if not _NUMBERS[mark].fullmatch(text) or text.lstrip("+-.,").startswith("e"):
        return None
    return float(re.sub(rf"[^-+\de{mark}]", "", text).replace(mark, "."))
