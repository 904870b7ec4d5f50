from pathlib import Path

import click

from elan_strokes.cli.inputs import PATH, Given, echo_run, input_options
from elan_strokes.cli.options import progress_bar, setting_options
from elan_strokes.settings import Settings


@click.command(short_help="Find the strokes in one recording.")
@input_options
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="OUT.eaf|OUT.csv",
    type=PATH,
    multiple=True,
    required=True,
    help="A copy of the document with the new tiers, or a table of the strokes. Repeat it to get both.",
)
@click.option(
    "--curves",
    metavar="FILE.csv",
    type=PATH,
    help="Also write the stroke probability and the hands' speeds, as a time series that ELAN can link.",
)
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
@setting_options()
def command(
    given: Given,
    outputs: tuple[Path, ...],
    curves: Path | None,
    overwrite: bool,
    **values: str | None,
) -> None:
    """Find the strokes in one recording.

    FILE is an ELAN document, a table of examples (ELAN's tab-delimited export, or CSV), or just a video.
    Without examples, a general model of strokes is used.

    \b
      elan-strokes detect talk.eaf --training-tier strokes -o talk-found.eaf
    """
    settings = Settings.from_text(values)
    from elan_strokes.project import detect_file

    with progress_bar() as progress:
        detection = detect_file(
            given.source,
            *outputs,
            training_tier=given.training_tier,
            reviewed_tier=given.reviewed_tier,
            video=given.video,
            settings=settings,
            curves=curves,
            overwrite=overwrite,
            progress=progress,
        )
    echo_run(detection)
    for path in filter(None, [*outputs, curves]):
        click.echo(f"Wrote {path}")
