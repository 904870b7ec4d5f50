"""What a table's other columns hold: tiers, labels, and whose a row is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from elan_strokes.annotations.labels import fold
from elan_strokes.documents.columns import Column, holds_times
from elan_strokes.documents.headings import is_time_heading, plain, times_of_export

_TIER = re.compile(r"tier( ?(name|id))?")
_LABEL = re.compile(r"(annotation ?)?(label|value|text)s?|annotations?|behaviou?r")
_WHOSE = re.compile(
    r"(subj(ect)?|participant|ppn?|speaker|signer|gesturer|person|actor|coder|annotator|rater|observer|model|"
    r"tier|file|document|video|media( file)?|clip|recording|session|observation|"
    r"datei|fichier|bestand|archivo|arquivo|sprecher|locuteur|spreker|hablante)"
    r"( ?(id|name|file|path|number|no|nr|code))*"
)
_FILE_NAME = re.compile(r".+\.(eaf|textgrid|mp4|mov|mpe?g|avi|mkv|webm|wav)")


@dataclass(frozen=True)
class Layout:
    """Columns, by their index."""

    tier: int | None
    """Names each row's tier."""
    label: int | None
    tiers: list[int]
    """Without `tier`, each of these can be read as a tier."""
    details: list[int]
    """These may tell whose a row is."""


def layout_of(header: Sequence[str], columns: Sequence[Column]) -> Layout:
    def find(heading: str | re.Pattern[str]) -> int | None:
        return next((index for index, name in enumerate(header) if re.fullmatch(heading, plain(name))), None)

    tier, label, exported = find(_TIER), find(_LABEL), times_of_export(header)
    times = exported or [
        i for i, name in enumerate(header) if is_time_heading(name) and holds_times(columns[i])
    ]
    rest = [index for index, name in enumerate(header) if name and index not in times]
    if exported and None in (tier, label):
        # Whatever they are called, these are ELAN's tiers, and after them the names of its files.
        files = [index for index in rest if all(cell.endswith(".eaf") for cell in columns[index])]
        tiers = [index for index in rest if index not in files]
        return Layout(None, tiers[0] if len(tiers) == 1 else None, tiers, files)
    tiers = [index for index in rest if index != tier and not tells_whose(header[index], columns[index])]
    if label is None and len(tiers) == 1:
        label = tiers[0]
    if label is None and tiers:
        tier = None
    return Layout(tier, label, tiers, [index for index in rest if index not in (tier, label)])


def tells_whose(heading: str, cells: Collection[str]) -> bool:
    """Whether a column names people, recordings, coders or models."""
    return bool(_WHOSE.fullmatch(plain(heading))) or all(_FILE_NAME.fullmatch(fold(cell)) for cell in cells)
