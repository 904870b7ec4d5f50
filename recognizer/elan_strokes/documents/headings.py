"""What the headings of a table say about its columns of times."""

import re
from collections.abc import Sequence
from typing import Literal

from elan_strokes.labels import fold

# The words of ELAN's column headings in each of its languages, and those that people type.
_START = re.compile(
    r"\b(start|begin|onset|anfang|from\b|tmin|ini[czs]i|d[ée]part|d[ée]but|mulai|начал)|开始|開始|시작"
)
_END = re.compile(
    r"\b(end(e|time|zeit)?\b|offset|stop|to\b|tmax|eind|slut|fi[nm]\b|fin(al|e)\b|selesai|оконч)|结束|終了|종료"
)
_DURATION = re.compile(r"\b(dur[aée]|dauer|duur|length|tidslängd|длительн)|时长|間隔|지속")
_SECONDS = re.compile(r"\b(ss?|secs?|sek|seconds?|sekunden|secondes|сс)\b|秒\.")  # noqa: RUF001
_MILLISECONDS = re.compile(r"\b(ms|mse[cgk]|milli\w*|миллисек\w*)\b|ミリ秒")
_MINUTES = re.compile(r"\b(mm|mins?|minutes?|minuten|hours?)\b")
_FILLER = re.compile(r"\(.*\)|\[.*\]|\b(time|timecode|tc|frames?|hh|in)\b|\W")


def is_time_heading(heading: str) -> bool:
    return any(words.search(_plain(heading)) for words in (_START, _END, _DURATION))


def starts_and_ends(header: Sequence[str]) -> tuple[list[int], list[int]]:
    """The columns that could be the start, and those that could be the end."""
    headings = {i: _plain(header[i]) for i in times_of_export(header) or range(len(header))}
    starts = [i for i, heading in headings.items() if _START.search(heading)]
    return starts, [i for i, heading in headings.items() if _END.search(heading) and i not in starts]


def times_of_export(header: Sequence[str]) -> list[int]:
    """The time columns of ELAN's export with a column for each tier. Empty for any other table.

    It begins with headings such as `Begin Time - msec`. The rest are tiers, whatever they are called.
    """
    parts = [heading.partition(" - ") for heading in header]
    forms = {form for name, _, form in parts if form and name == parts[0][0] and _START.search(_plain(name))}
    times = [i for i, (name, _, form) in enumerate(parts) if form in forms and is_time_heading(name)]
    return times if len(times) > len(forms) else []


def forms_of_one_time(header: Sequence[str], candidates: Sequence[int], edge: str) -> list[int]:
    """The candidates that are the stroke's `edge`, in whichever units. `word_onset` yields to `start`."""
    names = {index: _without_units(header[index]) for index in candidates}
    plain = [i for i, name in names.items() if sum(not word.startswith("stroke") for word in name) == 1]
    chosen = plain or list(candidates)
    if len({"".join(names[index]) for index in chosen}) > 1:
        listed = " and ".join(repr(header[index]) for index in chosen)
        raise ValueError(f"each of its columns {listed} could be the {edge}")
    return chosen


def unit_of(heading: str) -> Literal["frames", "minutes", "seconds", "milliseconds"] | None:
    plain = _plain(heading)
    if "frame" in plain:
        return "frames"
    if _MINUTES.search(plain):
        return "minutes"
    return "seconds" if _SECONDS.search(plain) else "milliseconds" if _MILLISECONDS.search(plain) else None


def _without_units(heading: str) -> list[str]:
    name = _plain(heading.partition(" - ")[0])
    for words in (_SECONDS, _MILLISECONDS, _MINUTES, _FILLER):
        name = words.sub(" ", name)
    return name.split()


def _plain(heading: str) -> str:
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading))
