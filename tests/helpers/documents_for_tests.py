"""Small projects on one drawn video, which is made and tracked only once."""

import csv
import re
import shutil
from functools import cache
from pathlib import Path

from click.testing import CliRunner

from elan_strokes.cli.main import main
from elan_strokes.core.timeline import Tier
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.documents.eaf import Document

SCENE = Scene(duration_ms=24_000, seed=3)


@cache
def _drawn(folder, scene):
    return write_video(scene, folder / f"drawn-{scene.seed}.mp4", size=(192, 144))


def copy_of_video(tmp_path_factory, path, scene=SCENE):
    path.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(_drawn(tmp_path_factory.getbasetemp(), scene), path))


def write_document(path, video, tiers, offset_ms=0):
    document = Document.new(video, offset_ms)
    for name, spans in tiers.items():
        document.add_tier(Tier(name, tuple(spans)))
    path.parent.mkdir(parents=True, exist_ok=True)
    document.write(path)
    return path


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def figures(output):
    """The rows of the table that `evaluate` prints."""
    rows = (re.fullmatch(r"\s*(.*?)((?: +-?\d\.\d{3}){6})", line) for line in output.splitlines())
    return {row[1]: [float(figure) for figure in row[2].split()] for row in rows if row}
