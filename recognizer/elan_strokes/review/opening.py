"""Which reviews a start opens: those that its tiers belong to, or else new ones."""

from dataclasses import dataclass, field, replace

from elan_strokes.core.errors import StrokesError
from elan_strokes.pipeline.assigning import assign
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.pairing import check_pairing
from elan_strokes.pipeline.recording import Recording
from elan_strokes.pipeline.summary import counted
from elan_strokes.review.decisions import Change
from elan_strokes.review.history import History
from elan_strokes.review.journal import Journal
from elan_strokes.review.merging import find_review, take_in
from elan_strokes.review.tier_review import TierReview


@dataclass
class Opening:
    tiers: list[TierReview] = field(default_factory=list)
    earlier: list[History] = field(default_factory=list)
    """The recording's other reviews that hold any decision."""
    notices: list[str] = field(default_factory=list)


def open_reviews(
    journal: Journal, inputs: Inputs, method: Method, recording: Recording, document: str
) -> Opening:
    """`document` keeps apart two coders' tiers of one name. It is empty in ELAN, which does not tell it."""
    plan = assign(recording, inputs.tiers, method, inputs.pattern)
    if not plan.assignments:
        raise StrokesError(next(iter(plan.unassigned.values())))
    offset, settings = recording.offset.milliseconds, method.settings
    unclaimed = [History(journal, review, offset) for review in journal.reviews()]
    latest = {history.review: place for place, history in enumerate(unclaimed) if history.decisions}
    opening = Opening(notices=list(plan.unassigned.values()))
    for assignment in plan.assignments:
        examples, own = assignment.examples, assignment.method
        check_pairing(assignment.recording, examples, assignment.subject, own)
        stated = (
            f"{own.settings.person} {own.settings.hand}" if settings.person or settings.hand != "auto" else ""
        )
        source = f"{document}#{examples.tier or stated}"
        if history := find_review(unclaimed, examples, source):
            unclaimed.remove(history)
        history = history or History.begin(journal, offset, source)
        change = take_in(history, examples)
        if history.decisions:
            opening.notices.append(_on_resuming(len(history.decisions), change))
        if not (settings.tier_name or inputs.pattern):  # so that the name follows the person and the hand
            own = replace(own, settings=replace(own.settings, tier_name=""))
        opening.tiers.append(TierReview(history, own, examples))
    opened = {tier.history.review for tier in opening.tiers}
    for history in (each for each in unclaimed if each.decisions):
        if history.choices.get("beside") in opened:
            opening.tiers.append(added_tier(history, method))
        else:
            opening.earlier.append(history)
    if any(not history.is_handed for history in opening.earlier):
        opening.notices.append(
            "An earlier review of this video was not finished. You can open it in the list at the top."
        )
    opening.tiers.sort(key=lambda tier: latest.get(tier.history.review, len(latest) + len(unclaimed)))
    return opening


def added_tier(history: History, method: Method) -> TierReview:
    """For a tier that the start did not ask for. Whose it is stands in its own history."""
    return TierReview(
        history, replace(method, settings=replace(method.settings, tier_name="", person=None, hand="auto"))
    )


def _on_resuming(decisions: int, change: Change) -> str:
    sentence = f"Going on after your {counted(decisions, 'earlier decision')}."
    if change.displaced:
        return f"{sentence} Some annotations were changed both here and in ELAN: these come first."
    if change.added or change.removed:
        return f"{sentence} What has changed in ELAN since was taken in."
    return f"{sentence} To begin afresh, or with somebody else, press P and start a new tier."
