"""Which media offset holds, and whether the examples bear it out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import MediaOffset, Span, clock
from elan_strokes.documents.media import Media
from elan_strokes.learning.alignment import Alignment, align
from elan_strokes.learning.prior import Prior
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import NO_OFFSET, Recording
from elan_strokes.pipeline.sources import Source, whole_recording
from elan_strokes.tracking.tracks import STEP_MS

_FEWEST_TO_ADOPT, FEWEST_TO_DOUBT = 8, 5
_FITTING, _SHUNNING = 2.0, 2.5
"""Z-scores. By chance, examples fit the motion by about 1."""
_LONGEST_HOLD_MS = 4000


def stated_offset(settings: Settings, linked: MediaOffset | None, warnings: list[str]) -> MediaOffset | None:
    """The offset that the user typed, or else the document's."""
    if settings.media_offset is None:
        return linked
    if linked and linked.milliseconds != settings.media_offset:
        warnings.append(
            f"media_offset is {settings.media_offset} ms, but the document has {linked.milliseconds} ms "
            f"({linked.reason}). Set media_offset to auto unless you mean to differ."
        )
    return MediaOffset(settings.media_offset, "as given in media_offset")


def check_within(source: Source, strokes: Sequence[Span], offset: MediaOffset | None) -> None:
    whole = Span(0, source.duration_ms)
    by = offset.milliseconds if offset else 0
    if by >= source.duration_ms:
        raise StrokesError(
            f"The media offset of {by} ms lies past the end of {source.path.name}, "
            f"{clock(source.duration_ms)}: check the video and media_offset."
        )
    if strokes and not any(Span(stroke.start + by, stroke.end + by).overlap(whole) for stroke in strokes):
        raise StrokesError(
            f"All the examples lie outside {source.path.name}, which ends at "
            f"{clock(source.duration_ms - by)}: check the video, the tier and media_offset ({by} ms)."
        )


def settle_offset(
    recording: Recording,
    strokes: Sequence[Span],
    stated: MediaOffset | None,
    priors: Sequence[Prior],
    warnings: list[str],
) -> MediaOffset:
    """Without a stated offset, adopt one that the examples show unmistakably, or ask if they do not fit."""
    offset = stated or NO_OFFSET
    recording = replace(recording, offset=offset)
    shown = recording.shown(strokes)
    if len(shown) < FEWEST_TO_DOUBT or not any(person.seen.any() for person in recording.tracks.people):
        return offset
    alignment = align(recording.tracks, recording.samples(shown), priors)
    better = offset.milliseconds + STEP_MS * alignment.best_shift
    elsewhere = _fits_elsewhere(alignment)
    # Examples that shun the motion may be holds, which would fit the strokes just before or after them.
    may_be_holds = alignment.opposite >= _SHUNNING and not (elsewhere and better > _LONGEST_HOLD_MS)
    if not elsewhere and alignment.fit >= _FITTING:
        return offset
    hint = f", and would fit with about {better} ms" if elsewhere else ""
    if stated is None and not may_be_holds:
        if elsewhere and len(shown) >= _FEWEST_TO_ADOPT:
            reason = "since no document was found and the examples fit the motion only there"
            return MediaOffset(better, reason, fitted=True)
        raise StrokesError(
            f"The media offset is not known: save the document, or type media_offset. The examples do not "
            f"fit the motion in {recording.path.name} with 0{hint}."
        )
    warnings.append(
        f"The examples fit the motion poorly{hint}. If they are meant to be movements, check the video "
        f"and media_offset, which is {offset.milliseconds} ms."
    )
    return offset


def _fits_elsewhere(alignment: Alignment) -> bool:
    return alignment.best_fit > max(4, alignment.rival_fit + 1.5, alignment.fit + 2)


def fit_of_examples(
    video: Path, strokes: Sequence[Span], offset_ms: int, method: Method, progress: Progress = silent
) -> float:
    """How well the examples coincide with this video's motion: about 1 by chance, 3 or more clearly."""
    recording = whole_recording(Media(video), MediaOffset(offset_ms, "on trial"), method, progress)
    shown = recording.shown(strokes)
    return align(recording.tracks, recording.samples(shown), method.priors).fit if shown else 0.0
