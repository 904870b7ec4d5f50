"""One table from corrected documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath, check_writable
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.corpus.cluster import run_jobs
from elan_strokes.corpus.finished_work import DocumentQuery, DocumentRows, Query, rows_of
from elan_strokes.corpus.workers import Failure
from elan_strokes.documents.folders import check_pattern, documents_in
from elan_strokes.documents.related_tiers import apex_headings
from elan_strokes.documents.stroke_table import STROKE_COLUMNS, Cell, write_table, write_workbook

_WRITERS = {".csv": write_table, ".xlsx": write_workbook}


@dataclass(frozen=True)
class StrokeTable:
    """Each row has every column, so `pandas.DataFrame(table.rows)` is the table."""

    columns: list[str]
    rows: list[dict[str, Cell]]
    warnings: list[str]
    problems: list[str]
    """Why rows or measures are missing."""


def make_table(
    sources: AnyPath | Sequence[AnyPath],
    *outputs: AnyPath,
    tier: str,
    reviewed_tier: str = "",
    at_apex: str | Sequence[str] = (),
    apexes: str = "",
    video: str = "",
    keypoints: str = "",
    settings: Settings = DEFAULTS,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> StrokeTable:
    """Measure the strokes on the tiers of documents, or of folders of them, as `elan-strokes table` does."""
    given = [Path(each) for each in sources] if isinstance(sources, list | tuple) else [Path(str(sources))]
    named = (at_apex,) if isinstance(at_apex, str) else tuple(dict.fromkeys(at_apex))
    paths, warnings = [Path(output) for output in outputs], []
    problems: list[str] = []
    _check_outputs(paths, overwrite)
    last = [heading for pattern in named for heading in apex_headings(pattern)]
    if len({*last, *STROKE_COLUMNS}) < len(last) + len(STROKE_COLUMNS):
        raise StrokesError(f"The tiers {', '.join(named)} would give columns a name twice: leave one out.")
    names = _documents(given, problems)
    for pattern in filter(None, (tier, reviewed_tier, apexes, *named)):
        check_pattern(pattern, iter(names), ", ".join(map(str, given)))
    if not tier:
        raise StrokesError("No tier was named: give the one with the strokes as --tier.")

    query = Query(tier, reviewed_tier, named, apexes, video, keypoints, settings)
    results = dict(_run([DocumentQuery(path, query) for path in names], workers, scheduler, progress))
    rows: list[dict[str, Cell]] = []
    for path, name in names.items():
        result = results[DocumentQuery(path, query)]
        found = DocumentRows(problems=[result.cause]) if isinstance(result, Failure) else result
        rows += ({"document": name, **row} for row in found.rows)
        warnings += [f"{name}: {warning}" for warning in dict.fromkeys(found.warnings)]
        problems += [f"{name}: {problem}" for problem in found.problems]
    if problems and not rows:
        raise StrokesError(problems[0])

    first = ["document", *STROKE_COLUMNS]
    columns = [*first, *sorted({heading for row in rows for heading in row}.difference(first, last)), *last]
    table = StrokeTable(columns, [{c: row.get(c) for c in columns} for row in rows], warnings, problems)
    # Somebody may have saved a file of that name in the meantime.
    _check_outputs(paths, overwrite)
    for path in paths:
        _WRITERS[path.suffix.lower()](path, columns, (list(row.values()) for row in table.rows))
    return table


def _check_outputs(paths: list[Path], overwrite: bool) -> None:
    for path in paths:
        if path.suffix.lower() not in _WRITERS:
            raise StrokesError(f"The output {path} is of no known kind: end its name in .csv or .xlsx.")
        check_writable(path, overwrite=overwrite)


def _documents(given: list[Path], problems: list[str]) -> dict[Path, str]:
    """Each once, with its name: its path below the one folder or beside the one file, or else as given."""
    names: dict[Path, str] = {}
    for source in given:
        if not source.exists():
            raise StrokesError(f"{source} does not exist: check the name and the folder.")
        for path in documents_in(source, problems.append) if source.is_dir() else [source]:
            name = path.relative_to(source if source.is_dir() else source.parent) if len(given) == 1 else path
            names.setdefault(path.resolve(), name.as_posix())
    return names


def _run(
    requests: list[DocumentQuery], workers: int | None, scheduler: str | None, progress: Progress
) -> Iterator[tuple[DocumentQuery, DocumentRows | Failure]]:
    if len(requests) == 1 and not scheduler:
        yield requests[0], rows_of(requests[0], progress)
        return
    progress(0, f"0 of {len(requests)} documents")
    for count, result in enumerate(run_jobs(rows_of, requests, workers, scheduler), 1):
        progress(count / len(requests), f"{count} of {len(requests)} documents")
        yield result
