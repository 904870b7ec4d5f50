import os
from pathlib import Path

import click

from elan_strokes.cli.each_elan import extensions_option, for_each_elan
from elan_strokes.errors import StrokesError


@click.command()
@extensions_option
@click.option(
    "--default",
    "assignments",
    multiple=True,
    metavar="NAME=VALUE",
    help="A setting's default in ELAN's panel, as in stroke_labels=S. Can be repeated. NAME= undoes it.",
)
@click.option(
    "--shared-cache",
    metavar="DIRECTORY",
    help="A folder made by `cache --share`, read beside the user's own cache. An empty value undoes it.",
)
def command(given: tuple[Path, ...], assignments: tuple[str, ...], shared_cache: str | None) -> None:
    """Add the recognizer to ELAN.

    Run it again after each upgrade of ELAN. Earlier defaults and the shared cache are kept.
    """
    from elan_strokes.elan import installer
    from elan_strokes.elan.descriptor import NAME
    from elan_strokes.elan.locations import required_extension_dirs

    defaults = {}
    for assignment in assignments:
        name, sign, value = assignment.partition("=")
        if not sign:
            raise StrokesError(f"--default {assignment} has no value: write it as NAME=VALUE.")
        defaults[name.strip().replace("-", "_")] = value
    if shared_cache:
        shared_cache = str(Path(shared_cache).expanduser().absolute())
    folders = required_extension_dirs(given)
    choices = {f: installer.earlier_choices(f, folders).changed(defaults, shared_cache) for f in folders}

    def install(folder: Path) -> str:
        chosen = choices[folder]
        known = folder.exists()
        installer.install(folder, chosen)
        lines = ["Installed.", *(f"Default: {name}={value}" for name, value in chosen.defaults.items())]
        if chosen.shared_cache:
            absent = "" if os.path.isdir(chosen.shared_cache) else " (not found now: check the path)"  # noqa: PTH112
            lines.append(f"Shared cache: {chosen.shared_cache}{absent}")
        if not known:
            lines.append("This folder is new: check that ELAN's log names it after 'Extensions dir'.")
        return "\n  ".join(lines)

    for_each_elan(folders, install)
    click.echo(f"Restart ELAN, open a document with a video, and choose {NAME} in the Recognizers tab.")
