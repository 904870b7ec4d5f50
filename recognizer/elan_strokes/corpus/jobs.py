"""The work on one document. It writes nothing but the cache, so that a repeated job does no harm."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from elan_strokes.core.settings import Settings
from elan_strokes.corpus.workers import Failure, attempt
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.names import counterpart, is_pattern, reviewed_partner, training_tiers
from elan_strokes.documents.stroke_table import Cell, rounded, stroke_row

if TYPE_CHECKING:
    from elan_strokes.pipeline.inputs import Inputs
    from elan_strokes.pipeline.proposing import Result
    from elan_strokes.pipeline.recording import Recording


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What is done to each document. The names are patterns."""

    training_tier: str = ""
    reviewed_tier: str = ""
    video: str = ""
    keypoints: str = ""
    into: str = ""
    settings: Settings = Settings()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True)
class Job:
    source: Path
    output: Path
    recipe: Recipe
    batch: UUID | None = None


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
    """One tier's failure stops no other."""
    document, recipe = Document.read(job.source), job.recipe
    tiers = training_tiers(recipe.training_tier, recipe.reviewed_tier, document.tier_names) or [""]
    loaded = {tier: attempt(partial(_load, document, recipe), tier) for tier in tiers}
    rows = [_failed(tier, each.cause) for tier, each in loaded.items() if isinstance(each, Failure)]
    strokes: list[list[Cell]] = []
    # Each speaker may have a camera of their own.
    by_video: dict[Path, list[Inputs]] = {}
    for inputs in loaded.values():
        if not isinstance(inputs, Failure):
            by_video.setdefault(inputs.media.path, []).append(inputs)
    for first, *further in by_video.values():
        inputs = replace(first, tiers=tuple(each.examples for each in (first, *further)))
        outcome = attempt(partial(_add_results, document, job, strokes), inputs)
        rows += (
            [_failed(e.tier, outcome.cause) for e in inputs.tiers]
            if isinstance(outcome, Failure)
            else outcome
        )
    rows.sort(key=lambda row: [*tiers, ""].index(row.training_tier))
    return DocumentResult(
        rows, strokes, document.to_bytes(job.output) if any(r.result_tier for r in rows) else None
    )


def _load(document: Document, recipe: Recipe, tier: str) -> Inputs:
    # Imported late: the process that hands out jobs has no use for the heavy libraries.
    from elan_strokes.pipeline.inputs import load_inputs

    settings = recipe.settings
    if settings.learn_from and not settings.learn_from_tier:
        settings = replace(settings, learn_from_tier=recipe.training_tier)
    reviewed = reviewed_partner(tier, recipe.training_tier, recipe.reviewed_tier, document.tier_names)
    inputs = load_inputs(
        document,
        training_tier=tier,
        reviewed_tier=reviewed,
        cameras=recipe.video,
        keypoints=document.path.parent / recipe.keypoints if recipe.keypoints else None,
        settings=settings,
    )
    return replace(inputs, pattern=recipe.training_tier if is_pattern(recipe.training_tier) else "")


def _add_results(document: Document, job: Job, strokes: list[list[Cell]], inputs: Inputs) -> list[TierResult]:
    from elan_strokes.pipeline.assigning import assign
    from elan_strokes.pipeline.delivering import add_tiers
    from elan_strokes.pipeline.detection import carry_out
    from elan_strokes.pipeline.locating import link_recording
    from elan_strokes.pipeline.methods import method_for
    from elan_strokes.pipeline.preparing import prepare

    method, recipe = method_for(inputs.settings), job.recipe
    recording = prepare(inputs, method, series=job.batch)
    link_recording(document, recording)
    plan = assign(recording, inputs.tiers, method, inputs.pattern)
    # Where nobody was asked for by name, a tier without a result is something to mend.
    replaced = any(not each.examples.tier for each in plan.assignments) or inputs.settings.person
    rows = [
        TierResult(training_tier=tier, warnings=why) if replaced else _failed(tier, why)
        for tier, why in plan.unassigned.items()
    ]
    for assignment in plan.assignments:
        result = attempt(partial(carry_out, taken_names=document.tier_names), assignment)
        tier, wanted = assignment.examples.tier, assignment.method.settings.tier_name
        if isinstance(result, Failure):
            rows.append(_failed(tier, result.cause))
            continue
        warnings = [*recording.warnings, *result.warnings]
        if wanted in inputs.taken_names and wanted != tier:
            warnings.append(
                f"The tier '{wanted}' was there already. To go on from it, name it in --training-tier."
            )
        partner = reviewed_partner(tier, recipe.training_tier, recipe.reviewed_tier, list(inputs.taken_names))
        if recipe.reviewed_tier and tier and not partner:
            like = counterpart(tier, recipe.training_tier, recipe.reviewed_tier)
            warnings.append(f"No tier like '{like}' goes with '{tier}', so no time counted as reviewed.")
        (name, *_), undone = add_tiers(
            document, result.tiers, result.examples, result.subject, recipe.into, inputs.settings
        )
        rows.append(replace(_row(recording, result, [*warnings, *undone]), result_tier=name))
        strokes += [[tier, *stroke_row(replace(stroke, tier=name))] for stroke in result.strokes]
    return rows


def _row(recording: Recording, result: Result, warnings: list[str]) -> TierResult:
    proposals, quality = sum(stroke.source == "proposal" for stroke in result.strokes), result.quality
    return TierResult(
        training_tier=result.examples.tier,
        video=recording.path.name,
        media_offset_ms=int(recording.offset.milliseconds),
        person=int(result.subject.person),
        hand=result.subject.hand,
        examples=len(result.strokes) - proposals,
        proposals=proposals,
        expected_share_found=rounded(quality.found) if quality else None,
        expected_kappa=rounded(quality.kappa) if quality else None,
        expected_event_f1=rounded(quality.event_f1) if quality else None,
        reading=result.examples.description,
        warnings=" ".join(warnings),
    )


def _failed(tier: str, cause: str) -> TierResult:
    return TierResult(training_tier=tier, problem=cause)
