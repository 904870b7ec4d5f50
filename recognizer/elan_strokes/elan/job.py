"""One run for ELAN: from the request, through the pipeline, to the files that ELAN loads."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import write_atomically
from elan_strokes.core.progress import Progress, part_of
from elan_strokes.elan.outputs import check_outputs, mark_fresh
from elan_strokes.elan.request import Request

if TYPE_CHECKING:
    from elan_strokes.pipeline.inputs import Inputs


def run(request: Request, progress: Progress, note: Callable[[str], None]) -> tuple[list[str], list[str]]:
    """Give the summary and the warnings. The libraries are loaded only when the request is in order."""
    request.check()
    settings = request.settings()
    check_outputs(request)
    files, outputs = request.paths("input"), request.paths("output")

    progress(0.02, "Loading")
    from elan_strokes.documents.recognizer_tiers import tiers_as_xml
    from elan_strokes.documents.stroke_table import curves_csv
    from elan_strokes.pipeline import detection as pipeline
    from elan_strokes.pipeline.inputs import load_inputs

    progress(0.04, "Reading the examples")
    training, reviewed = files.get("training_tier"), files.get("reviewed_tier")
    assert request.recording is not None
    inputs = load_inputs(
        request.recording,
        keypoints=files.get("keypoints"),
        training_tier=training,
        reviewed_tier=reviewed,
        apexes=files.get("apexes"),
        settings=settings,
    )
    if request.is_review:
        return _review(inputs, request, part_of(progress, 0.05, 0.98), note)
    found_at = 0.75 if "report" in outputs else 0.98
    detection = pipeline.run(inputs, part_of(progress, 0.05, found_at))
    summary, warnings = list(detection.summary), list(detection.warnings)

    if "report" in outputs:
        from elan_strokes.report.report_page import write_report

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


def _review(
    inputs: "Inputs", request: Request, progress: Progress, note: Callable[[str], None]
) -> tuple[list[str], list[str]]:
    import asyncio

    from elan_strokes.documents.recognizer_tiers import tiers_as_xml
    from elan_strokes.review.handover import Destination, summary
    from elan_strokes.review.running import open_browser, serve

    def on_address(address: str) -> None:
        note(f"If no page has opened, or you closed it, paste this into a web browser: {address}")
        open_browser(address)

    output = request.paths("output")["output_tier"]
    destination = Destination(
        "Hand to ELAN",
        "Go back to ELAN, answer Yes to load the tier, and save. You can close this page.",
        lambda detection, _: _deliver(output, tiers_as_xml(detection.tiers)),
    )
    return summary(asyncio.run(serve(inputs, destination, on_address, progress))), []


def _deliver(path: Path, content: bytes) -> None:
    write_atomically(path, content)
    mark_fresh(path)
