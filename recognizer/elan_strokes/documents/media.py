"""Links from a document to media files, which must survive a move to another folder or system."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from elan_strokes.core.files import same_file
from elan_strokes.documents.elan_preferences import remembered

_VIDEO = (".mp4", ".m4v", ".mov", ".mpg", ".mpeg", ".avi", ".mkv", ".webm", ".wmv", ".mts", ".mxf", ".ogv")
_NOT_VIDEO = (
    *(".wav", ".mp3", ".m4a", ".aac", ".aif", ".aiff", ".flac", ".wma", ".jpg", ".jpeg", ".png"),
    *(".pose", ".json", ".csv", ".tsv", ".txt", ".xml", ".svg", ".pdf"),
)


@dataclass(frozen=True)
class Media:
    """A recording's files: a video, keypoints, or both."""

    video: Path | None
    keypoints: Path | None = None

    @property
    def path(self) -> Path:
        """The one that the tracks come from."""
        path = self.keypoints or self.video
        assert path is not None
        return path


@dataclass(frozen=True)
class MediaLink:
    """One media descriptor of the document in `folder`."""

    folder: Path
    url: str
    relative_url: str
    mime_type: str
    offset_ms: int

    @property
    def name(self) -> str:
        return PurePosixPath(_spellings(self.url or self.relative_url)[-1]).name

    @property
    def is_video(self) -> bool:
        suffix = PurePosixPath(self.name).suffix.lower()
        # ELAN calls a file of a type that it does not know "unknown".
        untyped = self.mime_type.lower() in ("", "unknown") or self.mime_type.startswith("video")
        # Sound in an .mp4 is typed as audio, but a script may call any video application/octet-stream.
        misnamed = suffix in _VIDEO and not self.mime_type.startswith("audio")
        return misnamed or (untyped and suffix not in _NOT_VIDEO)

    def is_named(self, name: str) -> bool:
        paths = (*_spellings(self.url), *_spellings(self.relative_url))
        return fold_name(name) in {fold_name(PurePosixPath(path).name) for path in paths}

    def locate(self) -> Path | None:
        """The linked file on this machine. A URL is never opened: only its file name is looked for."""
        return next(filter(None, map(_existing, self._candidates())), None)

    def leads_to(self, video: Path) -> bool:
        """Whether this is the linked file, or its copy in a project that was copied whole."""
        if not video.is_file() or not (self.is_named(video.name) or self.is_named(video.resolve().name)):
            return False
        found = list(filter(None, map(_existing, self._candidates())))
        return any(
            same_file(path, video) and path.stat().st_size == found[0].stat().st_size for path in found
        )

    def _candidates(self) -> Iterator[Path]:
        absolute = _spellings(self.url)
        if self.url.lower().startswith("file:") or "://" not in self.url:
            yield from (Path(path) for path in absolute if Path(path).is_absolute())
        # ELAN's order, in ElanFrame2.java.
        names = [PurePosixPath(path).name for path in absolute]
        yield from (self.folder / name for name in names)
        yield from (Path(os.path.normpath(self.folder / path)) for path in _spellings(self.relative_url))
        yield from (self.folder.parent / media / name for media in ("Media", "media") for name in names)
        for default in remembered("DefaultMediaLocation"):
            yield from (Path(folder, name) for folder in _spellings(default) for name in names)
        # A project that moved keeps the last folders of the old path, beside the document or above it.
        for path in absolute:
            parts = PurePosixPath(path.lstrip("/")).parts
            for base in (self.folder, self.folder.parent):
                yield from (base.joinpath(*parts[-depth:]) for depth in (2, 3) if depth < len(parts))


def absolute_url(path: Path) -> str:
    """As ELAN writes it: without percent-encoding, which it would not undo."""
    text = path.as_posix()
    return f"file:{text}" if text.startswith("//") else f"file:///{text.lstrip('/')}"


def relative_url(path: Path, folder: Path) -> str | None:
    """None for a file on another drive."""
    try:
        text = Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return None
    return text if text.startswith("../") else f"./{text}"


def fold_name(name: str) -> str:
    """Windows and macOS ignore letter case, and macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


def _spellings(url: str) -> list[str]:
    """The path in a URL, as written and then percent-decoded, since programs differ."""
    path = re.sub(r"^file:(//(localhost)?(?=/|[a-z]:))?", "", url.strip().replace("\\", "/"), flags=re.I)
    path = re.sub(r"^/(?=[a-zA-Z]:|\.\.?/)", "", path)
    return list(dict.fromkeys([path, unquote(path, errors="surrogateescape")]))


def _existing(path: Path) -> Path | None:
    try:
        found = _as_stored(path)
        return found if found and found.is_file() else None
    except (OSError, ValueError):
        return None


def _as_stored(path: Path) -> Path | None:
    if path.exists():
        return path
    parent = _as_stored(path.parent) if path.parent != path else None
    if parent is None:
        return None
    wanted = fold_name(path.name)
    return min((entry for entry in parent.iterdir() if fold_name(entry.name) == wanted), default=None)
