"""What ELAN writes to our standard input."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.elan.panels import FILES, REVIEW, SLIDERS

_UNREADABLE = "The request is not ELAN's: start the recognizer from ELAN's Recognizers tab."
_OLD_ELAN = "update ELAN to 6.8 or later, or use only plain English letters in file names and settings"


@dataclass(frozen=True)
class Request:
    """The panel's values by their ids. `garbled` says that they were not UTF-8, and lost letters."""

    values: Mapping[str, str]
    garbled: bool = False

    @property
    def is_review(self) -> bool:
        return self.values.get("InvocationContext", "").partition(" ")[0] == REVIEW.id

    @property
    def recording(self) -> Path | None:
        """The video, or else the keypoints, which also stand in for a linked video that is missing."""
        video, keypoints = self.path("video"), self.path("keypoints")
        return video if video and (not keypoints or os.path.isfile(video)) else keypoints  # noqa: PTH113

    def path(self, name: str) -> Path | None:
        value = self.values.get(name, "")
        if not value.strip():
            return None
        # The other outputs need their full path, since ELAN has to find them too.
        if name == "report" and (recording := self.recording):
            return recording.parent / value
        return Path(value)

    def paths(self, direction: str) -> dict[str, Path]:
        """The inputs or the outputs that were given."""
        named = {name: self.path(name) for name, file in FILES.items() if file.direction == direction}
        return {name: path for name, path in named.items() if path}

    def settings(self) -> Settings:
        values = dict(self.values)
        for name in SLIDERS:
            # A slider at 0.53 sends 0.52999.
            with suppress(KeyError, ValueError):
                values[name] = str(round(float(values[name]), 4))
        return Settings.from_text(values)

    def check(self) -> None:
        if self.garbled:
            raise StrokesError(f"An old ELAN sent the wrong encoding: {_OLD_ELAN}.")
        if not self.recording:
            raise StrokesError("No video was given: link one, or choose Keypoints under Advanced.")
        for name, file in FILES.items():
            path = self.path(name)
            if file.required and not path:
                raise StrokesError(f"No {name} was given: fill in '{file.label}' in the panel.")
            # An old ELAN sends a question mark for each letter that its code page lacks.
            if file.direction == "input" and path and "?" in str(path) and not path.exists():
                raise StrokesError(f"An old ELAN's encoding lost letters of {path.name}: {_OLD_ELAN}.")


def read_request(content: bytes) -> Request:
    """A garbled request is still read, so that its empty output can be removed."""
    text = content.decode("utf-8", "replace")
    if "<!DOCTYPE" in text:
        raise StrokesError(_UNREADABLE)
    try:
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise StrokesError(_UNREADABLE) from error
    values = {param.get("name", ""): param.text or "" for param in root.iterfind("{*}param")}
    return Request(values, garbled=text.encode() != content)
