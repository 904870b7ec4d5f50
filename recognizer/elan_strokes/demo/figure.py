"""A drawn scene of one or two gesturing people, at any size and any moment."""

import cmath
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path

import av
import cv2
import numpy as np

from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.timeline import Span
from elan_strokes.demo.gestures import Gestures, Hands
from elan_strokes.video.pictures import Pixels

Colour = tuple[float, float, float]

LIGHT_SKIN: Colour = (228, 178, 148)
BROWN_SKIN: Colour = (160, 108, 76)
DARK_SKIN: Colour = (96, 62, 46)
SHOULDER_WIDTH, NECK = 0.28, 0.44
"""In picture heights: between the shoulder joints, and how far down they are."""
_SHIRTS: tuple[Colour, ...] = ((52, 92, 146), (58, 116, 88))
_HAIR: Colour = (38, 34, 36)
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Scene:
    """People are counted from 1, from the picture's left. They face the camera."""

    duration_ms: int = 30_000
    seed: int = 0
    people: int = 1
    hand: Hands = "right"
    skin: Colour = LIGHT_SKIN
    bare_arms: bool = False

    def phases(self, person: int = 1, hand: str | None = None) -> list[Span]:
        """Each preparation, stroke, hold and retraction, or only those that one hand takes part in."""
        moves = self._gestures[person - 1].moves
        return [move.span for move in moves if hand is None or move.hand in (hand, "both")]

    def strokes(self, person: int = 1, hand: str | None = None) -> list[Span]:
        return [span for span in self.phases(person, hand) if span.label == "stroke"]

    def place(self, hand: str, time_ms: float, person: int = 1) -> complex:
        """Of the palm, as x + iy in picture heights, from the top of the picture above the person."""
        place = self._gestures[person - 1].place(hand, time_ms)
        return complex(-place.real if hand == "right" else place.real, place.imag)

    def skin_roi(self, size: tuple[int, int]) -> str:
        """A rectangle on the first person's face, in pixels."""
        width, height = size
        box = (width / self.people / 2 - 0.035 * height, 0.235 * height, 0.07 * height, 0.045 * height)
        return ",".join(str(round(number)) for number in box)

    def draw(self, time_ms: float, size: tuple[int, int]) -> Pixels:
        """The scene in RGB."""
        picture = _room(size).copy()
        for index in range(self.people):
            sway = 0.002 * math.sin(time_ms / 900 + 2 * index) + 0.0015j * math.sin(time_ms / 570 + index)
            pen = _Pen(picture, size[0] / size[1] * (index + 0.5) / self.people + sway)
            shirt = _SHIRTS[index % len(_SHIRTS)]
            _draw_body(pen, shirt, self.skin)
            for hand, side in (("right", -1), ("left", 1)):
                forearm = _shade(self.skin, 0.95) if self.bare_arms else _shade(shirt, 1.25)
                _draw_arm(pen, side, self.place(hand, time_ms, index + 1), shirt, forearm, self.skin)
        return picture

    @cached_property
    def _gestures(self) -> list[Gestures]:
        return [Gestures(self.duration_ms, 100 * self.seed + n, self.hand) for n in range(self.people)]


def write_video(
    scene: Scene,
    path: Path,
    size: tuple[int, int] = (320, 240),
    rate: int | Fraction = 25,
    progress: Progress = silent,
) -> Path:
    """Write the scene as H.264 in MP4."""
    count = round(scene.duration_ms * rate / 1000)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "20", "g": "25"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.thread_count = 1  # the same file on every machine
        for index in range(count):
            planes = cv2.cvtColor(scene.draw(float(1000 * index / rate), size), cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(planes, np.uint8), "yuv420p")))
            progress(index / count, "Drawing the video")
        container.mux(stream.encode(None))
    return path


