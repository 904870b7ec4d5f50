"""The media offset of a video, from the documents that link it. ELAN sends neither of them."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import MediaOffset, Span
from elan_strokes.documents.eaf import Document, is_document
from elan_strokes.documents.elan_preferences import remembered
from elan_strokes.documents.media import MediaLink, fold_name

_LEVELS_UP = 2
_LEVELS_DOWN = 2
MOST_FOLDERS = 500
_MOST_ENTRIES = 50_000
MOST_DOCUMENTS = 500
_MOST_RECENT = 50
MOST_SECONDS = 3
"""For listing folders, and again for opening documents. A local disk needs a fraction of this."""
_IN_WINDOWS_CLOUD, _IN_MAC_CLOUD = 0x1000 | 0x40000 | 0x400000, 0x40000000
"""FILE_ATTRIBUTE_OFFLINE, _RECALL_ON_OPEN and _RECALL_ON_DATA_ACCESS; and SF_DATALESS."""


def find_offset(
    video: Path, annotations: Sequence[Span] = (), typed: int | None = None
) -> MediaOffset | None:
    """The offset in the documents near the video and among ELAN's recent files, if any links it.

    Where they disagree, the one that holds the annotations wins. If none does, this is an error, unless the
    user has `typed` an offset, which is only compared with the documents beside the video.
    """
    times = {(span.start, span.end) for span in annotations}
    found: list[tuple[Path, int]] = []
    for path in _candidates(video, widely=typed is None):
        for link in _links(path):
            # A link that leads nowhere may be to another recording of the same name.
            moved = link.is_named(video.name) and times and not link.locate()
            if link.leads_to(video) or (moved and 2 * _held(path, times) > len(times)):
                found.append((path, link.offset_ms))
    if len({offset for _, offset in found}) > 1 and times:
        held = {path: _held(path, times) for path, _ in found}
        most = max(held.values())
        found = [(path, offset) for path, offset in found if held[path] == most]
    documents = {offset: path for path, offset in reversed(found)}
    if len(documents) > 1 and typed is None:
        offsets = ", ".join(f"{offset} ms in {path.name}" for offset, path in sorted(documents.items()))
        raise StrokesError(
            f"The documents that link {video.name} disagree on its offset ({offsets}): "
            "type the right one as media_offset."
        )
    offset = next(iter(documents)) if len(documents) == 1 else typed
    if offset is None or offset not in documents:
        return None
    return MediaOffset(offset, f"read from {documents[offset].name}")


def _links(path: Path) -> list[MediaLink]:
    try:
        return Document.read_header(path).links
    except StrokesError:
        return []


def _held(path: Path, times: set[tuple[int, int]]) -> int:
    """How many of these times one tier of the document has."""
    most = 0
    with suppress(StrokesError):
        document = Document.read(path)
        for tier in document.tier_names:
            with suppress(StrokesError):
                most = max(most, len(times & {(span.start, span.end) for span in document.annotations(tier)}))
    return most


def _candidates(video: Path, widely: bool) -> Iterator[Path]:
    """Those named like the video, then the recent ones and the others for as long as there is time."""
    stem = fold_name(video.stem)

    def is_unrelated(path: Path) -> bool:
        return stem not in fold_name(path.stem) and fold_name(path.stem) not in stem

    start = Path(os.path.normpath(video.absolute())).parent
    nearby = sorted(_nearby(start, stem, widely), key=is_unrelated)[:MOST_DOCUMENTS]
    related = [path for path in nearby if not is_unrelated(path)]
    recent = map(Path, islice(remembered("FrameManager.RecentFiles"), _MOST_RECENT if widely else 0))
    deadline = time.monotonic() + MOST_SECONDS
    for path in dict.fromkeys([*related, *recent, *nearby]):
        if (path in related or time.monotonic() < deadline) and _is_at_hand(path):
            yield path


def _nearby(start: Path, stem: str, widely: bool) -> Iterator[Path]:
    """Documents, nearest first. In a large corpus, folders named like the video or its folder come first."""
    # Above a project lie other people's files, other drives, and folders that macOS asks permission for.
    limits = {Path.home(), *Path.home().parents, Path(start.anchor)}
    tops = [start]
    while (
        widely and len(tops) <= _LEVELS_UP and not os.path.ismount(tops[-1]) and tops[-1].parent not in limits
    ):
        tops.append(tops[-1].parent)
    hints = {stem, fold_name(start.name)}
    folders_left, entries_left, deadline = MOST_FOLDERS, _MOST_ENTRIES, time.monotonic() + MOST_SECONDS
    for index, top in enumerate(tops):
        # Each level leaves a share of the search to those above it.
        allowance = folders_left // (len(tops) - index)
        queue = [(top, 0 if widely and top not in limits else _LEVELS_DOWN)]
        for folder, depth in islice(queue, allowance):
            if folder != start and time.monotonic() >= deadline:
                return
            folders_left -= 1
            subfolders = []
            with suppress(OSError):
                if folder != top and (os.path.ismount(folder) or not _is_at_hand(folder)):
                    continue
                with os.scandir(folder) as entries:
                    for entry in islice(entries, entries_left):
                        entries_left -= 1
                        if is_document(entry.name):
                            yield Path(entry.path)
                        elif depth < _LEVELS_DOWN and entry.is_dir() and not entry.name.startswith("."):
                            subfolders.append(Path(entry.path))
            subfolders.sort(key=lambda path: (fold_name(path.name) not in hints, path))
            queue += [(path, depth + 1) for path in subfolders if path not in tops]


def _is_at_hand(path: Path) -> bool:
    """Not a placeholder of OneDrive or iCloud, which opening would download."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return False
    attributes, flags = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return not (attributes & _IN_WINDOWS_CLOUD or flags & _IN_MAC_CLOUD)
