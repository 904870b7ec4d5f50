"""The followed people's hands as a table, which reads back as keypoints."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from elan_strokes.core.files import write_atomically
from elan_strokes.pipeline.recording import Recording
from elan_strokes.tracking.tracks import HANDS


def write_tracks(path: Path, recording: Recording, people: Sequence[int]) -> None:
    """On the video's clock, in its stored pixels. Only for several people is there a column `person`."""
    header = ["time_ms", *(f"{hand}_hand_{axis}" for hand in HANDS for axis in "xy")]
    lines = [",".join([*header, "person"] if people[1:] else header)]
    times = recording.times + recording.offset.milliseconds
    for number in people:
        person = recording.tracks.people[number - 1]
        seen = person.seen & recording.tracks.visible[:, None]
        places = np.where(seen[..., None], person.in_picture[:, :2] * recording.picture_size, np.nan)
        for time, row in zip(times, places.reshape(-1, 4), strict=True):
            cells = ["" if np.isnan(value) else f"{value:.5g}" for value in row]
            lines.append(",".join([str(time), *cells, *([str(number)] if people[1:] else [])]))
    write_atomically(path, "\n".join([*lines, ""]).encode())
