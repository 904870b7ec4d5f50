"""Making a Python environment that holds elan-strokes, with the standard library alone.

Run as a script, it exits with 0 if this Python will do. Old Pythons must get far enough to say no.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent
WHEELS = HERE / "wheels"
"""In an offline bundle: a folder of wheels for each Python that it serves, such as wheels/3.12."""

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
    if objection():
        sys.exit(
            f"{objection()} Get the right one from https://www.python.org/downloads/ and run this again."
        )


def program(environment, name):
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def ensure(environment):
    """Make the environment unless it works already, and say whether it is new."""
    python = program(environment, "python")
    check = f"import pip, sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    try:
        if subprocess.run([python, "-I", "-c", check], capture_output=True).returncode == 0:
            return False
    except OSError:
        pass
    if environment.is_dir() and any(environment.iterdir()) and not (environment / "pyvenv.cfg").is_file():
        sys.exit(f"{environment} holds other files: move them away, or choose another folder.")
    print(f"Making a Python environment in {environment}", flush=True)
    if subprocess.run([sys.executable, "-I", "-m", "venv", "--clear", environment]).returncode:
        sys.exit(
            f"Could not make a Python environment in {environment}. Check that you may write there. "
            "On Debian and Ubuntu, install the package python3-venv."
        )
    return True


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
