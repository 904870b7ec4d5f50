"""Store each real case in other formats, and print how far the proposals agree with the original's.

    python benchmarks/formats.py FOLDER CASE [CASE ...]

The first ten strokes are the examples, or five of a case that has fewer than twenty. Other frame rates take
the nearest frame, as converters do.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from cases import print_header, print_row, read_cases
from elan_strokes.annotations.scores import count_frames
from elan_strokes.core.timeline import Span
from elan_strokes.pipeline.methods import Method
from elan_strokes.video.frames import read_frames
from elan_strokes.video.source import open_video
from protocols import proposed, run

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
from video_files import KINDS, Kind, write

NAMES = (
    "clean mpeg1-program mpeg2-program avchd interlaced-dv variable-rate 10-fps 29.97-fps 120-fps turned-90 "
    "prores-10-bit hevc-10-bit mjpeg-dropped-frames webm-without-duration"
)
FORMATS = {name: KINDS[name] for name in NAMES.split()} | {"black-and-white": Kind(pixels="gray")}


def agreements(case, folder):
    video = open_video(case.video)
    width, height = (side // 4 * 4 for side in video.size_within(300_000))
    frames = list(read_frames(video, (width, height), step_ms=1))
    times = np.array([frame.time_ms for frame in frames])

    def paint(time_ms, size):
        picture = frames[abs(times - time_ms).argmin()].rgb()
        if size == (width, height):
            return picture
        # DV has one size, so the picture gets bars.
        shape = Fraction(4, 3) * height / width
        across, down = round(max(shape - 1, 0) * width / 2), round(max(1 / shape - 1, 0) * height / 2)
        return cv2.resize(np.pad(picture, ((down, down), (across, across), (0, 0))), size)

    examples = case.strokes[: 10 if len(case.strokes) >= 20 else 5]
    rest, original = Span(examples[-1].end, video.duration_ms), proposed(run(case, examples, Method()))
    for name, kind in FORMATS.items():
        sized = kind if kind.codec == "dvvideo" else replace(kind, size=(width, height))
        path = folder / f"{case.name}-{name}.{kind.suffix}"
        if not path.exists():
            write(path, sized, video.duration_ms, paint)
        yield count_frames(original, proposed(run(replace(case, video=path), examples, Method())), [rest]).f1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--keep", type=Path, help="keep the videos here, and use them again")
    arguments = parser.parse_args()
    cases = [case for case in read_cases(arguments.folder) if case.name in arguments.names]
    with tempfile.TemporaryDirectory() as temporary:
        columns = [list(agreements(case, arguments.keep or Path(temporary))) for case in cases]
    print_header("Stored as", *(case.name for case in cases))
    for row in zip(FORMATS, *columns, strict=True):
        print_row(*row)


if __name__ == "__main__":
    main()
