"""Making a Python environment that holds elan-strokes, with the standard library alone.

Run as a script, it exits with 0 if this Python will do. Old Pythons must get far enough to say no.
"""

import os
import platform
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent
WHEELS = HERE / "wheels"
"""In an offline bundle: a folder of wheels for each Python that it serves, such as wheels/3.12."""

MARK = "made-for-elan-strokes"
"""Only an environment with this file is ever emptied or removed."""

OLDEST_DARWIN = 21
"""That is macOS 12, the first for which PyAV has wheels. Some Pythons call every macOS since 11 "10.16"."""

WINDOWS = sys.platform == "win32"
PYTHON_VERSION = ".".join(map(str, sys.version_info[:2]))


def objection():
    """Why this Python will not do, or None."""
    if WHEELS.is_dir():
        served = sorted(folder.name for folder in WHEELS.glob("3.*"))
        if PYTHON_VERSION not in served:
            return f"This bundle is for Python {' or '.join(served)}, and this is {PYTHON_VERSION}."
    if sys.version_info < (3, 11):  # noqa: UP036
        return f"elan-strokes needs Python 3.11 or later, and this is {PYTHON_VERSION}."
    if sys.maxsize < 2**32:
        return "elan-strokes needs a 64-bit Python, and this one is 32-bit."
    return None


def require_python():
    if sys.platform == "darwin" and int(platform.release().split(".")[0]) < OLDEST_DARWIN:
        sys.exit("elan-strokes needs macOS 12 (Monterey) or later: update macOS, or use another computer.")
    if objection():
        sys.exit(
            f"{objection()} Get the right one from https://www.python.org/downloads/ and run this again."
        )


def program(environment, name):
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def is_ours(environment):
    return (environment / MARK).is_file()


def ensure(environment):
    """Make the environment, unless it works already."""
    # A bundle's wheels fit one version of Python.
    fits = (
        f"sys.version_info[:2] == {sys.version_info[:2]}"
        if WHEELS.is_dir()
        else "sys.version_info >= (3, 11)"
    )
    check = [program(environment, "python"), "-I", "-c", f"import pip, sys; assert {fits}"]
    with suppress(OSError):
        if subprocess.run(check, capture_output=True).returncode == 0:
            return
    environment.mkdir(parents=True, exist_ok=True)
    if any(environment.iterdir()) and not is_ours(environment):
        sys.exit(f"{environment} holds other files: move them away, and run this again.")
    print(f"Making a Python environment in {environment}", flush=True)
    try:
        made = subprocess.run([sys.executable, "-I", "-m", "venv", "--clear", environment]).returncode == 0
    finally:
        (environment / MARK).touch()
    if not made:
        sys.exit("Could not make a Python environment. On Debian and Ubuntu, install python3-venv first.")


def pip_install(environment, *arguments):
    # Only wheels: nobody here has a compiler, and older Macs then get the last OpenCV built for them.
    command = [program(environment, "python"), "-I", "-m", "pip", "install", "--only-binary=:all:"]
    quiet = ["--disable-pip-version-check", "--no-input", "--no-warn-script-location"]
    # A user's own pip settings may send packages somewhere other than the environment.
    if subprocess.run([*command, *quiet, *arguments], env={**os.environ, "PIP_USER": "0"}).returncode:
        advice = (
            "Check that the bundle was made for this kind of computer."
            if WHEELS.is_dir()
            else "Check the internet connection. If this Python is brand new, try the version before it."
        )
        sys.exit(f"Installing the libraries failed, for the reason above. {advice}")


if __name__ == "__main__":
    sys.exit(objection() is not None)
