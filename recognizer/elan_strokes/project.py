"""Runs that start from files: an ELAN document, a table of examples, or just a video."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from elan_strokes import pipeline
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.media import MediaLink
from elan_strokes.documents.offsets import find_offset
from elan_strokes.documents.results import STROKE_COLUMNS, curves_csv, stroke_row, write_table
from elan_strokes.documents.sources import is_annotation_file, read_source
from elan_strokes.documents.videos import choose_video, named_video
from elan_strokes.errors import StrokesError
from elan_strokes.examples import read_examples
from elan_strokes.files import check_writable, write_atomically
from elan_strokes.progress import Progress, silent
from elan_strokes.results import Detection, MediaOffset
from elan_strokes.settings import Settings
from elan_strokes.timeline import Span, Tier, union

AnyPath = str | PathLike[str]

_DEFAULTS = Settings()


@dataclass(frozen=True)
class Inputs:
    """All that a run needs."""

    video: Path
    annotations: Sequence[Span]
    reviewed: Sequence[Span]
    linked: MediaOffset | None
    settings: Settings

    def detect(self, progress: Progress = silent, taken_names: Sequence[str] = ()) -> Detection:
        return pipeline.detect(
            self.video,
            self.annotations,
            reviewed=self.reviewed,
            settings=self.settings,
            linked=self.linked,
            taken_names=taken_names,
            progress=progress,
        )


def detect_file(
    source: AnyPath,
    *outputs: AnyPath,
    training_tier: str | None = None,
    reviewed_tier: str | None = None,
    video: AnyPath | None = None,
    settings: Settings = _DEFAULTS,
    curves: AnyPath | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Detection:
    """Find the strokes for an ELAN document, a table of examples or a video, and write the outputs.

    An `.eaf` output is a copy of the document with the new tiers, and a `.csv` output is the stroke table.
    """
    source, paths = Path(source), [Path(output) for output in outputs]
    curves_path = None if curves is None else Path(curves)
    _check_outputs(paths, curves_path, overwrite)
    inputs = load_inputs(
        source,
        training_tier=training_tier,
        reviewed_tier=reviewed_tier,
        video=None if video is None else Path(video),
        settings=settings,
        progress=progress,
    )
    is_copied = _is_eaf(source) and any(map(_is_eaf, paths))
    detection = inputs.detect(progress, Document.read(source).tier_names if is_copied else ())
    # Somebody may have saved a file of that name in the meantime.
    _check_outputs(paths, curves_path, overwrite)
    for path in paths:
        if path.suffix.lower() == ".csv":
            write_table(path, STROKE_COLUMNS, map(stroke_row, detection.strokes))
        else:
            _with_results(source, inputs, reviewed_tier, detection).write(path)
    if curves_path:
        write_atomically(curves_path, curves_csv(detection.curves))
    return detection


def load_inputs(
    source: Path,
    *,
    training_tier: str | None = None,
    reviewed_tier: str | None = None,
    video: Path | None = None,
    settings: Settings = _DEFAULTS,
    progress: Progress = silent,
) -> Inputs:
    """Read the tiers, and find the video and its offset. Choosing among several videos tracks them all."""
    if not is_annotation_file(source):
        if training_tier or reviewed_tier or video:
            raise StrokesError(
                f"{source.name} is neither an ELAN document nor a table, so it has no tiers and links no "
                "video: give an .eaf, .csv or .txt file, or a video alone."
            )
        return Inputs(source, (), (), find_offset(source, typed=settings.media_offset), settings)
    file = read_source(source)
    is_document = isinstance(file, Document)
    annotations = [] if is_document and not training_tier else file.annotations(training_tier or "")
    reviewed = file.annotations(reviewed_tier) if reviewed_tier else []
    if training_tier and settings.learn_from and not settings.learn_from_tier:
        settings = replace(settings, learn_from_tier=training_tier)
    if is_document or file.videos:
        return linked_inputs(source, file.videos, annotations, reviewed, video, settings, progress)
    if video is None:
        raise StrokesError(f"The table {source.name} names no video: give it with --video.")
    return Inputs(
        video, annotations, reviewed, find_offset(video, annotations, settings.media_offset), settings
    )


def linked_inputs(
    source: Path,
    links: Sequence[MediaLink],
    annotations: Sequence[Span],
    reviewed: Sequence[Span],
    video: Path | None,
    settings: Settings,
    progress: Progress = silent,
) -> Inputs:
    """Inputs with the named video, or else the right one of those that `source` links."""
    examples = read_examples(annotations, reviewed, settings.stroke_labels)

    def fit(candidate: Path, _: Sequence[Span], offset_ms: int) -> float:
        offset_ms = offset_ms if settings.media_offset is None else settings.media_offset
        step = f"Trying the examples on {candidate.name}"
        return pipeline.fit_of_examples(
            candidate,
            examples.kept,
            settings,
            offset_ms,
            lambda share, _: progress(0, f"{step}: {share:.0%}"),
        )

    if video is None:
        video, linked = choose_video(source, links, examples.strokes, fit)
    else:
        video, linked = named_video(source, links, video)
    return Inputs(video, annotations, reviewed, linked, settings)


def _is_eaf(path: Path) -> bool:
    return path.suffix.lower() == ".eaf"


def _check_outputs(outputs: list[Path], curves: Path | None, overwrite: bool) -> None:
    for path in outputs:
        if path.suffix.lower() not in (".eaf", ".csv"):
            raise StrokesError(f"The output {path} is of no known kind: end its name in .eaf or .csv.")
    if curves and (curves.suffix.lower() != ".csv" or curves.resolve() in map(Path.resolve, outputs)):
        raise StrokesError(f"The curves cannot go to {curves}: give them a .csv file of their own.")
    for path in filter(None, [*outputs, curves]):
        check_writable(path, overwrite=overwrite)


def _with_results(source: Path, inputs: Inputs, reviewed_tier: str | None, detection: Detection) -> Document:
    if _is_eaf(source):
        # Read afresh, to keep what was saved in ELAN during the run.
        document = Document.read(source)
        if not document.videos:
            document.link_video(inputs.video, detection.offset.milliseconds)
    else:
        document = Document.new(inputs.video, detection.offset.milliseconds)
        if reviewed_tier:
            document.add_tier(Tier(reviewed_tier, tuple(union(inputs.reviewed))))
    for tier in detection.tiers:
        document.add_tier(tier)
    return document
