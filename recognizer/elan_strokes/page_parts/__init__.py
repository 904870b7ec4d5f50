"""What the review page, the report and the preview are built from. Nothing here needs a server."""

import elan_strokes.video  # noqa: F401 (it must be the first to load PyAV and OpenCV)
