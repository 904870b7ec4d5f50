"""The work on one document. It writes nothing but the cache, so that a repeated job does no harm."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.corpus.workers import Failure, attempt
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.names import counterpart, matching
from elan_strokes.documents.stroke_table import Cell, rounded, stroke_row


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What is done to each document. The names are patterns."""

    training_tier: str = ""
    reviewed_tier: str = ""
    video: str = ""
    settings: Settings = Settings()  # noqa: RUF009 (it is frozen)

    def training_tiers(self, names: list[str]) -> list[str]:
        reviewed = matching(self.reviewed_tier, names) if self.reviewed_tier else []
        return [name for name in matching(self.training_tier, names) if name and name not in reviewed]

    def result_name(self, tier: str, name: str) -> str:
        """Alike in all documents, so that one pattern finds the results for another round."""
        if not {"*", "?"} & set(self.training_tier):
            return name
        return f"{tier or self.training_tier.replace('*', 'new')}-{name}"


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


def process(job: Job) -> DocumentResult:
    document = Document.read(job.source)
    names = document.tier_names
    tiers = job.recipe.training_tiers(names) or [""]
    results, strokes = [], []
    for tier in tiers:
        outcome = attempt(partial(_add_result, document, names, job.recipe), tier)
        if isinstance(outcome, Failure):
            results.append(TierResult(training_tier=tier, problem=outcome.cause))
        else:
            results.append(outcome[0])
            strokes += outcome[1]
    any_result = any(result.result_tier for result in results)
    return DocumentResult(results, strokes, document.to_bytes(job.output) if any_result else None)


def _add_result(
    document: Document, names: list[str], recipe: Recipe, tier: str
) -> tuple[TierResult, list[list[Cell]]]:
    # Imported late: the process that hands out jobs has no use for the heavy libraries.
    from elan_strokes.pipeline.detection import run
    from elan_strokes.pipeline.inputs import load_inputs

    pattern = counterpart(tier, recipe.training_tier, recipe.reviewed_tier)
    checked = matching(pattern, names) if pattern and (tier or "*" not in pattern) else []
    if len(checked) > 1:
        raise StrokesError(f"Several tiers fit --reviewed-tier ({', '.join(checked)}): narrow the pattern.")
    settings = recipe.settings
    if settings.learn_from and not settings.learn_from_tier:
        settings = replace(settings, learn_from_tier=recipe.training_tier)
    reviewed = checked[0] if checked else None
    inputs = load_inputs(
        document, training_tier=tier, reviewed_tier=reviewed, cameras=recipe.video, settings=settings
    )
    detection = run(replace(inputs, taken_names=()))

    found, *others = (replace(new, name=recipe.result_name(tier, new.name)) for new in detection.tiers)
    added = document.add_tier(found)
    for other in others:
        document.add_tier(replace(other, name=added + other.name.removeprefix(found.name)))
    warnings = list(detection.warnings)
    if found.name in names and found.name != tier:
        warnings.append(
            f"The tier '{found.name}' was there already. To go on from it, name it in --training-tier."
        )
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
        reading=inputs.examples.description,
        warnings=" ".join(warnings),
    )
    return result, [[tier, *stroke_row(stroke)] for stroke in detection.strokes]
