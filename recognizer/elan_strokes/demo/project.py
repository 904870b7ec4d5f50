"""The demo: a drawn recording, a few of its strokes as examples, and a real run on them."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from elan_strokes.annotations.scores import Score, score
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import replacing
from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import MediaOffset, Span, Tier
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.documents.eaf import Document
from elan_strokes.pipeline.detection import Detection, detect

EXAMPLES = 5
EXAMPLE_TIER = "Examples"
RESULT_TIER = "Result"
TRUTH_TIER = "Drawn strokes"

_SCENE = Scene(duration_ms=45_000, seed=1)
_SIZE = (480, 360)


@dataclass(frozen=True)
class Demo:
    document: Path
    detection: Detection
    score: Score
    """The proposals against the strokes that were drawn after the examples."""


def make_demo(folder: Path, progress: Progress = silent) -> Demo:
    """Leave a video and its ELAN document in the folder, under a name that is still free."""
    video = _claim_name(folder)
    document = video.with_suffix(".eaf")
    strokes = _SCENE.strokes()
    examples = tuple(strokes[:EXAMPLES])
    try:
        with replacing(video) as temporary:
            write_video(_SCENE, temporary, _SIZE, progress=part_of(progress, 0, 0.5))
        linked = MediaOffset(0, f"as in {document.name}")
        # ELAN cuts long names short, and the two tiers would look alike.
        settings = Settings(tier_name=RESULT_TIER)
        detection = detect(
            video, examples, settings=settings, linked=linked, progress=part_of(progress, 0.5, 1)
        )
        project = Document.new(video)
        for tier in (Tier(EXAMPLE_TIER, examples), *detection.tiers, Tier(TRUTH_TIER, tuple(strokes))):
            project.add_tier(tier)
        project.write(document)
    except BaseException:
        video.unlink(missing_ok=True)
        raise
    proposals = [Span(s.start, s.end) for s in detection.strokes if s.source == "proposal"]
    return Demo(document, detection, score(strokes, proposals, [Span(examples[-1].end, _SCENE.duration_ms)]))


def _claim_name(folder: Path) -> Path:
    """Create an empty video file whose name no other file shares, whatever its suffix."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = {path.name.partition(".")[0].casefold() for path in folder.iterdir()}
        names = ("demo" if number == 1 else f"demo-{number}" for number in count(1))
        video = folder.absolute() / f"{next(name for name in names if name not in taken)}.mp4"
        video.touch(exist_ok=False)
    except OSError as error:
        raise StrokesError(
            f"Cannot write in {folder.absolute()} ({error.strerror}): name a folder that you can write to."
        ) from error
    return video
