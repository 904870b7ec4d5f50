"""Evaluating a document or a folder of them, from files to figures."""

from dataclasses import dataclass, replace
from pathlib import Path
from uuid import UUID, uuid4

from elan_strokes.annotations.labels import listed
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath, check_writable, make_folder
from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import Span, Tier, intersect
from elan_strokes.documents.annotation_files import read_source
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.folders import documents_in
from elan_strokes.documents.keypoint_names import ITS_NAME
from elan_strokes.documents.media import Media
from elan_strokes.documents.names import counterpart, matching
from elan_strokes.documents.tables import Table
from elan_strokes.evaluation.agreement import Agreement
from elan_strokes.evaluation.comparison import Comparison, read_reference
from elan_strokes.evaluation.disagreements import TOLERANCE_MS, disagreements_of
from elan_strokes.evaluation.two_tiers import compare_tiers

File = Document | Table


@dataclass(frozen=True)
class _Names:
    """Of the tiers. In a folder, or with a star in `reference`, they are patterns."""

    reference: str
    compared: str
    reviewed: str

    def for_tier(self, tier: str, file: File, other: File) -> "_Names":
        def partner(pattern: str, names: list[str]) -> str:
            wanted = counterpart(tier, self.reference, pattern)
            found = matching(wanted, names) if pattern else []
            return found[0] if len(found) == 1 else wanted

        reviewed = partner(self.reviewed, list(dict.fromkeys(_tier_names(file) + _tier_names(other))))
        return _Names(tier, partner(self.compared, _tier_names(other)), reviewed)


