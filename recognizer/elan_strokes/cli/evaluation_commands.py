"""The command that measures agreement."""

from pathlib import Path

import click

from elan_strokes.cli.options import PATH, Given, input_options, progress_bar, setting_options
from elan_strokes.core.settings import Settings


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
@click.option(
    "--compare-file",
    metavar="FILE",
    type=PATH,
    help="Where that tier is, if it is in another file or folder.",
)
@click.option(
    "--disagreements",
    metavar="OUT",
    type=PATH,
    help="Write a copy of the document with a tier of the disagreements. For a folder, OUT is a folder.",
)
@click.option(
    "--tolerance",
    type=click.IntRange(0),
    metavar="MS",
    help="How far boundaries may differ without being a disagreement.  [default: 200]",
)
@click.option("--overwrite", is_flag=True, help="Replace OUT if it exists.")
@setting_options()
def evaluate(
    given: Given,
    blocks: int,
    compare: str | None,
    compare_file: Path | None,
    disagreements: Path | None,
    tolerance: int | None,
    overwrite: bool,
    **values: str | None,
) -> None:
    """Score the method, or another tier, against your annotations.

    The training tier is the reference. It is cut into blocks of time, and each block is found from the
    others. With --compare, a second coder's tier or one with proposals is scored, and no video is needed.

    FILE may be a folder, whose documents are pooled. In the tiers' names, * stands for any text, and for
    the same in each.

    \b
      elan-strokes evaluate talk.eaf --training-tier strokes
      elan-strokes evaluate talk.eaf --training-tier coder1 --compare coder2 --disagreements discuss.eaf
      elan-strokes evaluate corpus --training-tier "* coder1" --compare "* coder2"
    """
    settings = Settings.from_text(values)
    from elan_strokes.evaluation import evaluating
    from elan_strokes.evaluation.disagreements import TOLERANCE_MS
    from elan_strokes.evaluation.wording import describe

    tolerance = TOLERANCE_MS if tolerance is None else tolerance
    with progress_bar() as progress:
        agreement = evaluating.evaluate(
            **given._asdict(),
            compare=compare,
            compare_file=compare_file,
            settings=settings,
            blocks=blocks,
            disagreements=disagreements,
            tolerance_ms=tolerance,
            overwrite=overwrite,
            progress=progress,
        )
    click.echo(describe(agreement, tolerance, by_label=settings.find == "labels"))
    if disagreements:
        click.echo(f"\nWrote {disagreements}")
