"""OpenPose's folder, with a JSON file for each frame."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from elan_strokes.core.arrays import Array, length
from elan_strokes.core.errors import StrokesError
from elan_strokes.keypoints.points import SIDES, KeypointFile, hand_model, where_found
from elan_strokes.keypoints.sorting_people import sort_into_people

FRAME_FILE = re.compile(r"(?!\.)(.*?)(\d+)(_keypoints)?\.json", re.IGNORECASE)
_BODY = ("nose", "right_shoulder", "left_shoulder", "right_wrist", "left_wrist")
_OWN_ORDER, _COCO_ORDER = [0, 2, 5, 4, 7], [0, 6, 5, 10, 9]
"""Where these points stand in OpenPose's usual models, and in BODY_25B and most imitations."""
_FIRST_POINTS, _HAND_POINTS = 11, 21
_TIPS = {name: index for side in SIDES for name, index in hand_model(side).items() if name.endswith("tip")}


def read_openpose(path: Path) -> KeypointFile:
    """From the folder, or from any of a recording's files, which is all that a file dialog can choose."""
    files = _frame_files(path)
    frames, bodies, tips = [], [], []
    for index, file in enumerate(files.values()):
        try:
            for person in json.loads(file.read_bytes())["people"]:
                frames.append(index)
                bodies.append(_part(person, "pose", _FIRST_POINTS)[:_FIRST_POINTS])
                hands = {side: _part(person, f"hand_{side}", _HAND_POINTS) for side in SIDES}
                tips.append(np.array([hands[name.split("_")[0]][at] for name, at in _TIPS.items()]))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise StrokesError(f"{file} is damaged, or is not OpenPose's: remove that file.") from error
    if not frames:
        raise StrokesError(f"OpenPose found nobody in {path.name}: check that these are the right files.")
    body, fingers = (where_found(each[..., :2], each[..., 2]) for each in (np.array(bodies), np.array(tips)))
    points = np.concatenate([body[:, _OWN_ORDER if _has_a_neck(body) else _COCO_ORDER], fingers], axis=1)
    people = sort_into_people(np.array(frames), points, [*_BODY, *_TIPS], len(files))
    return KeypointFile(np.array(list(files), float), True, people)


def first_frame(path: Path) -> Path:
    """A file that stands for the folder, where only a file can be named."""
    return next(iter(_frame_files(path).values()))


def _frame_files(path: Path) -> dict[int, Path]:
    folder = path if path.is_dir() else path.parent
    named = [found for file in folder.iterdir() if (found := FRAME_FILE.fullmatch(file.name))]
    videos = sorted({found[1] for found in named if path == folder or found[0] == path.name})
    if not videos:
        raise StrokesError(
            f"{path.name} has no numbered frames, such as talk_000000000000_keypoints.json: "
            "give the folder that OpenPose wrote with --write_json."
        )
    if len(videos) > 1:
        raise StrokesError(
            f"{path.name} holds the frames of several videos, {videos[0]} and {videos[1]} among them: "
            "give one file of the right video instead of the folder."
        )
    return dict(sorted((int(found[2]), folder / found[0]) for found in named if found[1] == videos[0]))


def _part(person: dict[str, Any], name: str, count: int) -> Array:
    """Rows of x, y and confidence. Before version 1.3 the names had no `_2d`."""
    numbers = person.get(f"{name}_keypoints_2d") or person.get(f"{name}_keypoints") or [0] * 3 * count
    if len(numbers) < 3 * count:
        raise ValueError(name)
    return np.array(numbers, np.float32).reshape(-1, 3)


def _has_a_neck(body: Array) -> bool:
    """The file names no model. Where point 1 is the neck, it lies midway between 2 and 5; an eye does not."""
    right, left = length(body[:, 1] - body[:, 2]), length(body[:, 1] - body[:, 5])
    return bool((right > left / 2).sum() >= (right <= left / 2).sum())
