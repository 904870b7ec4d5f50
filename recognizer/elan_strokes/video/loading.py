"""Loading PyAV and OpenCV without a false alarm.

On a Mac each brings its own FFmpeg, and the system warns of "mysterious crashes" when the second is loaded.
The classes that they share capture from cameras and microphones, which we never do.
"""

import importlib
import os
import sys
from pathlib import Path

_STDERR = 2


def load_libraries() -> None:
    """A package that imports both itself must import `elan_strokes.video` first."""
    if sys.platform == "darwin":
        import_quietly("av", "cv2")


def import_quietly(*names: str) -> None:
    """The warning does not pass through Python, so the file descriptor itself is diverted."""
    with Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(_STDERR), "wb") as original:
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            for name in names:
                importlib.import_module(name)
        finally:
            os.dup2(original.fileno(), _STDERR)
