"""The report and the overlay video, on a drawn figure whose document has a media offset."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from documents_for_tests import run, write_document
from elan_strokes import Quality, Settings, Span, StrokesError, Tier, detect
from elan_strokes.annotations.marks import mark
from elan_strokes.core.results import Curves
from elan_strokes.core.timeline import MediaOffset, shift
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.report.doubtful_clips import doubtful_clips
from elan_strokes.report.overlay import write_overlay
from elan_strokes.report.report_page import write_report
from elan_strokes.video.frames import Frame, frame_at, read_frames
from elan_strokes.video.source import open_video
from report_pages import MARKUP, browsing, copy_with, decoded, parse, pictures_in, places_of, text_of
from video_files import Kind, overwrite_middle, painted_time, write

SCENE, SIZE, OFFSET = Scene(duration_ms=40_000, seed=1, people=2), (320, 180), 500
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
    return round(1000 * sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))


def shown_range(page):
    return tuple(map(milliseconds, page.inner_text(".range").split(" to ")))


def point_at(page, time_ms):
    page.locator(".timeline").scroll_into_view_if_needed()
    box, (start, end) = page.locator(".timeline").bounding_box(), shown_range(page)
    return box["x"] + box["width"] * (time_ms - start) / (end - start), box["y"] + 10


def times_in(text):
    return [milliseconds(time) for time in re.findall(r"\d+:[\d:]+\.\d{3}", text)]


def timeline_of(page):
    return json.loads(page.find_class("explorer")[0].findtext("script"))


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
    monkeypatch.setattr("elan_strokes.report.report_page.draw_people", lambda picture, *_: picture)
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


def test_a_doubtful_proposal_is_found_and_seen_on_one_screen(report, detection):
    proposals = [stroke for stroke in detection.strokes if stroke.confidence is not None]
    first, second, *_ = sorted(proposals, key=lambda stroke: (round(100 * stroke.confidence), stroke.start))
    with browsing(report) as page:
        assert page.title() == "Report: two & é.mp4"
        assert page.locator(".proposals button").count() == len(proposals)
        assert times_in(page.inner_text(".readout")) == [first.start, first.end]
        page.locator(".proposals button").first.click()
        page.keyboard.press("ArrowDown")
        readout = page.inner_text(".readout")
        assert times_in(readout) == [second.start, second.end]
        assert re.findall(r"\d+%", readout) == [f"{second.confidence:.0%}"]
        assert MARKUP in readout
        page.locator(".play[aria-pressed=true]").wait_for()
        assert page.locator(".no-clip").is_hidden()
        assert page.locator(".explorer").bounding_box()["height"] <= page.viewport_size["height"]

        page.select_option(".order", "start")
        assert times_in(page.inner_text(".readout"))[0] == proposals[0].start
        page.keyboard.press("Tab")
        page.get_by_role("button", name="Show all").click()
        page.mouse.click(*point_at(page, proposals[-1].start + 50))
        assert times_in(page.inner_text(".proposals [aria-pressed=true]")) == [proposals[-1].start]
        assert copy_with(page, "Copy the paragraph") == text_of(parse(report), "methods")


def test_the_readout_follows_the_view_under_a_resting_pointer(report):
    example = EXAMPLES[3]
    with browsing(report) as page:
        assert shown_range(page) == (0, pytest.approx(40_000 - OFFSET, abs=40))
        page.mouse.click(*point_at(page, example.start + 100))
        page.keyboard.press("+")
        time, *span = times_in(page.inner_text(".readout"))
        assert span == [example.start, example.end]
        start, end = shown_range(page)
        assert end - start == pytest.approx(39_500 / 2, abs=40)
        page.keyboard.press("ArrowRight")
        assert times_in(page.inner_text(".readout"))[0] == pytest.approx(time + (end - start) / 4, abs=2)


def test_clips_show_the_proposals_own_frames(detection, tmp_path):
    video = write(tmp_path / "clock.mp4", Kind(), 5000)
    strokes = [replace(detection.strokes[-1], start=s, end=s + 400, confidence=1 / s) for s in (1000, 3000)]
    clips = doubtful_clips(open_video(video), detection.recording, detection.subject, strokes, 1)
    assert list(clips) == [3000]
    frames = clips[3000]["frames"]
    assert frames[0]["time"] <= 2600 < 3700 < frames[-1]["time"]
    for frame in frames:
        picture = decoded(frame["picture"]).transpose(2, 0, 1)
        assert painted_time(Frame(0, picture)) == frame["time"] + OFFSET


def test_each_result_has_its_own_part_and_lane(video, tmp_path):
    both = detect(video, settings=Settings(person="all", hand="right"))
    write_report(both, tmp_path / "both.html")
    with browsing(tmp_path / "both.html") as page:
        for result in both.results:
            page.get_by_role("button", name=result.tiers[0].name).click()
            assert page.locator(".proposals button:visible").count() == len(result.proposals)
            assert f"Person {result.subject.person} of 2" in page.inner_text(".result:visible")
    opening = replace(both.recording.tracks, visible=both.recording.tracks.visible[:50])
    write_overlay(replace(both, recording=replace(both.recording, tracks=opening)), tmp_path / "both.mp4")
    overlay = open_video(tmp_path / "both.mp4")
    rings = places_of("right", frame_at(overlay, 1500, (overlay.width, overlay.height)).rgb())[:, 0]
    assert min((rings < 0.5).sum(), (rings > 0.5).sum()) > 50


def test_keypoints_without_a_video_have_no_frames_but_all_else(detection, tmp_path):
    opening = replace(detection.recording.tracks, visible=detection.recording.tracks.visible[:50])
    bare = replace(detection, recording=replace(detection.recording, from_keypoints=True))
    write_report(bare, tmp_path / "bare.html")
    assert "data:image" not in (tmp_path / "bare.html").read_text(encoding="utf-8")
    with browsing(tmp_path / "bare.html") as page:
        page.locator(".proposals button").last.click()
        assert "confidence" in page.inner_text(".readout")
    write_overlay(replace(bare, recording=replace(bare.recording, tracks=opening)), tmp_path / "bare.mp4")
    overlay = open_video(tmp_path / "bare.mp4")
    assert len(places_of("right", frame_at(overlay, 1500, (overlay.width, overlay.height)).rgb())) > 50


def test_an_hour_is_a_small_page_that_zooms_to_a_stroke(detection, tmp_path):
    times = np.arange(20, 3_600_000, 40)
    wave = ((times % 2000) < 400).astype(np.float32)
    spans = tuple(Span(start, start + 400, mark("beat", 0.9)) for start in range(0, 3_600_000, 2000))
    strokes = tuple(replace(detection.strokes[-1], start=span.start, end=span.end) for span in spans)
    curves = Curves(times, wave, wave, wave)
    hour = with_result(detection, curves=curves, tiers=(Tier("hour", spans),), strokes=strokes)
    write_report(hour, tmp_path / "hour.html")
    assert (tmp_path / "hour.html").stat().st_size < 4_000_000
    with browsing(tmp_path / "hour.html") as page:
        page.locator(".proposals button").nth(1500).click()
        assert shown_range(page) == (2_990_000, 3_010_000)
        assert page.locator(".no-clip").is_visible()
        page.mouse.move(*point_at(page, 3_002_200))
        assert times_in(page.inner_text(".readout"))[1:] == [3_002_000, 3_002_400]


def test_the_command_reports_on_the_papers_method(video, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    document = write_document(tmp_path / "talk.eaf", video, {"strokes": EXAMPLES[:4]}, OFFSET)
    arguments = "report", document, "--training-tier", "strokes"
    run(*arguments, "--method", "paper", "--skin-roi", SCENE.skin_roi(SIZE))
    page = parse(tmp_path / "talk-report.html")
    assert "implementation of the method" in text_of(page, "methods")
    assert "Corners on skin" in text_of(page, "seen")
    assert [Span(**span) for span in timeline_of(page)["lanes"][0]["spans"]] == EXAMPLES[:4]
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


def test_the_overlay_keeps_the_files_times_and_marks_strokes(tmp_path, monkeypatch):
    monkeypatch.setattr("elan_strokes.report.overlay.draw_people", lambda *_: None)  # it would cover the bars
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
    assert any(frame.yuv[0, :180].max() < 20 for frame in frames.values())  # the damaged stretch
    for time, centre in ((7200, 0.5), (6400, 0.6)):
        strip = frames[time].rgb()[-20:]
        assert np.median(places_of("example", strip)[:, 0]) == pytest.approx(centre, abs=0.02)


def test_proposed_phases_and_stretches_to_review_have_their_own_lanes(video, tmp_path):
    found = detect(video, SCENE.phases(person=2)[:16], settings=Settings(find="labels"))
    write_report(found, tmp_path / "page.html")
    page = parse(tmp_path / "page.html")
    labels = {lane["name"]: {span["label"] for span in lane["spans"]} for lane in timeline_of(page)["lanes"]}
    assert labels["Your strokes"] == labels["Proposals"] == {"stroke"}
    assert "preparation" in labels["Other proposals"]
    assert labels["Review next"] == {"review 1"}
    assert "the tier's own labels" in text_of(page, "methods")
