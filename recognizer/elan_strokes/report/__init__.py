"""Showing what the recognizer sees: the report, the preview and the overlay video."""
