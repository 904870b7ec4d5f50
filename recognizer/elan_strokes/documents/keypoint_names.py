"""Finding each document's keypoints by how they are called."""

from collections.abc import Iterator
from pathlib import Path

from elan_strokes.documents.eaf import Document
from elan_strokes.documents.tables import Table

ITS_NAME = "*"
"""In a path to keypoints, this stands for the name of the document or of its video."""


def keypoints_like(pattern: Path, file: Document | Table) -> Iterator[Path]:
    """The files that a path with a star names: from the document's folder, or else right beside it."""
    stems = [file.path.stem, *(Path(link.name).stem for link in file.videos)]
    for spelling in (str(pattern), pattern.name):
        paths = (file.path.parent / spelling.replace(ITS_NAME, stem) for stem in stems)
        yield from (path for path in paths if path.exists())


def pattern_of(keypoints: Path, *namesakes: Path | None) -> Path:
    """How others' keypoints would be called: `*_body.csv`, if those of `talk` are `talk_body.csv`."""
    keypoints = keypoints.resolve() if keypoints.is_dir() else keypoints.absolute()
    stems = [path.stem for path in (*namesakes, keypoints) if path and path.stem in keypoints.stem]
    # Tools put the name first. Elsewhere, a short one may also occur by chance, as `a` does in `data_a`.
    cut = keypoints.stem.partition if keypoints.name.startswith(stems[0]) else keypoints.stem.rpartition
    before, _, after = cut(stems[0])
    return keypoints.with_name(f"{before}{ITS_NAME}{after}{keypoints.suffix}")
