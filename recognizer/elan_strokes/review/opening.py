"""Which reviews a start opens: those that its tiers belong to, or else new ones."""

from dataclasses import dataclass, field, replace

from elan_strokes.core.errors import StrokesError
from elan_strokes.pipeline.assigning import assign
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import Recording
from elan_strokes.pipeline.summary import counted
from elan_strokes.review.decisions import Change
from elan_strokes.review.history import History
from elan_strokes.review.journal import Journal
from elan_strokes.review.merging import find_review, take_in
from elan_strokes.review.sheets import Sheet


@dataclass
class Opening:
    sheets: list[Sheet] = field(default_factory=list)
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
        opening.sheets.append(Sheet(history, own, examples))
    opened = {sheet.history.review for sheet in opening.sheets}
    for history in (each for each in unclaimed if each.decisions):
        if history.choices.get("beside") in opened:
            opening.sheets.append(added_sheet(history, method))
        else:
            opening.earlier.append(history)
    if any(not history.is_handed for history in opening.earlier):
        opening.notices.append(
            "An earlier review of this video was not finished. You can open it in the list at the top."
        )
    opening.sheets.sort(key=lambda sheet: latest.get(sheet.history.review, len(latest) + len(unclaimed)))
    return opening


def added_sheet(history: History, method: Method) -> Sheet:
    """For a tier that the start did not ask for. Whose it is stands in its own history."""
    return Sheet(
        history, replace(method, settings=replace(method.settings, tier_name="", person=None, hand="auto"))
    )


def _on_resuming(decisions: int, change: Change) -> str:
    sentence = f"Going on after your {counted(decisions, 'earlier decision')}."
    if change.displaced:
        return f"{sentence} Some annotations were changed both here and in ELAN: these come first."
    if change.added or change.removed:
        return f"{sentence} What has changed in ELAN since was taken in."
    return f"{sentence} To begin afresh, or with somebody else, press P and start a new tier."
