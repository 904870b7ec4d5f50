"""`elan-strokes cache`."""

from pathlib import Path

import click

from elan_strokes.errors import StrokesError
from elan_strokes.timeline import clock


@click.command()
@click.option("--clear", is_flag=True, help="Remove all tracks. Videos and annotations are not touched.")
@click.option(
    "--share",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Copy all tracks to a folder that other users can read, for use as a shared cache.",
)
def command(clear: bool, share: Path | None) -> None:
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
