"""What the commands share: their options, the progress bar, and how they tell of a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import click

from elan_strokes.core.progress import Progress
from elan_strokes.core.settings import DECLARATIONS, Settings

Command = TypeVar("Command", bound=Callable[..., Any])


def setting_options(*names: str) -> Callable[[Command], Command]:
    """Add the named settings, or all, as options. Hand their values to `Settings.from_text`."""
    defaults = Settings().as_text()

    def decorate(command: Command) -> Command:
        for name in reversed(names or tuple(DECLARATIONS)):
            declaration = DECLARATIONS[name]
            choices = declaration.choices
            choices = choices if declaration.kind == "choice" else (declaration.kind.upper(), *choices)
            command = click.option(
                f"--{name.replace('_', '-')}",
                default=defaults[name] or None,
                show_default=True,
                metavar="|".join(choices),
                help=declaration.help,
            )(command)
        return command

    return decorate


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on stderr, drawn only on a terminal."""
    from tqdm import tqdm

    layout = "{percentage:3.0f}%|{bar:30}| {elapsed}<{remaining} {desc}"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, miniters=0) as bar:

        def show(share: float, step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(max(0.0, min(share, 0.999) - bar.n))

        yield show


if TYPE_CHECKING:
    from elan_strokes.pipeline.detection import Detection
    from elan_strokes.pipeline.inputs import Inputs

PATH = click.Path(path_type=Path, readable=False)
"""Unchecked, since our own messages name the mend."""


class Given(NamedTuple):
    """The file that the user names, and what to take from it."""

    source: Path
    training_tier: str | None
    reviewed_tier: str | None
    video: Path | None
    keypoints: Path | None

    def load(self, settings: Settings, progress: Progress) -> "Inputs":
        from elan_strokes.pipeline.inputs import load_inputs

        return load_inputs(**self._asdict(), settings=settings, progress=progress)


def input_options(command: Command) -> Command:
    """Add the file and what to take from it, which the command gets as `given`."""

    @wraps(command)
    def gathered(**values: Any) -> None:
        command(given=Given(*(values.pop(name) for name in Given._fields)), **values)

    options = [
        click.argument("source", metavar="FILE", type=PATH),
        click.option(
            "--training-tier", metavar="NAME", help="The tier with your annotations. A * stands for any text."
        ),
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
            help="The video, if the document links none, or several, or another.",
        ),
        click.option(
            "--keypoints",
            metavar="FILE",
            type=PATH,
            help="Take the movement from a .csv or .pose file, or from OpenPose's folder. No video is "
            "needed. A * stands for the name of the document or its video.",
        ),
    ]
    decorated = cast(Command, gathered)
    for option in reversed(options):
        decorated = option(decorated)
    return decorated


overwrite_option = click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
video_pattern = click.option(
    "--video", metavar="PATTERN", default="", help="Which linked video to take, as in '*_front*'."
)
keypoints_pattern = click.option(
    "--keypoints",
    metavar="PATTERN",
    default="",
    help="Each document's keypoints, from its folder. A * is its name or its video's, as in 'poses/*.csv'.",
)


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


def echo_run(detection: "Detection") -> None:
    if detection.video:
        click.echo(f"Video: {detection.video}")
    for sentence in detection.summary:
        click.echo(sentence)
    for warning in detection.warnings:
        click.echo(f"Warning: {warning}", err=True)


into_option = click.option(
    "--into",
    metavar="TIER",
    help="Put the strokes into this tier of your own in the copy, as far as its constraints allow. With a *, "
    "each result goes into the tier that is tied to it.",
)


def outputs_option(explanation: str, *, required: bool = False) -> Callable[[Command], Command]:
    return click.option(
        "-o",
        "--output",
        "outputs",
        metavar="OUT.eaf|OUT.csv",
        type=PATH,
        multiple=True,
        required=required,
        help=explanation,
    )
