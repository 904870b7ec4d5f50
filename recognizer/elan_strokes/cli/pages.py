"""What the commands that write a page share."""

from pathlib import Path

import click

from elan_strokes.cli.inputs import PATH
from elan_strokes.cli.options import Command
from elan_strokes.errors import StrokesError
from elan_strokes.files import check_writable


def page_options(command: Command) -> Command:
    """Add `output` and `overwrite`."""
    output = click.option(
        "-o",
        "--output",
        metavar="PAGE.html",
        type=PATH,
        help="The page to write.  [default: named after FILE, in the current folder]",
    )
    overwrite = click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
    return output(overwrite(command))


def page_path(output: Path | None, source: Path, kind: str, overwrite: bool) -> Path:
    path = output or Path(f"{source.stem}-{kind}.html")
    if path.suffix.lower() not in (".html", ".htm"):
        raise StrokesError(f"The {kind} cannot go to {path}: end its name in .html.")
    check_writable(path, overwrite=overwrite)
    return path


def echo_page(path: Path) -> None:
    click.echo(f"Wrote {path}: open it in a web browser. It contains frames of the recording.")
