"""How slow work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and a few words on the current step."""


def silent(share: float, step: str) -> None:
    """Report to nobody."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Map a step's own 0 to 1 onto its part of the whole."""
    return lambda share, step: progress(start + (end - start) * share, step)


def named(progress: Progress, step: str) -> Progress:
    """Report under this name, whatever the work calls its own steps."""
    return lambda share, _: progress(share, step)
