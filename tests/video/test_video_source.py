"""What is not a usable video is refused with its cause, and the decoder opens nothing else."""

import os
import re
import select
import shutil
import socket
import struct
import subprocess
import sys
import wave
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from elan_strokes.core.errors import StrokesError
from elan_strokes.video.frames import frame_at
from elan_strokes.video.source import Video, open_video
from video_files import MJPEG, SIZE, Kind, write


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write(tmp_path_factory.mktemp("source") / "clip.mp4", Kind(), 1000)


def refusal(path):
    with pytest.raises(StrokesError) as caught:
        open_video(path)
    assert path.name in str(caught.value)
    return str(caught.value)


def test_a_missing_file_and_a_folder(tmp_path):
    assert "does not exist" in refusal(tmp_path / "gone.mp4")
    assert "is not a file" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "is empty"),
        ("notes.txt", b"Recorded on Tuesday.\n" * 500, "is not a video"),
        ("talk.eaf", b"<?xml version='1.0'?><ANNOTATION_DOCUMENT/>", "is not a video"),
        ("zeros.mp4", bytes(50_000), "is not a video"),
    ],
    ids=["empty", "text", "document", "zeros"],
)
def test_files_that_are_no_media(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(tmp_path / name)


def test_an_mp4_that_lost_its_index(clip, tmp_path):
    (tmp_path / "half.mp4").write_bytes(clip.read_bytes()[:2000])
    assert "not copied in full" in refusal(tmp_path / "half.mp4")


def test_sound(tmp_path):
    with wave.open(str(tmp_path / "talk.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16_000))
    assert "only sound" in refusal(tmp_path / "talk.wav")
    with_cover = Kind(sound="aac", cover_art=True, keeps=lambda _: False)
    assert "only sound" in refusal(write(tmp_path / "song.mp4", with_cover, 500))


@pytest.mark.parametrize("name", ["photo.png", "photo.jpg", "photo%d.jpg", "photo.bmp"])
def test_a_still_picture(name, tmp_path):
    (tmp_path / name).write_bytes(cv2.imencode(name[-4:], np.zeros((64, 64, 3), np.uint8))[1].tobytes())
    assert re.search("is a still picture|is not a video", refusal(tmp_path / name))


def test_limits(tmp_path):
    assert "too small" in refusal(write(tmp_path / "tiny.mp4", Kind(size=(8, 8)), 200))
    slow = Kind(rate=1, keeps=lambda index: index % 3600 == 0)
    assert "more than 24 hours" in refusal(write(tmp_path / "long.mp4", slow, 30 * 3_600_000))
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H9000 F25:1 Ip A1:1 C420\nFRAME\n")
    assert "more than 8K" in refusal(tmp_path / "huge.y4m")


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="needs file modes that bind")
def test_a_file_that_may_not_be_read(clip, tmp_path):
    path = Path(shutil.copy(clip, tmp_path))
    path.chmod(0)
    assert "Cannot read" in refusal(path)


@pytest.mark.parametrize("name", ["list.mp4", "list.ffconcat", "list.m3u8"])
def test_a_playlist_opens_neither_another_file_nor_a_url(name, clip, tmp_path):
    shutil.copy(clip, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in ("clip.mp4", f"http://127.0.0.1:{server.getsockname()[1]}/clip.mp4"):
            for playlist in (
                f"ffconcat version 1.0\nfile '{target}'\n",
                f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
            ):
                (tmp_path / name).write_text(playlist)
                assert "is not a video" in refusal(tmp_path / name)
        assert not select.select([server], [], [], 0)[0]


COLON_NAMES = [] if sys.platform == "win32" else ["take:1.mp4", "concat:a|b.mp4", "pipe:0"]


@pytest.mark.parametrize(
    "name", ["100% %03d.mp4", "Mu\u0308ller é 手话 #1.MP4", "-", "clip.jpg", *COLON_NAMES]
)
def test_awkward_names(name, clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clip, name)
    assert frame_at(open_video(Path(name)), 500, SIZE).time_ms == 480


def test_metadata_in_an_old_encoding(tmp_path):
    path = write(tmp_path / "titled.avi", MJPEG, 200)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Käse".encode("cp1252")))
    assert open_video(path).duration_ms == 200


@pytest.mark.parametrize(
    ("stored", "aspect", "expected"),
    [
        ((1920, 1080), 1, (400, 224)),
        ((1080, 1920), 1, (224, 400)),
        ((1440, 1080), 4 / 3, (400, 224)),
        ((160, 120), 1, (160, 120)),
    ],
)
def test_the_size_for_analysis_has_square_pixels_and_is_not_enlarged(stored, aspect, expected):
    assert Video(Path(), *stored, aspect, 1000).size_within(89_900) == expected


def test_a_turn_is_read_beside_side_data_that_older_libraries_do_not_know(tmp_path):
    """EXIF in MJPEG, here with the orientation 6, which is a quarter turn."""
    entry = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0)
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 1) + entry + bytes(4)
    jpeg = cv2.imencode(".jpg", np.zeros((48, 64, 3), np.uint8))[1].tobytes()
    picture = jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]
    with av.open(str(tmp_path / "exif.avi"), "w") as container:
        stream = container.add_stream("mjpeg", 25, width=64, height=48, pix_fmt="yuvj420p")
        for index in range(5):
            packet = av.Packet(picture)
            packet.stream, packet.pts, packet.dts = stream, index, index
            container.mux(packet)
    video = open_video(tmp_path / "exif.avi")
    assert (video.width, video.height) == (48, 64)


_AS_ON_A_MAC = """
import importlib, os, sys, numpy, psutil, scipy.ndimage

class Alarm:
    def find_spec(self, name, *_):
        if name in ("av", "cv2") and {"av", "cv2"} - {name} <= sys.modules.keys():
            os.write(2, b"objc: Class AVFFrameReceiver is implemented in both")

sys.meta_path.insert(0, Alarm())
sys.platform = "darwin"
importlib.import_module(sys.argv[1])
os.write(2, b"later")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="pretends to be a Mac")
@pytest.mark.parametrize(
    "module", ["pipeline.detection", "report.overlay", "demo.project", "page_parts.clips"]
)
def test_the_false_alarm_of_a_mac_is_not_shown(module):
    command = [sys.executable, "-Wignore", "-c", _AS_ON_A_MAC, f"elan_strokes.{module}"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b"later"
