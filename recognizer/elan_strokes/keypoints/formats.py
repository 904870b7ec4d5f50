"""Which reader a file of keypoints needs."""

from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.documents.annotation_files import TABLES
from elan_strokes.keypoints.openpose import FRAME_FILE, read_openpose
from elan_strokes.keypoints.point_tables import is_point_table, read_point_table
from elan_strokes.keypoints.points import KeypointFile
from elan_strokes.keypoints.pose_files import read_pose


def is_keypoints(path: Path) -> bool:
    """As opposed to a video, a table of examples, or some other time series."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return any(FRAME_FILE.fullmatch(file.name) for file in path.glob("*.json"))
    return (
        suffix == ".pose"
        or bool(FRAME_FILE.fullmatch(path.name))
        or (suffix in TABLES and is_point_table(path))
    )


def read_keypoints(path: Path, rows_are_frames: bool = False) -> KeypointFile:
    suffix = path.suffix.lower()
    try:
        if not path.exists():
            raise StrokesError(f"{path} does not exist: check the name and the folder.")
        if path.is_dir() or suffix == ".json":
            return read_openpose(path)
        if suffix == ".pose":
            return read_pose(path)
        if suffix in TABLES:
            return read_point_table(path, rows_are_frames)
    except OSError as error:
        raise StrokesError(f"Cannot read {path} ({error.strerror}): check that you may open it.") from error
    raise StrokesError(
        f"{path.name} is no known kind of keypoints: give a .csv or .pose file, or OpenPose's folder."
    )
