"""An offline bundle: the installer's scripts and every wheel, for another kind of computer than this."""

import email
import shutil
import stat
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import replacing


@dataclass(frozen=True)
class Target:
    """A platform as wheel names and as requirements' conditions call it."""

    tags: tuple[str, ...]
    sys_platform: str
    system: str
    machine: str
    double_click: str | None

    def markers(self, python: str) -> dict[str, str]:
        return {
            "sys_platform": self.sys_platform,
            "platform_system": self.system,
            "platform_machine": self.machine,
            "os_name": "nt" if self.system == "Windows" else "posix",
            "python_version": python,
            "python_full_version": f"{python}.0",
        }


# pip adds the older versions of macOS by itself, but not those of glibc.
_LINUX_TAGS = (*(f"manylinux_2_{minor}_x86_64" for minor in range(28, 16, -1)), "manylinux2014_x86_64")
TARGETS = {
    "windows": Target(("win_amd64",), "win32", "Windows", "AMD64", "install-windows.bat"),
    "macos-intel": Target(("macosx_12_0_x86_64",), "darwin", "Darwin", "x86_64", "install-macos.command"),
    "macos-arm": Target(("macosx_12_0_arm64",), "darwin", "Darwin", "arm64", "install-macos.command"),
    "linux": Target(_LINUX_TAGS, "linux", "Linux", "x86_64", None),
}


def find_source() -> Path:
    for folder in (Path(__file__).parents[3], Path.cwd()):
        if (folder / "install/install.py").is_file() and (folder / "recognizer/elan_strokes").is_dir():
            return folder
    raise StrokesError("A bundle is built from the project's source: run this in the folder with setup.cfg.")


def build_bundle(source: Path, target: Target, pythons: Sequence[str], extras: str, output: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        own = build_wheel(source, Path(temporary))
        bundle = Path(temporary, "bundle")
        for python in pythons:
            _download(f"{own}{extras}", target, python, bundle / "wheels" / python)
        for name in filter(None, ("install.py", "environment.py", target.double_click)):
            shutil.copyfile(source / "install" / name, bundle / name)
        for name in ("LICENSE", "docs/install.md", "docs/administrators.md", "docs/settings.md"):
            shutil.copyfile(source / name, bundle / Path(name).name)
        _zip(bundle, output)


def conditional_requirements(wheel: Path, markers: dict[str, str]) -> Iterator[Requirement]:
    """What the wheel needs only on some computers, and does where these markers hold."""
    with zipfile.ZipFile(wheel) as archive:
        name = next(n for n in archive.namelist() if n.endswith(".dist-info/METADATA") and n.count("/") == 1)
        lines = email.message_from_bytes(archive.read(name)).get_all("Requires-Dist", [])
    for requirement in map(Requirement, lines):
        marker, requirement.marker = requirement.marker, None
        if marker and marker.evaluate({**markers, "extra": ""}):
            yield requirement


def build_wheel(source: Path, scratch: Path) -> Path:
    """Built in a copy, since setuptools would take in files left from an earlier build."""
    copy = scratch / "source"
    leftovers = shutil.ignore_patterns("__pycache__", "*.egg-info")
    shutil.copytree(source / "recognizer", copy / "recognizer", ignore=leftovers)
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copyfile(source / name, copy / name)
    _pip("wheel", "--no-deps", f"--wheel-dir={scratch}", str(copy))
    return next(scratch.glob("*.whl"))


def _download(own: str, target: Target, python: str, folder: Path) -> None:
    """pip judges conditions such as "only on Windows" by this computer, so we add what the target needs."""
    options = [f"--python-version={python}", *(f"--platform={tag}" for tag in target.tags)]
    conditional: set[str] = set()
    while True:
        shutil.rmtree(folder, ignore_errors=True)
        _pip("download", "--only-binary=:all:", f"--dest={folder}", *options, own, *sorted(conditional))
        markers = target.markers(python)
        needed = {
            str(need) for wheel in folder.iterdir() for need in conditional_requirements(wheel, markers)
        }
        if needed <= conditional:
            return
        conditional |= needed


def _pip(*arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-input"]
    if subprocess.run([*command, *arguments]).returncode:
        raise StrokesError(
            "pip failed, for the reason above: check the internet connection, or name another --python."
        )


def _zip(folder: Path, output: Path) -> None:
    with replacing(output) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            # Set by hand, so that a bundle built on Windows can be double-clicked on a Mac.
            entry = zipfile.ZipInfo.from_file(path, f"{output.stem}/{path.relative_to(folder).as_posix()}")
            entry.create_system = 3
            entry.external_attr = (stat.S_IFREG | (0o755 if path.suffix == ".command" else 0o644)) << 16
            archive.writestr(entry, path.read_bytes())
