"""Refit the general prior from a folder of cases (see cases.py), and from two scenes of the drawn figure.

python benchmarks/fit_prior.py FOLDER -o recognizer/elan_strokes/learning/prior.json --credit "TEXT"
"""

import argparse
import json
import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from cases import Case, read_cases
from elan_strokes import Span
from elan_strokes.demo.figure import BROWN_SKIN, Scene, write_video
from elan_strokes.learning.habits import find_lag
from elan_strokes.learning.prior import fit_prior
from elan_strokes.learning.targets import Targets
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.sources import track
from elan_strokes.signals.channels import describe
from elan_strokes.signals.subject import choose_person
from elan_strokes.tracking.tracks import STEP_MS, to_samples

NEVER_FITTED = "elan-demo"
"""The paper's own recording stays unseen, so that its figures can be set beside the paper's."""

# Textbook gestures: single sweeps between a preparation and a hold. No test or demo uses these seeds.
SCENES = (Scene(60_000, seed=101), Scene(60_000, seed=102, hand="mixed", skin=BROWN_SKIN))


@cache
def observe(case):
    tracks = track(case.video, Method())
    person = tracks.people[choose_person(tracks, to_samples(case.strokes, len(tracks)))]
    first, last = case.labelled.start // STEP_MS, case.labelled.end // STEP_MS
    signals = describe(person, "both")[first:last]
    return signals, (to_samples(case.strokes, len(tracks)) - first).clip(0, len(signals))


@cache
def drawn():
    with tempfile.TemporaryDirectory() as folder:
        videos = (write_video(scene, Path(folder, f"{scene.seed}.mp4")) for scene in SCENES)
        return [
            observe(Case("drawn", video, (), tuple(scene.strokes()), Span(0, scene.duration_ms)))
            for scene, video in zip(SCENES, videos, strict=True)
        ]


def fit(cases, with_drawn=True):
    """Each annotator's lag is measured against a prior from the others, and taken out."""
    cases = [case for case in cases if case.kind == "stroke" and case.name != NEVER_FITTED]
    recordings = []
    for case in cases:
        signals, strokes = observe(case)
        others = fit_prior([observe(other) for other in cases if other.speaker != case.speaker] + drawn())
        nowhere = np.zeros(len(signals), bool)
        lag = find_lag(others.logits(signals), Targets(strokes, nowhere, nowhere, nowhere))
        recordings.append((signals, (strokes - lag).clip(0, len(signals))))
    return fit_prior(recordings + (drawn() if with_drawn else []))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--credit", action="append", required=True, help="whose annotations these are")
    arguments = parser.parse_args()
    about = "Logistic regressions. A signal has one coefficient for each context in learning/features.py."
    table = {"about": about, "credit": arguments.credit} | fit(read_cases(arguments.folder)).as_table()
    text = json.dumps(table, indent=2, ensure_ascii=False)
    text = re.sub(r"\[[-\d.,\s]+\]", lambda numbers: json.dumps(json.loads(numbers[0])), text)
    arguments.output.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
