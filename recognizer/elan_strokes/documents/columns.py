"""Finding the columns of start and end times. ELAN writes each time in several forms, so there are lists."""

from collections.abc import Sequence
from itertools import pairwise

from elan_strokes.documents.headings import of_the_stroke, starts_and_ends, unit_of
from elan_strokes.documents.time_units import CLOCK, TIMECODE, is_time, values

Column = Sequence[str]


def by_heading(header: Sequence[str], columns: Sequence[Column]) -> tuple[list[int], list[int]]:
    def with_times(candidates: list[int]) -> list[int]:
        return [index for index in candidates if holds_times(columns[index])] or candidates[:1]

    return of_the_stroke(header, *map(with_times, starts_and_ends(header)))


def by_position(columns: Sequence[Column]) -> tuple[list[str], list[int], list[int]]:
    """Also headings, for the order in which ELAN exports: tier, participant, times, label."""
    timed = [*map(holds_times, columns), False]
    first = next((index for index, pair in enumerate(pairwise(timed)) if all(pair)), 0)
    # A participant may be a number. Unlike a start time it never changes, or it stands before a clock time.
    while sum(timed[first + 1 : first + 3]) == 2 and not CLOCK.fullmatch(columns[first][0]):
        constant = len(columns[first]) > 1 and len(set(columns[first])) == 1
        if not CLOCK.fullmatch(columns[first + 1][0]) and (
            not constant or _is_duration(*columns[first:][:3])
        ):
            break
        first += 1
    length = timed[first:].index(False)
    forms = _forms_of_each_time(columns[first : first + length])
    if length < 2 * forms:
        raise ValueError("no columns of start and end times were found")
    after = first + 2 * forms
    if length >= 3 * forms:
        if _is_duration(*columns[first : after + 1 : forms]):
            after += forms
        elif length > 3 * forms or _all_rise(*columns[first + forms : after + 1 : forms]):
            raise ValueError("it is unclear which columns are the start and the end")
    header = [f"column {number}" for number in range(1, len(columns) + 1)]
    # SPUDNIG, like any script that uses pandas, numbers the rows.
    numbered = all(map(str.isdecimal, columns[0])) and len(set(columns[0])) == len(columns[0])
    named = [*zip(range(numbered, first), ("tier", "participant"), strict=False), (after, "label")]
    for index, name in (*named, *((index, "") for index in (*range(numbered), *range(first, after)))):
        if index < len(header):
            header[index] = name
    return header, list(range(first, first + forms)), list(range(first + forms, first + 2 * forms))


def holds_times(column: Column) -> bool:
    return 2 * sum(map(is_time, column)) > len(column)


def precision(heading: str, column: Column) -> int:
    """Ranks the forms of one time. Spreadsheets cut a clock time to `01:02.5`, and misread `62.500`."""
    if CLOCK.fullmatch(column[0]):
        return 4 if column[0].count(":") == 2 and column[0][-4] in ".," else 1
    if not is_time(column[0]) or TIMECODE.fullmatch(column[0]) or unit_of(heading) in ("frames", "minutes"):
        return 0
    return 3 if all(map(str.isdecimal, column)) else 2


def _forms_of_each_time(columns: Sequence[Column]) -> int:
    """A clock time, seconds, milliseconds and a timecode, or some of these."""
    for form in (CLOCK, TIMECODE):
        found = [index for index, column in enumerate(columns) if form.fullmatch(column[0])]
        if len(found) > 1:
            return found[1] - found[0]
    if len(columns) < 4:
        return 1
    return 2 if [round(1000 * time) for time in _numbers(columns[0])] == _numbers(columns[1], True) else 1


def _is_duration(*columns: Column) -> bool:
    """A tenth is what spreadsheets round seconds to."""
    for grouped in (False, True):
        rows = zip(*(_numbers(column, grouped) for column in columns), strict=True)
        if 2 * sum(abs(end - start - length) < 0.101 for start, end, length in rows) > len(columns[0]):
            return True
    return False


def _all_rise(earlier: Column, later: Column) -> bool:
    return all(first < second for first, second in zip(_numbers(earlier), _numbers(later), strict=True))


def _numbers(column: Column, grouped: bool = False) -> list[float]:
    return [value or 0 for value in values(column, grouped=grouped)]
