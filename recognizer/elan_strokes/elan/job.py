"""One run for ELAN: from the request, through the pipeline, to the files that ELAN loads."""

from pathlib import Path

from elan_strokes.elan.outputs import check_outputs, mark_fresh
from elan_strokes.elan.request import Request
from elan_strokes.errors import StrokesError
from elan_strokes.files import write_atomically
from elan_strokes.progress import Progress, part_of


def run(request: Request, progress: Progress) -> tuple[list[str], list[str]]:
    """Give the summary and the warnings. Each library is loaded only when all before it is in order."""
    request.check()
    settings = request.settings()
    check_outputs(request)
    inputs, outputs = request.paths("input"), request.paths("output")

    progress(0.02, "Reading the examples")
    from elan_strokes.documents.offsets import find_offset
    from elan_strokes.documents.results import curves_csv
    from elan_strokes.elan.tiers import read_tier, tiers_as_xml
    from elan_strokes.video.source import open_video

    annotations, reviewed = (
        read_tier(inputs[name]) if name in inputs else [] for name in ("training_tier", "reviewed_tier")
    )
    open_video(inputs["video"])

    progress(0.03, "Looking for the media offset")
    linked = find_offset(inputs["video"], annotations, typed=settings.media_offset)

    progress(0.04, "Loading")
    from elan_strokes.pipeline import detect

    found_at = 0.75 if "report" in outputs else 0.98
    detection = detect(
        inputs["video"],
        annotations,
        reviewed=reviewed,
        settings=settings,
        linked=linked,
        progress=part_of(progress, 0.05, found_at),
    )
    summary, warnings = list(detection.summary), list(detection.warnings)

    if "report" in outputs:
        from elan_strokes.report.page import write_report

        try:
            write_report(detection, outputs["report"], part_of(progress, found_at, 0.98), overwrite=True)
            summary.append(f"The report is in {outputs['report']}: open it in a web browser.")
        except StrokesError as error:
            warnings.append(f"No report was written. {error}")

    # The tier comes last, so that ELAN finds no fresh one after a failure or a Cancel.
    progress(0.99, "Writing the new tier")
    if "curves" in outputs:
        _deliver(outputs["curves"], curves_csv(detection.curves))
    _deliver(outputs["output_tier"], tiers_as_xml(detection.tiers))
    return summary, warnings


def _deliver(path: Path, content: bytes) -> None:
    write_atomically(path, content)
    mark_fresh(path)
