"""Time, settings, errors, progress and files."""
