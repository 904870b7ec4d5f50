"""The preview page, and picking a rectangle on it."""

import json
from fractions import Fraction

import numpy as np
import pytest

from documents_for_tests import run, write_document
from elan_strokes import Settings
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.documents.eaf import Document
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.sources import track
from elan_strokes.report.preview import write_preview
from elan_strokes.tracking import cache
from elan_strokes.video.region import parse_region
from elan_strokes.video.source import open_video
from report_pages import browsing, copy_with, drag, parse, pictures_in, places_of, text_of
from video_files import Kind, scene_painter, write

SCENE, SIZE = Scene(duration_ms=9000, seed=2, people=2, hand="both"), (320, 180)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(SCENE, tmp_path_factory.mktemp("preview") / "two.mp4", SIZE)


def test_people_are_numbered_with_their_own_hands(video, tmp_path):
    assert write_preview(video, tmp_path / "page.html") == 2
    page = parse(tmp_path / "page.html")
    assert "2 people found" in text_of(page, "summary")
    assert "contains frames of the recording" in page.text_content()
    assert page.text_content().count("person 1, person 2") == 3  # so that no second goes unseen
    people, skin, *_ = pictures_in(page)
    right, left = (places_of(hand, people)[:, 0] for hand in ("right", "left"))
    for half in (np.less, np.greater):
        assert np.median(right[half(right, 0.5)]) < np.median(left[half(left, 0.5)])
    height, width, _ = skin.shape
    assert (
        np.median(skin[round(0.26 * height), round(0.22 * width) : round(0.28 * width), 0]) > 120
    )  # the cheeks
    assert skin[height // 20, width // 2].max() < 40  # the wall


def test_corrections_show_as_in_a_run(video, tmp_path):
    write_preview(video, tmp_path / "page.html", settings=Settings(mirrored="yes"))
    people = pictures_in(parse(tmp_path / "page.html"))[0]
    right, left = (places_of(hand, people)[:, 0] for hand in ("right", "left"))
    assert np.median(right[right < 0.5]) > np.median(left[left < 0.5])


def test_a_long_video_is_sampled_in_the_chunks_of_a_run_which_keeps_them(tmp_path, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(tmp_path / "cache"))
    video = write(tmp_path / "long.mp4", Kind(rate=5), 80_000, scene_painter(Scene(duration_ms=80_000)))
    times = [5000, 35_000]
    write_preview(video, tmp_path / "first.html", times_ms=times)
    assert len(cache.names("part-")) == 4
    assert "a whole run may also find" in text_of(parse(tmp_path / "first.html"), "summary")
    track(video, Method())
    write_preview(video, tmp_path / "second.html", times_ms=times)
    first, second = (parse(tmp_path / f"{name}.html") for name in ("first", "second"))
    assert "what a run follows" in text_of(second, "summary")
    assert first.xpath("//img/@src")[1::2] == second.xpath("//img/@src")[1::2]  # the skin maps


@pytest.mark.parametrize("method", ["adaptive", "paper"])
def test_a_given_rectangle_is_shown_and_decides_what_is_skin(video, tmp_path, method):
    on_shirt = Settings(skin_roi="84,80,10,10@1", method=method)
    write_preview(video, tmp_path / "page.html", settings=on_shirt, times_ms=[2000])
    page = parse(tmp_path / "page.html")
    assert page.xpath("//@data-time") == ["1000", "2000"]
    given = json.loads(page.get_element_by_id("preview-data").text)["given"]
    assert [round(320 * given["x"]), round(180 * given["y"]), round(320 * given["width"])] == [84, 80, 10]
    skin = pictures_in(page)[3]
    height, width, _ = skin.shape
    assert skin[round(0.26 * height), round(0.27 * width)].max() < 40


def test_a_dragged_rectangle_is_copied_in_stored_upright_pixels(tmp_path):
    kind = Kind(size=(160, 240), pixel_aspect=Fraction(1, 2), turn=(90, False))
    video = write(tmp_path / "turned.mp4", kind, 5000, scene_painter(Scene()))
    write_preview(video, tmp_path / "page.html", times_ms=[1000, 3240])
    source = open_video(video)
    assert source.pixel_aspect != 1
    with browsing(tmp_path / "page.html") as page:
        assert page.get_by_role("button", name="Copy").is_disabled()

        def pick(frame, *corners):
            picture = page.locator(".picker img").nth(frame)
            picture.evaluate("picture => picture.scrollIntoView({block: 'center'})")
            box = picture.bounding_box()
            drag(page, *((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners))
            copied = copy_with(page, "Copy")
            assert page.locator(".rectangle:visible").count() == 1
            parse_region(copied, source)
            return copied

        assert pick(1, (0.25, 0.5), (0.5, 0.6)) == "40,120,40,24@3.24"
        assert pick(0, (0.5, 0.6), (0.25, 0.5)) == "40,120,40,24@1"
        assert pick(0, (0.75, 0.75), (1.1, 1.05)) == "120,180,40,60@1"
        assert pick(0, (0.003, 0.003), (0.003, 0.003)).endswith("0,3,3@1")


def test_nobody_in_a_still_room(tmp_path):
    video = write(
        tmp_path / "still.mp4", Kind(), 400, lambda _, size: np.full((*size[::-1], 3), 90, np.uint8)
    )
    assert write_preview(video, tmp_path / "page.html") == 0
    assert "Nobody found" in text_of(parse(tmp_path / "page.html"), "summary")


def test_a_file_that_was_cut_off_shows_what_is_left(tmp_path):
    video = write(tmp_path / "cut.mp4", Kind(container_options={"movflags": "faststart"}), 40_000)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 12])
    write_preview(video, tmp_path / "page.html")
    (time,) = parse(tmp_path / "page.html").xpath("//@data-time")
    assert int(time) < 4000


def test_the_command_takes_a_document_and_never_tracks_to_choose_a_video(video, tmp_path):
    path = write_document(tmp_path / "talk.eaf", video, {"strokes": SCENE.strokes()})
    page = tmp_path / "page.html"
    assert "two.mp4: 2" in run("preview", path, "-o", page, "--method", "paper")
    other = tmp_path / "other.mp4"
    other.write_bytes(video.read_bytes())
    document = Document.read(path)
    document.link_video(other)
    document.write(path)
    arguments = "preview", path, "--training-tier", "strokes", "-o", page, "--overwrite"
    assert "choose with --video" in run(*arguments, status=1)
    run(*arguments, "--video", "other.mp4", "--at", 5)
    assert parse(page).xpath("//@data-time") == ["5000"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--at", "10"], "has no frame at 00:00:10.000"),
        (["--skin-roi", "400,1,5,5"], "outside the picture"),
        (["--overlay", "out.gif"], "end its name in .mp4"),
        (["-o", "nowhere/page.html"], "Cannot write"),
    ],
)
def test_bad_input_is_refused_before_any_work(video, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in run("preview", video, *options, status=1)
    assert not list(tmp_path.iterdir())


def test_the_overlay_option_never_replaces_the_linked_video(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    video = write_video(Scene(duration_ms=2000), tmp_path / "talk.mp4", (192, 144))
    document, before = write_document(tmp_path / "talk.eaf", video, {}), video.read_bytes()
    assert "would replace" in run("preview", document, "--overlay", "talk.mp4", "--overwrite", status=1)
    run("preview", document, "--overlay", "seen.mp4")
    assert video.read_bytes() == before
    assert open_video(tmp_path / "seen.mp4").duration_ms == pytest.approx(2000, abs=40)
    assert (tmp_path / "talk-preview.html").exists()
