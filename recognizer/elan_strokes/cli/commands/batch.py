from pathlib import Path

import click

from elan_strokes.cli.inputs import PATH, worker_options
from elan_strokes.cli.options import progress_bar, setting_options
from elan_strokes.settings import Settings


@click.command(short_help="Find the strokes for every document below a folder.")
@click.argument("folder", type=PATH)
@click.option(
    "--training-tier",
    metavar="PATTERN",
    default="",
    help="The tiers with examples; * stands for any text. Each tier that fits gets its own result.",
)
@click.option(
    "--reviewed-tier",
    metavar="PATTERN",
    default="",
    help="The tier that marks stretches checked in full. A * stands for the same text as in --training-tier.",
)
@click.option("--video", metavar="PATTERN", default="", help="Which linked video to take, as in '*_front*'.")
@click.option("-o", "--output", metavar="OUT", type=PATH, required=True, help="The folder for the results.")
@worker_options
@setting_options()
def command(
    folder: Path,
    training_tier: str,
    reviewed_tier: str,
    video: str,
    output: Path,
    workers: int | None,
    scheduler: str | None,
    **values: str | None,
) -> None:
    """Find the strokes for every ELAN document below FOLDER.

    OUT gets a copy of each document with its new tiers, strokes.csv and files.csv. Repeat the command to
    resume or to bring the results up to date. A result that someone has edited is never overwritten.

    \b
      elan-strokes batch corpus --training-tier "*strokes" -o found
    """
    settings = Settings.from_text(values)
    from elan_strokes.corpus.batch import run_batch
    from elan_strokes.corpus.jobs import Recipe

    recipe = Recipe(training_tier=training_tier, reviewed_tier=reviewed_tier, video=video, settings=settings)
    with progress_bar() as progress:
        report = run_batch(folder, output, recipe, workers=workers, scheduler=scheduler, progress=progress)
    for name, warning in sorted(set(report.warnings)):
        click.echo(f"Warning: {name}: {warning}", err=True)
    for name in sorted(report.edited):
        click.echo(f"Kept: {output / name} was edited. Move it away to have it done again.")
    for name, tiers in sorted(report.failed.items()):
        for tier in (tier for tier in tiers if tier.problem):
            where = f"{name}, tier '{tier.training_tier}'" if tier.training_tier else name
            click.echo(f"Failed: {where}: {tier.problem}", err=True)
    for problem in report.unreadable_folders:
        click.echo(f"Failed: {problem}", err=True)
    click.echo(
        f"Documents: {len(report.done)} done, {len(report.unchanged)} unchanged, "
        f"{len(report.edited)} edited and kept, {len(report.failed)} failed."
    )
    if training_tier and report.without_examples:
        click.echo(
            f"No examples in {len(report.without_examples)} of them, such as {min(report.without_examples)}."
        )
    click.echo(f"Wrote {report.tables[0]}, with expected quality and warnings, and {report.tables[1]}")
    if report.failed or report.unreadable_folders:
        raise SystemExit(1)
