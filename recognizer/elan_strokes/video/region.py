"""Reading `skin_roi` and `person_box` as users type or paste them."""

import re
from dataclasses import dataclass

from elan_strokes.core.arrays import Array, Mask
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import clock, read_clock
from elan_strokes.video.source import Video

_POINT_SIDE = 0.03
"""The side of the square around a single point, as a share of the picture's shorter side."""
_NUMBER = r"(?:\d+\.?\d*|\.\d+)"
_FRACTION_WITH_COMMA = r"(?:0,\d+|1,0+)"
_CLICK = rf"\(?({_NUMBER}) ?, ?({_NUMBER})\)? ?\[ ?(\d+) ?[,x] ?(\d+) ?\]"


@dataclass(frozen=True)
class Region:
    """A rectangle in fractions of the upright picture, and the time in the file at which it holds."""

    x: float
    y: float
    width: float
    height: float
    time_ms: int | None = None

    def holds(self, places: Array) -> Mask:
        """For (..., xy) in fractions. What lies beyond the picture counts as on its edge."""
        offsets = places.clip(0, 1) - (self.x, self.y)
        inside: Mask = ((offsets >= 0) & (offsets <= (self.width, self.height))).all(axis=-1)
        return inside


@dataclass(frozen=True)
class Dimensions:
    """What a rectangle is read against, where there is no `Video`."""

    width: float
    height: float
    pixel_aspect: float
    duration_ms: int


class _Unreadable(Exception):
    """Completes the sentence "skin_roi is '...', which"."""

    def __init__(
        self, reason: str = "cannot be read: type x,y,width,height, or paste a click in ELAN's video"
    ) -> None:
        super().__init__(reason)


def parse_region(text: str, video: Video | Dimensions, setting: str = "skin_roi") -> Region:
    """Read a rectangle, or one or two points, in pixels or fractions and with an optional time."""
    place, at, time = " ".join(text.split()).strip("\"'").partition("@")
    try:
        time_ms = _time_ms(time) if at else None
        if re.search(_CLICK, place):
            box = _around(_clicks(place), video)
        else:
            groups = _groups(place, video)
            if sum(map(len, groups)) == 5 and not at:
                time_ms = _time_ms(groups[-1].pop())
            box = _box([[_number(word) for word in group] for group in groups if group], video)
        if time_ms is not None and time_ms > video.duration_ms:
            raise _Unreadable(f"is after the video's end at {clock(video.duration_ms)}: give seconds")
        return Region(*_inside(box, video), time_ms)
    except _Unreadable as reason:
        raise StrokesError(f"{setting} is '{text.strip()}', which {reason}.") from None


Box = tuple[float, float, float, float]


def _time_ms(text: str) -> int:
    if (time_ms := read_clock(text)) is None:
        raise _Unreadable("has an unreadable time: write it as in @12.5 or @00:00:12.500")
    return time_ms


def _number(word: str) -> float:
    if not re.fullmatch(f"-?{_NUMBER}", word.replace(",", ".")):
        raise _Unreadable
    return float(word.replace(",", "."))


def _clicks(place: str) -> list[tuple[float, float]]:
    """Points that come with the size that they refer to."""
    clicks = [[float(number) for number in click] for click in re.findall(_CLICK, place)]
    if re.sub(_CLICK, "", place).strip(" ,;") or len(clicks) > 2 or not all(w and h for *_, w, h in clicks):
        raise _Unreadable
    return [(x / width, y / height) for x, y, width, height in clicks]


def _groups(place: str, video: Video | Dimensions) -> list[list[str]]:
    """The numbers, in the groups that they were written in."""
    place = re.sub(r"(?i)\b(x|y|w|h|width|height) ?[=:] ?|(?<=\d) ?px\b", "", place)
    place = re.sub(r"^(\d+), ?(\d+)[ ,]+(\d+) ?x ?(\d+)$", r"\1,\2,\3,\4", place)
    place = _part_clicks(place.strip(), video)
    runs = [run.strip(", ") for run in re.split(r"[()\[\];]", place) if run.strip(", ")]
    parts = [part.strip(",") for run in runs for part in run.split() if part.strip(",")]
    if len(parts) >= 4:
        return [parts] if len(runs) != 2 else [[part.strip(",") for part in run.split()] for run in runs]
    if all(re.fullmatch(rf"{_FRACTION_WITH_COMMA}(,{_FRACTION_WITH_COMMA})*", part) for part in parts):
        groups = [re.findall(_FRACTION_WITH_COMMA, part) for part in parts]
        if sum(map(len, groups)) in (2, 4):
            return groups
    return [part.split(",") for part in parts]


def _part_clicks(place: str, video: Video | Dimensions) -> str:
    """Separate two clicks that were pasted with nothing between them, where that has only one reading."""
    if match := re.fullmatch(r"([01][.,]\d{3},[01][.,]\d{3})" * 2, place):
        return f"{match[1]};{match[2]}"
    if match := re.fullmatch(r"(\d+),(\d{4,8}),(\d+)", place):
        cuts = [(match[2][:cut], match[2][cut:]) for cut in range(1, len(match[2]))]
        fitting = [
            (y, x) for y, x in cuts if int(y) <= video.height and int(x) <= video.width and x[0] != "0"
        ]
        if len(fitting) == 1:
            return f"{match[1]},{';'.join(fitting[0])},{match[3]}"
    return place


def _box(groups: list[list[float]], video: Video | Dimensions) -> Box:
    numbers = [number for group in groups for number in group]
    if len(numbers) not in (2, 4):
        raise _Unreadable
    if max(numbers) > 1:
        if any(0 < number < 1 for number in numbers):
            raise _Unreadable("mixes pixels and fractions: use one or the other")
        numbers = [n / (video.height if index % 2 else video.width) for index, n in enumerate(numbers)]
    if len(numbers) == 2 or ([len(group) for group in groups] == [2, 2] and _are_corners(*numbers)):
        return _around(list(zip(numbers[::2], numbers[1::2], strict=True)), video)
    x, y, width, height = numbers
    if width <= 0 or height <= 0:
        raise _Unreadable("has no area: give a width and a height above zero")
    return x, y, width, height


def _are_corners(x: float, y: float, third: float, fourth: float) -> bool:
    """Two pairs are two corners, or a corner and a size. A patch of skin is the clearly smaller reading."""
    between_corners, as_size = abs(third - x) + abs(fourth - y), third + fourth
    if max(x + third, y + fourth) > 1 or 2 * between_corners < as_size:
        return True
    if 2 * as_size < between_corners:
        return False
    raise _Unreadable("may be two corners or a corner and a size: type x,y,width,height with commas only")


def _around(points: list[tuple[float, float]], video: Video | Dimensions) -> Box:
    """The rectangle between two corners, or a small square where they do not span one."""
    xs, ys = zip(*points, strict=True)
    _inside((min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)), video)
    shown_width = video.width * video.pixel_aspect
    side = max(3, _POINT_SIDE * min(shown_width, video.height))
    (x, width), (y, height) = (
        (min(values), max(values) - min(values))
        if (max(values) - min(values)) * length >= 2
        else (min(max(0, values[0] - side / length / 2), 1 - side / length), side / length)
        for values, length in ((xs, shown_width), (ys, video.height))
    )
    return x, y, width, height


def _inside(box: Box, video: Video | Dimensions) -> Box:
    x, y, width, height = box
    rounding = 0.002
    if (
        min(x, y) < 0
        or (width and x >= 1)
        or (height and y >= 1)
        or max(x + width, y + height) > 1 + rounding
    ):
        raise _Unreadable(
            f"reaches outside the picture of {video.width:g}x{video.height:g}: "
            "give x,y,width,height, counted from the top left"
        )
    return x, y, min(width, 1 - x), min(height, 1 - y)
