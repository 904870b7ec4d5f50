"""A folder of annotated recordings: `cases.json`, and for each name in it NAME.mp4 and NAME.eaf.

Each entry has `name`, `kind` (`stroke`, or anything else), `tier`, `label` (null for all), `labelled_ms`
(the stretch annotated in full) and `skin_roi`. Names that differ only in their last digits share a speaker.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from elan_strokes.core.timeline import Span
from elan_strokes.documents.eaf import Document


@dataclass(frozen=True)
class Case:
    name: str
    video: Path
    annotations: tuple[Span, ...]
    strokes: tuple[Span, ...]
    labelled: Span
    skin_roi: str = ""
    kind: str = "stroke"
    tier: str = ""

    @property
    def speaker(self):
        return self.name.rstrip("0123456789")


def read_cases(folder):
    cases = []
    for entry in json.loads((folder / "cases.json").read_text(encoding="utf-8")):
        name = entry["name"]
        annotations = tuple(Document.read(folder / f"{name}.eaf").annotations(entry["tier"]))
        strokes = tuple(Span(s.start, s.end) for s in annotations if entry["label"] in (None, s.label))
        labelled, roi = Span(*entry["labelled_ms"]), ",".join(map(str, entry["skin_roi"]))
        cases.append(
            Case(
                name,
                folder / f"{name}.mp4",
                annotations,
                strokes,
                labelled,
                roi,
                entry["kind"],
                entry["tier"],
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


def print_header(*titles):
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
