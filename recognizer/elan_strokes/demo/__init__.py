"""A drawn recording with known gestures, for the demo and the tests."""
