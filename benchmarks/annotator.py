"""A simulated annotator for the review page. It sees the page, knows the reference, and never errs.

It notices a stroke that touches the card's proposal, or of which more than half plays. It cannot look ahead,
and goes nowhere by itself.
"""

from dataclasses import dataclass

from elan_strokes.core.timeline import Span, total
from served import wait_until_ready

DECISION_S, BOUNDARY_S, FROM_NOTHING_S = 1.0, 1.5, 7.0

_PLACES = """(selector) => [...document.querySelectorAll(selector)].map((each) => {
  const { left, right, top, bottom } = each.getBoundingClientRect();
  return { left, right, middle: (top + bottom) / 2, text: each.textContent };
})"""


@dataclass
class Cost:
    actions: int = 0
    """Keys and clicks. A drag counts as two."""
    decisions: int = 0
    boundaries: int = 0
    played_ms: int = 0

    @property
    def seconds(self):
        return self.played_ms / 1000 + DECISION_S * self.decisions + BOUNDARY_S * self.boundaries


class Annotator:
    def __init__(self, page, reference, tolerance_ms):
        self.page, self.tolerance, self.cost = page, tolerance_ms, Cost()
        self.missing, self._played = list(reference), []

    def work(self):
        """It takes long enough over each clip for the learner to catch up, as a person would."""
        wait_until_ready(self.page, learnt=True)
        while self.page.is_visible("#accept"):
            self._decide()
            wait_until_ready(self.page, learnt=True)

    def _decide(self):
        self._played = []
        self.look()
        wanted = [stroke for stroke in self.missing if self._notices(stroke)]
        proposal = self._parts[0] if self._parts else None
        for number, stroke in enumerate(sorted(wanted, key=lambda each: -each.overlap(proposal or each))):
            while (
                stroke.start < self._shown.start - self.tolerance
                or stroke.end > self._shown.end + self.tolerance
            ):
                self._press("w")
            if proposal and not number:
                self._mend(stroke)
            else:
                self._drag(stroke.start, stroke.end, boundaries=2)
            self.missing.remove(stroke)
        self.cost.played_ms += total(self._played)
        self.cost.decisions += 1
        self.cost.actions += 1
        self.page.keyboard.press("Enter" if wanted else "Delete")

    def _notices(self, stroke):
        if any(stroke.overlap(part) for part in self._parts):
            return True
        comes_later = any(stroke.overlap(proposal) for proposal in self._spans(".neighbour.proposed"))
        return 2 * stroke.overlap(self._played[0]) > stroke.duration and not comes_later

    def _mend(self, stroke):
        """A click moves the nearer boundary. Where that is the wrong one, it takes a drag."""
        for side in ("end", "start") if stroke.end > self._parts[0].end else ("start", "end"):
            part = self._parts[0]
            time, now = getattr(stroke, side), getattr(part, side)
            other = part.start if side == "end" else part.end
            if abs(time - now) <= self.tolerance:
                continue
            if abs(time - now) + 40 < abs(time - other):
                self.page.mouse.click(self._x(time), self._y)
                self._count(1, 1)
            else:
                self._drag(now, time, boundaries=1)

    def _drag(self, start, end, boundaries):
        # Beginning on a boundary would move that one.
        if boundaries == 2 and any(
            abs(start - edge) < 40 for part in self._parts for edge in (part.start, part.end)
        ):
            start, end = end, start
        self.page.mouse.move(self._x(start), self._y)
        self.page.mouse.down()
        self.page.mouse.move(self._x(end), self._y, steps=2)
        self.page.mouse.up()
        self._count(2, boundaries)

    def _press(self, key):
        self.page.keyboard.press(key)
        self._count(1, 0)

    def _count(self, actions, boundaries):
        self.cost.actions += actions
        self.cost.boundaries += boundaries
        wait_until_ready(self.page)
        self.look()

    def look(self):
        """Read the strip, and give the time that plays."""
        (strip,) = self.page.evaluate(_PLACES, "#strip")
        first, *_, last = self.page.evaluate(_PLACES, "#strip-axis span")
        self._y, self._origin = strip["middle"], (first["left"], _time(first["text"]))
        self._scale = (last["left"] - first["left"]) / (_time(last["text"]) - _time(first["text"]))
        self._shown, self._limits = self._span(strip), (strip["left"] + 1, strip["right"] - 1)
        self._parts = self._spans(".part")
        if len(self._parts) == 1:  # its exact times stand beside the video
            self._parts = [
                Span(*(_time(self.page.inner_text(f"#edge-{side} time")) for side in ("start", "end")))
            ]
        before, after = self._spans(".unplayed")
        self._played.append(Span(before.end, after.start))
        return self._played[-1]

    def _spans(self, selector):
        return list(map(self._span, self.page.evaluate(_PLACES, f"#strip {selector}")))

    def _span(self, place):
        x, time = self._origin
        return Span(*(round(time + (place[side] - x) / self._scale) for side in ("left", "right")))

    def _x(self, time):
        x = self._origin[0] + (time - self._origin[1]) * self._scale
        return min(max(x, self._limits[0]), self._limits[1])


def _time(text):
    return round(1000 * sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))
