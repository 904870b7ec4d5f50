"""The commands that put the recognizer into ELAN. They act on every ELAN, and one failure stops no other."""

import os
import platform
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.version import VERSION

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
def install(given: tuple[Path, ...], assignments: tuple[str, ...], shared_cache: str | None) -> None:
    """Add the recognizer to ELAN.

    Run it again after each upgrade of ELAN. Earlier defaults and the shared cache are kept.
    """
    from elan_strokes.elan.panels import REVIEW
    from elan_strokes.installing import installer
    from elan_strokes.installing.locations import required_extension_dirs
    from elan_strokes.installing.systems import check_libraries

    defaults = {}
    for assignment in assignments:
        name, sign, value = assignment.partition("=")
        if not sign:
            raise StrokesError(f"--default {assignment} has no value: write it as NAME=VALUE.")
        defaults[name.strip().replace("-", "_")] = value
    if shared_cache:
        shared_cache = str(Path(shared_cache).expanduser().absolute())
    folders = required_extension_dirs(given)
    check_libraries()
    choices = {f: installer.earlier_choices(f, folders).changed(defaults, shared_cache) for f in folders}

    def install_in(folder: Path) -> str:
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

    for_each_elan(folders, install_in)
    click.echo(f"Restart ELAN, open a document with a video, and choose {REVIEW.name} under Recognizers.")


@click.command()
@extensions_option
def uninstall(given: tuple[Path, ...]) -> None:
    """Remove the recognizer from ELAN. Documents, results and the cache stay."""
    from elan_strokes.installing import installer
    from elan_strokes.installing.locations import extension_dirs

    folders = extension_dirs(given)
    if not folders:
        click.echo("No ELAN was found. If there is one, name its folder with --extensions-dir.")
    for_each_elan(
        folders, lambda folder: "Removed." if installer.uninstall(folder) else "It was not installed here."
    )


@click.command()
@extensions_option
@click.option("--no-elan", is_flag=True, help="Check only that the libraries load, as on a server.")
def doctor(given: tuple[Path, ...], no_elan: bool) -> None:
    """Check that the recognizer works in every ELAN, by running it as ELAN would on a drawn video."""
    from elan_strokes.installing.doctor import examine
    from elan_strokes.installing.locations import required_extension_dirs
    from elan_strokes.installing.systems import check_libraries

    click.echo(f"elan-strokes {VERSION}, Python {platform.python_version()} at {sys.executable}")
    check_libraries()
    if not no_elan:
        for_each_elan(required_extension_dirs(given), examine)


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
def bundle(
    platform: str, pythons: tuple[str, ...], cluster: bool, output: Path | None, overwrite: bool
) -> None:
    """Build a zip file that installs without a network."""
    from elan_strokes.core.files import check_writable
    from elan_strokes.installing.bundle import TARGETS, build_bundle, find_source

    for python in pythons:
        if not re.fullmatch(r"3\.(1[1-9]|[2-9]\d)", python):
            raise StrokesError(f"--python is '{python}': give 3.11 or later, with two numbers, as in 3.12.")
    output = output or Path(f"elan-strokes-{VERSION}-{platform}.zip")
    check_writable(output, overwrite=overwrite)
    source = find_source()
    click.echo(f"Collecting the libraries for {platform}, Python {' and '.join(pythons)}.")
    build_bundle(source, TARGETS[platform], pythons, "[cluster]" if cluster else "", output)
    click.echo(f"Wrote {output} ({output.stat().st_size / 1e6:.0f} MB). Unpack it there and run install.py.")
