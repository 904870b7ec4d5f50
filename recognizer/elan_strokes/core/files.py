"""Telling files apart, and writing them so that a failure loses nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from elan_strokes.core.errors import StrokesError

AnyPath = str | os.PathLike[str]


def same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one file, which need not exist yet.

    WebDAV and sshfs drives give every file the inode 0 (cpython#78116), so there only the paths can tell.
    """
    with suppress(OSError):
        first, second = one.stat(), other.stat()
        if first.st_ino and second.st_ino:
            return os.path.samestat(first, second)
    return Path(os.path.realpath(one)) == Path(os.path.realpath(other))


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse, before any slow work, an output that could not or should not be written."""
    with _explained(path):
        if path.is_dir():
            raise StrokesError(f"The output {path} is a folder: name a file.")
        if path.exists() and not overwrite:
            raise StrokesError(f"{path} exists already: choose another name, or add --overwrite.")
        if path.exists() and not os.access(path, os.W_OK):
            raise StrokesError(f"{path} is read-only: choose another output.")
        # Not tempfile, which takes Windows' refusal for a name clash and tries 2**31 times (cpython#66305).
        trial = _temporary_beside(path)
        trial.open("xb").close()
        trial.unlink()


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StrokesError(
            f"Cannot create the folder {path} ({error.strerror}): choose an output where you may write."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path with the same suffix, which becomes `path` if the block succeeds.

    A file that is replaced keeps its permissions, so that a private one stays private.
    """
    temporary = _temporary_beside(path)
    with _explained(path):
        try:
            if path.exists():
                temporary.touch(mode=0o600)
            yield temporary
            with suppress(OSError):  # there is no such file, or the drive has no permissions
                shutil.copymode(path, temporary)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Where the path is a link, write the file that it leads to."""
    with replacing(Path(os.path.realpath(path))) as temporary, temporary.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave an empty file in place of the old one


def _temporary_beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StrokesError(
            f"Cannot write {path} ({error.strerror}): choose an output in a folder that you can write to."
        ) from error
