"""Time whole runs, started as ELAN starts them, beside bare decoding of the same file.

    python benchmarks/speed.py FOOTAGE.mp4 [--cases 720p:5 1080p50:5] [--commands] [--review] [--keep FOLDER]

A case is a size and a length in minutes. The footage is encoded as a camera would, and looped; the case
`original` takes the file as it is. The examples of a rerun are the first run's own proposals: good for
timing, and for nothing else.
"""

import argparse
import math
import os
import sys
import tempfile
import time
from itertools import pairwise, takewhile
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import av

from commands import measure_commands
from elan_strokes.tracking.chunks import chunks_of
from elan_strokes.video.source import open_video
from first_proposal import measure_review
from long_videos import long_video
from timing import timed

PROJECTED_CORES = 8
BARE_LIMIT_S = 600


def decode_barely(video, seconds):
    """The time and the frames. A long video is a loop, so its opening stands for the whole."""
    start, scale = time.perf_counter(), max(1, seconds / BARE_LIMIT_S)
    with av.open(video) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        frames = sum(1 for _ in takewhile(lambda frame: frame.time < BARE_LIMIT_S, container.decode(video=0)))
    return scale * (time.perf_counter() - start), scale * frames


class Recognizer:
    """The installed launcher, with a cache of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"ELAN_STROKES_CACHE": str(folder / "cache")}
        (folder / "extensions").mkdir()
        timed([sys.executable, "-m", "elan_strokes", "install", "--extensions-dir", folder / "extensions"])
        self.descriptor = next(folder.glob("extensions/*/elan-strokes.cmdi"))
        element = ElementTree.parse(self.descriptor).find(".//{*}recognizer")
        self.command = element.get(
            {"win32": "runWin", "darwin": "runMac"}.get(sys.platform, "runLinux")
        ).split()

    def run(self, video, examples=(), **further):
        """The run's timing, and the spans of its first tier."""
        tier, output = self.folder / "examples.xml", self.folder / "output.xml"
        spans = "".join(
            f'<span start="{a / 1e3:.3f}" end="{b / 1e3:.3f}"><v></v></span>\n' for a, b in examples
        )
        tier.write_text(f'<TIER columns="tier_1">\n{spans}</TIER>\n')
        values = {"video": video, "training_tier": tier, "output_tier": output, "media_offset": 0} | further
        request = "".join(
            f'<param name="{name}">{escape(str(value))}</param>' for name, value in values.items()
        )
        run = timed(
            self.command,
            f"<PARAM>{request}</PARAM>".encode(),
            cwd=self.descriptor.parent,
            env=self.environment,
        )
        found = next(ElementTree.parse(output).iter("TIER"))
        return run, [(int(span.get("start")), int(span.get("end"))) for span in found]


def projected_speed_up(serial, chunks, cores):
    """Over one core, by Amdahl's law with whole chunks. It takes each core to be as fast as a lone one."""
    return 1 / (serial + (1 - serial) * math.ceil(chunks / cores) / chunks)


def measure(video, folder, with_commands):
    recognizer, source = Recognizer(folder), open_video(video)
    seconds, few = source.duration_ms / 1000, [(2000 * n + 500, 2000 * n + 1100) for n in range(8)]
    bare, frames = decode_barely(video, seconds)
    first, found = recognizer.run(video, few)
    times = [time for time, line in first.lines if line.startswith("PROGRESS")]
    megabits = video.stat().st_size * 8 / seconds / 1e6
    print(f"  {megabits:.1f} Mbit/s; bare decoding {bare:.1f} s, {frames / bare:.0f} frames/s")
    print(
        f"  first run {first.seconds:.1f} s: {first.seconds / bare:.2f} x bare, "
        f"{seconds / first.seconds:.0f} x real time, {first.megabytes:.0f} MB; first progress after "
        f"{times[0]:.2f} s, longest wait {max(b - a for a, b in pairwise(times)):.2f} s"
    )
    if first.cpu_seconds:
        # The same run again does everything but track the chunks, which alone is done in parallel.
        serial = recognizer.run(video, few)[0].cpu_seconds / first.cpu_seconds
        two, many = (projected_speed_up(serial, len(chunks_of(source)), n) for n in (2, PROJECTED_CORES))
        print(
            f"  CPU {first.cpu_seconds:.1f} s, {serial:.1%} of it serial; projected for {PROJECTED_CORES} "
            f"cores: {many:.1f} x one core, {many / two:.1f} x two"
        )
    for examples in sorted({min(len(found), most) for most in (40, 400)}):
        again, _ = recognizer.run(video, found[:examples])
        share = f"{again.seconds / bare:.4f} x bare"
        print(f"  rerun, {examples} examples, {again.seconds:.1f} s: {share}, {again.megabytes:.0f} MB")
    if with_commands:
        measure_commands(video, seconds, found[:400], recognizer)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--cases", nargs="+", default=["240p:5", "720p:5", "1080p:5", "1080p50:5"])
    parser.add_argument("--commands", action="store_true", help="also time the commands and the API")
    parser.add_argument("--review", action="store_true", help="also time the review page's first proposal")
    parser.add_argument("--keep", type=Path, help="keep the videos here, and use them again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        videos = (arguments.keep or Path(temporary)).resolve()
        for case in arguments.cases:
            video = long_video(arguments.footage, case, videos)
            print(f"{case} of {arguments.footage.name}, on {os.cpu_count()} cores", flush=True)
            folder = Path(tempfile.mkdtemp(dir=temporary))
            measure(video, folder, arguments.commands)
            if arguments.review:
                measure_review(video, folder)


if __name__ == "__main__":
    main()
