"""Writing files so that a failure loses nothing."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elan_strokes.errors import StrokesError


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse, before any slow work, an output that could not or should not be written."""
    with _explained(path):
        if path.is_dir():
            raise StrokesError(f"The output {path} is a folder: name a file.")
        if path.exists() and not overwrite:
            raise StrokesError(f"{path} exists already: choose another name, or add --overwrite.")
        if path.exists() and not os.access(path, os.W_OK):
            raise StrokesError(f"{path} is read-only: choose another output.")
        tempfile.TemporaryFile(dir=path.parent).close()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path with the same suffix, which becomes `path` if the block succeeds."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    with _explained(path):
        try:
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StrokesError(
            f"Cannot write {path} ({error.strerror}): choose an output in a folder that you can write to."
        ) from error
