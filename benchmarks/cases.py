"""A folder of annotated recordings: `cases.json`, and for each name NAME.eaf with NAME.mp4 or NAME.csv.

Each entry has `name`, `kind` (`stroke`, `sign`, or anything else for whole gestures), `tier` and
`labelled_ms` (the stretch annotated in full), and may have `label` (the one to find) and `skin_roi`.
Names that differ only in their last digits share a speaker.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elan_strokes.core.timeline import Span
from elan_strokes.documents.eaf import Document

_SAME_SPEAKER = {"dgs-c": "dgs-a", "zhubo-b": "zhubo-a"}
"""Where the names do not show it."""


@dataclass(frozen=True)
class Case:
    name: str
    video: Path
    """Or the file of keypoints."""
    annotations: tuple[Span, ...]
    strokes: tuple[Span, ...]
    labelled: Span
    skin_roi: str = ""
    kind: str = "stroke"
    tier: str = ""

    @property
    def speaker(self):
        return _SAME_SPEAKER.get(self.video.stem, self.video.stem).rstrip("0123456789")

    @property
    def unit(self):
        return {"stroke": "strokes", "sign": "signs"}.get(self.kind, "gestures")

    @property
    def is_video(self):
        return self.video.suffix != ".csv"


def read_cases(*folders):
    cases = []
    for folder in folders:
        entries = json.loads((folder / "cases.json").read_text(encoding="utf-8"))
        for entry in entries:
            name, tier, video = entry["name"], entry["tier"], folder / f"{entry['name']}.mp4"
            annotations = tuple(Document.read(folder / f"{name}.eaf").annotations(tier))
            cases.append(
                Case(
                    f"{name} {tier}" if sum(other["name"] == name for other in entries) > 1 else name,
                    video if video.exists() else video.with_suffix(".csv"),
                    annotations,
                    tuple(Span(s.start, s.end) for s in annotations if entry.get("label") in (None, s.label)),
                    Span(*entry["labelled_ms"]),
                    ",".join(map(str, entry.get("skin_roi", ()))),
                    entry["kind"],
                    tier,
                )
            )
    return cases


def print_row(*cells):
    """One row of a Markdown table. Numbers, alone or in tuples, get two decimals."""

    def spell(cell):
        if isinstance(cell, tuple):
            return " / ".join(map(spell, cell))
        return f"{cell:.2f}" if isinstance(cell, float) else str(cell)

    print("|", " | ".join(map(spell, cells)), "|", flush=True)


def mean(rows):
    """Of each column, whose cells are numbers or tuples of them."""
    return [
        tuple(np.mean(column, axis=0).tolist()) if np.ndim(column) > 1 else float(np.mean(column))
        for column in zip(*rows, strict=True)
    ]


def print_header(*titles):
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
