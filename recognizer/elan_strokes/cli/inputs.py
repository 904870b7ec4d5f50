"""What the commands that analyse recordings share: their inputs, and how they tell of a run."""

from pathlib import Path

import click

from elan_strokes.cli.options import Command
from elan_strokes.results import Detection

PATH = click.Path(path_type=Path, readable=False)
"""Unchecked, since our own messages name the mend."""


def input_options(command: Command) -> Command:
    """Add `source`, `training_tier`, `reviewed_tier` and `video`, as `project.load_inputs` takes them."""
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
    for option in reversed(options):
        command = option(command)
    return command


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
