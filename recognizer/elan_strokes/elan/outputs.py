"""The paths that ELAN gives us to write to. They come from a text field, and may name anything."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import check_writable, same_file
from elan_strokes.elan.panels import FILES
from elan_strokes.elan.request import Request

# ELAN reuses the paths, so an earlier result must be replaced without asking. Nothing else may be.
_EARLIER_RESULT = {
    "output_tier": rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<TIERS?[\s/>]",
    "curves": rb"[^\n]*;stroke_probability;",
    "report": rb"(?is)\s*<!doctype html.*elan-strokes",
}
_ENOUGH_TO_TELL = 1 << 16


def check_outputs(request: Request) -> None:
    """Refuse outputs that cannot be written, or only at the cost of somebody's file."""
    taken = request.paths("input")
    for name, path in request.paths("output").items():
        mend = f"clear '{FILES[name].label}', or choose a file with the button beside it"
        if not path.is_absolute():
            raise StrokesError(f"The output {path} names no folder: {mend}.")
        try:
            for other, other_path in taken.items():
                if same_file(path, other_path):
                    raise StrokesError(f"The output {path.name} is also given as {other}: {mend}.")
            if not path.parent.is_dir():
                raise StrokesError(f"The folder of the output is missing ({path.parent}): {mend}.")
            check_writable(path, overwrite=True)
            if path.exists() and not _may_replace(name, path):
                raise StrokesError(f"The output {path.name} exists and is not an earlier result: {mend}.")
        except OSError as error:
            raise StrokesError(f"Cannot use the output {path.name} ({error.strerror}): {mend}.") from error
        taken[name] = path


def mark_fresh(path: Path) -> None:
    """ELAN ignores a file that looks older than the run, as it does on a server whose clock is behind."""
    now = time.time()
    with suppress(OSError):
        os.utime(path, (now, now))


def remove_empty_outputs(request: Request) -> None:
    """After a failure, ELAN would offer to load the empty file that it made, and then fail to parse it."""
    inputs = request.paths("input").values()
    for path in request.paths("output").values():
        with suppress(OSError):
            if path.is_file() and not path.stat().st_size and not any(same_file(path, p) for p in inputs):
                path.unlink()


def _may_replace(name: str, path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_ENOUGH_TO_TELL)
    return not head or bool(re.match(_EARLIER_RESULT[name], head))
