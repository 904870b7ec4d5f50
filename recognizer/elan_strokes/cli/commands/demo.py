"""`elan-strokes demo`."""

from pathlib import Path

import click

from elan_strokes.cli.inputs import PATH, echo_run
from elan_strokes.cli.options import progress_bar


@click.command()
@click.argument("folder", type=PATH, default=".")
def command(folder: Path) -> None:
    """Try it on a drawn figure, and get a small project that opens in ELAN.

    The project goes into FOLDER, or the current folder. No file is replaced.
    """
    from elan_strokes.demo.project import EXAMPLE_TIER, EXAMPLES, TRUTH_TIER, make_demo

    with progress_bar() as progress:
        demo = make_demo(folder, progress)
    echo_run(demo.detection)
    events = demo.score.events
    click.echo(
        f"\nAfter the examples, the figure makes {events.hits + events.misses} strokes. "
        f"Of {events.hits + events.false_alarms} proposals, {events.hits} match one "
        f"(frame F1 {demo.score.frames.f1:.2f}).\n"
        "That is for a drawing, and says little about real recordings.\n\n"
        f"Open {demo.document} in ELAN. Its tiers:\n"
        f"  {EXAMPLE_TIER}: the first {EXAMPLES} strokes, as you would annotate them\n"
        f"  {demo.detection.tiers[0].name}: those, and the proposals\n"
        f"  {TRUTH_TIER}: the right answer, which the run did not see\n\n"
        "To run it from ELAN, do `elan-strokes install` once and restart ELAN. In the Recognizers tab,\n"
        f"choose Gesture Strokes and the tier {EXAMPLE_TIER}, and press Start."
    )
