"""Finding ELAN. Each copy reads recognizers from one folder inside itself, and from nowhere else."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from elan_strokes.core.errors import StrokesError

# Where ELAN's own files lie in an installation: macOS, Linux, Windows, and versions before 6.
_LAYOUTS = ("Contents/app", "lib/app", "app", "Contents/Java", ".")
_PROGRAM = re.compile(r"elan[-_.\d]*\.jar", re.IGNORECASE)
_OWN_FOLDER = re.compile(
    r"^[ \t]*(?:java-options=-D)?app\.extensions\.dir[ \t]*[=:][ \t]*(\S.*?)\s*$", re.MULTILINE
)


def extension_dirs(given: Iterable[Path]) -> list[Path]:
    """The given folders, where ELAN's own folder stands for its extensions, or else every ELAN's."""
    folders = (folder.expanduser().absolute() for folder in given)
    return [extensions_dir_of(folder) or folder for folder in folders] or find_extension_dirs()


def required_extension_dirs(given: Iterable[Path]) -> list[Path]:
    if folders := extension_dirs(given):
        return folders
    raise StrokesError(
        "No ELAN was found: install ELAN first, or add --extensions-dir with the folder that ELAN is in."
    )


def find_extension_dirs(system: str = sys.platform) -> list[Path]:
    """The extensions folder of every ELAN in the places where installers and people put it."""
    found = (extensions_dir_of(folder) for folder in candidates(system))
    return sorted({Path(os.path.realpath(folder)) for folder in found if folder})


def extensions_dir_of(installation: Path) -> Path | None:
    """The folder that the ELAN installed here reads, or None if this is no ELAN."""
    for layout in _LAYOUTS:
        app = installation / layout
        with suppress(OSError):
            jars = (_PROGRAM.fullmatch(path.name) for path in _children(app))
            if (app / "extensions").is_dir() or any(jars):
                return _configured(app) or app / "extensions"
    return None


def _configured(app: Path) -> Path | None:
    for file in (app / "elan.properties", *app.glob("*.cfg")):
        with suppress(OSError, UnicodeError):
            if file.suffix == ".cfg":
                setting = _OWN_FOLDER.search(file.read_text(encoding="utf-8"))
            else:
                # Java's escapes in a properties file are Python's, but for \: and the like.
                text = re.sub(rb"\\(\\)|\\(?=[:= #!])", rb"\1\1", file.read_bytes())
                setting = _OWN_FOLDER.search(text.decode("unicode_escape"))
            if setting and "\0" not in setting[1]:
                return app / setting[1].replace("$APPDIR", str(app))
    return None


def candidates(system: str) -> Iterator[Path]:
    for place in _places(system):
        for folder in filter(_is_named_elan, _children(place)):
            yield folder
            yield from filter(_is_named_elan, _children(folder))
    if system == "darwin":
        # People sort their applications into folders.
        for applications in (Path("/Applications"), Path.home() / "Applications"):
            for folder in _children(applications):
                yield from filter(_is_named_elan, _children(folder))
    for name in ("elan", "ELAN"):
        if program := shutil.which(name):
            yield from Path(program).resolve().parents[:2]
    yield from _registered()


def _places(system: str) -> list[Path]:
    home = Path.home()
    places = [home, home / "Desktop", home / "Downloads", home / "Applications"]
    if system == "darwin":
        return [*places, Path("/Applications")]
    if system == "win32":
        local = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local")
        names = ("PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432")
        shared = [Path(os.environ[name]) for name in names if os.environ.get(name)]
        return [*places, local, local / "Programs", *shared, Path(home.anchor)]
    shared = [Path(name) for name in ("/opt", "/usr/local", "/usr/local/share", "/usr/share", "/usr/lib")]
    return [*places, home / "opt", home / ".local/share", home / ".local/opt", *shared]


def _registered() -> Iterator[Path]:
    """Where Windows says that an ELAN was installed, which covers folders of the user's choosing."""
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with (
                suppress(OSError),
                winreg.OpenKey(hive, r"Software\Microsoft\Windows\CurrentVersion\Uninstall") as programs,
            ):
                for index in range(winreg.QueryInfoKey(programs)[0]):
                    with suppress(OSError), winreg.OpenKey(programs, winreg.EnumKey(programs, index)) as key:
                        name, _ = winreg.QueryValueEx(key, "DisplayName")
                        folder, _ = winreg.QueryValueEx(key, "InstallLocation")
                        if folder and str(name).upper().startswith("ELAN"):
                            yield Path(folder)
    yield from ()


def _is_named_elan(path: Path) -> bool:
    return path.name.lower().startswith("elan")


def _children(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []
