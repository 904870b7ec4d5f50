"""The scripts in install/, what a wheel carries, and the offline bundle. Nothing here uses a network."""

import configparser
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from elan_strokes.cli.main import main
from elan_strokes.cli.setup_commands import PLATFORMS
from elan_strokes.installing import bundle

PROJECT = Path(__file__).parents[2]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh, links and file modes")


def make_wheel(folder, name, requires=(), tag="py3-none-any", files=None):
    path = folder / f"{name}-1-{tag}.whl"
    needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(
            f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n{needs}"
        )
        wheel.writestr(
            f"{name}-1.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"
        )
        wheel.writestr(f"{name}-1.dist-info/RECORD", "")
        for file, text in (files or {}).items():
            wheel.writestr(file, text)
    return path


@pytest.fixture
def small_project(tmp_path, monkeypatch):
    """A wheel that only echoes its arguments stands for ours, and a folder for the package index."""
    index = tmp_path / "index"
    index.mkdir()
    make_wheel(index, "portable", ['paint; platform_system == "Windows"', 'unwanted; extra == "all"'])
    make_wheel(index, "paint", tag="py3-none-win_amd64")
    files = {
        "elan_strokes/__init__.py": "import sys\ndef main(): print('ran', *sys.argv[1:])",
        "elan_strokes/__main__.py": "from . import main; main()",
        "elan_strokes-1.dist-info/entry_points.txt": "[console_scripts]\nelan-strokes = elan_strokes:main",
    }
    own = make_wheel(tmp_path, "elan_strokes", ["portable"], files=files)
    monkeypatch.setattr(bundle, "build_wheel", lambda source, scratch: own)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", index.as_uri())


def build(platform, path):
    result = CliRunner().invoke(main, ["bundle", "--platform", platform, "-o", str(path)])
    assert result.exit_code == 0, result.output
    return zipfile.ZipFile(path)


def script(path, *arguments, home):
    return subprocess.run(
        [sys.executable, path, *arguments],
        env={**os.environ, "HOME": str(home)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def test_a_wheel_carries_every_file_of_the_package():
    setup = configparser.ConfigParser()
    setup.read(PROJECT / "setup.cfg")
    patterns = setup["options.package_data"]["*"].replace(",", " ").split()
    package = PROJECT / "recognizer/elan_strokes"
    packages = [file.parent for file in package.rglob("__init__.py")]
    carried = {
        file for folder in packages for pattern in ("*.py", *patterns) for file in folder.glob(pattern)
    }
    files = {file for file in package.rglob("[!.]*") if file.is_file() and "__pycache__" not in file.parts}
    assert package / "elan/help.html.j2" in files
    assert files - carried == set()


def test_every_platform_on_offer_can_be_built():
    assert tuple(bundle.TARGETS) == PLATFORMS


@pytest.mark.usefixtures("small_project")
def test_a_bundle_for_windows_has_what_only_windows_needs(tmp_path):
    with build("windows", tmp_path / "b.zip") as archive:
        wheels = {name.split("/")[-1].split("-")[0] for name in archive.namelist() if name.endswith(".whl")}
        assert wheels == {"elan_strokes", "portable", "paint"}
        launcher = archive.read("b/install-windows.bat")
    assert launcher.count(b"\n") == launcher.count(b"\r\n")


@posix_only
@pytest.mark.usefixtures("small_project")
def test_a_bundle_installs_by_double_click_and_uninstalls(tmp_path):
    with build("macos-arm", tmp_path / "b.zip") as archive:
        assert archive.getinfo("b/install-macos.command").external_attr >> 16 & 0o111
        archive.extractall(tmp_path / "Søn & co 50%")
    shutil.rmtree(tmp_path / "index")
    folder, home = tmp_path / "Søn & co 50%/b", tmp_path / "home é"
    path = f"{Path(sys.executable).parent}:/usr/bin:/bin"

    said = subprocess.check_output(
        ["/bin/sh", folder / "install-macos.command", "--default", "tier_name=a b"],
        env={"HOME": str(home), "PATH": path},
        text=True,
    )
    assert "ran doctor --no-elan" in said
    assert "ran install --default=tier_name=a b" in said
    assert str(home / ".local/bin") in said
    assert subprocess.check_output([home / ".local/bin/elan-strokes", "x"], text=True) == "ran x\n"

    assert "ran uninstall" in script(folder / "install.py", "--uninstall", home=home).stdout
    assert [path for path in home.rglob("*") if not path.is_dir()] == []


def test_the_installer_spares_a_folder_that_is_not_its_own(tmp_path):
    (tmp_path / "elan-strokes").mkdir()
    (tmp_path / "elan-strokes/thesis.eaf").touch()
    (tmp_path / "elan-strokes/pyvenv.cfg").touch()
    for extra, reason in (([], "holds other files"), (["--uninstall"], "no installation")):
        run = script(PROJECT / "install/install.py", "--prefix", tmp_path, *extra, home=tmp_path)
        assert (run.returncode, reason in run.stderr) == (1, True)
        assert (tmp_path / "elan-strokes/thesis.eaf").exists()


@posix_only
def test_an_installation_for_all_is_refused_where_others_cannot_reach_it(tmp_path):
    tmp_path.chmod(0o700)
    run = script(PROJECT / "install/install.py", "--all-users", "--prefix", tmp_path, home=tmp_path)
    assert "Other users cannot reach" in run.stderr
    assert not (tmp_path / "elan-strokes").exists()


@posix_only
def test_a_bundle_names_the_python_that_it_needs(tmp_path):
    folder = shutil.copytree(PROJECT / "install", tmp_path / "bundle")
    (folder / "wheels/3.99").mkdir(parents=True)
    assert f"for Python 3.99, and this is {PYTHON}" in script(folder / "install.py", home=tmp_path).stderr
    run = subprocess.run(
        ["/bin/sh", folder / "install-macos.command"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert (run.returncode, "installer of Python 3.99" in run.stdout) == (1, True)
