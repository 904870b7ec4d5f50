"""Finding tiers by the names that people type."""

import re
from pathlib import Path

from elan_strokes.annotations.labels import fold
from elan_strokes.core.errors import StrokesError

REVIEW_NEXT = "-review-next"
"""Ends the name of the tier of stretches to review, before any number that makes it unique."""
APEX = "-apex"
"""Likewise for the tier of apexes."""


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

    Apexes and stretches to review are no strokes, so their tiers fit only a pattern that asks for them.
    """
    if pattern in names:
        return [pattern]
    unasked = [ending for ending in (REVIEW_NEXT, APEX) if ending.lstrip("-") not in fold(pattern)]
    return [name for name in names if _fit(pattern, name) and not any(ending in name for ending in unasked)]


def apex_partner(tier: str, names: list[str]) -> str | None:
    """The tier with a tier's apexes. Of several it is the latest, which took over the others' corrections."""
    numbered = [(name, re.fullmatch(rf"(.*){APEX}(-\d{{1,6}})?", name)) for name in names]
    found = []
    for name, fit in numbered:
        if fit:
            # ELAN numbers each name that is taken, so its `x-apex-1` goes with its `x-1`.
            twin = fit[1] + (fit[2] or "")
            owner = twin if twin in names and twin + APEX not in names else fit[1]
            found += [(abs(int(fit[2] or 0)), name)] if owner == tier else []
    return max(found, default=(0, None))[1]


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
