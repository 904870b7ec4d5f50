import pytest

from keypoint_files import LENGTH_MS, write_keypoints
from video_files import Kind, write


@pytest.fixture(autouse=True)
def reviews(tmp_path, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_REVIEWS", str(tmp_path / "reviews"))
    return tmp_path / "reviews"


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    """A video whose frames spell their own time, and keypoints for it, so that nothing has to be tracked."""
    folder = tmp_path_factory.mktemp("review") / "a" / "b"
    keypoints = write_keypoints(folder / "points.csv", unit=0.9)
    return write(folder / "talk.mp4", Kind(sound="aac"), LENGTH_MS), keypoints
