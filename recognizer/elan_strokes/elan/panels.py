"""What ELAN's panel asks for: the files, declared here, and the settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from elan_strokes.core.settings import DECLARATIONS


@dataclass(frozen=True)
class FileParameter:
    """A file that ELAN sends or loads. `content` is one of ELAN's file types."""

    direction: Literal["input", "output"]
    content: str
    label: str
    help: str
    required: bool = False
    advanced: bool = False


FILES = {
    # ELAN fills in a linked video by itself. Were it required, keypoints could not go without one.
    "video": FileParameter("input", "video", "Video", "The recording, from those that the document links."),
    "training_tier": FileParameter(
        "input",
        "tier",
        "Example strokes",
        "The tier or the selections with your examples. Without any, a general model proposes strokes.",
    ),
    "reviewed_tier": FileParameter(
        "input",
        "tier",
        "Reviewed stretches",
        "A tier or selections that cover the time you have checked in full. Proposals there count as "
        "accepted, unannotated time there is no stroke, and nothing new is proposed there.",
    ),
    "apexes": FileParameter(
        "input",
        "tier",
        "Corrected apexes",
        "The tier of apexes that goes with your examples, if you have moved any. They stay where they are.",
        advanced=True,
    ),
    "keypoints": FileParameter(
        "input",
        "auxiliary",
        "Keypoints (.csv, .pose, .json)",
        "Take the movement from this file instead of the video, which may then be missing. Of OpenPose's "
        "folder, choose any one file.",
        advanced=True,
    ),
    # ELAN offers to load a "multitier" and then does not. A "tier" may hold several.
    "output_tier": FileParameter(
        "output",
        "tier",
        "Result file (leave as it is)",
        "The file in which ELAN receives the new tier. ELAN creates it beside the video, and uses it "
        "again on every run.",
        required=True,
    ),
    # Were this required, ELAN would put another file in every project and more tracks in every run.
    "curves": FileParameter(
        "output",
        "csvtimeseries",
        "Curves (.csv)",
        "Choose a file with the button, to get the stroke probability and each hand's speed as time-series "
        "tracks. Each load adds three tracks, which ELAN does not save with the document.",
        advanced=True,
    ),
    "report": FileParameter(
        "output",
        "auxiliary",
        "Report page (.html)",
        "Name a file to get a page on what was followed, found and set. A name without a folder goes beside "
        "the video. The page contains frames of the recording.",
        advanced=True,
    ),
}

SLIDERS = tuple(
    name
    for name, declaration in DECLARATIONS.items()
    if declaration.kind == "number" and declaration.default is not None
)
"""A slider always sends a number, so settings that can be automatic are text fields."""


@dataclass(frozen=True)
class Panel:
    """What one entry in the list of ELAN's Recognizers tab shows."""

    id: str
    name: str
    """ELAN keeps each document's settings under this name, so it must never change."""
    files: Mapping[str, FileParameter] = field(default_factory=dict)
    """Those that this panel shows otherwise."""
    without: tuple[str, ...] = ()
    """The files and settings that it lacks."""


PLAIN = Panel("elan-strokes", "Gesture Strokes")
REVIEW = Panel(
    "elan-strokes-review",
    "Gesture Strokes: Review",
    files={
        "training_tier": replace(FILES["training_tier"], label="Your strokes so far (optional)"),
        "reviewed_tier": replace(FILES["reviewed_tier"], advanced=True),
    },
    without=("curves", "report", "review_next", "marks", "method", "context_size", "svm_c", "svm_gamma"),
)
PANELS = (PLAIN, REVIEW)
