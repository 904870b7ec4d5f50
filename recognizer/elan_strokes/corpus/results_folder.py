"""The folder that a batch fills. It records what it wrote, to resume and to tell an edited result."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import check_writable, make_folder, write_atomically
from elan_strokes.documents.folders import RECORDS_FOLDER
from elan_strokes.documents.stroke_table import Cell, upgraded, write_table


@dataclass(frozen=True)
class Record:
    """Of one file in the folder."""

    digests: list[str] = field(default_factory=list)
    """Of what we wrote. The record is written first, so the version before counts as ours too."""
    inputs: str = ""
    tiers: list[dict[str, Cell]] = field(default_factory=list)
    strokes: list[list[Cell]] = field(default_factory=list)


class ResultsFolder:
    """Files are named by their paths within it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        make_folder(self.path / RECORDS_FOLDER)
        check_writable(self.path / RECORDS_FOLDER / "probe", overwrite=True)

    def record(self, name: Path) -> Record:
        try:
            record = Record(**json.loads(self._record_path(name).read_bytes()))
            return replace(record, strokes=[[tier, *upgraded(row)] for tier, *row in record.strokes])
        except (OSError, ValueError, TypeError):
            return Record()

    def is_current(self, name: Path, inputs: str) -> bool:
        record = self.record(name)
        return record.inputs == inputs and record.digests[:1] == [digest_of(self.path / name)]

    def is_edited(self, name: Path) -> bool:
        """Whether a file is there that is not as we wrote it."""
        return (self.path / name).exists() and digest_of(self.path / name) not in self.record(name).digests

    def write(
        self, name: Path, content: bytes, inputs: str, tiers: list[dict[str, Cell]], strokes: list[list[Cell]]
    ) -> None:
        digests = [hashlib.sha256(content).hexdigest(), digest_of(self.path / name)]
        self._save(name, Record(list(filter(None, digests)), inputs, tiers, strokes))
        make_folder((self.path / name).parent)
        write_atomically(self.path / name, content)

    def write_table(self, stem: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Path:
        """An edited table stays, and the new one gets a number."""
        names = (Path(f"{stem}-{number}.csv" if number else f"{stem}.csv") for number in count())
        name = next(name for name in names if not self.is_edited(name))
        draft = self.path / RECORDS_FOLDER / name
        write_table(draft, header, rows)
        self._save(name, Record(list(filter(None, map(digest_of, (draft, self.path / name))))))
        try:
            draft.replace(self.path / name)
        except OSError as error:
            raise StrokesError(
                f"Cannot replace {self.path / name} ({error.strerror}): close it, and repeat the command."
            ) from error
        return self.path / name

    def _save(self, name: Path, record: Record) -> None:
        make_folder(self._record_path(name).parent)
        write_atomically(self._record_path(name), json.dumps(asdict(record)).encode())

    def _record_path(self, name: Path) -> Path:
        return self.path / RECORDS_FOLDER / f"{name}.json"


def digest_of(path: Path) -> str:
    """Empty for a file that cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
