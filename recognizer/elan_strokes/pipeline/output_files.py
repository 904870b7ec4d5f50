"""A run from files to files."""

from dataclasses import replace
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath, check_writable, write_atomically
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import Tier
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.stroke_table import STROKE_COLUMNS, curves_csv, stroke_row, write_table
from elan_strokes.pipeline.delivering import add_tiers, check_into
from elan_strokes.pipeline.detection import Detection, run
from elan_strokes.pipeline.inputs import load_inputs


def detect_file(
    source: AnyPath,
    *outputs: AnyPath,
    training_tier: str | None = None,
    reviewed_tier: str | None = None,
    video: AnyPath | None = None,
    settings: Settings = DEFAULTS,
    into: str | None = None,
    curves: AnyPath | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Detection:
    """Find the strokes for an ELAN document, a table of examples or a video, and write the outputs.

    An `.eaf` output is a copy of the document with the new tiers, and a `.csv` output is the stroke table.
    With `into`, the strokes go into that tier of the copy.
    """
    source, paths = Path(source), [Path(output) for output in outputs]
    curves_path = None if curves is None else Path(curves)
    _check_outputs(paths, curves_path, overwrite)
    if into and not (
        source.suffix.lower() == ".eaf" and any(path.suffix.lower() == ".eaf" for path in paths)
    ):
        raise StrokesError("--into fills a tier in a document's copy: start from an .eaf, and write one.")
    if into:
        check_into(Document.read(source), into)
    inputs = load_inputs(
        source,
        training_tier=training_tier,
        reviewed_tier=reviewed_tier,
        video=None if video is None else Path(video),
        settings=settings,
        progress=progress,
    )
    detection = run(inputs, progress)
    # Somebody may have saved a file of that name in the meantime.
    _check_outputs(paths, curves_path, overwrite)
    warnings = list(detection.recording.warnings)
    for path in paths:
        if path.suffix.lower() == ".csv":
            write_table(path, STROKE_COLUMNS, map(stroke_row, detection.strokes))
        else:
            document = _document_for(source, reviewed_tier, detection)
            for result in detection.results:
                warnings += add_tiers(
                    document, result.tiers, result.examples, result.subject, into, settings
                )[1]
            document.write(path)
    if curves_path:
        write_atomically(curves_path, curves_csv(detection.curves))
    return replace(detection, recording=replace(detection.recording, warnings=tuple(dict.fromkeys(warnings))))


def _check_outputs(outputs: list[Path], curves: Path | None, overwrite: bool) -> None:
    for path in outputs:
        if path.suffix.lower() not in (".eaf", ".csv"):
            raise StrokesError(f"The output {path} is of no known kind: end its name in .eaf or .csv.")
    if curves and (curves.suffix.lower() != ".csv" or curves.resolve() in map(Path.resolve, outputs)):
        raise StrokesError(f"The curves cannot go to {curves}: give them a .csv file of their own.")
    for path in filter(None, [*outputs, curves]):
        check_writable(path, overwrite=overwrite)


def _document_for(source: Path, reviewed_tier: str | None, detection: Detection) -> Document:
    if source.suffix.lower() == ".eaf":
        # Read afresh, to keep what was saved in ELAN during the run.
        document = Document.read(source)
        if not document.videos:
            document.link_video(detection.video, detection.offset.milliseconds)
    else:
        document = Document.new(detection.video, detection.offset.milliseconds)
        if reviewed_tier:
            document.add_tier(Tier(reviewed_tier, detection.reviewed))
    return document
