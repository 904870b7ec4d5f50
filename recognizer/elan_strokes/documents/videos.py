"""Which of a document's videos to analyse, and at what offset."""

from collections.abc import Callable, Sequence
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import MediaOffset, Span
from elan_strokes.documents.media import MediaLink
from elan_strokes.documents.names import matching

VideoScorer = Callable[[Path, Sequence[Span], int], float]
"""How clearly annotations coincide with the motion in a video at an offset, as a z-score."""

# Examples fit an unrelated video by about 1, and hardly ever by 3.
_CLEAR_FIT = 3.0
_CLEAR_LEAD = 1.0


def choose_video(
    source: Path, links: Sequence[MediaLink], strokes: Sequence[Span], fit: VideoScorer | None
) -> tuple[Path, MediaOffset]:
    """The only linked video, or the one that the annotations clearly fit."""
    if not links:
        raise StrokesError(f"{source.name} links no video: link one in ELAN, under Edit > Linked Files.")
    located = [(link, link.locate()) for link in links]
    names = ", ".join(_to_choose_by(link, path, links) for link, path in located)
    videos = list(dict.fromkeys((path, link.offset_ms) for link, path in located if path))
    if not videos:
        raise StrokesError(
            f"Cannot find the video of {source.name}, {names}: put it beside the document, "
            "or link it again in ELAN."
        )
    if len(videos) == 1 and all(path for _, path in located):
        return videos[0][0], _read_from(source, videos[0][1])
    if fit and strokes:
        fits = sorted(((fit(path, strokes, offset), path, offset) for path, offset in videos), reverse=True)
        best, path, offset = fits[0]
        if best >= _CLEAR_FIT and all(other <= best - _CLEAR_LEAD for other, _, _ in fits[1:]):
            return path, MediaOffset(
                offset, f"read from {source.name}, where this video fits the examples best"
            )
    raise StrokesError(
        f"{source.name} links several videos, and no examples single one out: "
        f"choose with --video among {names}."
    )


def named_video(source: Path, links: Sequence[MediaLink], video: Path) -> tuple[Path, MediaOffset]:
    """The video that the user names, by its path or by just the name of a linked one."""
    named = [link for link in links if link.is_named(video.name)]
    if not video.exists() and video == Path(video.name) and len(named) == 1:
        video = named[0].locate() or video
    same = [link for link in links if link.leads_to(video)] or named
    if len({link.offset_ms for link in same}) == 1:
        return video, _read_from(source, same[0].offset_ms)
    if len(links) == 1:
        return video, MediaOffset(
            links[0].offset_ms, f"that of {links[0].name}, the only video of {source.name}"
        )
    reason = f"as {source.name} gives no single offset for this video"
    if any(link.offset_ms for link in links):
        offsets = ", ".join(f"{link.offset_ms} ms for {link.name}" for link in links)
        reason += f" (it has {offsets}: if one of these holds, type it as media_offset)"
    return video, MediaOffset(0, reason)


def _to_choose_by(link: MediaLink, path: Path | None, links: Sequence[MediaLink]) -> str:
    if path is None:
        return link.name + (" (missing)" if len(links) > 1 else "")
    # Cameras of one make give their files the same names.
    return str(path) if sum(other.is_named(link.name) for other in links) > 1 else link.name


def _read_from(source: Path, offset_ms: int) -> MediaOffset:
    return MediaOffset(offset_ms, f"read from {source.name}")


def chosen_links(links: list[MediaLink], pattern: str) -> list[MediaLink]:
    names = matching(pattern or "*", [link.name for link in links])
    return [link for link in links if link.name in names]
