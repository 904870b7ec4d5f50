"""Fixtures that many tests share."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Keep tests out of the user's cache and reviews."""
    os.environ["ELAN_STROKES_REVIEWS"] = str(tmp_path_factory.mktemp("reviews"))
    os.environ["ELAN_STROKES_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's recordings and documents, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED
