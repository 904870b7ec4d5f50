"""The scripts that ELAN runs. They name Python by its full path, since a desktop launch has no PATH."""

import shlex
from pathlib import PureWindowsPath

from elan_strokes.elan.channel import FAILED

SHARED_CACHE = "ELAN_STROKES_SHARED_CACHE"

# -E and -P keep another Python's variables, and files in the extension folder, out of the imports.
_ARGUMENTS = "-E -P -m elan_strokes.elan"
_PYTHON_IS_GONE = "PROGRESS: 0.01 Python was moved or removed: install elan-strokes again."


def posix_launcher(python: str, shared_cache: str, mac_processor: str = "") -> str:
    """An Intel ELAN would start a universal Python as Intel too, whatever its libraries were built for."""
    arch = f"/usr/bin/arch -{mac_processor} " if mac_processor else ""
    lines = [
        "#!/bin/sh",
        f"python={shlex.quote(python)}",
        'if [ ! -x "$python" ]; then',
        f'  echo "{_PYTHON_IS_GONE}"',
        f'  echo "{FAILED}"',
        "  exit 1",
        "fi",
        *([f"export {SHARED_CACHE}={shlex.quote(shared_cache)}"] if shared_cache else []),
        "# With exec, ELAN's Cancel reaches Python.",
        f'exec {arch}"$python" {_ARGUMENTS}',
    ]
    return "\n".join(lines) + "\n"


def windows_launcher(python: str, shared_cache: str, profile: str) -> str:
    """Inside quotes, and without delayed expansion, only % is special to cmd."""
    python, shared_cache, profile = (path.replace("%", "%%") for path in (python, shared_cache, profile))
    # chcp does nothing without a console. The usual accents, in the user's name, can do without it.
    spellings = [python]
    if PureWindowsPath(python).is_relative_to(profile):
        spellings.append(rf"%USERPROFILE%\{PureWindowsPath(python).relative_to(profile)}")
    lines = [
        "@echo off",
        "setlocal DisableDelayedExpansion",
        "rem The paths below are UTF-8. Without its own input, chcp would swallow ELAN's request.",
        r'"%SystemRoot%\System32\chcp.com" 65001 <nul >nul 2>nul',
        *([f'set "{SHARED_CACHE}={shared_cache}"'] if shared_cache else []),
    ]
    for number, spelling in enumerate(spellings, 1):
        lines += [
            f'if not exist "{spelling}" goto missing{number}',
            f'"{spelling}" {_ARGUMENTS}',
            "exit /b %errorlevel%",
            f":missing{number}",
        ]
    return "\r\n".join([*lines, f"echo {_PYTHON_IS_GONE}", f"echo {FAILED}", "exit /b 1", ""])
