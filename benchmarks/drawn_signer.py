"""Signs in video: a drawn figure replays the keypoints of sign cases, fingers included, and is tracked.

python benchmarks/drawn_signer.py FOLDER CASE...
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np

from cases import mean, print_header, print_row, read_cases
from elan_strokes.core.arrays import length, resample, smooth
from elan_strokes.keypoints.formats import read_keypoints
from elan_strokes.tracking.keypoint_tracks import FINGERTIPS
from protocols import opening, unseen

_SIZE, _SHOULDERS, _RATE = (480, 400), 130, 25
_WALL, _SHIRT, _SLEEVE, _HAIR = (170, 185, 200), (45, 55, 80), (65, 80, 110), (60, 45, 35)
_SKIN, _SHADE = (220, 165, 135), (160, 110, 90)


def _points(path):
    """(frame, xy) in the drawn picture."""
    keypoints = read_keypoints(path, rows_are_frames=False)
    points, times = dict(keypoints.people[0]), np.arange(0, keypoints.times[-1], 1000 / _RATE)
    neck = np.nanmedian(points["left_shoulder"] + points["right_shoulder"], axis=0) / 2
    width = np.nanmedian(length(points["left_shoulder"] - points["right_shoulder"]))
    for side in ("left", "right"):
        for name in (f"{side}_{tip}" for tip in FINGERTIPS):
            astray = length(points[name] - points[f"{side}_wrist"]) > 0.8 * width
            points[name] = np.where(astray[:, None], np.nan, points[name])
    middle = _SIZE[0] / 2, 0.4 * _SIZE[1]
    return {
        name: resample(
            times, keypoints.times, smooth(resample(keypoints.times, keypoints.times, xy), 0.7) - neck
        )
        * (_SHOULDERS / width)
        + middle
        for name, xy in points.items()
    }


def _draw(at):
    picture = np.full((*_SIZE[::-1], 3), _WALL, np.uint8)

    def bar(start, end, width, colour):
        ends = (np.rint(16 * np.array(point)).astype(int).tolist() for point in (start, end))
        cv2.line(picture, *ends, colour, round(width * _SHOULDERS), cv2.LINE_AA, 4)

    neck, face = (at["left_shoulder"] + at["right_shoulder"]) / 2, at["nose"]
    bar(np.add(neck, (0, 0.4 * _SHOULDERS)), (neck[0], _SIZE[1]), 0.95, _SHIRT)
    bar(at["left_shoulder"], at["right_shoulder"], 0.22, _SHIRT)
    bar(neck, face, 0.24, _SHADE)
    bar(face - (0, 24), face - (0, 14), 0.5, _HAIR)
    bar(face - (0, 8), np.add(face, (0, 8)), 0.45, _SKIN)
    for x, y, half in ((-13, -10, 3), (13, -10, 3), (0, 18, 8)):
        bar(np.add(face, (x - half, y)), np.add(face, (x + half, y)), 0.03, _HAIR)
    for side in ("left", "right"):
        shoulder, wrist = at[f"{side}_shoulder"], at[f"{side}_wrist"]
        elbow = shoulder + (shoulder - neck) * 0.4 + (0, 0.75 * _SHOULDERS)
        bar(shoulder, elbow, 0.25, _SHIRT)
        bar(elbow, wrist, 0.2, _SLEEVE)
        tips = [at[f"{side}_{tip}"] for tip in FINGERTIPS]
        palm = 0.6 * wrist + 0.4 * np.mean(tips, axis=0)
        bar(wrist, palm, 0.19, _SKIN)
        for tip in tips:
            bar((palm + tip) / 2, tip, 0.07, _SHADE)
            bar(palm, tip, 0.045, _SKIN)
    return picture


def replay(case, folder):
    """The case as a video, under its own name, so that its speaker stays the same."""
    points, path = _points(case.video), Path(folder, f"{case.video.stem}.mp4")
    with av.open(path, "w") as container:
        options = {"crf": "20", "preset": "veryfast", "threads": "1"}
        stream = container.add_stream("libx264", _RATE, options, width=_SIZE[0], height=_SIZE[1])
        for frame in range(len(points["nose"])):
            picture = _draw({name: xy[frame] for name, xy in points.items()})
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
    return replace(case, video=path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+")
    arguments = parser.parse_args()
    cases, rows = read_cases(arguments.folder), []
    print_header("Case", "No examples", "From 5", "From 20", "From 60%")
    with tempfile.TemporaryDirectory() as folder:
        for case in (case for case in cases if case.name in arguments.names):
            drawn = replay(case, folder)
            rows.append([opening(drawn, unseen(cases, case), count).both for count in (0, 5, 20, None)])
            print_row(case.name, *rows[-1])
    print_row("mean", *mean(rows))


if __name__ == "__main__":
    main()
