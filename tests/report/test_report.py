"""The report and the overlay video, on a drawn figure whose document has a media offset."""

import json
from dataclasses import replace

import numpy as np
import pytest

from documents_for_tests import run, write_document
from elan_strokes import Quality, Settings, Span, StrokesError, Tier, detect
from elan_strokes.annotations.marks import mark, unmark
from elan_strokes.core.results import Curves
from elan_strokes.core.timeline import MediaOffset, clock, shift
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.report.drawing import canvas
from elan_strokes.report.overlay import write_overlay
from elan_strokes.report.report_page import write_report
from elan_strokes.video.frames import frame_at, read_frames
from elan_strokes.video.source import open_video
from report_pages import MARKUP, browsing, copy_with, drag, parse, pictures_in, places_of, text_of
from video_files import Kind, overwrite_middle, painted_time, write

SCENE, SIZE, OFFSET = Scene(duration_ms=30_000, seed=1, people=2), (320, 180), 500
EXAMPLES = [replace(span, label=MARKUP) for span in shift(SCENE.strokes(person=2)[:9], -OFFSET)]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(SCENE, tmp_path_factory.mktemp("report") / "two & é.mp4", SIZE)


@pytest.fixture(scope="module")
def detection(video):
    settings = Settings(tier_name=MARKUP, person=2, hand="right")
    found = detect(video, EXAMPLES, settings=settings, linked=MediaOffset(OFFSET, "as linked"))
    return with_result(found, warnings=(MARKUP,))


def with_result(detection, **changes):
    return replace(detection, results=(replace(detection.results[0], **changes),))


@pytest.fixture(scope="module")
def report(detection):
    path = detection.video.with_suffix(".html")
    write_report(detection, path)
    return path


def milliseconds(text):
    hours, minutes, seconds = text.split(":")
    return round(1000 * (3600 * int(hours) + 60 * int(minutes) + float(seconds)))


def shown_range(page):
    return tuple(map(milliseconds, page.locator("#range").inner_text().split(" to ")))


def point_at(page, time_ms):
    """The timeline's place for a time. It starts after a margin for the rows' names."""
    box, (start, end) = page.locator("#timeline").bounding_box(), shown_range(page)
    return box["x"] + 130 + (box["width"] - 130) * (time_ms - start) / (end - start), box["y"] + 35


def test_the_report_tells_of_the_run_and_keeps_labels_as_text(report, detection):
    page = parse(report)
    text = page.find("body").text_content()
    assert all(sentence in text for sentence in detection.summary)
    assert f"Warning. {MARKUP}" in text
    assert "contains frames of the recording" in text
    assert MARKUP in text_of(page, "settings")
    assert all(image.get("src").startswith("data:image/jpeg") for image in page.iter("img"))
    assert page.xpath("//meta[@http-equiv]/@content")[0].startswith("default-src 'none';")
    assert str(detection.video.parent) not in report.read_text(encoding="utf-8")
    methods = text_of(page, "methods")
    assert "the right hand of person 2 of the 2" in methods
    assert "from 9 strokes in this recording (9 made by hand)" in methods
    assert f"overlapped {detection.quality.found:.0%} of the 9 held-out strokes" in methods
    sizes = [int(cell) for cell in page.xpath("//details//td[1]/text()")]
    assert len(sizes) > 2
    assert sizes == sorted(quality.strokes for quality in detection.learning_curve())


def test_only_the_followed_hand_is_coloured(report):
    pictures = pictures_in(parse(report).get_element_by_id("followed"))
    assert len(pictures) == 3
    for picture in pictures:
        assert 0.5 < np.median(places_of("right", picture)[:, 0]) < 0.8
        assert len(places_of("left", picture)) < 20


