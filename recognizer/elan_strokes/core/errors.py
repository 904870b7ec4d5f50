"""The one error that users are meant to see."""


class StrokesError(Exception):
    """Bad input. The message is one sentence that gives the cause and the mend."""
