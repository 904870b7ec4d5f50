import re
import sys
from pathlib import Path

import click

from elan_strokes.errors import StrokesError
from elan_strokes.version import VERSION

PLATFORMS = ("windows", "macos-intel", "macos-arm", "linux")


@click.command()
@click.option("--platform", required=True, type=click.Choice(PLATFORMS), help="Where it will be installed.")
@click.option(
    "--python",
    "pythons",
    multiple=True,
    default=[f"{sys.version_info.major}.{sys.version_info.minor}"],
    show_default=True,
    metavar="VERSION",
    help="The version of Python on those computers. Can be repeated.",
)
@click.option("--cluster", is_flag=True, help="Include Dask, for batches on a cluster.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The zip file to write.")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
def command(
    platform: str, pythons: tuple[str, ...], cluster: bool, output: Path | None, overwrite: bool
) -> None:
    """Build a zip file that installs without a network."""
    from elan_strokes.elan.bundle import TARGETS, build_bundle, find_source
    from elan_strokes.files import check_writable

    for python in pythons:
        if not re.fullmatch(r"3\.(1[1-9]|[2-9]\d)", python):
            raise StrokesError(f"--python is '{python}': give 3.11 or later, with two numbers, as in 3.12.")
    output = output or Path(f"elan-strokes-{VERSION}-{platform}.zip")
    check_writable(output, overwrite=overwrite)
    source = find_source()
    click.echo(f"Collecting the libraries for {platform}, Python {' and '.join(pythons)}.")
    build_bundle(source, TARGETS[platform], pythons, "[cluster]" if cluster else "", output)
    click.echo(f"Wrote {output} ({output.stat().st_size / 1e6:.0f} MB). Unpack it there and run install.py.")
