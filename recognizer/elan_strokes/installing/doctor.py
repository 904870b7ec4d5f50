"""Checking an installed recognizer by running it as ELAN would."""

import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

from elan_strokes.core.errors import StrokesError
from elan_strokes.elan.channel import DONE
from elan_strokes.elan.descriptor import DESCRIPTOR, descriptors
from elan_strokes.installing.installer import FOLDER, earlier_choices, is_installed

_EXAMPLES = 3
_TIMEOUT_SECONDS = 600
_SIZE = (320, 240)


def examine(extensions: Path) -> str:
    """Say what works in this ELAN, or raise a StrokesError that says what does not."""
    if not is_installed(extensions):
        raise StrokesError(
            "The recognizer is not installed in this ELAN, as happens after every upgrade of ELAN: "
            "run elan-strokes install."
        )
    folder = extensions / FOLDER
    for copy in _other_copies(extensions):
        raise StrokesError(f"ELAN may load the second copy of the recognizer in {copy}: remove that one.")
    choices = earlier_choices(extensions)
    try:
        if any(
            not (folder / name).is_file() or (folder / name).read_bytes() != text.encode()
            for name, text in descriptors(choices.settings()).items()
        ):
            raise StrokesError("The panel is another version's, or was edited: run elan-strokes install.")
    except OSError as error:
        raise StrokesError(f"Cannot read {folder} ({error.strerror}): run elan-strokes install.") from error
    proposals = _trial_run(folder)
    if choices.shared_cache and not os.access(choices.shared_cache, os.R_OK | os.X_OK):
        raise StrokesError(
            f"The recognizer works, but cannot read the shared cache {choices.shared_cache}: "
            "connect its drive, or name another with elan-strokes install --shared-cache."
        )
    return f"Started as ELAN starts it, the recognizer proposed {proposals} strokes in a drawn video."


def _other_copies(extensions: Path) -> Iterator[Path]:
    """ELAN also lists descriptors in archives, and keeps only one of each name."""
    for path in extensions.iterdir():
        with suppress(OSError, zipfile.BadZipFile):
            if path.suffix.lower() in (".zip", ".jar"):
                with zipfile.ZipFile(path) as archive:
                    if any(name.endswith(DESCRIPTOR) for name in archive.namelist()):
                        yield path
            elif path.name != FOLDER and (path / DESCRIPTOR).is_file():
                yield path


def _trial_run(folder: Path) -> int:
    from elan_strokes.documents.recognizer_tiers import read_tier

    recognizer = ElementTree.parse(folder / DESCRIPTOR).find(".//{*}recognizer")
    assert recognizer is not None
    command = recognizer.attrib[{"win32": "runWin", "darwin": "runMac"}.get(sys.platform, "runLinux")]
    with _trial_project() as files:
        request = ElementTree.Element("PARAM")
        for name, path in files.items():
            ElementTree.SubElement(request, "param", name=name).text = str(path)
        try:
            run = subprocess.run(
                command.split(),
                cwd=folder,
                env={**_desktop_environment(), "ELAN_STROKES_CACHE": str(files["video"].parent / "cache")},
                input=ElementTree.tostring(request, encoding="utf-8"),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise StrokesError(f"The launcher did not run ({error}): run elan-strokes install.") from error
        lines = run.stdout.decode("ascii", "replace").splitlines()
        if DONE not in lines:
            said = "\n".join(f"    {line}" for line in lines[-25:] if line)
            raise StrokesError(f"The trial run failed: install elan-strokes again. It ended with:\n{said}")
        proposals = len(read_tier(files["output_tier"])) - _EXAMPLES
    if proposals < 1:
        raise StrokesError("The trial run found no stroke in a drawn video: install elan-strokes again.")
    return proposals


@contextmanager
def _trial_project() -> Iterator[dict[str, Path]]:
    from elan_strokes.core.timeline import Tier
    from elan_strokes.demo.figure import Scene, write_video
    from elan_strokes.documents.recognizer_tiers import tiers_as_xml

    scene = Scene(duration_ms=18_000)
    with tempfile.TemporaryDirectory(prefix="elan-strokes-", ignore_cleanup_errors=True) as name:
        # Deep enough that the search for documents near the video stays in here.
        project = Path(name, "trial", "run", "project")
        project.mkdir(parents=True)
        examples = project / "examples.xml"
        examples.write_bytes(tiers_as_xml([Tier("examples", tuple(scene.strokes()[:_EXAMPLES]))]))
        video = write_video(scene, project / "figure.mp4", size=_SIZE)
        yield {"video": video, "training_tier": examples, "output_tier": project / "result.xml"}


def _desktop_environment() -> dict[str, str]:
    """Started from the desktop, ELAN has none of what a shell's start-up files set."""
    if sys.platform == "win32":
        return {**os.environ, "PATH": os.path.expandvars(r"%SystemRoot%\System32")}
    kept = {name: os.environ[name] for name in ("HOME", "USER", "TMPDIR") if name in os.environ}
    return {**kept, "PATH": "/usr/bin:/bin"}
