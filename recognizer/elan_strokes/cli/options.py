"""What the commands share: the settings as options, and the progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from elan_strokes.progress import Progress
from elan_strokes.settings import DECLARATIONS, Settings

Command = TypeVar("Command", bound=Callable[..., Any])


def setting_options(*names: str) -> Callable[[Command], Command]:
    """Add the named settings, or all, as options. Hand their values to `Settings.from_text`."""
    defaults = Settings().as_text()

    def decorate(command: Command) -> Command:
        for name in reversed(names or tuple(DECLARATIONS)):
            declaration = DECLARATIONS[name]
            command = click.option(
                f"--{name.replace('_', '-')}",
                default=defaults[name] or None,
                show_default=True,
                metavar="|".join(declaration.choices) or declaration.kind.upper(),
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
