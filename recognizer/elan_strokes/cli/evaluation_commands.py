from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from elan_strokes.cli.options import PATH, Given, input_options, progress_bar, setting_options
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import intersect, total

if TYPE_CHECKING:
    from elan_strokes.evaluation.comparison import Comparison

_HEADINGS = ("precision", "recall", "F1", "accuracy", "kappa", "event F1")


@click.command(short_help="Score the method, or another tier, against your annotations.")
@input_options
@click.option(
    "--blocks",
    type=click.IntRange(2, 100),
    metavar="N",
    default=4,
    show_default=True,
    help="How many blocks of time to hold out in turn.",
)
@click.option("--compare", metavar="NAME", help="Score this tier instead of running the method.")
@click.option("--compare-file", metavar="FILE", type=PATH, help="Where that tier is, if not in FILE.")
@setting_options()
def evaluate(
    given: Given,
    blocks: int,
    compare: str | None,
    compare_file: Path | None,
    **values: str | None,
) -> None:
    """Score the method, or another tier, against your annotations.

    The training tier is the reference. It is cut into blocks of time, and each block is found from the
    others. With --compare, a second coder's tier or one with proposals is scored, and no video is needed.

    \b
      elan-strokes evaluate talk.eaf --training-tier strokes
      elan-strokes evaluate talk.eaf --training-tier coder1 --compare coder2
    """
    settings = Settings.from_text(values)
    from elan_strokes.documents.annotation_files import read_source
    from elan_strokes.documents.eaf import Document
    from elan_strokes.evaluation.comparison import compare_tiers, reference_in

    source, training_tier, reviewed_tier, _ = given
    if compare or compare_file:
        file = read_source(source, settings)
        reference = reference_in(file, training_tier, reviewed_tier, settings.stroke_labels)
        other = read_source(compare_file, settings) if compare_file else file
        has_namesake = isinstance(other, Document) or training_tier in other.tiers
        name = compare or (training_tier if has_namesake else None) or ""
        hypothesis = other.annotations(name)
        if not compare and hypothesis == file.annotations(training_tier or ""):
            raise StrokesError(
                f"The tier '{name}' in {other.path} is a copy of the reference: "
                "name the one to score with --compare."
            )
        click.echo(f"Compared: {f'the tier {name!r} in ' if name else ''}{other.path.name}.")
        comparison = compare_tiers(reference, hypothesis, settings.stroke_labels)
    else:
        from elan_strokes.evaluation.blocks import evaluate as by_blocks

        with progress_bar() as progress:
            comparison = by_blocks(**given._asdict(), settings=settings, blocks=blocks, progress=progress)
    _echo_scores(comparison, by_label=settings.find == "labels")


def _echo_scores(comparison: Comparison, *, by_label: bool) -> None:
    reference = comparison.reference
    rows = {
        "strokes": comparison.score(),
        "  1 frame forgiven": comparison.score(1),
        "  2 frames forgiven": comparison.score(2),
        "always non-stroke": comparison.baseline(),
    }
    if by_label:
        rows |= {f"label {label!r}": score for label, score in comparison.by_label().items()}
    click.echo("\n".join(reference.notes))
    strokes = len(intersect(reference.examples.strokes, reference.region))
    click.echo(f"{total(reference.region) / 1000:.1f} s with {strokes} strokes, in frames of 40 ms:\n")
    width = max(map(len, rows))
    click.echo(" " * width + "".join(f"{heading:>11}" for heading in _HEADINGS))
    for name, score in rows.items():
        frames = score.frames
        figures = (frames.precision, frames.recall, frames.f1, frames.accuracy, frames.kappa, score.events.f1)
        click.echo(name.ljust(width) + "".join(f"{figure:11.3f}" for figure in figures))
