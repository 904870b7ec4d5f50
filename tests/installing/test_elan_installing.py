"""The descriptor and its pages, finding ELAN, and the commands install, uninstall and doctor."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from elan_host import Host
from elan_strokes.cli.main import main
from elan_strokes.core.settings import DECLARATIONS, Settings
from elan_strokes.elan.descriptor import descriptor
from elan_strokes.elan.pages import project_files
from elan_strokes.elan.panels import FILES
from elan_strokes.elan.request import read_request
from elan_strokes.installing import locations
from elan_strokes.installing.launchers import posix_launcher, windows_launcher

PROJECT = Path(__file__).parents[2]
ELEMENTS = list(ElementTree.fromstring(descriptor(Settings())).find(".//{*}RECOGNIZER"))
PARAMETERS = {element.text: element for element in ELEMENTS[2:]}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh and file modes")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A computer with no ELAN but those that the test makes."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "AppData/Local"))
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path / "Program Files"))
    anywhere = locations.candidates
    monkeypatch.setattr(
        locations, "candidates", lambda system: (p for p in anywhere(system) if p.is_relative_to(tmp_path))
    )
    return tmp_path


def make_elan(home, path="ELAN_7.0/lib/app"):
    (home / path / "extensions").mkdir(parents=True)
    return home / path / "extensions"


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def panel_defaults(extensions):
    return read_request(Host(extensions).request().encode()).settings()


@pytest.mark.parametrize("name", project_files())
def test_generated_files_are_current(name):
    renew = "run python -m elan_strokes.elan.pages"
    assert (PROJECT / name).read_text(encoding="utf-8") == project_files()[name], renew


def test_elan_drops_no_parameter():
    assert PARAMETERS.keys() == FILES.keys() | DECLARATIONS.keys()
    assert not re.search(r"\d", ELEMENTS[0].attrib["info"])
    for name, element in PARAMETERS.items():
        assert len(name) >= 3
        assert element.get("info")
        if element.tag.endswith("numparam"):
            assert float(element.get("min")) < float(element.get("max")) < 21474
    assert all(PARAMETERS[name].get("default") == "auto" for name in ("svm_c", "media_offset", "person"))


def test_the_panel_is_small_and_has_its_advanced_button():
    basic = {name for name, element in PARAMETERS.items() if element.get("level") == "basic"}
    assert basic == {"video", "training_tier", "reviewed_tier", "output_tier"}
    required = {name: e.get("type") for name, e in PARAMETERS.items() if e.get("optional") == "false"}
    assert required == {"output_tier": "tier"}


@pytest.mark.parametrize(
    ("system", "path"),
    [
        ("darwin", "Applications/ELAN_7.0.app/Contents/app"),
        ("darwin", "Applications/Linguistics/ELAN 6.4.app/Contents/app"),
        ("win32", "AppData/Local/ELAN_7-0/app"),
        ("win32", "Program Files/ELAN_6-9/app"),
        ("win32", "Program Files/ELAN 5.3"),
        ("linux", "ELAN_7.0/lib/app"),
        ("linux", "Downloads/ELAN_7-0_linux/ELAN_7.0/lib/app"),
        ("linux", ".local/share/elan-6.8/app"),
    ],
)
def test_elan_is_found(home, system, path):
    extensions = make_elan(home, path)
    (home / "Program Files/Elantech").mkdir(parents=True)
    (home / "elan-strokes/recognizer").mkdir(parents=True)
    assert locations.find_extension_dirs(system) == [extensions]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("elan.properties", "#app.extensions.dir=no\r\napp.extensions.dir = \\u00e9\\ x\r\n"),
        ("ELAN_7.0.cfg", "[JavaOptions]\njava-options=-Dapp.extensions.dir=$APPDIR/é x\n"),
    ],
)
def test_an_elan_that_was_told_to_look_elsewhere(home, file, text):
    app = make_elan(home).parent
    (app / file).write_bytes(text.encode())
    assert locations.find_extension_dirs() == [app / "é x"]


def test_every_elan_gets_the_recognizer_with_its_help_page(home):
    elans = [make_elan(home), make_elan(home, "ELAN_6.9/app")]
    assert command("install").exit_code == 0
    for extensions in elans:
        assert panel_defaults(extensions) == Settings()
        assert "Reviewed stretches" in (Host(extensions).folder / ELEMENTS[1].text).read_text("ascii")


def test_elans_own_folder_may_be_named(home):
    extensions = make_elan(home, "somewhere/E.app/Contents/app")
    assert command("install", "--extensions-dir", home / "somewhere/E.app").exit_code == 0
    assert panel_defaults(extensions) == Settings()


def test_another_extension_does_not_make_the_folder_look_like_an_elan(home):
    extensions = make_elan(home)
    (extensions / "elan-lexicon.jar").touch()
    assert locations.extension_dirs([extensions]) == [extensions]


def test_a_mistyped_folder_is_pointed_out(home):
    assert "folder is new" in command("install", "--extensions-dir", home / "extnsions").output


@pytest.mark.parametrize("action", ["install", "doctor"])
def test_without_an_elan_it_says_what_to_do(action):
    result = command(action)
    assert result.exit_code == 1
    assert "--extensions-dir" in result.output


def test_an_elan_that_may_not_be_written_stops_no_other(home, monkeypatch):
    locked, free = make_elan(home, "ELAN_6.9/app"), make_elan(home)
    write = Path.write_bytes

    def guarded(path, content):
        if path.is_relative_to(locked):
            raise PermissionError(13, "Permission denied")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", guarded)
    result = command("install")
    assert result.exit_code == 1
    assert re.search("sudo|administrator", result.output)
    assert panel_defaults(free) == Settings()


def test_an_institutes_choices_outlive_an_upgrade_until_they_are_undone(home):
    make_elan(home, "ELAN_6.9/app")
    name = 'Züge & "<b>"'
    chosen = ["--default", f"tier-name={name}", "--default", "sensitivity=0,7", "--shared-cache", home / "c"]
    assert command("install", *chosen).exit_code == 0
    upgraded = make_elan(home)
    assert "after every upgrade" in command("doctor", "--extensions-dir", upgraded).output

    assert f"Shared cache: {home / 'c'} (not found" in command("install").output
    assert panel_defaults(upgraded) == Settings(tier_name=name, sensitivity=0.7)
    assert "Z&#252;ge &amp; &#34;&lt;b&gt;" in (upgraded / "elan-strokes/help.html").read_text()

    assert "Shared cache" not in command("install", "--default", "tier_name=", "--shared-cache", "").output
    assert panel_defaults(upgraded) == Settings(sensitivity=0.7)


@pytest.mark.parametrize("default", ["colour=red", "sensitivity=7", "hand", "tier_name=a\x07"])
def test_a_bad_default_is_refused_before_anything_is_written(home, default):
    extensions = make_elan(home)
    result = command("install", "--default", default)
    assert result.exit_code == 1
    assert default.partition("=")[0] in result.output
    assert not any(extensions.iterdir())


def test_uninstall_removes_only_its_own_files(home):
    shared, own = make_elan(home), make_elan(home, "ELAN_6.9/app")
    command("install")
    (shared / "elan-strokes/notes.txt").touch()
    assert command("uninstall").exit_code == 0
    assert [path.name for path in shared.rglob("*.*")] == ["notes.txt"]
    assert not any(own.iterdir())
    assert "not installed" in command("uninstall").output


def test_doctor_notices_a_forgotten_archive_and_a_stale_panel(home):
    extensions = make_elan(home)
    command("install")
    with zipfile.ZipFile(extensions / "old.zip", "w") as archive:
        archive.writestr("elan-strokes/elan-strokes.cmdi", "")
    assert "old.zip" in command("doctor").output
    (extensions / "old.zip").unlink()
    (extensions / "elan-strokes/elan-strokes.cmdi").write_text("<CMD/>")
    assert "another version's" in command("doctor").output


def test_doctor_fails_when_the_launchers_python_is_gone(home, monkeypatch):
    make_elan(home)
    monkeypatch.setattr(sys, "executable", str(home / "gone" / "python"))
    command("install")
    result = command("doctor")
    assert result.exit_code == 1
    assert "Python was moved or removed" in result.output


@posix_only
def test_others_can_read_what_a_private_administrator_installs(home):
    extensions = make_elan(home)
    mask = os.umask(0o077)
    try:
        command("install")
    finally:
        os.umask(mask)
    assert {path.stat().st_mode & 0o777 for path in extensions.rglob("*")} == {0o755, 0o644}


@posix_only
def test_the_shell_takes_paths_literally(home):
    python = home / 'Søn\'s $HOME & `50%` "x"'
    python.write_text('#!/bin/sh\necho "$ELAN_STROKES_SHARED_CACHE"\n')
    python.chmod(0o755)
    (home / "run.sh").write_text(posix_launcher(str(python), str(python)))
    assert subprocess.check_output([shutil.which("sh"), home / "run.sh"], text=True) == f"{python}\n"


def test_cmd_takes_paths_literally():
    lines = windows_launcher(r"C:\Søn\a & 50%!\python.exe", r"\\server\a&b%PATH%", r"C:\Søn").split("\r\n")
    assert r'"C:\Søn\a & 50%%!\python.exe" -E -P -m elan_strokes.elan' in lines
    assert r'"%USERPROFILE%\a & 50%%!\python.exe" -E -P -m elan_strokes.elan' in lines
    assert r'set "ELAN_STROKES_SHARED_CACHE=\\server\a&b%%PATH%%"' in lines
    before_any_path = "\n".join(lines[:4])
    assert before_any_path.isascii()
    assert "65001 <nul" in before_any_path
    assert "DisableDelayedExpansion" in before_any_path
