"""How far the apex lies from the drawn figure's truth, and from the same measure on labelled hands.

Each labelled clip is tracked with filters from a fit that did not see it, as in hands.py.
Errors are medians in ms over all strokes, and a stroke that gets no apex counts as infinitely wrong.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from cases import print_header, print_row, read_cases
from elan_strokes import Settings, Span, Stroke, detect
from elan_strokes.annotations.examples import read_examples
from elan_strokes.demo.figure import BROWN_SKIN, DARK_SKIN, LIGHT_SKIN, Scene, write_video
from elan_strokes.pipeline.measures import measure_strokes
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.proposing import propose
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.subject import Subject
from elan_strokes.tracking.keypoint_tracks import tracks_from_keypoints
from hands import fitter, follow, held_out_finders
from labelled_clips import read_clips

TRUE_SHARES = {"furthest": 1.0, "speed": 0.5, "deceleration": 0.5 + 3**0.5 / 6}
"""Where in a stroke each moment lies on the path of least jerk, which the figure follows."""
SCENES = [
    Scene(40_000, seed, hand="mixed", skin=skin)
    for seed, skin in enumerate((LIGHT_SKIN, BROWN_SKIN, DARK_SKIN), 40)
]
ANNOTATORS = {"exact": (0, 0), "80 ms off": (0, 80), "80 ms off and 200 ms late": (200, 80)}
"""The lag, and the standard deviation of each boundary."""
SUBJECT = Subject(1, 1, "both")
POINTS = ("right_hand", "left_hand", "right_shoulder", "left_shoulder")


def apexes(recording, spans):
    """(definition, stroke), NaN where there is none."""
    strokes = [Stroke(span.start, span.end, "", "example") for span in spans]
    measured = (measure_strokes(recording, SUBJECT, strokes, Settings(apex=name)) for name in TRUE_SHARES)
    return np.array([[stroke.apex for stroke in each] for each in measured], float)


def summary(errors):
    """Each definition's median error, and the default's share within 80 ms."""
    errors = np.nan_to_num(abs(errors), nan=np.inf)
    return *(f"{median:.0f}" for median in np.median(errors, axis=1)), float(np.mean(errors[0] <= 80))


def drawn(folder):
    print_header("Drawn, annotated", "Strokes", *TRUE_SHARES, "Within 80 ms", "The annotation's end")
    found = [detect(write_video(scene, folder / f"{scene.seed}.mp4")).recording for scene in SCENES]
    for name, (lag, spread) in ANNOTATORS.items():
        chance, errors, ends = np.random.default_rng(0), [], []
        for scene, recording in zip(SCENES, found, strict=True):
            true = np.array([(stroke.start, stroke.end) for stroke in scene.strokes()])
            given = (true + lag + chance.normal(0, spread, true.shape)).round().astype(int)
            given[:, 1] = np.maximum(given[:, 1], given[:, 0] + 80)
            truth = true[:, 0] + np.outer(list(TRUE_SHARES.values()), true[:, 1] - true[:, 0])
            errors.append(apexes(recording, [Span(*s) for s in given.tolist()]) - truth)
            ends += abs(given - true)[:, 1].tolist()
        print_row(name, len(ends), *summary(np.hstack(errors)), f"{np.median(ends):.0f}")


def labelled(folder, finders):
    """The strokes are a case's own where it has any, and else what is proposed without examples."""
    print_header("Clip", "Strokes", *TRUE_SHARES, "Within 80 ms")
    annotated = {case.name: case.strokes for case in read_cases(folder / "bench") if case.kind == "stroke"}
    errors = []
    for clip in finders:
        recording, (times, parts) = Recording(clip.path, follow(clip, finders[clip])), clip.labels
        spans = annotated.get(clip.name) or [
            each.span for each in propose(recording, read_examples(()), SUBJECT, Method()).proposals
        ]
        points = dict(zip(POINTS, parts.swapaxes(0, 1), strict=True))
        truth = apexes(Recording(clip.path, tracks_from_keypoints(times, [points])), spans)
        errors.append((apexes(recording, spans) - truth)[:, ~np.isnan(truth[0])])
        if errors[-1].size:
            print_row(clip.name, errors[-1].shape[1], *summary(errors[-1]))
    print_row("all", np.hstack(errors).shape[1], *summary(np.hstack(errors)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="as for hands.py; without it, only drawn videos")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as videos:
        drawn(Path(videos))
    if folder:
        clips = [clip for clip in read_clips(folder) if clip.labels]
        labelled(folder, held_out_finders(clips, fitter(clips)))


if __name__ == "__main__":
    main()
