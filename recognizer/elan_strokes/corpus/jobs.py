"""The work on one document. It writes nothing but the cache, so that a repeated job does no harm."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from elan_strokes.corpus.workers import Failure, attempt
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.media import MediaLink
from elan_strokes.documents.names import counterpart, matching
from elan_strokes.documents.results import Cell, rounded, stroke_row
from elan_strokes.documents.rounds import Round, latest_rounds
from elan_strokes.errors import StrokesError
from elan_strokes.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What is done to each document. The names are patterns."""

    training_tier: str = ""
    reviewed_tier: str = ""
    video: str = ""
    settings: Settings = Settings()  # noqa: RUF009 (it is frozen)

    def training_rounds(self, document: Document) -> list[Round]:
        """At least one, which has no tier if the document has no examples."""
        reviewed = matching(self.reviewed_tier, document.tier_names) if self.reviewed_tier else []
        fitting = [each for each in latest_rounds(document, self.training_tier) if each.tier not in reviewed]
        return fitting or latest_rounds(document, "") or [Round()]


@dataclass(frozen=True)
class Job:
    source: Path
    output: Path
    recipe: Recipe


@dataclass(frozen=True, kw_only=True)
class TierResult:
    """A row of the table of files. Its fields are the columns."""

    training_tier: str = ""
    result_tier: str = ""
    video: str = ""
    media_offset_ms: int | None = None
    person: int | None = None
    hand: str = ""
    examples: int | None = None
    proposals: int | None = None
    expected_share_found: float | None = None
    expected_kappa: float | None = None
    expected_event_f1: float | None = None
    reading: str = ""
    warnings: str = ""
    problem: str = ""


@dataclass(frozen=True)
class DocumentResult:
    tiers: list[TierResult]
    strokes: list[list[Cell]]
    """Each row starts with its training tier."""
    content: bytes | None
    """The document with its new tiers. None if there are none."""


def chosen_links(links: list[MediaLink], pattern: str) -> list[MediaLink]:
    names = matching(pattern or "*", [link.name for link in links])
    return [link for link in links if link.name in names]


def process(job: Job) -> DocumentResult:
    document = Document.read(job.source)
    names = document.tier_names
    rounds = job.recipe.training_rounds(document)
    results, strokes = [], []
    for last in rounds:
        outcome = attempt(partial(_add_result, document, names, job.recipe, len(rounds) > 1), last)
        if isinstance(outcome, Failure):
            results.append(TierResult(training_tier=last.tier, problem=outcome.cause))
        else:
            results.append(outcome[0])
            strokes += outcome[1]
    any_result = any(result.result_tier for result in results)
    return DocumentResult(results, strokes, document.to_bytes(job.output) if any_result else None)


def _add_result(
    document: Document, names: list[str], recipe: Recipe, several: bool, last: Round
) -> tuple[TierResult, list[list[Cell]]]:
    # Imported late: the process that hands out jobs has no use for the heavy libraries.
    from elan_strokes.examples import read_examples
    from elan_strokes.project import linked_inputs

    links = chosen_links(document.videos, recipe.video)
    if document.videos and not links:
        linked = ", ".join(link.name for link in document.videos)
        raise StrokesError(f"No linked video is named like '{recipe.video}': fit --video to one of {linked}.")
    tier = last.tier
    fitted = next(filter(None, matching(recipe.training_tier, [last.origin, tier])), "")
    pattern = counterpart(fitted, recipe.training_tier, recipe.reviewed_tier)
    checked = matching(pattern, names) if pattern and (tier or "*" not in pattern) else []
    if len(checked) > 1:
        raise StrokesError(f"Several tiers fit --reviewed-tier ({', '.join(checked)}): narrow the pattern.")
    annotations = document.annotations(tier) if tier else []
    reviewed = document.annotations(checked[0]) if checked else []
    settings = recipe.settings
    if settings.learn_from and not settings.learn_from_tier:
        settings = replace(settings, learn_from_tier=recipe.training_tier)
    detection = linked_inputs(document.path, links, annotations, reviewed, None, settings).detect()

    prefix = f"{last.origin or tier}-" if several else ""
    found, *others = (replace(new, name=prefix + new.name) for new in detection.tiers)
    added = document.add_tier(found, last.next_annotator)
    for other in others:
        document.add_tier(replace(other, name=added + other.name.removeprefix(found.name)))
    warnings = list(detection.warnings)
    if pattern and tier and not checked:
        warnings.append(f"No tier like '{pattern}' goes with '{tier}', so no time counted as reviewed.")
    proposals = sum(stroke.source == "proposal" for stroke in detection.strokes)
    quality = detection.quality
    result = TierResult(
        training_tier=tier,
        result_tier=added,
        video=detection.video.name,
        media_offset_ms=int(detection.offset.milliseconds),
        person=int(detection.subject.person),
        hand=detection.subject.hand,
        examples=len(detection.strokes) - proposals,
        proposals=proposals,
        expected_share_found=rounded(quality.found) if quality else None,
        expected_kappa=rounded(quality.kappa) if quality else None,
        expected_event_f1=rounded(quality.event_f1) if quality else None,
        reading=read_examples(annotations, reviewed, settings.stroke_labels).description,
        warnings=" ".join(warnings),
    )
    return result, [[tier, *stroke_row(stroke)] for stroke in detection.strokes]
