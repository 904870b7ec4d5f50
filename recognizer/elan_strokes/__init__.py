"""Learn gesture strokes from a few examples in a video, and propose the rest."""
