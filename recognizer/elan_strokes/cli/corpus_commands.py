"""The commands for many recordings, and for the cache that they fill."""

from pathlib import Path

import click

from elan_strokes.cli.options import (
    PATH,
    into_option,
    keypoints_pattern,
    progress_bar,
    setting_options,
    video_pattern,
    worker_options,
)
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import clock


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
@video_pattern
@keypoints_pattern
@click.option("-o", "--output", metavar="OUT", type=PATH, required=True, help="The folder for the results.")
@into_option
@worker_options
@setting_options()
def batch(
    folder: Path,
    training_tier: str,
    reviewed_tier: str,
    video: str,
    keypoints: str,
    output: Path,
    into: str | None,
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

    recipe = Recipe(
        training_tier=training_tier,
        reviewed_tier=reviewed_tier,
        video=video,
        keypoints=keypoints,
        into=into or "",
        settings=settings,
    )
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


@click.command(short_help="Do the slow part ahead of time, for many videos.")
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--video", metavar="PATTERN", default="", help="Which videos to take, as in '*_front*'.")
@worker_options
@setting_options("method", "skin_roi")
def track(
    paths: tuple[Path, ...], video: str, workers: int | None, scheduler: str | None, **values: str | None
) -> None:
    """Follow the hands in many videos and keep the tracks in the cache, so that later runs take seconds.

    A PATH is a video, an ELAN document that links videos, or a folder with either. Repeat the command to
    resume.
    """
    settings = Settings.from_text(values)
    from elan_strokes.corpus.tracking_ahead import track_corpus

    with progress_bar() as progress:
        report = track_corpus(
            paths,
            settings,
            video=video,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            warn=lambda warning: click.echo(f"\nWarning: {warning}", err=True),
        )
    for problem in report.problems:
        click.echo(f"Failed: {problem}", err=True)
    click.echo(f"Videos: {len(report.tracked)} tracked, {len(report.problems)} failed.")
    if report.problems:
        raise SystemExit(1)


@click.command()
@click.option("--clear", is_flag=True, help="Remove all tracks. Videos and annotations are not touched.")
@click.option(
    "--share",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Copy all tracks to a folder that other users can read, for use as a shared cache.",
)
def cache(clear: bool, share: Path | None) -> None:
    """Show or clear the cache of tracks that makes reruns quick."""
    from elan_strokes.tracking import cache

    if share:
        click.echo(f"Copied the tracks of {cache.share(share)} video(s) to {share}.")
    if clear:
        before = cache.usage().size
        cache.clear()
        if cache.usage().size:
            raise StrokesError(
                f"Some files in {cache.folder()} could not be removed: wait for running work to end, "
                "and check that you may write there."
            )
        click.echo(f"Removed {cache.spell_size(before)}.")
    used, limit = cache.usage(), cache.limit()
    click.echo(f"Folder: {cache.folder()}")
    click.echo(f"Videos: {used.recordings}, lasting {clock(used.recorded_ms)[:-4]}")
    click.echo(f"Size:   {cache.spell_size(used.size)} of at most {cache.spell_size(limit)}")
    if shared := cache.shared_folder():
        click.echo(f"Shared: {shared} ({'read only' if shared.is_dir() else 'not found'})")