def test_corners_and_skin_lie_on_the_figures(report):
    corners, skin = pictures_in(parse(report).get_element_by_id("seen"))
    assert (places_of("moving", corners)[:, 0] > 0.5).sum() > 20
    height, width, _ = skin.shape
    assert skin[round(0.26 * height), round(0.77 * width)].max() > 120  # a cheek
    assert skin[height // 20, width // 2].max() < 40  # the wall


def test_frames_are_captioned_in_annotation_time(tmp_path, monkeypatch):
    # The rings would cover the bars that tell the time.
    monkeypatch.setattr("elan_strokes.report.report_page.draw_people", lambda frame, *_: canvas(frame))
    video = write(tmp_path / "clock.mp4", Kind(), 5000)
    found = detect(video, [Span(1000, 1400)], linked=MediaOffset(2000, "as linked"))
    write_report(found, tmp_path / "report.html")
    page = parse(tmp_path / "report.html")
    figures = page.get_element_by_id("followed").findall(".//figure")
    captions = [milliseconds(figure.findtext("figcaption")) for figure in figures]
    source = open_video(video)
    for figure, time in zip(figures, captions, strict=True):
        (picture,) = pictures_in(figure)
        shown = replace(frame_at(source, 0, (16, 16)), yuv=picture.transpose(2, 0, 1))
        assert painted_time(shown) == time + 2000
    assert any(960 <= time <= 1400 for time in captions)
    assert "too few examples" in text_of(page, "quality")


def test_a_chart_below_chance_and_without_kappa(detection, tmp_path, monkeypatch):
    curve = [Quality(2, 0.5, -0.3, 0.0), Quality(6, 1.0, None, None)]
    monkeypatch.setattr(type(detection), "learning_curve", lambda _: curve)
    sparse = with_result(detection, quality=Quality(9, 1.0, None, None))
    write_report(sparse, tmp_path / "report.html")
    page = parse(tmp_path / "report.html")
    assert "-0.50" in page.xpath("//svg/text/text()")
    assert [len(line.findall("circle")) for line in page.xpath("//svg/g")] == [2, 1, 1]
    assert all(15 <= float(y) <= 240 for y in page.xpath("//circle/@cy"))


def test_the_timeline_zooms_moves_and_reads_out(report, detection):
    example = EXAMPLES[3]
    middle = (example.start + example.end) // 2
    with browsing(report) as page:
        assert page.title() == "Report: two & é.mp4"
        assert shown_range(page) == (0, pytest.approx(30_000 - OFFSET, abs=40))
        page.mouse.dblclick(*point_at(page, middle))
        start, end = shown_range(page)
        assert end - start == pytest.approx(29_500 / 3, abs=40)
        page.mouse.move(*point_at(page, middle))
        assert f"{clock(example.start)} to {clock(example.end)} {MARKUP}" in page.inner_text("#readout")
        time, probability, _ = page.inner_text("#readout").split(" · ")
        nearest = np.argsort(abs(detection.curves.times - milliseconds(time)))[:2]
        assert abs(100 * detection.curves.probability[nearest] - int(probability[12:-1])).min() < 1

        drag(page, point_at(page, middle), point_at(page, middle - 2000))
        assert shown_range(page) == pytest.approx((start + 2000, end + 2000), abs=20)
        page.keyboard.down("Control")
        page.mouse.wheel(0, -100)
        page.keyboard.up("Control")
        page.locator("#range", has_not_text=clock(start + 2000)[:10]).wait_for()
        assert np.diff(shown_range(page)) < 0.8 * (end - start)
        page.get_by_role("button", name="Show all").click()
        assert shown_range(page)[0] == 0

        page.evaluate("document.querySelector('#timeline').scrollIntoView()")
        x = point_at(page, middle)[0] - page.locator("#timeline").bounding_box()["x"]
        read = "x => [...document.querySelector('#timeline').getContext('2d').getImageData(x, 26, 1, 1).data]"
        assert page.evaluate(read, x) == [0, 133, 102, 255]
        assert copy_with(page, "Copy the paragraph") == text_of(parse(report), "methods")


def test_an_hour_is_a_small_page_that_zooms_to_a_stroke(detection, tmp_path):
    times = np.arange(20, 3_600_000, 40)
    wave = ((times % 2000) < 400).astype(np.float32)
    spans = tuple(Span(start, start + 400, mark("beat", 0.9)) for start in range(0, 3_600_000, 2000))
    strokes = tuple(replace(detection.strokes[-1], start=span.start, end=span.end) for span in spans)
    curves = Curves(times, wave, wave, wave)
    hour = with_result(detection, curves=curves, tiers=(Tier("hour", spans),), strokes=strokes)
    write_report(hour, tmp_path / "hour.html")
    assert (tmp_path / "hour.html").stat().st_size < 1_000_000
    with browsing(tmp_path / "hour.html") as page:
        for _ in range(6):
            page.mouse.dblclick(*point_at(page, 3_000_200))
        page.mouse.move(*point_at(page, 3_000_200))
        assert "100% · Proposals: 00:50:00.000 to 00:50:00.400 »beat [auto 90%]" in page.inner_text(
            "#readout"
        )


def test_the_command_reports_on_the_papers_method(video, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    document = write_document(tmp_path / "talk.eaf", video, {"strokes": EXAMPLES[:4]}, OFFSET)
    arguments = "report", document, "--training-tier", "strokes"
    run(*arguments, "--method", "paper", "--skin-roi", SCENE.skin_roi(SIZE))
    page = parse(tmp_path / "talk-report.html")
    assert "implementation of the method" in text_of(page, "methods")
    assert "Corners on skin" in text_of(page, "seen")
    lane = json.loads(page.get_element_by_id("timeline-data").text)["lanes"][0]
    assert [Span(*span) for span in lane["spans"]] == EXAMPLES[:4]
    assert "exists already" in run(*arguments, status=1)
    assert "end its name in .html" in run(*arguments, "-o", document, "--overwrite", status=1)


def test_a_file_is_replaced_only_on_request(detection, tmp_path):
    path = tmp_path / "notes.html"
    path.write_text("mine")
    with pytest.raises(StrokesError, match="exists already"):
        write_report(detection, path)
    with pytest.raises(StrokesError, match="would replace the recording"):
        write_overlay(detection, detection.video, overwrite=True)
    assert path.read_text() == "mine"


def test_the_overlay_keeps_the_files_times_and_marks_strokes(tmp_path):
    video = overwrite_middle(write(tmp_path / "clock.mp4", Kind(rate=10), 8000), noise=False)
    found = detect(video, [Span(5000, 5400)], linked=MediaOffset(2000, "as linked"))
    write_overlay(found, tmp_path / "overlay.mp4")
    overlay = open_video(tmp_path / "overlay.mp4")
    assert overlay.duration_ms == pytest.approx(8000, abs=120)
    frames = {
        f.time_ms: f for f in read_frames(overlay, (overlay.width // 2, overlay.height // 2), step_ms=200)
    }
    for time in (0, 1200, 6800, 7200):
        assert painted_time(frames[time]) == time
    assert any(frame.yuv[0, :200].max() < 20 for frame in frames.values())  # the damaged stretch
    for time, centre in ((7200, 0.5), (6400, 0.6)):
        strip = frames[time].rgb()[-24:]
        assert np.median(places_of("example", strip)[:, 0]) == pytest.approx(centre, abs=0.02)


def test_proposed_phases_and_stretches_to_review_have_their_own_lanes(video, tmp_path):
    found = detect(video, SCENE.phases(person=2)[:16], settings=Settings(find="labels"))
    write_report(found, tmp_path / "page.html")
    page = parse(tmp_path / "page.html")
    lanes = json.loads(page.get_element_by_id("timeline-data").text)["lanes"]
    labels = {lane["name"]: {unmark(label) for *_, label in lane["spans"]} for lane in lanes}
    assert labels["Your examples"] == labels["Proposals"] == {"stroke"}
    assert "preparation" in labels["Other proposals"]
    assert labels["Review next"] == {"review 1"}
    assert "the tier's own labels" in text_of(page, "methods")
