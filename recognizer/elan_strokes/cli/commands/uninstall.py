from pathlib import Path

import click

from elan_strokes.cli.each_elan import extensions_option, for_each_elan


@click.command()
@extensions_option
def command(given: tuple[Path, ...]) -> None:
    """Remove the recognizer from ELAN. Documents, results and the cache stay."""
    from elan_strokes.elan.installer import uninstall
    from elan_strokes.elan.locations import extension_dirs

    folders = extension_dirs(given)
    if not folders:
        click.echo("No ELAN was found. If there is one, name its folder with --extensions-dir.")
    for_each_elan(folders, lambda folder: "Removed." if uninstall(folder) else "It was not installed here.")
