"""Which tier carries on the work of which. A batch notes that as its result's annotator."""

import re
from dataclasses import dataclass

from elan_strokes.documents.eaf import Document
from elan_strokes.documents.names import matching

_NOTE = re.compile(r"elan-strokes, round (\d{1,9})(?: of (.+))?")


@dataclass(frozen=True)
class Round:
    """A tier, and the person's tier that it goes back to. That is round 0, and nameless if there was none."""

    tier: str = ""
    origin: str = ""
    number: int = 0

    @property
    def next_annotator(self) -> str:
        return f"elan-strokes, round {self.number + 1}" + (f" of {self.origin}" if self.origin else "")


def latest_rounds(document: Document, pattern: str) -> list[Round]:
    """For each tier that fits the pattern, the last result made from it, which holds the corrections.

    The empty pattern finds what was made without any tier.
    """
    rounds = [_read(tier, annotator) for tier, annotator in document.annotators.items()]
    fitting = set(matching(pattern, [name for each in rounds for name in (each.tier, each.origin)]))
    # A tier that was copied in ELAN has the same annotator, so there the pattern decides.
    latest = {each.origin: each for each in sorted(rounds, key=lambda r: (r.number, r.tier in fitting))}
    origins = dict.fromkeys(each.origin for each in rounds if {each.tier, each.origin} & fitting)
    return [latest[origin] for origin in origins]


def _read(tier: str, annotator: str) -> Round:
    note = _NOTE.fullmatch(annotator)
    return Round(tier, note[2] or "", int(note[1])) if note else Round(tier, tier)
