"""The same scene gives the same strokes, however it is stored."""

from dataclasses import replace

import pytest

from elan_strokes import detect
from elan_strokes.annotations.scores import count_frames
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import MediaOffset, Span, clock
from elan_strokes.demo.figure import Scene
from elan_strokes.pipeline.methods import method_for
from elan_strokes.pipeline.sources import track
from elan_strokes.video.frames import read_with_damage
from elan_strokes.video.source import open_video
from video_files import KINDS, SIZE, Kind, overwrite_middle, scene_painter, write

SCENE = Scene(duration_ms=28_000, seed=1)
EXAMPLES = SCENE.strokes()[:5]
AFTER_EXAMPLES = Span(EXAMPLES[-1].end, SCENE.duration_ms)
# Other kinds give much the same frames as one of these, as the tests of frames show.
CHOSEN = ["mpeg1-program", "avchd", "variable-rate", "10-fps", "wide-pixels-turned", "mjpeg-dropped-frames"]
VARIANTS = {name: KINDS[name] for name in CHOSEN} | {"black-and-white": Kind(pixels="gray")}


def record(folder, kind):
    kind = replace(kind, size=(2 * kind.size[0], 2 * kind.size[1]))
    return write(folder / f"scene.{kind.suffix}", kind, SCENE.duration_ms, scene_painter(SCENE))


def run(path):
    return detect(path, EXAMPLES, linked=MediaOffset(0, "as drawn"))


def agreement(reference, detection, region=AFTER_EXAMPLES):
    return count_frames(reference, detection.tiers[0].spans, [region]).f1


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    detection = run(record(tmp_path_factory.mktemp("clean"), Kind()))
    assert agreement(SCENE.strokes(), detection) > 0.6
    return detection.tiers[0].spans


@pytest.mark.parametrize("name", VARIANTS)
def test_the_same_strokes(name, clean, tmp_path):
    assert agreement(clean, run(record(tmp_path, VARIANTS[name]))) >= 0.9


@pytest.mark.parametrize(("pixels", "hand"), [("yuv420p", "right"), ("gray", None)])
def test_a_stroke_gets_a_hand_only_in_colour(pixels, hand, tmp_path):
    path = write(tmp_path / "scene.mp4", Kind(pixels=pixels), 6000, scene_painter(SCENE))
    strokes = detect(path, EXAMPLES[:1], linked=MediaOffset(0, "as drawn")).strokes[:2]
    assert {stroke.hand for stroke in strokes} == {hand}
    assert all(stroke.peak_speed > 0 for stroke in strokes)


@pytest.mark.parametrize("method", ["adaptive", "paper"])
def test_the_real_trackers_resume_with_the_same_result(method, tmp_path, monkeypatch):
    def cancel_late(share, _):
        if share > 0.9:
            raise KeyboardInterrupt

    path = write(tmp_path / "scene.mp4", Kind(rate=10), 14_000, scene_painter(SCENE))
    settings = Settings(method=method, skin_roi=SCENE.skin_roi(SIZE))
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(tmp_path / "straight"))
    track(path, method_for(settings))
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(tmp_path / "resumed"))
    with pytest.raises(KeyboardInterrupt):
        track(path, method_for(settings), cancel_late)
    assert list((tmp_path / "resumed").glob("part-*"))
    track(path, method_for(settings))

    (straight,), (resumed,) = (list((tmp_path / name).iterdir()) for name in ("straight", "resumed"))
    assert resumed.read_bytes() == straight.read_bytes()


def test_a_damaged_stretch_is_named_and_the_strokes_after_it_stay(clean, tmp_path):
    path = overwrite_middle(record(tmp_path, Kind("mkv")), noise=True)
    (damaged,) = (item for item in read_with_damage(open_video(path), SIZE, 40, 0) if isinstance(item, Span))
    detection = run(path)
    assert any(clock(damaged.end) in warning for warning in detection.warnings)
    assert not any(
        s.source == "proposal" and damaged.overlap(Span(s.start, s.end)) for s in detection.strokes
    )
    assert agreement(clean, detection, Span(damaged.end + 1000, SCENE.duration_ms)) >= 0.9
