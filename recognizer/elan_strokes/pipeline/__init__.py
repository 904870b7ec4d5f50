"""The one way from a video and a tier to a result, which ELAN, the command line and Python all take."""

from elan_strokes.pipeline.detection import detect
from elan_strokes.pipeline.recording import track
from elan_strokes.pipeline.timing import fit_of_examples

__all__ = ["detect", "fit_of_examples", "track"]
