"""What the user knows better than the tracker: `person_box`, `swap_hands` and `mirrored`.

They change finished tracks, so trying one costs no new tracking.
"""

import re
from dataclasses import replace

import numpy as np

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Span, read_clock
from elan_strokes.pipeline.recording import Recording
from elan_strokes.tracking.sides import mirrored, swapped
from elan_strokes.tracking.tracks import Tracks
from elan_strokes.video.region import Dimensions, Region, parse_region


def corrected(recording: Recording, settings: Settings) -> Recording:
    """The recording with these settings' corrections, in place of any that it had."""
    tracks = original = recording.uncorrected or recording.tracks
    if settings.person_box:
        picture = Dimensions(*recording.picture_size, pixel_aspect=1, duration_ms=tracks.end_ms)
        tracks = _boxed(tracks, parse_region(settings.person_box, picture, "person_box"))
    people = list(tracks.people)
    if stretches := swapped_stretches(settings):
        if late := [span for span in stretches if span.start >= recording.extent.end]:
            raise StrokesError(
                f"swap_hands has a stretch that starts at {late[0].start / 1000:g} s, after the recording's "
                "end: give seconds, as in 12.5-20."
            )
        whose = settings.person - 1 if isinstance(settings.person, int) else tracks.boxed
        during = recording.mask(stretches)
        people = [swapped(each, during) if whose in (None, i) else each for i, each in enumerate(people)]
    if settings.mirrored == "yes":
        people = list(map(mirrored, people))
    return replace(recording, tracks=replace(tracks, people=tuple(people)), uncorrected=original)


def swapped_stretches(settings: Settings) -> list[Span]:
    stretches = []
    # A comma is a decimal comma, unless it parts two stretches.
    text = re.sub(r"\s*[-\u2013]\s*", "-", settings.swap_hands.strip())
    words = (word.strip(",") for word in re.split(r"[;\s]+", text))
    for part in (
        each for word in words for each in (word.split(",") if word.count("-") > 1 else [word]) if each
    ):
        times = [read_clock(time) for time in part.split("-")]
        match times:
            case [int(start), int(end)] if start < end:
                stretches.append(Span(start, end))
            case _:
                raise StrokesError(
                    f"swap_hands has '{part}': give each stretch as start-end in seconds or clock time, as "
                    "in 12.5-20, 1:02-1:10.5."
                )
    return stretches


def box_is_empty(tracks: Tracks) -> bool:
    """Whether the tracker found nobody in the user's box for most of the time."""
    if tracks.boxed is None or tracks.with_box is None:
        return False
    return bool(2 * tracks.people[tracks.boxed].seen.any(axis=1).sum() < tracks.visible.sum())


def _boxed(tracks: Tracks, box: Region) -> Tracks:
    if tracks.with_box:
        return replace(tracks.with_box(box), end_ms=tracks.end_ms)
    shares = [box.holds(person.in_picture).mean() for person in tracks.people]
    if not max(shares):
        raise StrokesError("person_box holds none of the keypoints: draw it around the person, or clear it.")
    return replace(tracks, boxed=int(np.argmax(shares)))
