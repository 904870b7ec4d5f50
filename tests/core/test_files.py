import os
from pathlib import Path

import pytest

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import check_writable, same_file


@pytest.mark.parametrize("has_inodes", [True, False])
def test_files_are_told_apart_also_on_a_drive_without_inodes(tmp_path, monkeypatch, has_inodes):
    one, other = tmp_path / "one", tmp_path / "other"
    one.touch()
    other.touch()
    (tmp_path / "folder").mkdir()
    if not has_inodes:
        stat = Path.stat
        monkeypatch.setattr(Path, "stat", lambda path: os.stat_result((stat(path)[0], 0, *stat(path)[2:])))
    assert same_file(one, tmp_path / "folder/../one")
    assert not same_file(one, other)
    assert not same_file(one, tmp_path / "missing")


def test_trying_a_folder_leaves_nothing_and_a_refusal_is_final(tmp_path, monkeypatch):
    check_writable(tmp_path / "found.eaf", overwrite=False)
    assert not list(tmp_path.iterdir())
    tries = []

    def refuse(path, *_):
        tries.append(path)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(StrokesError, match="Access is denied"):
        check_writable(tmp_path / "found.eaf", overwrite=False)
    assert len(tries) == 1
