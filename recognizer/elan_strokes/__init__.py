"""Learn gesture strokes from a few examples in a video, and propose the rest. See docs/api.md."""

import importlib
from typing import TYPE_CHECKING, Any

from elan_strokes.errors import StrokesError
from elan_strokes.results import Detection, Quality, Stroke
from elan_strokes.settings import Settings
from elan_strokes.timeline import Span, Tier
from elan_strokes.version import VERSION as __version__

if TYPE_CHECKING:
    from elan_strokes.pipeline import detect
    from elan_strokes.project import detect_file
    from elan_strokes.report.overlay import write_overlay
    from elan_strokes.report.page import write_report
    from elan_strokes.report.preview import write_preview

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
    "write_overlay",
    "write_preview",
    "write_report",
]

# These load the numeric libraries, which `--help` and ELAN's first progress line cannot wait for.
_SLOW = {
    "detect": "pipeline",
    "detect_file": "project",
    "write_overlay": "report.overlay",
    "write_preview": "report.preview",
    "write_report": "report.page",
}


def __getattr__(name: str) -> Any:
    if name not in _SLOW:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_SLOW[name]}"), name)
