"""Adding a result to a document: as new tiers, or into the user's own."""

from collections.abc import Sequence

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Tier
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.names import choose_tier, is_pattern, matching
from elan_strokes.documents.own_tiers import fill
from elan_strokes.documents.owners import stated_owner
from elan_strokes.documents.tier_editing import TierEditor
from elan_strokes.pipeline.summary import counted
from elan_strokes.signals.subject import Subject


def check_into(document: Document, into: str) -> None:
    """Refuse, before the slow work, a tier that is not there or cannot hold strokes."""
    for name in matching(into, document.tier_names)[:1] or [
        choose_tier(into, document.tier_names, document.path)
    ]:
        TierEditor(document, name)


def add_tiers(
    document: Document,
    tiers: Sequence[Tier],
    examples: Examples,
    subject: Subject,
    into: str | None,
    settings: Settings,
) -> tuple[list[str], list[str]]:
    """Add one result's tiers. Give the names that they have in the document, and what could not be done.

    `examples` is the training tier as it was read. The new tier is left out only if nothing is lost by that.
    """
    result, *further = tiers
    target = _own_tier(document, into, examples, subject, settings) if into else None
    warnings = (
        [f"No tier like '{into}' is tied to {result.name}: set tier_owners."] if into and not target else []
    )
    if target:
        given = set(examples.kept) if examples.tier == target else set()
        filling = fill(TierEditor(document, target), result.spans, given)
        warnings += filling.warnings(target)
        if filling.complete:
            beside = (Tier(target + tier.name.removeprefix(result.name), tier.spans) for tier in further)
            return [target, *map(document.add_tier, beside)], warnings
        written = counted(filling.written, "annotation")
        warnings.append(f"The tier '{target}' got only {written}. {result.name} has everything.")
    return [document.add_tier(tier) for tier in tiers], warnings


def _own_tier(
    document: Document, into: str, examples: Examples, subject: Subject, settings: Settings
) -> str | None:
    """Of the tiers that fit, the one that something ties to this person and hand."""
    names = matching(into, document.tier_names)
    if examples.tier in names and not any(examples.tier.startswith(f"{name}-") for name in names):
        return examples.tier
    owners = {name: stated_owner(name, document.participant(name), settings) for name in names}
    possible = [
        n
        for n in names
        if owners[n].person in (None, subject.person) and owners[n].hand in (None, subject.hand)
    ]
    # A plain name is the user's own word, unless the tier has work on it and the result none.
    several = is_pattern(into) or settings.several_tiers
    tied = [name for name in possible if examples.tier.startswith(f"{name}-")][:1] or [
        name
        for name in possible
        if owners[name].person or not (several or (document.annotations(name) and not examples.strokes))
    ]
    if len(tied) > 1:
        raise StrokesError(f"The tiers {', '.join(map(repr, tied))} all fit one result: narrow --into.")
    return tied[0] if tied else None
