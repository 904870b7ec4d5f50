"""Folders of documents."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.annotations.labels import listed
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import MediaOffset, Span
from elan_strokes.documents.eaf import Document, is_document
from elan_strokes.documents.media import Media
from elan_strokes.documents.names import matching

RECORDS_FOLDER = ".elan-strokes"
"""A batch keeps its records here, which marks the folder around it as one of results."""


@dataclass(frozen=True)
class AnnotatedTier:
    """One tier of another document, and its recording."""

    name: str
    media: Media
    offset: MediaOffset
    examples: Examples
    cameras: tuple[Path, ...]
    """All the videos of its document."""


def files_below(
    folder: Path, wanted: Callable[[str], bool] = is_document, warn: Callable[[str], None] = lambda _: None
) -> Iterator[Path]:
    """Files with a wanted name, in order, but none in hidden folders or among a batch's results."""

    def unreadable(error: OSError) -> None:
        warn(f"Cannot read the folder {error.filename} ({error.strerror}): check that you may open it.")

    seen: set[Path] = set()
    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        place = Path(parent).resolve()
        if place in seen or (seen and RECORDS_FOLDER in folders):
            folders.clear()
            continue
        seen.add(place)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files) if wanted(name))


def documents_in(folder: Path, warn: Callable[[str], None]) -> list[Path]:
    if not (paths := list(files_below(folder, warn=warn))):
        raise StrokesError(f"There is no .eaf file below {folder}: name the folder that holds the documents.")
    return paths


def check_pattern(pattern: str, paths: Iterator[Path], where: Path | str) -> None:
    """Refuse, before the slow work, a tier's name that fits in no document."""
    seen: list[str] = []
    mend = "none of them has tiers."
    for path in paths:
        try:
            names = Document.read(path).tier_names
        except StrokesError as error:
            mend = str(error)
            continue
        if matching(pattern, names):
            return
        seen += names
    if seen:
        mend = f"fit the name to some of {listed(seen, 30)}."
    raise StrokesError(f"No document in {where} has a tier like '{pattern}': {mend}")


def named_paths(learn_from: str) -> list[Path]:
    """Windows puts quotation marks around a copied path. A semicolon may be part of a single path."""

    def paths(parts: list[str]) -> list[Path]:
        texts = (part.strip().strip('"') for part in parts)
        return [Path(os.path.expanduser(text)).absolute() for text in texts if text]  # noqa: PTH111

    whole = paths([learn_from])
    return whole if all(map(os.path.exists, whole)) else paths(learn_from.split(";"))


def named_documents(learn_from: str) -> Iterator[Path]:
    for path in named_paths(learn_from):
        if not path.exists():
            raise StrokesError(f"learn_from names {path}, which does not exist: give its full path.")
        yield from files_below(path) if path.is_dir() else [path]


def annotated_tiers(
    settings: Settings,
    locate: Callable[[Document, Sequence[Span]], tuple[Media, MediaOffset | None]],
    warn: Callable[[str], None] = lambda _: None,
) -> list[AnnotatedTier]:
    """Every matching tier with annotations by people and a recording, once, however many copies there are.

    `locate` finds each one's recording. `warn` hears why a document was left out. One must remain.
    """
    learn_from, tier_pattern = settings.learn_from, settings.learn_from_tier
    recordings: dict[tuple[Path, tuple[Span, ...]], AnnotatedTier] = {}
    tiers: list[str] = []
    problems: list[str] = []
    for path in named_documents(learn_from):
        try:
            document = Document.read(path)
            names = document.tier_names
            tiers += names
            for tier in matching(tier_pattern or ("*" if len(names) == 1 else ""), names):
                try:
                    examples = read_examples(document.annotations(tier), (), settings.stroke_labels)
                except StrokesError as error:
                    problems.append(f"{tier} in {path.name}: {error}")
                    continue
                if examples.kept:
                    media, offset = locate(document, examples.strokes)
                    assert offset is not None
                    cameras = tuple(filter(None, (link.locate() for link in document.videos)))
                    found = AnnotatedTier(f"{tier} in {path.name}", media, offset, examples, cameras)
                    recordings.setdefault((media.path.resolve(), examples.kept), found)
        except StrokesError as error:
            problems.append(str(error))
    if not recordings:
        # One damaged document in a folder must not hide that the tier's name is mistyped.
        name_is_wrong = tiers and not matching(tier_pattern, tiers) and (tier_pattern or len(tiers) > 1)
        explained = problems and not name_is_wrong
        raise StrokesError(problems[0] if explained else _nothing_found(learn_from, tier_pattern, tiers))
    for problem in problems:
        warn(f"Not learnt from: {problem}")
    return list(recordings.values())


def _nothing_found(learn_from: str, tier_pattern: str, tiers: list[str]) -> str:
    if not tiers:
        return (
            f"{learn_from} holds no annotated ELAN document: set learn_from to one, or to a folder of them."
        )
    cause = f"has no annotated tier '{tier_pattern}'" if tier_pattern else "needs the name of a tier"
    return f"learn_from {cause}: set learn_from_tier to one of {listed(tiers, 20)}."
