"""The first stage: reading documents and tiers, once, for every way in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elan_strokes.annotations.apexes import corrected
from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import MediaOffset, Span
from elan_strokes.documents.annotation_files import is_annotation_file, read_source
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.keypoint_names import pattern_of
from elan_strokes.documents.media import Media
from elan_strokes.documents.names import (
    apex_partner,
    choose_tier,
    is_pattern,
    reviewed_partner,
    training_tiers,
)
from elan_strokes.documents.offsets import find_offset
from elan_strokes.documents.recognizer_tiers import read_tier
from elan_strokes.documents.tables import Table
from elan_strokes.documents.videos import VideoScorer
from elan_strokes.keypoints.formats import is_keypoints
from elan_strokes.pipeline.locating import locate_media
from elan_strokes.pipeline.methods import method_for
from elan_strokes.pipeline.timing import fit_of_examples
from elan_strokes.video.container import check_readable

GivenTier = str | Path | None


@dataclass(frozen=True)
class Inputs:
    video: Path | None
    tiers: tuple[Examples, ...]
    """One or more. Without a training tier, it is an empty one."""
    settings: Settings = DEFAULTS
    linked: MediaOffset | None = None
    """The offset that a document gives for this video."""
    taken_names: Sequence[str] = ()
    """Of the tiers beside which the results will stand."""
    pattern: str = ""
    """What found the training tiers, if not a plain name."""
    keypoints: Path | None = None
    """These replace the tracker, and then there need be no video."""
    keypoints_pattern: Path | None = None
    """How other recordings' keypoints would be called."""

    @property
    def media(self) -> Media:
        return Media(self.video, self.keypoints)

    @property
    def examples(self) -> Examples:
        """The tier that tells the most about the video and its offset."""
        return max(self.tiers, key=lambda examples: len(examples.strokes))


def load_inputs(
    source: Path | Document,
    *,
    training_tier: GivenTier = None,
    reviewed_tier: GivenTier = None,
    apexes: Path | None = None,
    video: Path | None = None,
    keypoints: Path | None = None,
    cameras: str = "",
    settings: Settings = DEFAULTS,
    progress: Progress = silent,
) -> Inputs:
    """Read the tiers, and find the video and its offset. Choosing among several videos tracks them all.

    `source` is a document, a table, a video or keypoints. A tier is a name in it, a pattern for several
    in a document, or a file as ELAN sends one, and then `apexes` is that of its apex tier.
    `cameras` is a pattern for the linked videos to choose among.
    """
    path = source if isinstance(source, Path) else source.path
    file, media = _open(source, Media(video, keypoints), settings)
    if file is None and any(tier and isinstance(tier, str) for tier in (training_tier, reviewed_tier)):
        raise _no_document(path)
    names = file.tier_names if isinstance(file, Document) else []
    pattern, pairs = _tiers_to_read(training_tier, reviewed_tier, names)
    tiers = tuple(_examples_on(file, tier, reviewed, apexes, settings) for tier, reviewed in pairs)
    examples = max(tiers, key=lambda each: len(each.strokes))
    if isinstance(training_tier, str) and settings.learn_from and not settings.learn_from_tier:
        settings = replace(settings, learn_from_tier=training_tier)

    linked = None
    if file:
        fit = _fit_with(settings, progress)
        media, linked = locate_media(
            file, examples.strokes, fit, video=media.video, keypoints=media.keypoints, cameras=cameras
        )
    if linked is None:
        if media.video:
            check_readable(media.video)
        linked = find_offset(
            media.video or media.path, [*examples.kept, *examples.replaced], settings.media_offset
        )
    alike = media.keypoints and pattern_of(media.keypoints, path if file else None, media.video)
    return Inputs(media.video, tiers, settings, linked, names, pattern, media.keypoints, alike)


def _open(source: Path | Document, named: Media, settings: Settings) -> tuple[Document | Table | None, Media]:
    """The source is either a file with annotations or one of the media."""
    if isinstance(source, Document):
        return source, named
    if source == named.keypoints or is_keypoints(source):
        return None, Media(named.video, named.keypoints or source)
    if is_annotation_file(source):
        return read_source(source, settings), named
    if named.video:
        raise _no_document(source)
    return None, Media(source, named.keypoints)


def _tiers_to_read(
    training: GivenTier, reviewed: GivenTier, names: list[str]
) -> tuple[str, list[tuple[GivenTier, GivenTier]]]:
    """The pattern, if it was one that found them, and each training tier with its reviewed tier."""
    if names and isinstance(training, str) and training not in names and is_pattern(training):
        partners = str(reviewed or "")
        if found := training_tiers(training, partners, names):
            return training, [(tier, reviewed_partner(tier, training, partners, names)) for tier in found]
    return "", [(training, reviewed)]


def _examples_on(
    file: Document | Table | None,
    tier: GivenTier,
    reviewed: GivenTier,
    apexes: Path | None,
    settings: Settings,
) -> Examples:
    def read(given: GivenTier) -> list[Span]:
        if isinstance(given, Path):
            return read_tier(given, settings)
        return file.annotations(given) if file and given else []

    annotations = file.annotations("") if isinstance(file, Table) and not tier else read(tier)
    examples = read_examples(annotations, read(reviewed), settings.stroke_labels)
    name = tier if isinstance(tier, str) else ""
    if not (isinstance(file, Document) and name):
        return replace(examples, tier=name, apexes=corrected(read(apexes)))
    name = choose_tier(name, file.tier_names, file.path)
    own_apexes = corrected(read(apex_partner(name, file.tier_names)))
    return replace(examples, tier=name, participant=file.participant(name), apexes=own_apexes)


def _fit_with(settings: Settings, progress: Progress) -> VideoScorer:
    def fit(candidate: Path, strokes: Sequence[Span], offset_ms: int) -> float:
        offset_ms = offset_ms if settings.media_offset is None else settings.media_offset
        step = f"Trying the examples on {candidate.name}"
        return fit_of_examples(
            candidate,
            strokes,
            offset_ms,
            method_for(settings),
            lambda share, _: progress(0, f"{step}: {share:.0%}"),
        )

    return fit


def _no_document(path: Path) -> StrokesError:
    return StrokesError(
        f"{path.name} is neither an ELAN document nor a table of examples, so it has no tiers and links no "
        "video: give an .eaf, .csv or .txt file, or a video alone."
    )
