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
    from elan_strokes.demo.project import EXAMPLE_TIER, EXAMPLES, RESULT_TIER, TRUTH_TIER, make_demo

    with progress_bar() as progress:
        demo = make_demo(folder, progress)
    echo_run(demo.detection)
    events = demo.score.events
    tiers = [
        f"{EXAMPLE_TIER}: the first {EXAMPLES} strokes, as you would annotate them",
        f"{RESULT_TIER}: those, and the proposals",
        *(f"{tier.name}: the stretches to check first" for tier in demo.detection.tiers[1:]),
        f"{TRUTH_TIER}: the right answer, which the run did not see",
    ]
    click.echo(
        f"\nAfter the examples, the figure makes {events.hits + events.misses} strokes. "
        f"Of {events.hits + events.false_alarms} proposals, {events.hits} match one "
        f"(frame F1 {demo.score.frames.f1:.2f}).\n"
        "That is no measure of accuracy on real recordings: this is a drawing, and the program's idea of\n"
        "strokes in general was fitted partly on other gestures of the same figure.\n"
    )
    click.echo("\n  ".join([f"Open {demo.document} in ELAN. Its tiers:", *tiers]))
    click.echo(
        f"\nTo run it yourself, choose Gesture Strokes and the tier {EXAMPLE_TIER} in the Recognizers tab,\n"
        "and press Start. If Gesture Strokes is not in the list, run the installer and restart ELAN."
    )
