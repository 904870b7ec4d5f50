"""Every way of storing a recording gives the same pictures at the same times."""

from contextlib import closing
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest

from elan_strokes.core.timeline import Span
from elan_strokes.video import packets
from elan_strokes.video.frames import Frame, frame_at, read_frames, read_with_damage
from elan_strokes.video.source import open_video
from elan_strokes.video.stretches import StretchReader
from video_files import (
    KINDS,
    MJPEG,
    PROGRAM,
    SIZE,
    TRANSPORT,
    Kind,
    clock_painter,
    overwrite_middle,
    painted_time,
    write,
)

# The bars count in steps of 20 ms, and sound encoders start up to 10 ms early.
TOLERANCE_MS = 11
BELOW_BARS = slice(34, None)


def record(folder, kind, duration_ms, name="video"):
    return write(folder / f"{name}.{kind.suffix}", kind, duration_ms)


def read(path, step_ms=40):
    items = list(read_with_damage(open_video(path), SIZE, step_ms, 0))
    return [item for item in items if isinstance(item, Frame)], [i for i in items if isinstance(i, Span)]


def worst_lag(frames):
    return max(abs(frame.time_ms - painted_time(frame)) for frame in frames)


def worst_picture_error(frames):
    drawn = clock_painter(0, SIZE)[BELOW_BARS].astype(int)
    return max(np.abs(frame.rgb()[BELOW_BARS] - drawn).mean() for frame in frames)


def contents(frames):
    return [(frame.time_ms, frame.yuv.tobytes()) for frame in frames]


def assert_stretches_are_the_same_in_any_order(path, length_ms):
    video = open_video(path)
    stretches = [Span(start, start + length_ms) for start in range(0, video.duration_ms, length_ms)]

    def read_in(order):
        with closing(StretchReader(video, (40, 30), 40)) as reader:
            found = {stretch: reader.read(stretch, lambda _: None) for stretch in order}
        return {stretch: (contents(frames), damaged) for stretch, (frames, damaged) in found.items()}

    assert read_in(reversed(stretches)) == read_in(stretches)


