"""Scoring the pipeline on blocks of time that it has not seen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from elan_strokes.errors import StrokesError
from elan_strokes.evaluation.comparison import Comparison, Reference, read_reference
from elan_strokes.examples import read_examples
from elan_strokes.labels import is_marked, unmark
from elan_strokes.pipeline.timing import check_within, stated_offset
from elan_strokes.progress import Progress, part_of, silent
from elan_strokes.project import Inputs
from elan_strokes.scores import cut_into_blocks
from elan_strokes.timeline import Span, intersect, subtract, total
from elan_strokes.video.source import open_video


def by_blocks(inputs: Inputs, count: int = 4, progress: Progress = silent) -> Comparison:
    """Find each block's strokes from the other blocks, given as reviewed time, and join the results."""
    reference = read_reference(inputs.annotations, inputs.reviewed, inputs.settings.stroke_labels)
    reference = _within_video(reference, inputs)
    examples = reference.examples
    blocks = cut_into_blocks(reference.region, examples.strokes, count)
    if sum(bool(intersect(examples.strokes, block)) for block in blocks) < 2:
        raise StrokesError(
            "All the strokes lie in one block, so none is left to learn from: annotate more of them."
        )
    strokes: list[Span] = []
    annotations: list[Span] = []
    warnings: list[str] = []
    for index, block in enumerate(blocks):
        whole = Span(block[0].start, block[-1].end)
        hidden = [whole, *(stroke for stroke in examples.strokes if stroke.overlap(whole))]
        training = replace(
            inputs, annotations=subtract(examples.kept, hidden), reviewed=subtract(reference.region, hidden)
        )
        detection = _read_alike(training, subtract(examples.strokes, hidden)).detect(
            part_of(progress, index / len(blocks), (index + 1) / len(blocks))
        )
        found = [Span(s.start, s.end, s.label) for s in detection.strokes if s.source == "proposal"]
        proposals = [span for span in detection.tiers[0].spans if is_marked(span.label)]
        strokes += intersect(found, block)
        annotations += intersect((replace(span, label=unmark(span.label)) for span in proposals), block)
        warnings += detection.warnings
    notes = [
        *reference.notes,
        f"Each of {len(blocks)} blocks of time was found from the others, in {inputs.video.name}.",
        f"Media offset: {detection.offset.milliseconds} ms, {detection.offset.reason}.",
        *(f"Warning: {warning}" for warning in dict.fromkeys(warnings)),
    ]
    return Comparison(replace(reference, notes=notes), strokes, annotations)


def _within_video(reference: Reference, inputs: Inputs) -> Reference:
    """Time without a picture would count as rightly rejected, and flatter the result."""
    offset = stated_offset(inputs.settings, inputs.linked, [])
    if offset is None:
        return reference
    video = open_video(inputs.video)
    check_within(video, reference.examples.strokes, offset)
    whole = Span(-offset.milliseconds, video.duration_ms - offset.milliseconds)
    outside = subtract(reference.region, [whole])
    notes = [f"Not scored: {total(outside) / 1000:.1f} s outside the video."] if outside else []
    return Reference(reference.examples, intersect(reference.region, [whole]), [*reference.notes, *notes])


def _read_alike(training: Inputs, strokes: Sequence[Span]) -> Inputs:
    """A part of a tier can look like another kind of tier than the whole: then name its strokes' labels."""
    with suppress(StrokesError):
        if list(read_examples(training.annotations, (), training.settings.stroke_labels).strokes) == strokes:
            return training
    labels = tuple(sorted({stroke.label.strip() for stroke in strokes}))
    return replace(training, settings=replace(training.settings, stroke_labels=labels))
