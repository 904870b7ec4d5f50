"""Finding tiers by the names that people type."""

import re
from pathlib import Path

from elan_strokes.annotations.labels import fold
from elan_strokes.core.errors import StrokesError

REVIEW_NEXT = "-review-next"
"""Ends the name of the tier of stretches to review, before any number that makes it unique."""


def choose_tier(wanted: str, names: list[str], source: Path) -> str:
    """The tier of that name, or the only one that differs from it just in letter case or spaces."""
    alike = [name for name in names if fold(name) == fold(wanted)]
    if wanted in names or len(alike) == 1:
        return wanted if wanted in names else alike[0]
    mend = f"choose one of {', '.join(map(repr, names))}" if any(names) else "it names no tiers, so give none"
    cause = f"{source} has no tier '{wanted}'" if wanted else f"No tier of {source} was named"
    raise StrokesError(f"{cause}: {mend}.")


def matching(pattern: str, names: list[str]) -> list[str]:
    """The names that fit a pattern in which `*` is any text and `?` any letter. Case does not count.

    Stretches to review are neither examples nor reviewed, so their tier fits only a pattern that asks for it.
    """
    if pattern in names:
        return [pattern]
    asked = REVIEW_NEXT.lstrip("-") in fold(pattern)
    return [name for name in names if _fit(pattern, name) and (asked or REVIEW_NEXT not in name)]


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def training_tiers(pattern: str, reviewed_pattern: str, names: list[str]) -> list[str]:
    reviewed = matching(reviewed_pattern, names) if reviewed_pattern else []
    return [name for name in matching(pattern, names) if name and name not in reviewed]


def reviewed_partner(tier: str, pattern: str, reviewed_pattern: str, names: list[str]) -> str | None:
    """The reviewed tier that goes with a training tier."""
    wanted = counterpart(tier, pattern, reviewed_pattern)
    found = matching(wanted, names) if wanted and (tier or "*" not in wanted) else []
    if len(found) > 1:
        raise StrokesError(f"Several tiers fit --reviewed-tier ({', '.join(found)}): narrow the pattern.")
    return found[0] if found else None


def counterpart(name: str, pattern: str, other_pattern: str) -> str:
    """Carry over what the stars stand for: `RH strokes`, `* strokes` and `* checked` give `rh checked`."""
    fit = _fit(pattern, name)
    stars = iter(fit.groups() if fit else ())
    return re.sub(r"\*", lambda star: next(stars, "*"), other_pattern)


def _fit(pattern: str, name: str) -> re.Match[str] | None:
    return re.fullmatch(re.escape(fold(pattern)).replace(r"\*", "(.*)").replace(r"\?", "."), fold(name))
