"""Time whole runs, started as ELAN starts them, beside bare decoding of the same file.

    python benchmarks/speed.py FOOTAGE.mp4 [--cases 720p:5 1080p:5 240p:5] [--commands] [--keep FOLDER]

A case is a size and a length in minutes. The footage is encoded as a camera would, and looped; the case
`original` takes the file as it is. The examples of a rerun are the first run's own proposals: good for
timing, and for nothing else.
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import count, islice, pairwise
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import av

from commands import measure_commands
from elan_strokes.video.source import open_video
from timing import timed

SIZES = {"240p": (320, 240, 0.6), "720p": (1280, 720, 5), "1080p": (1920, 1080, 12), "4k": (3840, 2160, 45)}
"""Width, height and Mbit/s."""


def encode(footage, target, width, height, megabits):
    """H.264 High at a steady rate, with a keyframe every second and two B-frames."""
    with av.open(footage) as source, av.open(target, "w") as sink:
        rate, bits = round(source.streams.video[0].average_rate), int(megabits * 1e6)
        options = {"preset": "fast", "g": str(rate), "bf": "2", "maxrate": str(bits), "bufsize": str(bits)}
        stream = sink.add_stream("libx264", rate, options, width=width, height=height, bit_rate=bits)
        for number, frame in enumerate(islice(source.decode(video=0), 30 * rate)):
            scaled = frame.reformat(width, height, "yuv420p", interpolation="BICUBIC")
            scaled.pts, scaled.time_base, scaled.pict_type = number, 1 / stream.codec_context.framerate, 0
            sink.mux(stream.encode(scaled))
        sink.mux(stream.encode())


def loop(clip, target, minutes):
    with av.open(target, "w") as sink:
        for turn in count():
            with av.open(clip) as source:
                original = source.streams.video[0]
                stream = sink.streams[0] if turn else sink.add_stream_from_template(original)
                shift = turn * original.duration
                for packet in source.demux(original):
                    if (
                        packet.size
                        and packet.is_keyframe
                        and (packet.pts + shift) * original.time_base >= 60 * minutes
                    ):
                        return
                    if packet.size:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        sink.mux(packet)


def decode_barely(video):
    start = time.perf_counter()
    with av.open(video) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        frames = sum(1 for _ in container.decode(video=0))
    return time.perf_counter() - start, frames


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

    def run(self, video, examples=()):
        """The run's timing, and the spans of its first tier."""
        tier, output = self.folder / "examples.xml", self.folder / "output.xml"
        spans = "".join(
            f'<span start="{a / 1e3:.3f}" end="{b / 1e3:.3f}"><v></v></span>\n' for a, b in examples
        )
        tier.write_text(f'<TIER columns="tier_1">\n{spans}</TIER>\n')
        values = {"video": video, "training_tier": tier, "output_tier": output, "media_offset": 0}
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


def prepare(footage, case, folder):
    if case == "original":
        return footage.resolve()
    size, minutes = case.split(":")
    clip, video = (folder / f"{footage.stem}-{size}{end}.mp4" for end in ("", f"-{minutes}"))
    if not clip.exists():
        encode(footage, clip, *SIZES[size])
    if not video.exists():
        loop(clip, video, int(minutes))
    return video


def measure(video, folder, with_commands):
    recognizer, seconds = Recognizer(folder), open_video(video).duration_ms / 1000
    bare, frames = decode_barely(video)
    first, found = recognizer.run(video, [(2000 * n + 500, 2000 * n + 1100) for n in range(8)])
    times = [time for time, line in first.lines if line.startswith("PROGRESS")]
    megabits = video.stat().st_size * 8 / seconds / 1e6
    print(f"  {megabits:.1f} Mbit/s; bare decoding {bare:.1f} s, {frames / bare:.0f} frames/s")
    print(
        f"  first run {first.seconds:.1f} s: {first.seconds / bare:.2f} x bare, "
        f"{seconds / first.seconds:.0f} x real time, {first.megabytes:.0f} MB; first progress after "
        f"{times[0]:.2f} s, longest wait {max(b - a for a, b in pairwise(times)):.2f} s"
    )
    for examples in sorted({min(len(found), most) for most in (40, 400)}):
        again, _ = recognizer.run(video, found[:examples])
        share = f"{again.seconds / bare:.3f} x bare"
        print(f"  rerun, {examples} examples, {again.seconds:.1f} s: {share}, {again.megabytes:.0f} MB")
    if with_commands:
        measure_commands(video, seconds, found[:400], bare, folder, recognizer.environment)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--cases", nargs="+", default=["720p:5", "1080p:5", "240p:5"])
    parser.add_argument("--commands", action="store_true", help="also time the commands and the API")
    parser.add_argument("--keep", type=Path, help="keep the videos here, and use them again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        videos = (arguments.keep or Path(temporary)).resolve()
        for case in arguments.cases:
            video = prepare(arguments.footage, case, videos)
            print(f"{case} of {arguments.footage.name}, on {os.cpu_count()} cores", flush=True)
            measure(video, Path(tempfile.mkdtemp(dir=temporary)), arguments.commands)


if __name__ == "__main__":
    main()
