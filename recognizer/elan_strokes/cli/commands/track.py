from pathlib import Path

import click

from elan_strokes.cli.inputs import PATH, worker_options
from elan_strokes.cli.options import progress_bar, setting_options
from elan_strokes.settings import Settings


@click.command(short_help="Do the slow part ahead of time, for many videos.")
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--video", metavar="PATTERN", default="", help="Which videos to take, as in '*_front*'.")
@worker_options
@setting_options("method", "skin_roi")
def command(
    paths: tuple[Path, ...], video: str, workers: int | None, scheduler: str | None, **values: str | None
) -> None:
    """Follow the hands in many videos and keep the tracks in the cache, so that later runs take seconds.

    A PATH is a video, an ELAN document that links videos, or a folder with either. Repeat the command to
    resume.
    """
    settings = Settings.from_text(values)
    from elan_strokes.corpus.track import track_corpus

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
