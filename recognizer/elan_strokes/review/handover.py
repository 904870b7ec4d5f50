"""The review's tiers as the results of a run, for Finish, the stroke table and the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span, Tier, union, unused_name
from elan_strokes.pipeline.detection import Detection
from elan_strokes.pipeline.summary import counted
from elan_strokes.review.lessons import Lesson
from elan_strokes.review.session import Session
from elan_strokes.review.sheets import Sheet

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


async def as_detection(session: Session, sheets: list[Sheet], *, estimate: bool = False) -> Detection:
    return _joined([await _afresh(session, sheet, sheet.name, estimate=estimate) for sheet in sheets])


async def finish(
    session: Session, destination: Destination, names: Mapping[int, str], *, marks: bool, reviewed: bool
) -> Detection:
    """Hand over the tiers that have a name, as they stand."""
    named = {session.sheet(review): name.strip() for review, name in names.items() if name.strip()}
    if not named:
        raise StrokesError("No tier has a name: name those that you want.")
    revisions = [sheet.history.revision for sheet in named]
    lessons, taken = [], list(session.inputs.taken_names)
    for sheet, name in named.items():
        taken.append(unused_name(name, taken))
        lesson = await _afresh(session, sheet, taken[-1], marks=marks)
        tiers, displaced = list(lesson.result.tiers), sheet.history.work.displaced
        if reviewed:
            tiers.append(Tier(unused_name(taken[-1] + REVIEWED, taken), _as_reviewed(sheet)))
        if displaced:
            spans = tuple(entry.span for entry in displaced)
            tiers.append(Tier(unused_name(taken[-1] + OTHER_VERSIONS, taken), spans))
        lessons.append(replace(lesson, result=replace(lesson.result, tiers=tuple(tiers))))
    if revisions != [sheet.history.revision for sheet in named]:
        raise StrokesError("Another tab has decided something meanwhile: finish again.")
    detection = _joined(lessons)
    destination.deliver(detection, [sheet.loaded for sheet in named])
    for sheet, name in named.items():
        sheet.history.choose({"name": name})
        sheet.history.note_handed()
    return detection


def summary(detection: Detection) -> list[str]:
    """What was handed over, in a sentence for each tier."""
    return [
        f"{result.tiers[0].name} has {counted(len(result.examples.strokes), 'decided stroke')}"
        + (f", and {counted(len(result.proposals), 'open proposal')}." if result.proposals else ".")
        for result in detection.results
    ]


async def _afresh(
    session: Session, sheet: Sheet, name: str, *, marks: bool = True, estimate: bool = False
) -> Lesson:
    question = sheet.question()
    settings = replace(question.method.settings, tier_name=name, marks="keep" if marks else "remove")
    question = replace(question, method=replace(question.method, settings=settings))
    return await session.teacher.learn(question, session.lessons_beside(sheet), estimate=estimate)


def _as_reviewed(sheet: Sheet) -> tuple[Span, ...]:
    return tuple(union([*sheet.reviewed, *sheet.history.work.spans]))


def _joined(lessons: list[Lesson]) -> Detection:
    return Detection(lessons[0].recording, lessons[0].method, tuple(lesson.result for lesson in lessons))
