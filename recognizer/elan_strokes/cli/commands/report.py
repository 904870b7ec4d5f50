"""`elan-strokes report`."""

from pathlib import Path

import click

from elan_strokes.cli.inputs import Given, echo_run, input_options
from elan_strokes.cli.options import progress_bar, setting_options
from elan_strokes.cli.pages import echo_page, page_options, page_path
from elan_strokes.progress import part_of
from elan_strokes.settings import Settings


@click.command(short_help="Write a page on what a run follows and finds.")
@input_options
@page_options
@setting_options()
def command(
    given: Given,
    output: Path | None,
    overwrite: bool,
    **values: str | None,
) -> None:
    """Write one HTML page on what a run follows and finds, how good that is, and how to cite it.

    FILE and the settings are those of `detect`. The page contains frames of the recording.

    \b
      elan-strokes report talk.eaf --training-tier strokes
    """
    settings = Settings.from_text(values)
    page = page_path(output, given.source, "report", overwrite)
    from elan_strokes.report.page import write_report

    with progress_bar() as progress:
        inputs = given.load(settings, progress)
        detection = inputs.detect(part_of(progress, 0, 0.8))
        write_report(detection, page, part_of(progress, 0.8, 1), overwrite=overwrite)
    echo_run(detection)
    echo_page(page)
