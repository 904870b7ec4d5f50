"""Finding the strokes for every document below a folder."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from uuid import uuid4

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.version import VERSION
from elan_strokes.corpus.cluster import run_jobs
from elan_strokes.corpus.jobs import DocumentResult, Job, Recipe, TierResult, process
from elan_strokes.corpus.results_folder import ResultsFolder, digest_of
from elan_strokes.corpus.workers import Failure
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.folders import check_pattern, documents_in, named_documents, named_paths
from elan_strokes.documents.keypoint_names import keypoints_like
from elan_strokes.documents.stroke_table import STROKE_COLUMNS, TABLE_VERSION, Cell

_TIER_COLUMNS = [column.name for column in fields(TierResult)]


@dataclass
class BatchReport:
    """What became of each document, named by its path below the folder."""

    done: list[Path] = field(default_factory=list)
    unchanged: list[Path] = field(default_factory=list)
    edited: list[Path] = field(default_factory=list)
    """Their results were edited by someone, and are left as they are."""
    failed: dict[Path, list[TierResult]] = field(default_factory=dict)
    warnings: list[tuple[Path, str]] = field(default_factory=list)
    """This and the next are for the documents that this batch worked on."""
    without_examples: list[Path] = field(default_factory=list)
    unreadable_folders: list[str] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)


def run_batch(
    folder: Path,
    output: Path,
    recipe: Recipe,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> BatchReport:
    """Mirror the folder's documents into `output` with their new tiers, and write two tables there.

    Workers are new processes, so a script must call this under `if __name__ == "__main__":`.
    """
    folder, results, report = folder.resolve(), ResultsFolder(output.resolve()), BatchReport()
    names = _documents(folder, results.path, report)
    # Workers on a cluster have another current folder.
    learn_from = ";".join(map(str, named_paths(recipe.settings.learn_from)))
    recipe = replace(recipe, settings=replace(recipe.settings, learn_from=learn_from))
    for pattern in filter(None, (recipe.training_tier, recipe.reviewed_tier, recipe.into)):
        check_pattern(pattern, (folder / name for name in names), folder)
    if learn_from:
        pattern = recipe.settings.learn_from_tier or recipe.training_tier or "*"
        check_pattern(pattern, named_documents(learn_from), "learn_from")
    common = repr((VERSION, TABLE_VERSION, recipe, [digest_of(path) for path in named_documents(learn_from)]))

    inputs = {}
    for index, name in enumerate(names):
        progress(0, f"Checking document {index + 1} of {len(names)}")
        fingerprint = _fingerprint(folder / name, recipe.keypoints, common)
        if results.is_current(name, fingerprint):
            report.unchanged.append(name)
        elif results.is_edited(name):
            report.edited.append(name)
        else:
            inputs[name] = fingerprint
    results.create()

    batch = uuid4()
    jobs = [Job(folder / name, results.path / name, recipe, batch) for name in inputs]
    progress(0, f"0 of {len(jobs)} documents")
    for count, (job, result) in enumerate(run_jobs(process, jobs, workers, scheduler), 1):
        name = job.source.relative_to(folder)
        _store(results, name, inputs[name], result, report)
        progress(count / len(jobs), f"{count} of {len(jobs)} documents, {len(report.failed)} failed")
    report.tables = _write_tables(results, names, report)
    return report


def _documents(folder: Path, output: Path, report: BatchReport) -> list[Path]:
    if not folder.is_dir():
        raise StrokesError(f"{folder} is not a folder: name the folder that holds the documents.")
    if folder.is_relative_to(output):
        raise StrokesError(f"The output {output} holds the corpus itself: give the results their own folder.")
    paths = documents_in(folder, report.unreadable_folders.append)
    if any(path.is_relative_to(output) for path in paths):
        raise StrokesError(f"The output {output} holds documents of the corpus: choose a new folder.")
    return [path.relative_to(folder) for path in paths]


def _fingerprint(source: Path, keypoints: str, common: str) -> str:
    """Changes with the document, its videos and keypoints, the settings and what is learnt from."""
    files = []
    with suppress(StrokesError, OSError):
        document = Document.read_header(source)
        named = keypoints_like(source.parent / keypoints, document) if keypoints else ()
        for path in filter(None, (*(link.locate() for link in document.links), *named)):
            files.append((str(path), path.stat().st_size, path.stat().st_mtime_ns))
    return hashlib.sha256(ascii((common, digest_of(source), files)).encode()).hexdigest()


def _store(
    results: ResultsFolder, name: Path, inputs: str, result: DocumentResult | Failure, report: BatchReport
) -> None:
    if results.is_edited(name):
        report.edited.append(name)
        return
    if isinstance(result, Failure):
        result = DocumentResult([TierResult(problem=result.cause)], [], None)
    tiers = result.tiers
    report.warnings += [(name, tier.warnings) for tier in tiers if tier.warnings]
    if {tier.examples for tier in tiers} - {None} == {0}:
        report.without_examples.append(name)
    complete = not any(tier.problem for tier in tiers)
    try:
        if result.content:
            rows = [asdict(tier) for tier in tiers]
            results.write(name, result.content, inputs if complete else "", rows, result.strokes)
    except StrokesError as error:
        tiers, complete = [TierResult(problem=str(error))], False
    if complete:
        report.done.append(name)
    else:
        report.failed[name] = tiers


def _write_tables(results: ResultsFolder, names: list[Path], report: BatchReport) -> list[Path]:
    """Rows are read from the records one document at a time, so that memory does not grow."""
    edited = set(report.edited)

    def files() -> Iterator[list[Cell]]:
        for name in names:
            failed = [asdict(tier) for tier in report.failed.get(name, [])]
            for tier in failed or results.record(name).tiers or [{}]:
                status = "edited" if name in edited else "failed" if tier.get("problem") else "done"
                yield [name.as_posix(), status, *map(tier.get, _TIER_COLUMNS)]

    def strokes() -> Iterator[list[Cell]]:
        for name in names:
            if name not in report.failed or any(tier.result_tier for tier in report.failed[name]):
                yield from ([name.as_posix(), *row] for row in results.record(name).strokes)

    return [
        results.write_table("files", ["document", "status", *_TIER_COLUMNS], files()),
        results.write_table("strokes", ["document", "training_tier", *STROKE_COLUMNS], strokes()),
    ]
