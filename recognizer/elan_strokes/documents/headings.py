"""What the headings of a table say about its columns of times."""

import re
from collections.abc import Sequence
from typing import Literal

from elan_strokes.annotations.labels import fold, phase_of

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
_FRAMES = re.compile(r"frames?|\b(fr|fps|pal|ntsc|smpte|image index)\b")  # the last is BORIS's
_FILLER = re.compile(r"\b(time|timecode|tc|hh|in|of)\b|\W")


def is_time_heading(heading: str) -> bool:
    return any(words.search(plain(heading)) for words in (_START, _END, _DURATION))


def starts_and_ends(header: Sequence[str]) -> tuple[list[int], list[int]]:
    """The columns that could be the start, and those that could be the end."""
    headings = {i: plain(header[i]) for i in times_of_export(header) or range(len(header))}
    starts = [i for i, heading in headings.items() if _START.search(heading)]
    return starts, [i for i, heading in headings.items() if _END.search(heading) and i not in starts]


def lacks_an_end(header: Sequence[str]) -> bool:
    """Whether the only times are a start and a duration."""
    named = [plain(heading) for heading in header if is_time_heading(heading)]
    return len(named) == 2 and bool(_START.search(named[0]) and _DURATION.search(named[1]))


def times_of_export(header: Sequence[str]) -> list[int]:
    """The time columns of ELAN's export with a column for each tier. Empty for any other table.

    It begins with headings such as `Begin Time - msec`. The rest are tiers, whatever they are called.
    """
    parts = [heading.partition(" - ") for heading in header]
    forms = {form for name, _, form in parts if form and name == parts[0][0] and _START.search(plain(name))}
    times = [i for i, (name, _, form) in enumerate(parts) if form in forms and is_time_heading(name)]
    are_units = any(unit_of(form) or re.search("[:秒초]", form) for form in forms)
    return times if are_units and len(times) > len(forms) else []


def of_the_stroke(header: Sequence[str], starts: list[int], ends: list[int]) -> tuple[list[int], list[int]]:
    """Of the candidates, those that give one start and one end, in whichever units. Any doubt is an error."""
    if times_of_export(header):
        return starts, ends
    subjects = {index: _subject(header[index]) for index in (*starts, *ends)}

    def choose(candidates: list[int], others: list[int], edge: str) -> list[int]:
        paired = [i for i in candidates if subjects[i] in [subjects[other] for other in others]]
        chosen = [i for i in candidates if phase_of(subjects[i]) == "stroke"] or paired or candidates
        names = {_without_units(header[index]).replace(" ", "") for index in chosen}
        if len(names) > 1 or len({header[index] for index in chosen}) < len(chosen):
            listed = " and ".join(repr(header[index]) for index in chosen)
            raise ValueError(f"each of its columns {listed} could be the {edge}")
        return chosen

    starts, ends = choose(starts, ends, "start"), choose(ends, starts, "end")
    first, last = (set(subjects[side[0]].split()) for side in (starts, ends))
    if first and last and not first & last:
        raise ValueError(f"its columns '{header[starts[0]]}' and '{header[ends[0]]}' are no pair")
    return starts, ends


def unit_of(heading: str) -> Literal["frames", "minutes", "seconds", "milliseconds"] | None:
    words = plain(heading)
    if _FRAMES.search(words):
        return "frames"
    if _MINUTES.search(words):
        return "minutes"
    return "seconds" if _SECONDS.search(words) else "milliseconds" if _MILLISECONDS.search(words) else None


def _without_units(heading: str) -> str:
    name = plain(heading)
    for words in (_SECONDS, _MILLISECONDS, _MINUTES, _FRAMES, _FILLER):
        name = words.sub(" ", name)
    return name


def _subject(heading: str) -> str:
    """What starts or ends: `word` in `word_onset_ms`."""
    return " ".join(word for word in _without_units(heading).split() if not is_time_heading(word))


def plain(heading: str) -> str:
    """As words: `startTime` and `start_time` are `start time`."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading))
