"""Scoring the pipeline on blocks of time that it has not seen."""

from dataclasses import replace
from pathlib import Path
from uuid import UUID

from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.annotations.scores import cut_into_blocks
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Span, intersect, subtract, total
from elan_strokes.documents.media import Media
from elan_strokes.evaluation.comparison import Comparison, Reference
from elan_strokes.pipeline.inputs import load_inputs
from elan_strokes.pipeline.methods import Method, method_for
from elan_strokes.pipeline.preparing import prepare
from elan_strokes.pipeline.proposing import propose
from elan_strokes.pipeline.recording import Recording
from elan_strokes.pipeline.summary import on_offset

_TRACKING_SHARE = 0.7


def evaluate_method(
    source: Path,
    tier: str,
    reference: Reference,
    media: Media,
    settings: Settings,
    blocks: int,
    progress: Progress,
    series: UUID,
) -> Comparison:
    inputs = load_inputs(
        source,
        training_tier=tier or None,
        video=media.video,
        keypoints=media.keypoints,
        settings=settings,
        progress=progress,
    )
    method = method_for(inputs.settings)
    recording = prepare(inputs, method, part_of(progress, 0, _TRACKING_SHARE), series)
    return by_blocks(recording, reference, method, blocks, part_of(progress, _TRACKING_SHARE, 1))


def by_blocks(
    recording: Recording, reference: Reference, method: Method, count: int = 4, progress: Progress = silent
) -> Comparison:
    """Find each block's strokes from the other blocks, given as reviewed time, and join the results."""
    # Time without a picture would count as rightly rejected, and flatter the result.
    examples, region = reference.examples, intersect(reference.region, [recording.extent])
    outside = total(subtract(reference.region, region))
    blocks = cut_into_blocks(region, examples.strokes, count)
    if sum(bool(intersect(examples.strokes, block)) for block in blocks) < 2:
        raise StrokesError(
            "Fewer than two blocks of time hold strokes that were made by hand: annotate more of them."
        )
    strokes: list[Span] = []
    annotations: list[Span] = []
    warnings = list(recording.warnings)
    for index, block in enumerate(blocks):
        progress(index / len(blocks), "Finding each block from the others")
        whole = Span(block[0].start, block[-1].end)
        hidden = [whole, *(stroke for stroke in examples.strokes if stroke.overlap(whole))]
        training = examples.within(subtract(region, hidden), hidden)
        result = propose(recording, training, recording.subject_of(training, method.settings), method)
        found = [Span(s.start, s.end, s.label) for s in result.strokes if s.source == "proposal"]
        proposals = [span for span in result.tiers[0].spans if is_marked(span.label)]
        strokes += intersect(found, block)
        annotations += intersect((replace(span, label=unmark(span.label)) for span in proposals), block)
        warnings += result.warnings
    notes = [
        *reference.notes,
        f"Each of {len(blocks)} blocks of time was found from the others, in {recording.path.name}.",
        on_offset(recording),
    ]
    caveats = [
        *reference.caveats,
        *([f"Not scored: {outside / 1000:.1f} s outside the video."] if outside else []),
        *(f"Warning: {warning}" for warning in dict.fromkeys(warnings)),
    ]
    return Comparison(Reference(examples, region, notes, caveats), strokes, annotations)
