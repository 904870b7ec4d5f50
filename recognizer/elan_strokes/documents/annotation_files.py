"""The two kinds of file that hold annotations."""

from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.tables import Table

TABLES = (".csv", ".tsv", ".txt", ".tab")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def is_annotation_file(path: Path) -> bool:
    return path.suffix.lower() in (".eaf", *TABLES, *_WORKBOOKS)


def read_source(path: Path, settings: Settings = DEFAULTS) -> Document | Table:
    if path.suffix.lower() in _WORKBOOKS:
        raise StrokesError(f"{path} is a workbook: save its sheet as CSV UTF-8, and give that file.")
    return Table.read(path, settings) if path.suffix.lower() in TABLES else Document.read(path)