@dataclass(frozen=True)
class _Pen:
    """Draws in picture heights, with places as complex numbers counted from `origin`."""

    picture: Pixels
    origin: complex = 0

    def shape(self, corners: list[complex], colour: Colour) -> None:
        points = (np.array(corners) + self.origin) * len(self.picture) - (0.5 + 0.5j)
        fixed = np.rint(points.view(float).reshape(-1, 2) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillConvexPoly(self.picture, fixed, colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def oval(self, centre: complex, width: float, height: float, colour: Colour) -> None:
        self.shape([centre + complex(width * p.real, height * p.imag) for p in _CIRCLE], colour)

    def bar(self, start: complex, end: complex, radius: float, colour: Colour) -> None:
        across = cmath.rect(radius, cmath.phase(end - start)) * 1j
        ends = [start + across * p for p in _CIRCLE[:13:2]] + [end - across * p for p in _CIRCLE[:13:2]]
        self.shape(ends, colour)


_CIRCLE = [cmath.rect(1, math.tau * step / 24) for step in range(24)]


def _shade(colour: Colour, brightness: float) -> Colour:
    red, green, blue = colour
    return red * brightness, green * brightness, blue * brightness


@lru_cache(maxsize=4)
def _room(size: tuple[int, int]) -> Pixels:
    plaster = cv2.resize(np.random.default_rng(0).normal(0, 4, (45, 60)).astype(np.float32), size)
    picture = (plaster[..., None] + np.array((192, 202, 208), np.float32)).astype(np.uint8)
    pen = _Pen(picture)
    pen.shape([0.05 + 0.08j, 0.21 + 0.08j, 0.21 + 0.3j, 0.05 + 0.3j], (70, 76, 88))
    pen.shape([0.065 + 0.095j, 0.195 + 0.095j, 0.195 + 0.285j, 0.065 + 0.285j], (170, 205, 228))
    pen.shape([0.065 + 0.285j, 0.12 + 0.17j, 0.195 + 0.285j], (96, 140, 110))
    pen.shape([0.8j, 9 + 0.8j, 9 + 1j, 1j], (140, 148, 156))
    return picture


def _draw_body(pen: _Pen, shirt: Colour, skin: Colour) -> None:
    pen.bar(0.3j, 0.4j, 0.03, _shade(skin, 0.88))
    pen.shape([-0.15 + 0.41j, -0.04 + 0.37j, 0.04 + 0.37j, 0.15 + 0.41j, 0.14 + 1.1j, -0.14 + 1.1j], shirt)
    for button in range(5):
        pen.oval((0.45 + 0.1 * button) * 1j, 0.005, 0.005, _shade(shirt, 1.6))
    pen.oval(0.2j, 0.082, 0.092, _HAIR)
    pen.oval(0.24j, 0.072, 0.092, skin)
    for side in (-1, 1):
        pen.oval(0.03 * side + 0.216j, 0.012, 0.006, (240, 240, 240))
        pen.oval(0.03 * side + 0.216j, 0.005, 0.006, _HAIR)
        pen.bar(0.018 * side + 0.196j, 0.044 * side + 0.197j, 0.002, _HAIR)
    pen.bar(0.24j, 0.26j, 0.005, _shade(skin, 0.88))
    pen.oval(0.295j, 0.02, 0.004, _shade(skin, 0.6))


def _draw_arm(pen: _Pen, side: int, palm: complex, shirt: Colour, forearm: Colour, skin: Colour) -> None:
    shoulder = complex(SHOULDER_WIDTH / 2 * side, NECK)
    # Seen from the front, the elbow hangs below the shoulder and follows the hand a little.
    elbow = 0.2 * side + 0.69j + 0.2 * (palm - (0.15 * side + 0.8j))
    # The constant keeps the hand from spinning when it passes before the elbow.
    along = cmath.rect(1, cmath.phase(palm - elbow - 0.13 * side))
    wrist = palm - 0.035 * along
    pen.bar(shoulder, elbow, 0.038, _shade(shirt, 0.8))
    pen.bar(elbow, wrist, 0.03, forearm)
    for spread, length in ((-0.45, 0.06), (-0.15, 0.07), (0.15, 0.07), (0.45, 0.06), (1.3 * side, 0.048)):
        tip = palm + along * cmath.rect(length, spread)
        pen.bar(palm, tip, 0.009, _shade(skin, 0.7))
        pen.bar(palm, tip, 0.006, skin)
    pen.oval(palm, 0.031, 0.031, skin)
    pen.bar(palm + along * (0.008 - 0.014j), palm + along * (0.002 + 0.014j), 0.002, _shade(skin, 0.8))