@pytest.mark.parametrize("name", KINDS)
def test_the_same_pictures_come_at_the_same_times_wherever_reading_starts(name, tmp_path):
    kind = KINDS[name]
    path = record(tmp_path, kind, 3200)
    video = open_video(path)
    frames, damaged = read(path)

    assert (video.width, video.height) == kind.size
    assert video.size_within(80 * 60) == (80, 60)
    assert video.duration_ms == pytest.approx(3200, abs=160)
    assert damaged == []
    assert frames[0].time_ms == pytest.approx(max(0, kind.picture_from_ms), abs=TOLERANCE_MS)
    assert frames[-1].time_ms >= 3100
    assert worst_lag(frames) <= TOLERANCE_MS
    assert worst_picture_error(frames) < 3
    cells = np.diff([frame.time_ms // 40 for frame in frames])
    assert 1 <= cells.min() <= cells.max() <= 3
    later = [frame for frame in frames if frame.time_ms >= 2530]
    assert contents(read_frames(video, SIZE, step_ms=40, start_ms=2530)) == contents(later)
    assert painted_time(frame_at(video, 2415, SIZE)) == 2400
    assert_stretches_are_the_same_in_any_order(path, 1300)


@pytest.mark.parametrize(
    "name", ["clean", "bt709", "full-range", "prores-10-bit", "rgb", "mjpeg-dropped-frames"]
)
def test_colours_do_not_depend_on_the_colour_space_or_range(name, tmp_path):
    colours = np.array([[(0, 0, 0), (255, 255, 255), (30, 200, 40), (228, 120, 90)]], np.uint8)
    stripes = colours.repeat(120, axis=0).repeat(40, axis=1)
    path = write(tmp_path / f"colours.{KINDS[name].suffix}", KINDS[name], 200, lambda *_: stripes)
    seen = frame_at(open_video(path), 0, SIZE).rgb()[60, 20::40]
    assert np.abs(seen.astype(int) - colours[0]).max() <= 4


@pytest.mark.parametrize("name", ["clean", "interlaced-h264"])
def test_fine_stripes_and_fields_blend_when_shrunk(name, tmp_path):
    stripes = np.zeros((120, 160, 3), np.uint8)
    stripes[::2] = 200
    path = write(tmp_path / "stripes.mp4", KINDS[name], 200, lambda *_: stripes.copy())
    assert np.abs(frame_at(open_video(path), 0, (40, 30)).yuv[0].astype(int) - 100).max() <= 6


def test_4k(tmp_path):
    frames, damaged = read(record(tmp_path, Kind(size=(3840, 2160), options={"preset": "ultrafast"}), 200))
    assert [painted_time(frame) for frame in frames] == [0, 40, 80, 120, 160]
    assert worst_picture_error(frames) < 3
    assert damaged == []


@pytest.mark.parametrize("step_ms", [40, 66, 80])
def test_skipping_frames_leaves_the_chosen_ones_as_they_are(step_ms, tmp_path):
    path = record(tmp_path, Kind(rate=50, options={"x264-params": "b-adapt=0:bframes=3"}), 2000)
    first_of_cell = {frame.time_ms // step_ms: frame for frame in reversed(read(path, 1)[0])}
    assert contents(read(path, step_ms)[0]) == contents(reversed(first_of_cell.values()))


@pytest.mark.parametrize(
    "kind", [Kind(), Kind("mkv"), MJPEG, replace(TRANSPORT, sound=None)], ids=lambda k: k.suffix
)
def test_no_drift_at_the_end_of_an_hour(kind, tmp_path):
    def keeps(index):
        return index % 300 == 0 or not 60 < index < 107_800

    kind = replace(kind, rate=Fraction(30_000, 1001), keeps=keeps)
    video = open_video(record(tmp_path, kind, 3_600_000))
    for reader in (video, replace(video, seekable=False)):
        frames = list(read_frames(reader, SIZE, step_ms=40, start_ms=3_598_000))
        assert len(frames) == pytest.approx(50, abs=1)
        assert worst_lag(frames) <= TOLERANCE_MS


@pytest.mark.parametrize("kind", [Kind(), Kind("mkv", sound="aac"), TRANSPORT, MJPEG], ids=lambda k: k.suffix)
def test_a_pause_in_a_variable_rate_is_a_still_picture_and_not_damage(kind, tmp_path):
    path = record(tmp_path, replace(kind, keeps=lambda index: not 37 < index < 160), 8000)
    frames, damaged = read(path)
    still = [frame for frame in frames if 1500 < frame.time_ms < 6400]
    assert damaged == []
    assert len(frames) == 200
    assert {painted_time(frame) for frame in still} == {1480}
    assert worst_lag(frame for frame in frames if frame not in still) <= TOLERANCE_MS
    resumed = read_frames(open_video(path), SIZE, step_ms=40, start_ms=5000)
    assert contents(resumed) == contents(frames[125:])
    assert painted_time(frame_at(open_video(path), 6000, SIZE)) == 1480
    assert_stretches_are_the_same_in_any_order(path, 2000)


FAST_START = Kind(container_options={"movflags": "faststart"})
DAMAGEABLE = {
    "mp4": FAST_START,
    "mp4-decoded-in-threads": Kind(size=(560, 420)),
    "mkv": Kind("mkv", sound="aac"),
    "mjpeg": MJPEG,
    **{name: KINDS[name] for name in ("avchd", "mpeg1-program", "mpeg2-program", "h264-in-avi", "wmv")},
    "webm": KINDS["webm-without-duration"],
}


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize("name", DAMAGEABLE)
def test_a_damaged_stretch_is_named_and_what_follows_stays_in_place(name, noise, tmp_path):
    path = overwrite_middle(record(tmp_path, DAMAGEABLE[name], 10_000), noise)
    assert_stretches_are_the_same_in_any_order(path, 2300)
    frames, damaged = read(path)
    (span,) = damaged
    assert 3000 < span.start < 4900 < span.end < 7000
    assert not [frame for frame in frames if span.start < frame.time_ms < span.end]
    assert len(frames) == pytest.approx(250 - span.duration / 40, abs=2)
    assert worst_lag(frames) <= TOLERANCE_MS
    assert worst_picture_error(frames) < 4


@pytest.mark.parametrize("kind", [TRANSPORT, PROGRAM], ids=lambda kind: kind.suffix)
def test_a_stretch_that_dropped_out_of_a_stream_keeps_its_time(kind, tmp_path):
    path = record(tmp_path, kind, 10_000)
    content = path.read_bytes()
    path.write_bytes(content[: len(content) * 42 // 100] + content[len(content) * 53 // 100 :])
    frames, damaged = read(path)
    assert len(damaged) == 1
    assert frames[-1].time_ms > 9900
    assert worst_lag(frames) <= TOLERANCE_MS


@pytest.mark.parametrize("kind", [FAST_START, Kind("mkv"), MJPEG], ids=lambda kind: kind.suffix)
def test_a_truncated_end_is_named(kind, tmp_path):
    path = record(tmp_path, kind, 6000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    frames, damaged = read(path)
    assert 2500 < frames[-1].time_ms < 4000
    assert damaged == [Span(frames[-1].time_ms, 6000)]
    assert worst_lag(frames) == 0
    assert 2500 < frame_at(open_video(path), 5900, SIZE).time_ms < 4000


def test_an_avi_whose_header_was_never_finished(tmp_path):
    path = record(tmp_path, MJPEG, 2000)
    content = bytearray(path.read_bytes())
    length = content.index(b"strh") + 40
    content[length : length + 4] = (2**30).to_bytes(4, "little")
    path.write_bytes(content)
    assert open_video(path).duration_ms == 2000
    assert read(path)[1] == []


def test_one_wild_timestamp_does_not_cost_the_rest(tmp_path):
    path = tmp_path / "wild.ts"
    clean = record(tmp_path, Kind("ts", options={"bf": "0"}), 4000)
    with av.open(str(clean)) as source, av.open(str(path), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.stream, packet.pts = stream, packet.pts + 90_000 * 30 * (index == 40)
            target.mux(packet)
    frames, damaged = read(path)
    assert [span.end for span in damaged] == [2000]
    assert frames[-1].time_ms == 3960
    assert worst_lag(frames) == 0


@pytest.mark.parametrize("second_clock_s", [0, 50, 9000])
@pytest.mark.parametrize("kind", [TRANSPORT, PROGRAM], ids=lambda kind: kind.suffix)
def test_joined_streams_play_on_through_a_new_clock_and_size(kind, second_clock_s, tmp_path):
    first = record(tmp_path, replace(kind, clock_start_s=50, sound=None), 3000)
    second = record(
        tmp_path, replace(kind, clock_start_s=second_clock_s, size=(320, 240), sound=None), 3000, "b"
    )
    first.write_bytes(first.read_bytes() + second.read_bytes())
    video = open_video(first)
    frames = list(read_frames(video, SIZE, step_ms=40, start_ms=3000))
    assert video.duration_ms == pytest.approx(6000, abs=80)
    assert len(frames) > 70
    assert_stretches_are_the_same_in_any_order(first, 2200)
    assert all(abs(frame.time_ms - 3000 - painted_time(frame)) <= 40 for frame in frames)
    assert worst_picture_error(frames) < 3


@pytest.mark.parametrize("kind", [TRANSPORT, PROGRAM], ids=lambda kind: kind.suffix)
def test_a_large_stream_is_sought_in_unless_it_was_joined(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(packets, "SAMPLED_FROM_BYTES", 0)
    path = record(tmp_path, kind, 8000)
    video = open_video(path)
    assert video.seekable
    later = [frame for frame in read(path)[0] if frame.time_ms >= 6000]
    assert contents(read_frames(video, SIZE, step_ms=40, start_ms=6000)) == contents(later)
    path.write_bytes(path.read_bytes() * 2)
    assert not open_video(path).seekable
    assert open_video(path).duration_ms == pytest.approx(16_000, abs=80)


def test_times_outside_the_pictures_give_the_nearest_frame(tmp_path):
    video = open_video(record(tmp_path, KINDS["sound-first"], 2000))
    assert [frame_at(video, time, SIZE).time_ms for time in (-5, 0, 2000, 99_000)] == [600, 600, 1960, 1960]


@pytest.mark.parametrize("options", [{"g": "999"}, {"g": "75", "x264-params": "intra-refresh=1"}])
def test_streams_without_keyframes_can_be_read_from_anywhere(options, tmp_path):
    path = record(tmp_path, Kind(options=options), 16_000)
    assert_stretches_are_the_same_in_any_order(path, 4300)
    assert_stretches_are_the_same_in_any_order(overwrite_middle(path, noise=True), 4300)
