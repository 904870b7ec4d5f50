"""The commands that write a page."""

from dataclasses import replace
from pathlib import Path

import click

from elan_strokes.cli.options import (
    PATH,
    Command,
    Given,
    echo_run,
    input_options,
    overwrite_option,
    progress_bar,
    setting_options,
)
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import check_writable
from elan_strokes.core.progress import part_of
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import MediaOffset


def page_options(command: Command) -> Command:
    """Add `output` and `overwrite`."""
    output = click.option(
        "-o",
        "--output",
        metavar="PAGE.html",
        type=PATH,
        help="The page to write.  [default: named after FILE, in the current folder]",
    )
    return output(overwrite_option(command))


def page_path(output: Path | None, source: Path, kind: str, overwrite: bool) -> Path:
    path = output or Path(f"{source.stem}-{kind}.html")
    if path.suffix.lower() not in (".html", ".htm"):
        raise StrokesError(f"The {kind} cannot go to {path}: end its name in .html.")
    check_writable(path, overwrite=overwrite)
    return path


def echo_page(path: Path, has_frames: bool = True) -> None:
    warning = " It contains frames of the recording." if has_frames else ""
    click.echo(f"Wrote {path}: open it in a web browser.{warning}")


@click.command(short_help="Write a page on what a run follows and finds.")
@input_options
@page_options
@setting_options()
def report(
    given: Given,
    output: Path | None,
    overwrite: bool,
    **values: str | None,
) -> None:
    """Write one HTML page on what a run follows and finds, how good that is, and how to cite it.

    FILE and the settings are those of `detect`. The page contains frames of the recording.

    \b
      elan-strokes report talk.eaf --training-tier strokes
    """
    settings = Settings.from_text(values)
    page = page_path(output, given.source, "report", overwrite)
    from elan_strokes.pipeline.detection import run
    from elan_strokes.report.report_page import write_report

    with progress_bar() as progress:
        detection = run(given.load(settings, progress), part_of(progress, 0, 0.8))
        write_report(detection, page, part_of(progress, 0.8, 1), overwrite=overwrite)
    echo_run(detection)
    echo_page(page, detection.video is not None)


@click.command(short_help="See who is found, and pick a skin rectangle.")
@input_options
@page_options
@click.option(
    "--at",
    "seconds",
    metavar="SECOND",
    type=int,
    multiple=True,
    help="Show this second of the video file, in place of the samples. Repeat it for more.",
)
@click.option(
    "--overlay",
    metavar="OUT.mp4",
    type=PATH,
    help="Also write a video with the tracks and strokes drawn on it. This takes a whole run.",
)
@setting_options()
def preview(
    given: Given,
    output: Path | None,
    overwrite: bool,
    seconds: tuple[int, ...],
    overlay: Path | None,
    **values: str | None,
) -> None:
    """Write, in some seconds, a page with the people and the skin found on sample frames.

    On the page you can drag a rectangle and copy it, as skin_roi or person_box. FILE is a video or an ELAN
    document. The page heeds the settings that change the tracks. The tiers and the others are for --overlay.

    \b
      elan-strokes preview talk.mp4
      elan-strokes preview talk.eaf --training-tier strokes --overlay talk-overlay.mp4
    """
    settings = Settings.from_text(values)
    if given.keypoints and not overlay:
        raise StrokesError("The page shows the tracker, which keypoints replace: use --overlay, or report.")
    page = page_path(output, given.source, "preview", overwrite)
    from elan_strokes.pipeline.detection import run
    from elan_strokes.report.overlay import check_overlay, write_overlay
    from elan_strokes.report.preview import write_preview

    times = [1000 * second for second in seconds]
    inputs = None
    with progress_bar() as progress:
        if overlay:
            check_overlay(overlay, given.video or given.source, overwrite=overwrite)
            inputs = given.load(settings, progress)
            check_overlay(overlay, inputs.video, overwrite=overwrite)
        if not (inputs and inputs.keypoints):
            video, linked = (
                (inputs.media.path, inputs.linked) if inputs else _video_of(given.source, given.video)
            )
            if linked and settings.media_offset is None:  # swap_hands is in the document's time
                settings = replace(settings, media_offset=linked.milliseconds)
            people = write_preview(
                video, page, progress, settings=settings, times_ms=times, overwrite=overwrite
            )
    if not (inputs and inputs.keypoints):
        click.echo(f"People found in {video.name}: {people}")
        echo_page(page)
    if overlay and inputs:
        with progress_bar() as progress:
            detection = run(inputs, part_of(progress, 0, 0.3))
            write_overlay(detection, overlay, part_of(progress, 0.3, 1), overwrite=overwrite)
        echo_run(detection)
        click.echo(f"Wrote {overlay}")


def _video_of(source: Path, named: Path | None) -> tuple[Path, MediaOffset | None]:
    """Unlike a run, this never tracks the linked videos to choose among them."""
    from elan_strokes.documents.annotation_files import is_annotation_file, read_source
    from elan_strokes.documents.videos import choose_video, named_video

    if not is_annotation_file(source):
        if named:
            raise StrokesError(f"{source.name} is no ELAN document: give one, or leave out --video.")
        return source, None
    links = read_source(source).videos
    return named_video(source, links, named) if named else choose_video(source, links, (), None)
