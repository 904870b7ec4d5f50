"""A clip shows each frame and each sound at its own time."""

import base64

import av
import cv2
import numpy as np
import pytest

from elan_strokes.core.timeline import Span
from elan_strokes.page_parts.clips import ClipReader
from elan_strokes.page_parts.sound import SAMPLE_RATE, read_sound
from elan_strokes.video.frames import Frame
from elan_strokes.video.source import open_video
from video_files import MJPEG, PROGRAM, SIZE, Kind, overwrite_middle, painted_time, write


def painted(frame):
    data = np.frombuffer(base64.b64decode(frame["picture"].partition(",")[2]), np.uint8)
    return painted_time(Frame(0, cv2.imdecode(data, cv2.IMREAD_GRAYSCALE)[None]))


@pytest.mark.parametrize("kind", [Kind(), PROGRAM, MJPEG], ids=["mp4", "mpeg", "avi"])
def test_clips_hold_the_frames_of_their_time_in_any_order_of_reading(kind, tmp_path):
    reader = ClipReader(open_video(write(tmp_path / f"v.{kind.suffix}", kind, 3200)), SIZE, offset_ms=500)
    for start in (1010, 1510, 10, 2010):
        frames = reader.read(Span(start, start + 500))["frames"]
        assert frames[0]["time"] <= start < frames[1]["time"]
        assert start + 460 <= frames[-1]["time"] < start + 500
        assert [painted(f) for f in frames] == pytest.approx([f["time"] + 500 for f in frames], abs=11)


def test_damaged_time_shows_no_picture(tmp_path):
    path = overwrite_middle(write(tmp_path / "v.mp4", Kind(), 6000), noise=False)
    frames = ClipReader(open_video(path), SIZE).read(Span(0, 6000))["frames"]
    assert None in [frame["picture"] for frame in frames]
    assert all(painted(frame) == frame["time"] for frame in frames if frame["picture"])


def with_a_beep(path, picture_codec, sound_codec, beep_ms):
    with av.open(str(path), "w") as container:
        pictures = container.add_stream(picture_codec, 25, width=32, height=32)
        sound = container.add_stream(sound_codec, 48_000, layout="mono")
        for index in range(125):
            image = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            image.pts = index
            wave = 20_000 * np.sin(np.arange(1920) / 8) * (40 * index == beep_ms)
            samples = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], layout="mono")
            samples.sample_rate, samples.pts = 48_000, 1920 * index
            container.mux(pictures.encode(image) + sound.encode(samples))
        container.mux(pictures.encode(None) + sound.encode(None))
    return path


@pytest.mark.parametrize(
    ("name", "codecs"),
    [("v.mp4", ("mpeg4", "aac")), ("v.mpg", ("mpeg2video", "mp2")), ("v.avi", ("mpeg4", "pcm_s16le"))],
)
def test_sound_comes_at_its_time(name, codecs, tmp_path):
    video = open_video(with_a_beep(tmp_path / name, *codecs, beep_ms=3400))
    samples = read_sound(video, Span(3000, 4000))
    loud = 3000 + 1000 * np.flatnonzero(abs(samples.astype(int)) > 8000) / SAMPLE_RATE
    assert len(samples) == SAMPLE_RATE
    assert (loud[0], loud[-1]) == pytest.approx((3400, 3440), abs=12)


def test_a_video_without_sound_gives_none(tmp_path):
    assert read_sound(open_video(write(tmp_path / "v.mp4", Kind(), 200)), Span(0, 200)) is None
