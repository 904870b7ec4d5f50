"""Learn gesture strokes from a few examples in a video, and propose the rest. See docs/api.md."""

import importlib
from typing import TYPE_CHECKING, Any

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.results import Quality, Stroke
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Span, Tier
from elan_strokes.core.version import VERSION as __version__

if TYPE_CHECKING:
    from elan_strokes.corpus.tabulating import make_table
    from elan_strokes.evaluation.evaluating import evaluate
    from elan_strokes.pipeline.detection import Detection, detect
    from elan_strokes.pipeline.output_files import detect_file
    from elan_strokes.report.overlay import write_overlay
    from elan_strokes.report.preview import write_preview
    from elan_strokes.report.report_page import write_report

__all__ = [
    "Detection",
    "Quality",
    "Settings",
    "Span",
    "Stroke",
    "StrokesError",
    "Tier",
    "__version__",
    "detect",
    "detect_file",
    "evaluate",
    "make_table",
    "write_overlay",
    "write_preview",
    "write_report",
]

# These load the numeric libraries, which `--help` and ELAN's first progress line cannot wait for.
_SLOW = {
    "Detection": "pipeline.detection",
    "detect": "pipeline.detection",
    "detect_file": "pipeline.output_files",
    "evaluate": "evaluation.evaluating",
    "make_table": "corpus.tabulating",
    "write_overlay": "report.overlay",
    "write_preview": "report.preview",
    "write_report": "report.report_page",
}


def __getattr__(name: str) -> Any:
    if name not in _SLOW:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_SLOW[name]}"), name)
