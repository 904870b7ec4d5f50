"""Keypoints in place of a video, through every way in, and the tracks that a run writes."""

import numpy as np
import pytest

from documents_for_tests import SCENE, copy_of_video, rows_of, run, write_document
from elan_strokes import Settings, StrokesError, detect, detect_file
from elan_strokes.annotations.scores import score
from elan_strokes.core.timeline import Cover, Span
from elan_strokes.documents.eaf import Document
from elan_strokes.review.sketch import sketch
from keypoint_files import LENGTH_MS, STROKES, write_keypoints

EXAMPLES = {"strokes": STROKES[:4]}


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def found_share(detection):
    found = [Span(stroke.start, stroke.end) for stroke in detection.strokes]
    return score(STROKES, found, [Span(STROKES[3].end, LENGTH_MS)]).events.f1


@pytest.mark.parametrize(
    ("form", "settings"),
    [({}, {}), ({"rate": 59.94, "unit": 0.005}, {}), ({"rate": 15, "clock": "frame"}, {"frame_rate": 15})],
)
def test_any_rate_and_unit_give_the_strokes(tmp_path, form, settings):
    path = write_keypoints(tmp_path / "talk.csv", **form)
    detection = detect(None, STROKES[:4], keypoints=path, settings=Settings(**settings))
    assert found_share(detection) > 0.9
    assert detection.video is None


def test_without_examples_the_reach_is_the_stroke_of_a_pointing_gesture(tmp_path):
    found = detect(keypoints=write_keypoints(tmp_path / "talk.csv")).strokes
    reaches, spans = STROKES[::2], [Span(stroke.start, stroke.end) for stroke in found]
    assert score(reaches, spans, [Span(0, LENGTH_MS)]).events.f1 == 1


def test_frames_take_their_rate_from_the_video_or_ask(tmp_path, tmp_path_factory):
    path = write_keypoints(tmp_path / "talk.csv", clock="frame")
    with pytest.raises(StrokesError, match="set frame_rate"):
        detect(keypoints=path)
    video = copy_of_video(tmp_path_factory, tmp_path / "talk.mp4")
    detection = detect(video, STROKES[:4], keypoints=path)
    assert (detection.video, detection.recording.tracks.end_ms) == (video, LENGTH_MS)
    assert not detection.recording.warnings
    too_slow = detect(video, keypoints=path, settings=Settings(frame_rate=12.5))
    assert "check that they belong together" in too_slow.warnings[0]


def test_a_missing_videos_offset_holds_and_the_copy_links_the_keypoints(tmp_path):
    path = write_keypoints(tmp_path / "poses/talk_body.csv", offset_ms=2000)
    write_document(tmp_path / "talk.eaf", tmp_path / "gone.mp4", EXAMPLES, 2000)
    first = detect_file("talk.eaf", "found.eaf", training_tier="strokes", keypoints=path)
    assert (first.offset.milliseconds, found_share(first) > 0.9) == (2000, True)
    again = detect_file("found.eaf", training_tier="strokes")
    assert (again.recording.path, again.tiers[0].spans) == (path, first.tiers[0].spans)
    assert "keypoints that another program had estimated" in first.results[0].methods


def test_keypoints_alone_give_a_document_and_a_report(tmp_path):
    path = write_keypoints(tmp_path / "talk.csv")
    assert "movement was read from talk.csv" in run("detect", "talk.csv", "-o", "talk.eaf")
    document = Document.read(tmp_path / "talk.eaf")
    assert (document.videos, [link.locate() for link in document.links]) == ([], [path])
    proposals = document.annotations(document.tier_names[0])
    assert proposals and all(map(Cover(STROKES).overlap, proposals))
    assert "frames" not in run("report", "talk.eaf", "-o", "report.html").split("Wrote")[1]
    assert "talk.csv" in (tmp_path / "report.html").read_text("utf-8")


