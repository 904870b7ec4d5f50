"""From tracks and examples to proposals. Nothing here knows about pixels or files; time is in samples."""
