"""The kinds of setting: how a value is read from what users type, checked, and written for them."""

import math
import re
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from elan_strokes.core.errors import StrokesError

AUTO = "auto"


@dataclass(frozen=True)
class Declaration:
    """What users are told about a setting, and which values it takes."""

    default: object
    label: str
    help: str
    kind: Literal["text", "list", "choice", "integer", "number"] = "text"
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] = (-math.inf, math.inf)

    def parse(self, name: str, text: str) -> Any:
        if self.kind == "text":
            return text
        if self.kind == "list":
            return tuple(item.strip() for item in re.split("[,;]", text) if item.strip())
        if self.kind == "choice" or text.lower() in self.choices:
            return text.lower()
        if text.lower() == AUTO:
            return self.default
        if self.kind == "integer" and re.fullmatch(r"[-+]?\d+[.,]\d{3}", text):
            raise StrokesError(
                f"{name} is '{text}', which can be read two ways: type a whole number, as in 2000."
            )
        try:
            number = float(text.replace(",", "."))
            return round(number) if self.kind == "integer" and round(number) == number else number
        except (ValueError, OverflowError):
            raise StrokesError(
                f"{name} is '{text}': type a plain number, or {' or '.join((AUTO, *self.choices))}."
            ) from None

    def check(self, name: str, value: Any) -> None:
        low, high = self.limits
        if isinstance(value, str) and value in self.choices:
            return
        if self.kind == "choice":
            raise StrokesError(f"{name} is '{value}': choose one of {', '.join(self.choices)}.")
        if self.kind == "list" and isinstance(value, str):
            raise StrokesError(f"{name} is one string: give a tuple, as in ('{value}',).")
        if self.kind == "text" and not isinstance(value, str):
            raise StrokesError(f"{name} is {value!r}: give it as a string.")
        if self.kind not in ("integer", "number") or (value is None and self.default is None):
            return
        if not isinstance(value, Real) or not low <= float(value) <= high:
            raise StrokesError(f"{name} is {spell(value)}: give a number from {spell(low)} to {spell(high)}.")
        if self.kind == "integer" and value % 1:
            unit = " of milliseconds" if "(ms)" in self.label else ""
            raise StrokesError(f"{name} is {spell(value)}: give a whole number{unit}.")


def spell(value: object) -> str:
    """As users would type it."""
    if value is None:
        return AUTO
    if isinstance(value, tuple):
        return ", ".join(value)
    return f"{value:.10g}" if isinstance(value, float) else str(value)
