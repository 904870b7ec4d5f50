"""Clips in `bench/` and `footage/` of a folder, with positions of hands and shoulders in its `hands/`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from elan_strokes.core.arrays import length
from elan_strokes.tracking.hand_tracker import HandTracker
from elan_strokes.tracking.motion import SHRINK, Motion
from elan_strokes.video.frames import read_frames
from elan_strokes.video.source import open_video

PEOPLE = {"elan-demo": 2, "puppet-a1": 2, "two-people-beige-sofa": 2}
"""All other clips show one person. The labelled one is the first from the left."""


@dataclass(frozen=True)
class Clip:
    path: Path

    @property
    def name(self):
        return self.path.stem

    @property
    def people(self):
        return PEOPLE.get(self.name, 1)

    @cached_property
    def video(self):
        return open_video(self.path)

    @cached_property
    def labels(self):
        """The times, and (time, part, xy) in pixels: the right and left hand, then those shoulders."""
        path = self.path.parents[1] / "hands" / f"{self.name}.csv"
        if not path.exists():
            return None
        table = np.genfromtxt(path, delimiter=",", skip_header=1)
        return table[:, 0], table[:, 1:].reshape(-1, 4, 2)

    @property
    def widths(self):
        """Of the shoulders, at each time."""
        return length(self.labels[1][:, 2] - self.labels[1][:, 3])

    def moments(self, most=300):
        """As `fit_finders` takes them."""
        size = HandTracker(self.video).size
        motion = Motion(list(read_frames(self.video, size, step_ms=HandTracker.step_ms)))
        times, parts = self.labels
        parts = parts * np.divide(size, (self.video.width, self.video.height)) / SHRINK
        widths, moments = length(parts[:, 2] - parts[:, 3]), []
        for index in range(0, len(motion.frames), 1 + len(motion.frames) // most):
            row = abs(times - motion.frames[index].time_ms).argmin()
            if np.isnan(widths[row]):
                continue
            # Shoulders look narrower while somebody turns aside, but their arms do not get shorter.
            width = max(widths[row], 0.9 * np.nanmedian(widths[max(0, row - 25) : row + 25]))
            neck, cues = parts[row, 2:].mean(axis=0), motion.cues(index, motion.lively(index))
            if self.people > 1:  # the others have no labels
                cues = cues._make(each[:, : round(neck[0] + 1.7 * width)] for each in cues)
            moments.append((cues, [(np.vstack([parts[row, :2], neck]), width)]))
        return moments


def read_clips(folder):
    paths = (path for place in ("bench", "footage") for path in sorted((folder / place).iterdir()))
    return [Clip(path) for path in paths if path.suffix in (".mp4", ".webm")]
