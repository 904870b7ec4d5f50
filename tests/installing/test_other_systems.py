"""Windows and macOS, as far as they can be imitated here."""

import errno
import os
import platform
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from elan_strokes.cli.main import main
from elan_strokes.core.errors import StrokesError
from elan_strokes.installing.installer import Choices, install, recognizer_files


@pytest.fixture
def on_a_mac(monkeypatch):
    """Gives what `xattr` prints, for the test to set."""
    xattr = SimpleNamespace(stdout=b"")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: xattr)
    return xattr


def test_windows_leaves_a_pattern_for_tiers_alone(tmp_path, monkeypatch):
    (tmp_path / "elan-strokes").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["elan-strokes", "*strokes"])
    with pytest.raises(click.UsageError, match=r"'\*strokes'"):
        main(standalone_mode=False)


@pytest.mark.usefixtures("on_a_mac")
def test_a_mac_starts_python_for_the_processor_that_it_was_installed_for():
    assert b'\nexec /usr/bin/arch -arm64 "$python" ' in recognizer_files(Choices())["run.sh"]


def test_an_elan_that_was_never_opened_is_left_alone(tmp_path, on_a_mac):
    extensions = tmp_path / "ELAN_7.0.app/Contents/app/extensions"
    on_a_mac.stdout = b"0183;5991b778;Safari;\n"
    with pytest.raises(StrokesError, match="open ELAN once"):
        install(extensions, Choices())
    assert not extensions.exists()
    for on_a_mac.stdout in (b"01c3;5991b778;Safari;\n", b""):
        assert (install(extensions, Choices()) / "run.sh").is_file()


@pytest.mark.usefixtures("on_a_mac")
@pytest.mark.parametrize("number", [errno.EPERM, errno.EACCES])
def test_sudo_is_not_advised_against_app_management(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise PermissionError(number, os.strerror(number))

    monkeypatch.setattr(Path, "write_bytes", refuse)
    with pytest.raises(StrokesError) as refusal:
        install(tmp_path, Choices())
    advice = str(refusal.value).split("): ")[1]
    assert (advice.startswith("run sudo"), "App Management" in advice) == (
        number == errno.EACCES,
        number == errno.EPERM,
    )


@pytest.mark.usefixtures("on_a_mac")
def test_macos_11_is_told_that_it_is_too_old(monkeypatch):
    require_python = runpy.run_path(Path(__file__).parents[2] / "install/environment.py")["require_python"]
    monkeypatch.setattr(platform, "release", lambda: "21.6.0")
    require_python()
    monkeypatch.setattr(platform, "release", lambda: "20.6.0")
    with pytest.raises(SystemExit, match="needs macOS 12"):
        require_python()


def test_a_library_that_does_not_load_fails_the_installation(tmp_path, monkeypatch):
    assert CliRunner().invoke(main, ["doctor", "--no-elan"]).exit_code == 0
    monkeypatch.setitem(sys.modules, "cv2", None)
    monkeypatch.setattr(sys, "platform", "win32")
    for command in (["doctor", "--no-elan"], ["install", "--extensions-dir", str(tmp_path)]):
        result = CliRunner().invoke(main, command)
        assert (result.exit_code, "Media Feature Pack" in result.output) == (1, True)
    assert not any(tmp_path.iterdir())
