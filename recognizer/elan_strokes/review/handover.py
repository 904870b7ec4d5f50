"""The review's tiers as the results of a run, for Finish, the stroke table and the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span, Tier, union, unused_name
from elan_strokes.pipeline.detection import Detection
from elan_strokes.pipeline.summary import counted
from elan_strokes.review.fits import Fit
from elan_strokes.review.session import Session
from elan_strokes.review.tier_review import TierReview

REVIEWED = "-reviewed"
OTHER_VERSIONS = "-other-versions"


@dataclass(frozen=True)
class Destination:
    """Where Finish sends the tiers."""

    action: str
    """The words on the button."""
    afterwards: str
    """What the page says once it is done."""
    deliver: Callable[[Detection, list[Examples]], None]
    """It also gets the tier that each result began from. After a `StrokesError`, the review goes on."""


async def as_detection(session: Session, tiers: list[TierReview], *, estimate: bool = False) -> Detection:
    return _joined([await _afresh(session, tier, tier.name, estimate=estimate) for tier in tiers])


async def finish(
    session: Session, destination: Destination, names: Mapping[int, str], *, marks: bool, reviewed: bool
) -> Detection:
    """Hand over the tiers that have a name, as they stand."""
    named = {session.tier(review): name.strip() for review, name in names.items() if name.strip()}
    if not named:
        raise StrokesError("No tier has a name: name those that you want.")
    revisions = [tier.history.revision for tier in named]
    fits, taken = [], list(session.inputs.taken_names)
    for tier, name in named.items():
        taken.append(unused_name(name, taken))
        fit = await _afresh(session, tier, taken[-1], marks=marks)
        outputs, displaced = list(fit.result.tiers), tier.history.work.displaced
        if reviewed:
            outputs.append(Tier(unused_name(taken[-1] + REVIEWED, taken), _as_reviewed(tier)))
        if displaced:
            spans = tuple(entry.span for entry in displaced)
            outputs.append(Tier(unused_name(taken[-1] + OTHER_VERSIONS, taken), spans))
        fits.append(replace(fit, result=replace(fit.result, tiers=tuple(outputs))))
    if revisions != [tier.history.revision for tier in named]:
        raise StrokesError("Another tab has decided something meanwhile: finish again.")
    detection = _joined(fits)
    destination.deliver(detection, [tier.loaded for tier in named])
    for tier, name in named.items():
        tier.history.choose({"name": name})
        tier.history.note_handed()
    return detection


def summary(detection: Detection) -> list[str]:
    """What was handed over, in a sentence for each tier."""
    return [
        f"{result.tiers[0].name} has {counted(len(result.examples.strokes), 'decided stroke')}"
        + (f", and {counted(len(result.proposals), 'open proposal')}." if result.proposals else ".")
        for result in detection.results
    ]


async def _afresh(
    session: Session, tier: TierReview, name: str, *, marks: bool = True, estimate: bool = False
) -> Fit:
    training = tier.training()
    settings = replace(training.method.settings, tier_name=name, marks="keep" if marks else "remove")
    training = replace(training, method=replace(training.method, settings=settings))
    return await session.background.learn(
        training, session.fits_beside(tier), estimate=estimate, measure=True
    )


def _as_reviewed(tier: TierReview) -> tuple[Span, ...]:
    return tuple(union([*tier.reviewed, *tier.history.work.spans]))


def _joined(fits: list[Fit]) -> Detection:
    return Detection(fits[0].recording, fits[0].method, tuple(fit.result for fit in fits))
