"""A drawn recording with known gestures, for the demo and the tests."""

import elan_strokes.video  # noqa: F401 (it must be the first to load PyAV and OpenCV)
