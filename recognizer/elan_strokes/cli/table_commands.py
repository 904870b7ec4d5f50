"""The command that turns finished documents into one table."""

from pathlib import Path

import click

from elan_strokes.cli.options import (
    PATH,
    keypoints_pattern,
    overwrite_option,
    progress_bar,
    setting_options,
    video_pattern,
    worker_options,
)
from elan_strokes.core.settings import Settings

_SETTINGS = (
    "apex",
    "people",
    "tier_owners",
    "stroke_labels",
    "media_offset",
    "skin_roi",
    "frame_rate",
    "person_box",
    "swap_hands",
    "mirrored",
)


@click.command(short_help="Turn corrected documents into one table of strokes.")
@click.argument("sources", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option(
    "--tier", metavar="PATTERN", required=True, help="The tiers with strokes; * stands for any text."
)
@click.option(
    "--reviewed-tier",
    metavar="PATTERN",
    default="",
    help="The tier that marks stretches checked in full. Proposals there count as accepted.",
)
@click.option(
    "--at-apex",
    metavar="PATTERN",
    multiple=True,
    help="A tier to read at each apex, such as words. A * is the same text as in --tier. Repeatable.",
)
@click.option(
    "--apexes", metavar="PATTERN", default="", help="Your own tier of apexes.  [default: the tier TIER-apex]"
)
@video_pattern
@keypoints_pattern
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="FILE",
    type=PATH,
    multiple=True,
    required=True,
    help="The table, as .csv or .xlsx. Repeatable.",
)
@overwrite_option
@worker_options
@setting_options(*_SETTINGS)
def table(
    sources: tuple[Path, ...],
    tier: str,
    reviewed_tier: str,
    at_apex: tuple[str, ...],
    apexes: str,
    video: str,
    keypoints: str,
    outputs: tuple[Path, ...],
    overwrite: bool,
    workers: int | None,
    scheduler: str | None,
    **values: str | None,
) -> None:
    """Write a row for each stroke in corrected documents, with its kinematics, apex and codings.

    A PATH is an ELAN document or a folder of them. Nothing is proposed, and no document is changed.

    \b
      elan-strokes table corpus --tier "* strokes" --at-apex "* words" -o strokes.csv
    """
    settings = Settings.from_text(values)
    from elan_strokes.corpus.tabulating import make_table

    with progress_bar() as progress:
        made = make_table(
            sources,
            *outputs,
            tier=tier,
            reviewed_tier=reviewed_tier,
            at_apex=at_apex,
            apexes=apexes,
            video=video,
            keypoints=keypoints,
            settings=settings,
            workers=workers,
            scheduler=scheduler,
            overwrite=overwrite,
            progress=progress,
        )
    for warning in made.warnings:
        click.echo(f"Warning: {warning}", err=True)
    for problem in made.problems:
        click.echo(f"Failed: {problem}", err=True)
    documents, with_apex = {row["document"] for row in made.rows}, [r for r in made.rows if r["apex_from"]]
    click.echo(
        f"Strokes: {len(made.rows)}, of which {len(with_apex)} have an apex. Documents: {len(documents)}."
    )
    click.echo(f"Wrote {' and '.join(map(str, outputs))}")
    if made.problems:
        raise SystemExit(1)
