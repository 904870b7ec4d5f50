"""Putting the recognizer into ELAN, checking it, and offline bundles."""
