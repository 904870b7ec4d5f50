"""Reading recordings: true times, upright pictures, and one colour convention."""

from elan_strokes.video.loading import load_libraries

load_libraries()
