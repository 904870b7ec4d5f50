"""What the priors are fitted on: the cases, the Kinect tracks behind the puppets, and two drawn scenes."""

import csv
import tempfile
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from elan_strokes import Span
from elan_strokes.demo.figure import BROWN_SKIN, Scene, write_video
from elan_strokes.documents.media import Media
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import NO_OFFSET
from elan_strokes.pipeline.sources import track, whole_recording
from elan_strokes.signals.channels import describe
from elan_strokes.signals.subject import choose_person
from elan_strokes.tracking.keypoint_tracks import tracks_from_keypoints
from elan_strokes.tracking.tracks import STEP_MS, to_samples

NEVER_FITTED = "elan-demo"
"""The paper's own recording stays unseen, so that its figures can be set beside the paper's."""

DRAWN = "drawn"
# Textbook gestures: single sweeps between a preparation and a hold. No test or demo uses these seeds.
SCENES = (Scene(60_000, seed=101), Scene(60_000, seed=102, hand="mixed", skin=BROWN_SKIN))


class Observed(NamedTuple):
    speaker: str
    unit: str
    signals: np.ndarray
    strokes: np.ndarray
    has_fingers: bool


def material(cases):
    return [*(each for case in cases if case.name != NEVER_FITTED for each in _of_case(case)), *_drawn()]


@cache
def _of_case(case):
    media = Media(case.video) if case.is_video else Media(None, case.video)
    tracks = whole_recording(media, NO_OFFSET, Method()).tracks
    observed = _observe(case.speaker, case.unit, tracks, case.strokes, case.annotations, case.labelled)
    kinect = case.video.parent / "kinect" / f"{case.name.removeprefix('puppet-')}_raw.csv"
    if kinect.exists():
        observed += _of_phases(case.speaker, *_read_kinect(kinect))
    return observed


@cache
def _drawn():
    with tempfile.TemporaryDirectory() as folder:
        tracks = [track(write_video(scene, Path(folder, f"{scene.seed}.mp4")), Method()) for scene in SCENES]
    return [
        each
        for scene, own in zip(SCENES, tracks, strict=True)
        for each in _of_phases(DRAWN, own, scene.phases())
    ]


def _of_phases(speaker, tracks, phases):
    strokes = [phase for phase in phases if phase.label == "stroke"]
    return _observe(speaker, "strokes", tracks, strokes, phases, Span(0, tracks.end_ms))


def _observe(speaker, unit, tracks, strokes, annotations, labelled):
    """A tier of phases shows whole gestures as well as strokes."""
    person = tracks.people[choose_person(tracks, to_samples(strokes, len(tracks)))]
    first, last = labelled.start // STEP_MS, labelled.end // STEP_MS
    signals, units = describe(person, "both")[first:last], {unit: strokes}
    if any(annotation.label == "preparation" for annotation in annotations):
        units["gestures"] = whole_gestures(annotations)
    return [
        Observed(speaker, name, signals, to_samples(spans, len(tracks)) - first, person.fingers is not None)
        for name, spans in units.items()
    ]


def whole_gestures(phases):
    gestures, before = [], "rest"
    for phase in phases:
        if phase.label == "preparation" or (before in ("rest", "retraction") and phase.label != "rest"):
            gestures.append(Span(phase.start, phase.end))
        elif phase.label != "rest":
            gestures[-1] = Span(gestures[-1].start, phase.end)
        before = phase.label
    return gestures


def _read_kinect(path):
    """A raw file of the Gesture Phase Segmentation data set. Its times are clock digits, MMSSmmm."""
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    minutes, milliseconds = np.divmod([int(row["timestamp"]) for row in rows], 100_000)
    times = 60_000 * (minutes - minutes[0]) + milliseconds - milliseconds[0]
    # Its picture is mirrored.
    points = {
        name: np.array([(row[f"{column}x"], row[f"{column}y"]) for row in rows], float)
        for name, column in (("right_hand", "lh"), ("left_hand", "rh"))
    }
    firsts = [next(group) for _, group in groupby(range(len(rows)), lambda index: rows[index]["phase"])]
    edges = times[[*firsts, -1]].tolist()
    phases = [Span(*edges[n : n + 2], rows[first]["phase"].lower()) for n, first in enumerate(firsts)]
    return tracks_from_keypoints(times, [points]), phases