def evaluate(
    source: AnyPath,
    *,
    training_tier: str | None = None,
    reviewed_tier: str | None = None,
    compare: str | None = None,
    compare_file: AnyPath | None = None,
    video: AnyPath | None = None,
    keypoints: AnyPath | None = None,
    settings: Settings = DEFAULTS,
    blocks: int = 4,
    disagreements: AnyPath | None = None,
    tolerance_ms: int = TOLERANCE_MS,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Agreement:
    """Score the method, or the tier `compare`, against the training tier, as `elan-strokes evaluate` does.

    If `source` is a folder, so are `compare_file` and `disagreements`, and its documents are pooled.
    """
    source, pooled = Path(source), Path(source).is_dir()
    wanted = _Names(training_tier or "", compare or "", reviewed_tier or "")
    media = Media(*(None if path is None else Path(path) for path in (video, keypoints)))
    skipped: list[str] = []
    paths = documents_in(source, skipped.append) if pooled else [source]

    def beside(given: AnyPath, path: Path) -> Path:
        return Path(given, path.relative_to(source)) if pooled else Path(given)

    if pooled:
        _check_for_folder(source, video, keypoints, compare_file, disagreements)
    outputs = {path: beside(disagreements, path) for path in paths} if disagreements else {}
    _check_outputs(list(outputs.values()), pooled, overwrite)

    comparisons: dict[str, Comparison] = {}
    seen: list[str] = []
    series = uuid4()
    for index, path in enumerate(paths):
        title, scored = beside("", path).as_posix() if pooled else path.name, []
        try:
            file = read_source(path, settings)
            other = read_source(beside(compare_file, path), settings) if compare_file else file
        except StrokesError as error:
            if not pooled:
                raise
            skipped.append(f"{title}: {error}")
            continue
        seen += _tier_names(file)
        tiers = matching(wanted.reference, _tier_names(file))
        if not tiers and pooled:
            skipped.append(f"{title}: It has no tier like '{wanted.reference}'.")
            continue
        for tier in tiers or [wanted.reference]:
            names, key = wanted.for_tier(tier, file, other), f"{title}, {tier}" if len(tiers) > 1 else title
            step = part_of(progress, index / len(paths), (index + 1) / len(paths))
            step(0, f"Scoring {key}")
            try:
                if compare or compare_file:
                    comparisons[key] = _compare(file, other, names, settings)
                else:
                    comparisons[key] = _hold_out(file, names, media, settings, blocks, step, series)
                scored.append(comparisons[key])
            except StrokesError as error:
                if not pooled and len(tiers) < 2:
                    raise
                skipped.append(f"{key}: {error}")
        if outputs and scored:
            _write_disagreements(outputs[path], file, other, scored, tolerance_ms)
    if seen and pooled and not matching(wanted.reference, seen):
        raise StrokesError(
            f"No document in {source} has a tier like '{wanted.reference}': "
            f"fit --training-tier to some of {listed(seen, 30)}."
        )
    return _agreement(comparisons, skipped)


def _check_for_folder(
    source: Path,
    video: AnyPath | None,
    keypoints: AnyPath | None,
    compare_file: AnyPath | None,
    disagreements: AnyPath | None,
) -> None:
    if video or (compare_file and not Path(compare_file).is_dir()):
        raise StrokesError(
            f"{source} is a folder: omit --video, and give any --compare-file as a folder too."
        )
    if keypoints and ITS_NAME not in str(keypoints):
        raise StrokesError(f"{source} is a folder: put a * for each document's name in --keypoints.")
    if disagreements and Path(disagreements).resolve().is_relative_to(source.resolve()):
        raise StrokesError(
            f"Copies within {source} would be counted again: put the disagreements outside it."
        )


def _agreement(comparisons: dict[str, Comparison], skipped: list[str]) -> Agreement:
    if not comparisons:
        raise StrokesError(f"Nothing could be scored. {skipped[0]}")
    agreement = Agreement(comparisons, tuple(skipped))
    if not any(agreement.strokes) or not any(
        each.by_people or each.scored_strokes()[0] for each in comparisons.values()
    ):
        raise StrokesError(
            "No stroke made by hand is left to score against: annotate a stretch that the machine was not "
            "given, without looking at its proposals, and keep it within any reviewed time."
        )
    return agreement


def _tier_names(file: File) -> list[str]:
    return file.tier_names if isinstance(file, Document) else list(file.tiers)


def _reviewed(name: str, *files: File) -> list[Span]:
    """Where both files mark time on the tier, what was checked in both. A template leaves it empty in one."""
    if not name:
        return []
    having = [each for each in files if _marks_time(name, each)] or files[:1]
    if not (both := intersect(having[0].annotations(name), having[-1].annotations(name))):
        where = " that both files share" if len(having) > 1 else ""
        raise StrokesError(
            f"The tier '{name}' marks no time{where}: mark on it what you checked, or omit it."
        )
    return both


def _marks_time(name: str, file: File) -> bool:
    return bool(matching(name, _tier_names(file)) and file.annotations(name))


def _compare(file: File, other: File, names: _Names, settings: Settings) -> Comparison:
    has_namesake = isinstance(other, Document) or names.reference in other.tiers
    name = names.compared or (names.reference if has_namesake else "")
    first = Tier(names.reference, tuple(file.annotations(names.reference)))
    second = Tier(name, tuple(other.annotations(name)))
    if first == second and first.spans:
        raise StrokesError(
            f"The tier '{name}' in {other.path} is a copy of the reference: "
            "name the one to score with --compare."
        )
    reviewed = _reviewed(names.reviewed, file, other)
    for tier, own in ((first, file), (second, other)):
        untouched = matching(names.reviewed, _tier_names(own)) and not _marks_time(names.reviewed, own)
        if not tier.spans and (untouched or not reviewed):
            raise StrokesError(
                f"The tier '{tier.name}' in {own.path.name} is empty: if its coder found no strokes, "
                "mark the time that they checked on a reviewed tier there."
            )
    if other is not file:
        first, second = (
            replace(first, name=_title(first.name, file, other)),
            replace(second, name=_title(second.name, other, file)),
        )
    return compare_tiers(first, second, reviewed, settings.stroke_labels)


def _hold_out(
    file: File, names: _Names, media: Media, settings: Settings, blocks: int, progress: Progress, series: UUID
) -> Comparison:
    # Imported late: comparing two tiers has no use for the video libraries.
    from elan_strokes.evaluation.blocks import evaluate_method

    annotations, reviewed = file.annotations(names.reference), _reviewed(names.reviewed, file)
    reference = read_reference(annotations, reviewed, settings.stroke_labels)
    comparison = evaluate_method(
        file.path, names.reference, reference, media, settings, blocks, progress, series
    )
    return replace(comparison, names=(names.reference or file.path.name, "held-out proposals"))


def _check_outputs(outputs: list[Path], pooled: bool, overwrite: bool) -> None:
    for path in outputs:
        if path.suffix.lower() != ".eaf":
            raise StrokesError(f"The disagreements cannot go to {path}: end its name in .eaf.")
        if pooled:
            make_folder(path.parent)
        check_writable(path, overwrite=overwrite)


def _write_disagreements(
    output: Path, file: File, other: File, comparisons: list[Comparison], tolerance_ms: int
) -> None:
    """Write a copy of the document with each tier of disagreements, and with the tiers that it lacks."""
    documents = [each for each in (file, other) if isinstance(each, Document)]
    if not documents:
        raise StrokesError("The disagreements go into a copy of a document: give one of the tiers as .eaf.")
    document = documents[0]
    rival = other if document is file else file
    own = {name if rival is document else _title(name, document, rival) for name in document.tier_names}
    for comparison in comparisons:
        sides = comparison.reference.examples.kept, comparison.annotations
        for name, spans in zip(comparison.names, sides, strict=True):
            if name not in own:
                document.add_tier(Tier(name, tuple(spans)))
        document.add_tier(disagreements_of(comparison, tolerance_ms))
    document.write(output)


def _title(tier: str, file: File, rival: File) -> str:
    """Two coders' files often differ in nothing but their folder."""
    parts = zip(*(reversed(each.path.resolve().parts) for each in (file, rival)), strict=False)
    place = next((own for own, other in parts if own != other), file.path.name)
    return f"{tier} in {place}" if tier else place
