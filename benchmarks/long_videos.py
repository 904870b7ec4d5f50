"""Long videos for timing: a piece of footage is encoded as a camera would, and its packets are looped."""

from itertools import count, islice
from typing import NamedTuple

import av


class Format(NamedTuple):
    width: int
    height: int
    megabits: float
    rate: int = 30
    piece_s: int = 21
    """How much is encoded. No multiple of a chunk, so that the chunks differ."""


FORMATS = {
    "240p": Format(320, 240, 0.6),
    "720p": Format(1280, 720, 5),
    "1080p": Format(1920, 1080, 12),
    "1080p50": Format(1920, 1080, 20, rate=50, piece_s=13),
    "4k": Format(3840, 2160, 45, piece_s=3),
}


def long_video(footage, case, folder):
    """The video for a case such as `720p:60`, which is made unless the folder holds it."""
    if case == "original":
        return footage.resolve()
    size, minutes = case.split(":")
    piece, video = (folder / f"{footage.stem}-{size}{end}.mp4" for end in ("", f"-{minutes}"))
    if not piece.exists():
        encode(footage, piece, FORMATS[size])
    if not video.exists():
        loop(piece, video, int(minutes))
    return video


def encode(footage, target, form):
    """H.264 High at a steady rate, with a keyframe every second and two B-frames. No frame is repeated."""
    with av.open(footage) as source, av.open(target, "w") as sink:
        bits = int(form.megabits * 1e6)
        options = {
            "preset": "fast",
            "g": str(form.rate),
            "bf": "2",
            "maxrate": str(bits),
            "bufsize": str(bits),
        }
        stream = sink.add_stream(
            "libx264", form.rate, options, width=form.width, height=form.height, bit_rate=bits
        )
        for number, frame in enumerate(islice(source.decode(video=0), form.piece_s * form.rate)):
            scaled = frame.reformat(form.width, form.height, "yuv420p", interpolation="BICUBIC")
            scaled.pts, scaled.time_base, scaled.pict_type = number, 1 / stream.codec_context.framerate, 0
            sink.mux(stream.encode(scaled))
        sink.mux(stream.encode())


def loop(piece, target, minutes):
    with av.open(target, "w") as sink:
        for turn in count():
            with av.open(piece) as source:
                original = source.streams.video[0]
                stream = sink.streams[0] if turn else sink.add_stream_from_template(original)
                shift = turn * original.duration
                for packet in filter(lambda packet: packet.size, source.demux(original)):
                    if packet.is_keyframe and (packet.pts + shift) * original.time_base >= 60 * minutes:
                        return
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    sink.mux(packet)
