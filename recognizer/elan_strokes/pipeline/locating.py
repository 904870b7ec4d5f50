"""Which video or keypoints a document's annotations go with, and at what offset."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import MediaOffset, Span
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.keypoint_names import ITS_NAME, keypoints_like
from elan_strokes.documents.media import Media, MediaLink, fold_name
from elan_strokes.documents.tables import Table
from elan_strokes.documents.videos import VideoScorer, choose_video, chosen_links, named_video
from elan_strokes.keypoints.formats import is_keypoints
from elan_strokes.keypoints.openpose import first_frame
from elan_strokes.pipeline.recording import Recording


def locate_media(
    file: Document | Table,
    strokes: Sequence[Span],
    fit: VideoScorer | None,
    *,
    video: Path | None = None,
    keypoints: Path | None = None,
    cameras: str = "",
) -> tuple[Media, MediaOffset | None]:
    """What the user names goes first, then a linked video, then linked keypoints.

    `cameras` is a pattern for the linked videos to choose among. A table may leave the offset open.
    """
    links = chosen_links(file.videos, cameras)
    if file.videos and not links:
        names = ", ".join(link.name for link in file.videos)
        raise StrokesError(f"No linked video is named like '{cameras}': fit --video to one of {names}.")
    if keypoints:
        keypoints = _named_keypoints(file, keypoints)
    elif not video and not any(link.locate() for link in links):
        keypoints = linked_keypoints(file)

    offset: MediaOffset | None
    if isinstance(file, Table) and not links:
        if not video and not keypoints:
            raise StrokesError(f"The table {file.path.name} names no video: give --video or --keypoints.")
        return Media(video, keypoints), None
    if video:
        video, offset = named_video(file.path, links, video)
    elif keypoints:
        video, offset = _video_of(keypoints, file.path, links)
    else:
        video, offset = choose_video(file.path, links, strokes, fit)
    for link in _other_links(file):
        if keypoints and link.offset_ms and link.leads_to(keypoints):
            offset = MediaOffset(link.offset_ms, f"read from {file.path.name}")
    return Media(video, keypoints), offset


def linked_keypoints(file: Document | Table) -> Path | None:
    found = list(dict.fromkeys(_keypoints_in(file)))
    if found[1:]:
        names = ", ".join(path.name for path in found)
        raise StrokesError(
            f"{file.path.name} links several keypoints: choose with --keypoints among {names}."
        )
    return next(iter(found), None)


def link_recording(document: Document, recording: Recording) -> None:
    """Link what a later run on this document needs: the video, or keypoints if there is none."""
    offset_ms = recording.offset.milliseconds
    if recording.video and not document.videos:
        document.link_video(recording.video, offset_ms)
    if not recording.video and not any(_keypoints_in(document)):
        path = recording.path
        document.link_secondary(first_frame(path) if path.is_dir() else path, offset_ms)


def _keypoints_in(file: Document | Table) -> Iterator[Path]:
    return (path for link in _other_links(file) if (path := link.locate()) and is_keypoints(path))


def _named_keypoints(file: Document | Table, keypoints: Path) -> Path:
    if ITS_NAME not in str(keypoints):
        linked = (link.locate() for link in _other_links(file) if link.is_named(str(keypoints)))
        return keypoints if keypoints.exists() else next(linked, None) or keypoints
    if found := next(keypoints_like(keypoints, file), None):
        return found
    wanted = file.path.parent / str(keypoints).replace(ITS_NAME, file.path.stem)
    raise StrokesError(f"{file.path.name} has no keypoints at {wanted}: fit --keypoints to their names.")


def _video_of(keypoints: Path, source: Path, links: Sequence[MediaLink]) -> tuple[Path | None, MediaOffset]:
    """Keypoints run on their video's clock, so its offset holds even if the video is missing."""
    stems = {link: fold_name(Path(link.name).stem) for link in links}
    named = [link for link in links if stems[link] in fold_name(keypoints.name)]
    links = [link for link in named if len(stems[link]) == max(len(stems[each]) for each in named)] or links
    if not links:
        return None, MediaOffset(0, f"as {source.name} links no video")
    if len({link.offset_ms for link in links}) > 1:
        raise StrokesError(
            f"The videos of {source.name} differ in their offsets: say with --video which of "
            f"{', '.join(link.name for link in links)} the keypoints are of."
        )
    video = links[0].locate() if len(links) == 1 else None
    return video, MediaOffset(links[0].offset_ms, f"read from {source.name}")


def _other_links(file: Document | Table) -> list[MediaLink]:
    return [link for link in file.links if not link.is_video] if isinstance(file, Document) else []
