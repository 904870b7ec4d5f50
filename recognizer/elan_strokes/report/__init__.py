"""Showing what the recognizer sees: the report, the preview and the overlay video."""

import elan_strokes.video  # noqa: F401 (it must be the first to load PyAV and OpenCV)
