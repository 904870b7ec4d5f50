"""Drawing what the tracker saw onto RGB pictures. Places are fractions of the picture."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from elan_strokes.core.arrays import Array, length
from elan_strokes.signals.subject import Subject
from elan_strokes.tracking.skin import skin_picture
from elan_strokes.tracking.tracks import SIDES, Tracks
from elan_strokes.video.frames import Frame
from elan_strokes.video.pictures import Pixels
from elan_strokes.video.source import Video

Colour = tuple[int, int, int]

COLOURS: dict[str, Colour] = {
    "right": (255, 150, 30),
    "left": (60, 185, 255),
    "example": (0, 133, 102),
    "proposal": (124, 77, 204),
    "moving": (255, 230, 40),
    "ignored": (175, 180, 186),
}
"""Those that parts.css names too are the same there."""
WHITE, INK = (255, 255, 255), (24, 30, 38)

_PIXELS = 440_000
_TRAIL = 8
"""For how many samples a hand's path is drawn behind it."""
_RING = 28
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def reading_size(video: Video) -> tuple[int, int]:
    return video.size_within(_PIXELS)


def canvas(frame: Frame, pixels: int = _PIXELS) -> Pixels:
    """The frame at a size that suits our lines and letters, however small the video is."""
    return _enlarged(frame.rgb(), pixels)


def draw_skin(frame: Frame, table: Array) -> Pixels:
    heat = cv2.applyColorMap(skin_picture(frame.yuv, table), cv2.COLORMAP_INFERNO)
    return _enlarged(cv2.cvtColor(heat, cv2.COLOR_BGR2RGB))


def draw_corners(frame: Frame, places: Array, moves: Array) -> Pixels:
    """A dot on each corner, and an arrow for each move that is long enough to see."""
    picture = canvas(frame) // 4 * 3
    starts, ends = _in_pixels(picture, places), _in_pixels(picture, places + moves)
    for start, end, distance in zip(starts.tolist(), ends.tolist(), length(ends - starts), strict=True):
        if distance > 2:
            cv2.arrowedLine(picture, start, end, COLOURS["moving"], 2, cv2.LINE_AA, 0, min(0.4, 7 / distance))
        cv2.circle(picture, start, 2, COLOURS["moving"] if distance > 2 else WHITE, -1, cv2.LINE_AA)
    return picture


def draw_people(picture: Pixels, tracks: Tracks, sample: int, subjects: Sequence[Subject] = ()) -> Pixels:
    """Number the people and ring their hands, in place. With `subjects`, what was not followed is grey."""
    scale = math.sqrt(picture.shape[0] * picture.shape[1] / _PIXELS)
    for number, person in enumerate(tracks.people, 1):
        own = [SIDES[subject.hand] for subject in subjects if subject.person == number]
        followed = {side for sides in own for side in sides} if subjects else {0, 1}
        recent = person.in_picture[max(0, sample - _TRAIL) : sample + 1]
        seen = ~np.isnan(recent[..., 0])
        if not (tracks.visible[sample] and seen[-1].any()):
            continue
        places = _in_pixels(picture, np.nan_to_num(recent))
        for side, name in enumerate(("right", "left")):
            if seen[-1, side]:
                colour = COLOURS[name if side in followed else "ignored"]
                _draw_hand(picture, places[seen[:, side], side], name, colour, round(_RING * scale))
        # Without a face, the number goes to the top, above the hands.
        x, y = places[-1, 2] if seen[-1, 2] else (places[-1, seen[-1], 0].mean(), 0)
        tag(
            picture,
            f"person {number}",
            int(x),
            int(y - 78 * scale),
            WHITE if followed else COLOURS["ignored"],
        )
    return picture


def tag(picture: Pixels, text: str, x: int, y: int, colour: Colour, ink: Colour = INK) -> None:
    """ASCII text on a plate with this centre, moved as far as needed to stay in the picture."""
    (width, height), _ = cv2.getTextSize(text, _FONT, 0.62, 1)
    left = max(0, min(x - width // 2 - 6, picture.shape[1] - width - 12))
    top = max(0, min(y - 13, picture.shape[0] - 26))
    cv2.rectangle(picture, (left, top), (left + width + 12, top + 26), colour, -1)
    cv2.putText(picture, text, (left + 6, top + 11 + height // 2), _FONT, 0.62, ink, 1, cv2.LINE_AA)


def _draw_hand(picture: Pixels, path: Array, name: str, colour: Colour, radius: int) -> None:
    x, y = path[-1].tolist()
    cv2.polylines(picture, [np.ascontiguousarray(path)], False, colour, 2, cv2.LINE_AA)
    for ring, thickness in ((INK, 5), (colour, 3)):
        cv2.circle(
            picture, (x, y), radius, ring, thickness
        )  # smoothing it would take longer than all the rest
    # Each name hangs outwards, so that both can be read when the hands meet.
    tag(picture, name, x + (-32 if name == "right" else 32), y + radius + 18, colour)


def _in_pixels(picture: Pixels, places: Array) -> Array:
    pixels: Array = np.rint(places * picture.shape[1::-1]).astype(np.int32)
    return pixels


def _enlarged(picture: Array, pixels: int = _PIXELS) -> Pixels:
    height, width = picture.shape[:2]
    scale = math.sqrt(pixels / (width * height))
    if scale < 1.05:
        return picture
    size = 2 * round(scale * width / 2), 2 * round(scale * height / 2)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR), np.uint8)