def test_without_a_video_the_review_page_gets_a_sketch(tmp_path):
    recording = detect(
        keypoints=write_keypoints(tmp_path / "talk.csv"), settings=Settings(media_offset=1000)
    ).recording
    frames = sketch(recording, Span(500, 700))["frames"]
    assert [frame["time"] for frame in frames] == [480, 520, 560, 600, 640, 680]
    assert len({frame["picture"] for frame in frames[2:]}) == 4


def test_a_corpus_of_keypoints_is_batched_scored_and_learnt_from(tmp_path):
    for name, spans in (("a", STROKES), ("b", STROKES[:0])):
        write_keypoints(tmp_path / f"corpus/poses/{name}_body.csv", rate=25 if spans else 30)
        write_document(tmp_path / f"corpus/{name}.eaf", None, {"strokes": spans})
    common = ["--training-tier", "strokes", "--keypoints", "poses/*_body.csv"]
    batch = ["batch", "corpus", *common, "-o", "found", "--workers", 1]
    assert "2 done" in run(*batch)
    assert Document.read(tmp_path / "found/a.eaf").links[0].locate() == tmp_path / "corpus/poses/a_body.csv"
    write_keypoints(tmp_path / "corpus/poses/b_body.csv", rate=50)
    assert "1 done, 1 unchanged" in run(*batch)
    assert "a_body.csv" in run("evaluate", "corpus/a.eaf", *common)
    taught = detect_file(
        "corpus/b.eaf",
        training_tier="strokes",
        keypoints="corpus/poses/b_body.csv",
        settings=Settings(learn_from="corpus"),
    )
    assert [other.name for other in taught.recording.others] == ["strokes in a.eaf"]


def test_the_tracks_are_in_the_videos_pixels_and_time_and_read_back(tmp_path, tmp_path_factory):
    video = copy_of_video(tmp_path_factory, tmp_path / "talk.mp4")
    strokes = [Span(span.start - 400, span.end - 400) for span in SCENE.strokes()]
    write_document(tmp_path / "talk.eaf", video, {"strokes": strokes[:4]}, 400)
    tracked = detect_file("talk.eaf", training_tier="strokes", tracks="hands.csv")
    rows = rows_of(tmp_path / "hands.csv")
    assert list(rows[0]) == ["time_ms", "right_hand_x", "right_hand_y", "left_hand_x", "left_hand_y"]
    assert [row["time_ms"] for row in rows[:2]] == ["20", "60"]
    places = tracked.recording.tracks.people[0].in_picture[:, :2]
    written = np.array([[float(cell or "nan") for cell in row.values()] for row in rows])[:, 1:].reshape(
        -1, 2, 2
    )
    seen = np.isfinite(written)
    assert seen.mean() > 0.5
    assert written[seen] == pytest.approx((places * (192, 144))[seen], abs=0.01)

    again = detect_file("talk.eaf", training_tier="strokes", keypoints="hands.csv")
    assert again.recording.tracks.people[0].in_picture[: len(seen), :2][seen] == pytest.approx(
        places[seen], abs=0.001
    )
    assert (again.offset, again.subject.hand) == (tracked.offset, tracked.subject.hand)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--keypoints", "none.csv"], "does not exist"),
        (["--keypoints", "*.pose"], "no keypoints at talk.pose"),
        (["--keypoints", "./"], "no numbered frames"),
        (["--keypoints", "talk.csv", "--method", "paper"], "looks at pixels"),
        (["--keypoints", "talk.csv", "--tracks", "talk.csv", "--overwrite"], "would replace the keypoints"),
    ],
)
def test_what_cannot_work_says_why(tmp_path, arguments, cause):
    write_keypoints(tmp_path / "talk.csv")
    write_document(tmp_path / "talk.eaf", None, EXAMPLES)
    assert cause in run(
        "detect", "talk.eaf", "--training-tier", "strokes", "-o", "o.eaf", *arguments, status=1
    )
