"""The commands that find the strokes in one recording."""

from pathlib import Path

import click

from elan_strokes.cli.options import (
    PATH,
    Given,
    echo_run,
    input_options,
    into_option,
    outputs_option,
    overwrite_option,
    progress_bar,
    setting_options,
)
from elan_strokes.core.settings import Settings


@click.command(short_help="Find the strokes in one recording.")
@input_options
@outputs_option(
    "A copy of the document with the new tiers, or a table of the strokes. Repeat it to get both."
)
@into_option
@click.option(
    "--curves",
    metavar="FILE.csv",
    type=PATH,
    help="Also write the stroke probability and the hands' speeds, as a time series that ELAN can link.",
)
@click.option(
    "--tracks",
    metavar="FILE.csv",
    type=PATH,
    help="Also write where the followed person's hands are, in a form that --keypoints reads.",
)
@overwrite_option
@setting_options()
def detect(
    given: Given,
    outputs: tuple[Path, ...],
    into: str | None,
    curves: Path | None,
    tracks: Path | None,
    overwrite: bool,
    **values: str | None,
) -> None:
    """Find the strokes in one recording.

    FILE is an ELAN document, a table of examples (ELAN's tab-delimited export, or CSV), or just a video or
    keypoints. Without examples, a general model of strokes is used.

    \b
      elan-strokes detect talk.eaf --training-tier strokes -o talk-found.eaf
    """
    if not (outputs or curves or tracks):
        raise click.UsageError("Missing option '-o' / '--output'.")
    settings = Settings.from_text(values)
    from elan_strokes.pipeline.output_files import detect_file

    with progress_bar() as progress:
        detection = detect_file(
            given.source,
            *outputs,
            training_tier=given.training_tier,
            reviewed_tier=given.reviewed_tier,
            video=given.video,
            keypoints=given.keypoints,
            settings=settings,
            into=into,
            curves=curves,
            tracks=tracks,
            overwrite=overwrite,
            progress=progress,
        )
    echo_run(detection)
    for path in filter(None, [*outputs, curves, tracks]):
        click.echo(f"Wrote {path}")


@click.command()
@click.argument("folder", type=PATH, default=".")
def demo(folder: Path) -> None:
    """Try it on a drawn figure, and get a small project that opens in ELAN.

    The project goes into FOLDER, or the current folder. No file is replaced.
    """
    from elan_strokes.demo.project import EXAMPLE_TIER, EXAMPLES, RESULT_TIER, TRUTH_TIER, make_demo

    with progress_bar() as progress:
        made = make_demo(folder, progress)
    echo_run(made.detection)
    events = made.score.events
    tiers = [
        f"{EXAMPLE_TIER}: the first {EXAMPLES} strokes, as you would annotate them",
        f"{RESULT_TIER}: those, and the proposals",
        *(f"{tier.name}: the stretches to check first" for tier in made.detection.tiers[1:]),
        f"{TRUTH_TIER}: the right answer, which the run did not see",
    ]
    click.echo(
        f"\nAfter the examples, the figure makes {events.hits + events.misses} strokes. "
        f"Of {events.hits + events.false_alarms} proposals, {events.hits} match one "
        f"(frame F1 {made.score.frames.f1:.2f}).\n"
        "That is no measure of accuracy on real recordings: this is a drawing, and the program's idea of\n"
        "strokes in general was fitted partly on other gestures of the same figure.\n"
    )
    click.echo("\n  ".join([f"Open {made.document} in ELAN. Its tiers:", *tiers]))
    click.echo(
        "\nTo try it yourself, choose Gesture Strokes: Review in the Recognizers tab, and press Start.\n"
        "If it is not in the list, run the installer and restart ELAN."
    )
