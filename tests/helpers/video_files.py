"""Writes the drawn scene in the ways that cameras and converters do."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

import av
import cv2
import numpy as np

from elan_strokes.demo.figure import Scene

SIZE = (160, 120)
_BAR_BITS = 18


@lru_cache(maxsize=1024)
def _drawing(scene, time_ms):
    return scene.draw(time_ms, (320, 240))


def scene_painter(scene):
    return lambda time_ms, size: cv2.resize(
        _drawing(scene, round(time_ms)), size, interpolation=cv2.INTER_AREA
    )


def clock_painter(time_ms, size):
    """A picture that spells its own time, in steps of 20 ms, as bars along the top of the scene."""
    picture = cv2.resize(_drawing(Scene(), 0), size, interpolation=cv2.INTER_AREA)
    bits = np.array([[(round(time_ms / 20) >> bit) & 1 for bit in range(_BAR_BITS)]], np.uint8)
    bars = cv2.resize(255 * bits, (size[0], size[1] // 4), interpolation=cv2.INTER_NEAREST_EXACT)
    picture[: len(bars)] = bars[..., None]
    return picture


def painted_time(frame):
    _, height, width = frame.yuv.shape
    row = frame.yuv[0, height // 8]
    return 20 * sum(int(row[int((bit + 0.5) * width / _BAR_BITS)] > 127) << bit for bit in range(_BAR_BITS))


@dataclass(frozen=True)
class Kind:
    """A way of storing a recording."""

    suffix: str = "mp4"
    codec: str = "libx264"
    format: str | None = None
    size: tuple[int, int] = SIZE
    """Of the upright picture."""
    rate: Fraction | int = 25
    pixels: str = "yuv420p"
    options: dict = field(default_factory=dict)
    container_options: dict = field(default_factory=dict)
    clock_start_s: float = 0
    sound: str | None = None
    picture_from_ms: int = 0
    keeps: Callable[[int], bool] = lambda index: True
    turn: tuple[int, bool] | None = None
    """The tag: degrees anticlockwise, then whether to mirror."""
    pixel_aspect: Fraction | None = None
    interlaced: bool = False
    bt709: bool = False
    full_range: bool = False
    cover_art: bool = False


_CODEC_OPTIONS = {
    "libx264": {"preset": "superfast", "crf": "20", "g": "25", "sc_threshold": "0"},
    "libx265": {"preset": "ultrafast", "crf": "18", "x265-params": "log-level=none:keyint=25:pools=none"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "b": "1M", "g": "25"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "b": "1M", "g": "25"},
}


def write(path, kind, duration_ms, paint=clock_painter):
    with av.open(str(path), "w", kind.format, container_options=kind.container_options) as container:
        cover = (
            container.add_stream("mjpeg", width=640, height=640, pix_fmt="yuvj420p")
            if kind.cover_art
            else None
        )
        stream = _add_video(container, kind)
        sound = container.add_stream(kind.sound, 48_000, layout="mono") if kind.sound else None
        if cover:
            if kind.suffix == "mp4":
                cover.disposition = av.stream.Disposition.attached_pic.value
            art = av.VideoFrame.from_ndarray(np.zeros((640, 640, 3), np.uint8))
            container.mux(cover.encode(art) + cover.encode(None))
        samples = 0
        for index in range(
            min(0, kind.picture_from_ms * kind.rate // 1000), round(duration_ms * kind.rate / 1000)
        ):
            time_ms = float(1000 * index / kind.rate)
            while sound and samples <= 48 * time_ms:
                silence = av.AudioFrame.from_ndarray(np.zeros((1, 1920), np.int16), layout="mono")
                silence.sample_rate, silence.pts = 48_000, samples + round(48_000 * kind.clock_start_s)
                container.mux(sound.encode(silence))
                samples += silence.samples
            if time_ms >= kind.picture_from_ms and kind.keeps(index):
                image = _image(kind, paint, time_ms)
                image.pts = index + round(kind.clock_start_s * kind.rate)
                container.mux(stream.encode(image))
        container.mux(stream.encode(None) + (sound.encode(None) if sound else []))
    return path


def overwrite_middle(path, noise):
    """Spoil about a tenth of the file with noise or zeros, as a failing disk does."""
    content = bytearray(path.read_bytes())
    start, end = len(content) * 42 // 100, len(content) * 53 // 100
    content[start:end] = random.Random(1).randbytes(end - start) if noise else bytes(end - start)
    path.write_bytes(content)
    return path


def _add_video(container, kind):
    options = _CODEC_OPTIONS.get(kind.codec, {"qmax": "3", "g": "15"}) | kind.options
    stream = container.add_stream(kind.codec, kind.rate, options)
    codec = stream.codec_context
    codec.width, codec.height = kind.size[::-1] if kind.turn and kind.turn[0] % 180 else kind.size
    codec.pix_fmt, codec.thread_count = kind.pixels, 1
    if kind.turn:
        stream.set_display_rotation(kind.turn[0], hflip=kind.turn[1])
    if kind.pixel_aspect:
        codec.sample_aspect_ratio = kind.pixel_aspect
    if kind.bt709:
        codec.colorspace = 1
    if kind.full_range:
        codec.color_range = 2
    return stream


def _image(kind, paint, time_ms):
    picture = paint(time_ms, kind.size)
    if kind.interlaced:
        # The bars would not survive being blended with those of another moment.
        lower = kind.size[1] // 8 * 2 + 1 if paint is clock_painter else 1
        picture[lower::2] = paint(time_ms + 500 / kind.rate, kind.size)[lower::2]
    if kind.turn:
        degrees, mirrored = kind.turn
        picture = np.rot90(picture[:, ::-1] if mirrored else picture, -degrees // 90)
    image = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
    if kind.pixels == "rgb24":
        return image
    return image.reformat(
        format=kind.pixels,
        dst_colorspace="ITU709" if kind.bt709 else "ITU601",
        dst_color_range="JPEG" if kind.full_range or kind.pixels.startswith(("yuvj", "gray")) else "MPEG",
    )


def _uneven(index):
    """From 50 frames a second down to 12.5 and back."""
    return index % (1, 2, 4, 3)[index // 40 % 4] == 0


TRANSPORT = Kind("mts", format="mpegts", clock_start_s=3600, sound="ac3")
PROGRAM = Kind("mpg", "mpeg2video", "vob", options={"bf": "2"}, clock_start_s=7, sound="mp2")
MJPEG = Kind("avi", "mjpeg", pixels="yuvj422p")

KINDS = {
    "clean": Kind(),
    "mpeg1-program": Kind("mpg", "mpeg1video", "mpeg", options={"bf": "2"}, clock_start_s=2),
    "mpeg2-program": PROGRAM,
    "avchd": Kind(
        "mts",
        format="mpegts",
        container_options={"mpegts_m2ts_mode": "1"},
        options={"flags": "+ildct+ilme", "x264-params": "open-gop=1"},
        clock_start_s=600,
        sound="ac3",
        interlaced=True,
    ),
    "clock-wraps": Kind("ts", format="mpegts", clock_start_s=2**33 // 90_000 - 2),
    "interlaced-dv": Kind("dv", "dvvideo", size=(720, 576), pixel_aspect=Fraction(16, 15), interlaced=True),
    "interlaced-h264": Kind(options={"flags": "+ildct+ilme"}, interlaced=True),
    "variable-rate": Kind(rate=50, keeps=_uneven),
    "variable-rate-mkv": Kind("mkv", rate=50, keeps=_uneven),
    "10-fps": Kind(rate=10),
    "29.97-fps": Kind(rate=Fraction(30_000, 1001)),
    "120-fps": Kind(rate=120),
    **{
        f"turned-{degrees}{'-mirrored' * mirrored}": Kind(turn=(degrees, mirrored))
        for degrees in (0, 90, 180, 270)
        for mirrored in (False, True)
        if degrees or mirrored
    },
    "wide-pixels": Kind(size=(120, 120), pixel_aspect=Fraction(4, 3)),
    "wide-pixels-turned": Kind(size=(160, 90), pixel_aspect=Fraction(4, 3), turn=(90, False)),
    "prores-10-bit": Kind("mov", "prores", pixels="yuv422p10le", bt709=True),
    "hevc-10-bit": Kind(codec="libx265", pixels="yuv420p10le"),
    "bt709": Kind(bt709=True),
    "full-range": Kind(full_range=True, bt709=True),
    "rgb": Kind("mov", "qtrle", pixels="rgb24"),
    "mjpeg-dropped-frames": Kind("avi", "mjpeg", pixels="yuvj422p", keeps=lambda index: index % 7 != 3),
    "h264-in-avi": Kind("avi"),
    "mpeg4-in-avi": Kind("avi", "mpeg4", options={"bf": "2"}),
    "raw-h264": Kind("h264"),
    "h264-program": Kind("vob"),
    "wmv": Kind("wmv", "wmv2"),
    "webm-without-duration": Kind("webm", "libvpx", container_options={"live": "1"}),
    "mkv-late-clock": Kind("mkv", clock_start_s=20),
    "fragmented-mp4": Kind(container_options={"movflags": "frag_keyframe+empty_moov"}),
    "cover-art": Kind(cover_art=True),
    "cover-art-first": Kind("mkv", cover_art=True),
    "sound-first": Kind(sound="aac", picture_from_ms=600),
    "sound-first-transport": Kind("ts", format="mpegts", clock_start_s=9, sound="mp2", picture_from_ms=600),
    "edit-list": Kind(picture_from_ms=-480),
}
