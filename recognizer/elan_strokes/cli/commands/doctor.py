import platform
import sys
from pathlib import Path

import click

from elan_strokes.cli.each_elan import extensions_option, for_each_elan
from elan_strokes.version import VERSION


@click.command()
@extensions_option
def command(given: tuple[Path, ...]) -> None:
    """Check that the recognizer works in every ELAN, by running it as ELAN would on a drawn video."""
    from elan_strokes.elan.doctor import examine
    from elan_strokes.elan.locations import required_extension_dirs

    click.echo(f"elan-strokes {VERSION}, Python {platform.python_version()} at {sys.executable}")
    for_each_elan(required_extension_dirs(given), examine)
