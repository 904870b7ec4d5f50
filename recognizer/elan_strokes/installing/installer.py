"""Putting the recognizer's few files into an ELAN, and taking them out."""

import errno
import json
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import DECLARATIONS, Settings
from elan_strokes.elan.descriptor import DESCRIPTOR, HELP_PAGE, POSIX_LAUNCHER, WINDOWS_LAUNCHER, descriptors
from elan_strokes.elan.pages import help_page
from elan_strokes.installing.launchers import posix_launcher, windows_launcher
from elan_strokes.installing.systems import check_was_opened

FOLDER = "elan-strokes"
_CHOICES = "choices.json"
_OWN_FILES = (*descriptors(Settings()), HELP_PAGE, POSIX_LAUNCHER, WINDOWS_LAUNCHER, _CHOICES)


@dataclass(frozen=True)
class Choices:
    """What an administrator chose. It is kept beside the descriptor, so that installing again keeps it."""

    defaults: dict[str, str] = field(default_factory=dict)
    shared_cache: str = ""

    def __post_init__(self) -> None:
        for name, value in self.defaults.items():
            if name not in DECLARATIONS:
                raise StrokesError(f"There is no setting '{name}': choose from {', '.join(DECLARATIONS)}.")
            if not all(word.isprintable() for word in value.split()):
                raise StrokesError(f"The default for {name} holds a control character: type it again.")
        self.settings()

    def settings(self) -> Settings:
        return Settings.from_text(self.defaults)

    def changed(self, defaults: Mapping[str, str], shared_cache: str | None) -> "Choices":
        """An empty value undoes a choice."""
        merged = Choices({**self.defaults, **defaults})
        kept = {name: value for name, value in merged.defaults.items() if value.strip()}
        return Choices(kept, self.shared_cache if shared_cache is None else shared_cache)


def is_installed(extensions: Path) -> bool:
    return os.path.isfile(extensions / FOLDER / DESCRIPTOR)  # noqa: PTH113 (False where we may not look)


def earlier_choices(extensions: Path, others: Iterable[Path] = ()) -> Choices:
    """The choices in this ELAN or, as after an upgrade, in the newest other one that has any."""
    for folder in (extensions, *sorted(others, reverse=True)):
        with suppress(OSError, ValueError, TypeError, AttributeError, StrokesError):
            return Choices(**json.loads((folder / FOLDER / _CHOICES).read_bytes()))
    return Choices()


def recognizer_files(choices: Choices) -> dict[str, bytes]:
    # Not resolved: a virtual environment's Python is a link to one that lacks our packages.
    python = sys.executable
    if sys.platform == "win32":
        launcher = {
            WINDOWS_LAUNCHER: windows_launcher(python, choices.shared_cache, str(Path.home())).encode()
        }
    else:
        processor = platform.machine() if sys.platform == "darwin" else ""
        launcher = {POSIX_LAUNCHER: os.fsencode(posix_launcher(python, choices.shared_cache, processor))}
    return {
        **launcher,
        _CHOICES: json.dumps(asdict(choices), indent=2).encode(),
        HELP_PAGE: help_page(choices.settings()).encode("ascii", "xmlcharrefreplace"),
        **{name: text.encode() for name, text in descriptors(choices.settings()).items()},
    }


def install(extensions: Path, choices: Choices) -> Path:
    check_was_opened(extensions)
    folder = extensions / FOLDER
    # Everyone who can start this ELAN must be able to read the files, whatever the installer's habits.
    mask = os.umask(0o022)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in recognizer_files(choices).items():
            if not (folder / name).is_file() or (folder / name).read_bytes() != content:
                # A new file, since a shell may be reading the old one.
                (folder / name).unlink(missing_ok=True)
                (folder / name).write_bytes(content)
    except OSError as error:
        raise _refused(extensions, error) from error
    finally:
        os.umask(mask)
    return folder


def uninstall(extensions: Path) -> bool:
    """Remove our files and no others, and say whether there were any."""
    folder = extensions / FOLDER
    try:
        if not any((folder / name).is_file() for name in (DESCRIPTOR, _CHOICES)):
            return False
        for name in _OWN_FILES:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise _refused(extensions, error) from error
    with suppress(OSError):
        folder.rmdir()
    return True


def _refused(extensions: Path, error: OSError) -> StrokesError:
    words = [sys.executable, "-m", "elan_strokes", *sys.argv[1:]]
    if not isinstance(error, PermissionError):
        mend = "check that this is ELAN's extensions folder, on a disk that can be written"
    elif sys.platform == "win32":
        mend = (
            f"in a Command Prompt started with 'Run as administrator', run {subprocess.list2cmdline(words)}"
        )
    elif sys.platform == "darwin" and error.errno == errno.EPERM:
        # This refusal holds for root too. A folder that is merely somebody else's gives EACCES.
        mend = "allow Terminal under System Settings > Privacy & Security > App Management, and install again"
    else:
        mend = f"run sudo {shlex.join(words)}"
    return StrokesError(f"Cannot write to {extensions} ({error.strerror}): {mend}")
