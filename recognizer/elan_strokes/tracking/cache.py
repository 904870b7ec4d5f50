"""The folder in which tracks are kept. Its files may vanish or be damaged, and any write may fail."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import replacing

DEFAULT_LIMIT = 5 * 10**9

_SUFFIX = ".strokes-cache"
_WHOLE = re.compile(r"tracks-\d+-(\d+)-")
_UNITS = {"k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_USUAL_BYTES_AN_HOUR = 30 * 10**6


@dataclass(frozen=True)
class Usage:
    """What the user's cache holds."""

    size: int
    recordings: int
    recorded_ms: int


def folder() -> Path:
    given = os.environ.get("ELAN_STROKES_CACHE")
    return (
        Path(given).expanduser() if given else platformdirs.user_cache_path("elan-strokes", appauthor=False)
    )


def shared_folder() -> Path | None:
    """A cache that an administrator filled. It is only ever read."""
    given = os.environ.get("ELAN_STROKES_SHARED_CACHE")
    return Path(given).expanduser() if given else None


def limit() -> int:
    """How many bytes the cache may hold."""
    text = os.environ.get("ELAN_STROKES_CACHE_LIMIT", "").strip()
    if text in ("", "0"):
        return 0 if text else DEFAULT_LIMIT
    match = re.fullmatch(r"(\d+(?:[.,]\d{1,2})?) ?([kmgt])b?", text.lower())
    if not match:
        raise StrokesError(f"ELAN_STROKES_CACHE_LIMIT is '{text}': give a size such as 500MB or 2.5GB.")
    return round(float(match[1].replace(",", ".")) * _UNITS[match[2]])


def whole_name(file_size: int, duration_ms: int, key: str) -> str:
    """The name for a whole video's tracks. An empty key gives the start of all that could fit the file."""
    return f"tracks-{file_size}-{duration_ms}-{key}"


def names(prefix: str) -> set[str]:
    """Those that begin like this, and that something was written under."""
    paths = (path for place in _readable_folders() for path in _files(place))
    return {path.stem for path in paths if path.name.startswith(prefix)}


def read(name: str) -> bytes | None:
    """What was written under this name, if it is intact."""
    for place in _readable_folders():
        path = place / (name + _SUFFIX)
        with suppress(OSError), path.open("rb") as file:
            seal, content = file.read(32), file.read()
            if seal == _seal(name, content):
                if place == folder():
                    with suppress(OSError):
                        os.utime(path)  # the time of last use
                return content
    return None


def write(name: str, content: bytes) -> bool:
    """Keep the content if that is possible, for its owner's eyes only, and say whether it was."""
    if len(content) > limit():
        return False
    with suppress(OSError, StrokesError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(folder() / (name + _SUFFIX)) as temporary:
            temporary.touch(mode=0o600)
            with temporary.open("wb") as file:
                file.writelines([_seal(name, content), content])
        return True
    return False


def remove(prefix: str) -> None:
    for path in _files(folder()):
        if path.name.startswith(prefix):
            with suppress(OSError):
                path.unlink()


def clear() -> None:
    """Remove our own files, and no others."""
    remove("")


def trim() -> None:
    """Remove what was used longest ago, until the rest is within the limit."""
    room = limit()
    for path, status in sorted(_inventory().items(), key=lambda item: -item[1].st_mtime_ns):
        room -= status.st_size
        if room < 0:
            with suppress(OSError):
                path.unlink()


def usage() -> Usage:
    inventory = _inventory()
    durations = [int(match[1]) for path in inventory if (match := _WHOLE.match(path.name))]
    return Usage(sum(status.st_size for status in inventory.values()), len(durations), sum(durations))


def capacity_warning(duration_ms: int) -> str | None:
    """A warning if the tracks of this much video will not fit, judging by those that the cache holds."""
    used = usage()
    enough_to_judge = used.recorded_ms >= 60_000
    needed = duration_ms * (used.size / used.recorded_ms if enough_to_judge else _USUAL_BYTES_AN_HOUR / 3.6e6)
    if needed <= limit():
        return None
    return (
        f"These videos need about {spell_size(needed)} of cache and the limit is {spell_size(limit())}, so "
        f"some will be tracked again: set ELAN_STROKES_CACHE_LIMIT to {spell_size(1.5 * needed)}."
    )


def share(target: Path) -> int:
    """Copy all finished tracks to a folder where other users can read them, and count them."""
    if target.resolve() == folder().resolve():
        raise StrokesError(f"{target} is your own cache: name another folder to share it in.")
    paths = [path for path in _files(folder()) if _WHOLE.match(path.name)]
    if not paths:
        raise StrokesError(f"The cache in {folder()} holds no tracks: run `elan-strokes track` first.")
    with suppress(OSError):  # the copying below names the cause
        target.mkdir(parents=True)
        target.chmod(0o755)
    for path in paths:
        with replacing(target / path.name) as temporary:
            shutil.copyfile(path, temporary)
            temporary.chmod(0o644)
    return len(paths)


def spell_size(size: float) -> str:
    unit = next((unit for unit in "tgm" if size >= _UNITS[unit]), "k")
    return f"{round(size / _UNITS[unit], 1):g} {unit.upper()}B"


def _readable_folders() -> list[Path]:
    return [place for place in (folder(), shared_folder()) if place]


def _files(place: Path) -> list[Path]:
    try:
        return [path for path in place.iterdir() if path.suffix == _SUFFIX]
    except OSError:
        return []


def _inventory() -> dict[Path, os.stat_result]:
    inventory = {}
    for path in _files(folder()):
        with suppress(OSError):
            inventory[path] = path.stat()
    return inventory


def _seal(name: str, content: bytes) -> bytes:
    seal = hashlib.sha256(name.encode())
    seal.update(content)
    return seal.digest()
