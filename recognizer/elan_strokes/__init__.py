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
]

# These load the numeric libraries, which `--help` and ELAN's first progress line cannot wait for.
_SLOW = {"detect": "pipeline", "detect_file": "project"}


def __getattr__(name: str) -> Any:
    if name not in _SLOW:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_SLOW[name]}"), name)
