"""What Windows and macOS may hold against an installation."""

import importlib
import subprocess
import sys
from pathlib import Path

from elan_strokes.core.errors import StrokesError

_COMPILED = ("elan_strokes.video", "av", "cv2", "lxml.etree", "scipy.ndimage", "sklearn.svm")
_OPENED_BEFORE = 0x40
"""The bit that Gatekeeper sets in an app's quarantine flags once the user has let it open."""


def check_libraries() -> None:
    """pip installs a library without trying whether this computer can load it."""
    for name in _COMPILED:
        try:
            importlib.import_module(name)
        except (ImportError, OSError) as error:
            mend = "install elan-strokes again, with a Python from python.org"
            if sys.platform == "win32":  # opencv-python#185
                mend = (
                    "on Windows N add the Media Feature Pack under Settings > Optional features, on Windows "
                    "Server add the feature Media Foundation, and then install again"
                )
            raise StrokesError(f"A library does not load on this computer ({error}): {mend}.") from error


def check_was_opened(extensions: Path) -> None:
    """macOS calls a downloaded app damaged if files were added to it before it was first opened."""
    app = next((folder for folder in extensions.parents if folder.suffix == ".app"), None)
    if sys.platform == "darwin" and app:
        command = ["/usr/bin/xattr", "-p", "com.apple.quarantine", str(app)]
        flags = subprocess.run(command, capture_output=True).stdout.partition(b";")[0].strip()
        if flags and not int(flags, 16) & _OPENED_BEFORE:
            raise StrokesError(
                f"{app.name} was never opened, and macOS might call it damaged if the recognizer were added "
                "now: open ELAN once, quit it, and install again."
            )
