"""What the commands that analyse recordings share: their inputs, and how they tell of a run."""

from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import click

from elan_strokes.cli.options import Command
from elan_strokes.progress import Progress
from elan_strokes.results import Detection
from elan_strokes.settings import Settings

if TYPE_CHECKING:
    from elan_strokes.project import Inputs

PATH = click.Path(path_type=Path, readable=False)
"""Unchecked, since our own messages name the mend."""


class Given(NamedTuple):
    """The file that the user names, and what to take from it."""

    source: Path
    training_tier: str | None
    reviewed_tier: str | None
    video: Path | None

    def load(self, settings: Settings, progress: Progress) -> "Inputs":
        from elan_strokes.project import load_inputs

        return load_inputs(**self._asdict(), settings=settings, progress=progress)


def input_options(command: Command) -> Command:
    """Add the file and what to take from it, which the command gets as `given`."""

    @wraps(command)
    def gathered(**values: Any) -> None:
        command(given=Given(*(values.pop(name) for name in Given._fields)), **values)

    options = [
        click.argument("source", metavar="FILE", type=PATH),
        click.option("--training-tier", metavar="NAME", help="The tier with your annotations."),
        click.option(
            "--reviewed-tier",
            metavar="NAME",
            help="A tier that marks the stretches you have checked in full. Unannotated time there is "
            "non-stroke.",
        ),
        click.option(
            "--video",
            metavar="FILE",
            type=PATH,
            help="The video, if FILE links none, or several, or another.",
        ),
    ]
    decorated = cast(Command, gathered)
    for option in reversed(options):
        decorated = option(decorated)
    return decorated


def worker_options(command: Command) -> Command:
    """Add `workers` and `scheduler`."""
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
    workers = click.option(
        "--workers",
        metavar="N",
        type=click.IntRange(1, 60),
        help="How many files to work on at once.  [default: one for each core, as far as memory allows]",
    )
    return workers(scheduler(command))


def echo_run(detection: Detection) -> None:
    click.echo(f"Video: {detection.video}")
    for sentence in detection.summary:
        click.echo(sentence)
    for warning in detection.warnings:
        click.echo(f"Warning: {warning}", err=True)
