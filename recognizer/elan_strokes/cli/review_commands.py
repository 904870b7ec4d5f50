"""The command that opens the review page."""

from pathlib import Path

import click

from elan_strokes.cli.options import (
    Given,
    input_options,
    into_option,
    outputs_option,
    overwrite_option,
    progress_bar,
    setting_options,
)
from elan_strokes.core.settings import DECLARATIONS, Settings
from elan_strokes.elan.panels import REVIEW


@click.command(short_help="Correct proposals in a browser page that learns as you go.")
@input_options
@outputs_option(
    "What Finish writes: a copy of the document with the tier, or a table of the strokes.", required=True
)
@into_option
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@overwrite_option
@setting_options(*(name for name in DECLARATIONS if name not in REVIEW.without))
def review(
    given: Given,
    outputs: tuple[Path, ...],
    into: str | None,
    no_browser: bool,
    overwrite: bool,
    **values: str | None,
) -> None:
    """Accept, mend or reject proposals in a page that learns from each decision.

    FILE is an ELAN document or just a video or keypoints. No examples are needed. Each decision is saved at
    once, so after Ctrl+C the same command goes on where you stopped.

    \b
      elan-strokes review talk.eaf --training-tier strokes -o talk-reviewed.eaf
    """
    settings = Settings.from_text(values)
    import asyncio

    from elan_strokes.pipeline.output_files import OutputFiles
    from elan_strokes.review import running
    from elan_strokes.review.handover import Destination, summary

    files = OutputFiles(given.source, outputs, given.reviewed_tier, into, overwrite=overwrite)
    files.check()
    names, written = " and ".join(path.name for path in outputs), []
    destination = Destination(
        f"Write {names}",
        f"Your work is in {names}. You can close this page.",
        lambda detection, loaded: written.append(files.write(detection, settings, loaded)),
    )

    def on_address(address: str) -> None:
        click.echo(f"Review at {address}")
        if not no_browser:
            running.open_browser(address)

    with progress_bar() as progress:
        inputs = given.load(settings, progress)
        document = str(given.source.resolve())
        asyncio.run(running.serve(inputs, destination, on_address, progress, document=document))
    for sentence in summary(written[-1]):
        click.echo(sentence)
    for warning in written[-1].recording.warnings:
        click.echo(f"Warning: {warning}", err=True)
    for path in outputs:
        click.echo(f"Wrote {path}")
