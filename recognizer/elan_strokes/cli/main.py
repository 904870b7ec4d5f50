"""The `elan-strokes` command."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from elan_strokes import cli
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.version import VERSION


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, click would replace even a quoted "*strokes" with the names of files (click#2431).
        return super().main(*arguments, **{**options, "windows_expand_args": False})

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StrokesError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="elan-strokes")
def main() -> None:
    """Learn gesture strokes from a few examples in a video, and propose the rest."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may not fit the console's code page
        sys.stdout.reconfigure(errors="backslashreplace")


for module in pkgutil.iter_modules(cli.__path__, f"{cli.__name__}."):
    if module.name.endswith("_commands"):
        for command in vars(importlib.import_module(module.name)).values():
            if isinstance(command, click.Command):
                main.add_command(command)
