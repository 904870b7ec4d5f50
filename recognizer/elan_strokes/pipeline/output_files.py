"""A run from files to files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import AnyPath, check_writable, same_file, write_atomically
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import Tier
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.stroke_table import STROKE_COLUMNS, curves_csv, stroke_row, write_table
from elan_strokes.pipeline.delivering import add_tiers, check_into
from elan_strokes.pipeline.detection import Detection, run
from elan_strokes.pipeline.inputs import load_inputs
from elan_strokes.pipeline.locating import link_recording
from elan_strokes.pipeline.track_table import write_tracks


@dataclass(frozen=True)
class OutputFiles:
    """Where the results for a source go. The fields are as in `detect_file`."""

    source: Path
    outputs: tuple[Path, ...]
    reviewed_tier: str | None = None
    into: str | None = None
    curves: Path | None = None
    overwrite: bool = False
    tracks: Path | None = None

    def check(self, keypoints: Path | None = None) -> None:
        """Refuse, before the slow work, what could not or should not be written."""
        suffixes, taken = [path.suffix.lower() for path in self.outputs], list(self.outputs)
        for path, suffix in zip(self.outputs, suffixes, strict=True):
            if suffix not in (".eaf", ".csv"):
                raise StrokesError(f"The output {path} is of no known kind: end its name in .eaf or .csv.")
        for name, extra in (("curves", self.curves), ("tracks", self.tracks)):
            if extra and (extra.suffix.lower() != ".csv" or any(same_file(extra, path) for path in taken)):
                raise StrokesError(f"The {name} cannot go to {extra}: give them a .csv file of their own.")
            taken += [extra] if extra else []
        for path in taken:
            if keypoints and same_file(path, keypoints):
                raise StrokesError(f"The output {path} would replace the keypoints: choose another name.")
            check_writable(path, overwrite=self.overwrite)
        if self.into and not (self.source.suffix.lower() == ".eaf" and ".eaf" in suffixes):
            raise StrokesError("--into fills a tier in a document's copy: start from an .eaf, and write one.")
        if self.into:
            check_into(Document.read(self.source), self.into)

    def write(self, detection: Detection, settings: Settings, loaded: Sequence[Examples] = ()) -> Detection:
        """Give the detection as written: with the tiers' names in the document, and any further warnings.

        `loaded` has each result's training tier as read, if it has changed since.
        """
        self.check(detection.recording.path)  # somebody may have saved a file of that name in the meantime
        warnings, written = list(detection.recording.warnings), list(detection.results)
        tables = [path for path in self.outputs if path.suffix.lower() == ".csv"]
        for path in (path for path in self.outputs if path not in tables):
            document = _document_for(self.source, self.reviewed_tier, detection)
            for index, result in enumerate(detection.results):
                examples = loaded[index] if loaded else result.examples
                names, undone = add_tiers(
                    document, result.tiers, examples, result.subject, self.into, settings
                )
                written[index] = result.renamed(names)
                warnings += undone
            document.write(path)
        rows = [stroke_row(stroke) for result in written for stroke in result.strokes]
        for path in tables:
            write_table(path, STROKE_COLUMNS, rows)
        if self.curves:
            write_atomically(self.curves, curves_csv(detection.curves))
            if written[1:]:
                warnings.append(
                    f"The curves are those of {written[0].tiers[0].name} alone: for another tier's, run "
                    "again with its person and hand."
                )
        if self.tracks:
            people = sorted({result.subject.person for result in detection.results})
            write_tracks(self.tracks, detection.recording, people)
        recording = replace(detection.recording, warnings=tuple(dict.fromkeys(warnings)))
        return replace(detection, recording=recording, results=tuple(written))


def detect_file(
    source: AnyPath,
    *outputs: AnyPath,
    training_tier: str | None = None,
    reviewed_tier: str | None = None,
    video: AnyPath | None = None,
    keypoints: AnyPath | None = None,
    settings: Settings = DEFAULTS,
    into: str | None = None,
    curves: AnyPath | None = None,
    tracks: AnyPath | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Detection:
    """Find the strokes for an ELAN document, a table of examples, a video or keypoints, and write outputs.

    An `.eaf` output is a copy of the document with the new tiers, and a `.csv` output is the stroke table.
    With `into`, the strokes go into that tier of the copy. `tracks` gets the followed hands' positions.
    """
    curves_path, tracks_path = (None if path is None else Path(path) for path in (curves, tracks))
    files = OutputFiles(
        Path(source), tuple(map(Path, outputs)), reviewed_tier, into, curves_path, overwrite, tracks_path
    )
    files.check()
    inputs = load_inputs(
        files.source,
        training_tier=training_tier,
        reviewed_tier=reviewed_tier,
        video=None if video is None else Path(video),
        keypoints=None if keypoints is None else Path(keypoints),
        settings=settings,
        progress=progress,
    )
    files.check(inputs.keypoints)
    return files.write(run(inputs, progress), settings)


def _document_for(source: Path, reviewed_tier: str | None, detection: Detection) -> Document:
    if source.suffix.lower() == ".eaf":
        # Read afresh, to keep what was saved in ELAN during the run.
        document = Document.read(source)
    else:
        document = Document.new(detection.video, detection.offset.milliseconds)
        if reviewed_tier:
            document.add_tier(Tier(reviewed_tier, detection.reviewed))
    link_recording(document, detection.recording)
    return document
