"""What `install`, `uninstall` and `doctor` share: they act on every ELAN, and one failure stops no other."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from elan_strokes.errors import StrokesError

extensions_option = click.option(
    "--extensions-dir",
    "given",
    multiple=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="ELAN's extensions folder, or the folder that ELAN is in. Repeatable. Default: every ELAN found.",
)


def for_each_elan(folders: Iterable[Path], act: Callable[[Path], str]) -> None:
    failed = False
    for folder in folders:
        click.echo(click.format_filename(folder))
        try:
            click.echo(f"  {act(folder)}")
        except StrokesError as error:
            click.echo(f"  Error: {error}", err=True)
            failed = True
    if failed:
        raise click.exceptions.Exit(1)
