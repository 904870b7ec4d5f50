"""Whole runs: the installed launcher and the real pipeline, under a host that behaves as ELAN does."""

import csv
import os
import re
import shutil

import pytest
from click.testing import CliRunner

import keypoint_files
from elan_host import Host
from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.cli.main import main
from elan_strokes.core.timeline import Span, shift
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.recognizer_tiers import read_tier
from elan_strokes.elan.outputs import check_outputs
from elan_strokes.elan.request import Request, read_request
from elan_strokes.installing.installer import Choices, install

SCENE = Scene(duration_ms=30_000)
STROKES = SCENE.strokes()


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_video(SCENE, tmp_path_factory.mktemp("clip") / "clip.mp4")


@pytest.fixture
def video(clip, tmp_path):
    """Deep enough that no other test's documents lie near it."""
    folder = tmp_path / "corpus" / "2027" / "Søn's 手 & 50%"
    folder.mkdir(parents=True)
    return shutil.copy(clip, folder / "Müller.mp4")


@pytest.fixture
def host(tmp_path):
    return Host(install(tmp_path / "ELAN é & 100%" / "extensions", Choices()).parent)


def first_tier(run):
    assert (run.outcome, run.unread) == ("done", b""), run.report
    return next(iter(run.tiers.values()))


def bare(spans):
    return [Span(span.start, span.end, unmark(span.label)) for span in spans]


def share_found(tier, strokes):
    return sum(any(is_marked(s.label) and s.overlap(stroke) for s in tier) for stroke in strokes) / len(
        strokes
    )


def test_three_rounds_with_partial_corrections(host, video):
    curves = video.with_name("curves.csv")
    first = host.run(video, training_tier=STROKES[:3], tier_name="Anna right", curves=curves)
    tier = first_tier(first)
    assert list(first.tiers) == ["Anna\xa0right", "Anna\xa0right-review-next"]
    assert [span for span in tier if not is_marked(span.label)] == STROKES[:3]
    assert share_found(tier, STROKES[3:]) >= 0.85
    assert first.shares == sorted(first.shares)
    assert re.search("^- .*3 ", first.report, re.MULTILINE)
    assert curves.stat().st_mtime >= first.started
    header, *rows = csv.reader(curves.read_text().splitlines(), delimiter=";")
    assert len(header) == 4
    assert not re.search(r'[\s"]', "".join(header))
    assert all(row[0].isdigit() and len(row) == 4 for row in rows)

    # The user reviews the first two proposals: one stays, and one is deleted. A later one is redrawn.
    accepted, rejected, *_ = (span for span in tier if is_marked(span.label) and span.start > STROKES[2].end)
    reviewed = [Span(STROKES[2].end, rejected.end)]
    redrawn = STROKES[-1]
    corrected = sorted([*(s for s in tier if s != rejected and not s.overlap(redrawn)), redrawn])
    again = {"reviewed_tier": reviewed, "output_tier": first.output, "curves": curves}
    tier = first_tier(host.run(video, training_tier=corrected, **again))
    assert next(span for span in tier if span.start == accepted.start).label.startswith("stroke [accepted")
    mine = [*STROKES[:3], Span(accepted.start, accepted.end, "stroke"), redrawn]
    assert bare(span for span in tier if not is_marked(span.label)) == mine
    assert not any(span.overlap(rejected) for span in tier)
    assert any(is_marked(span.label) for span in tier)

    # Its own guesses teach it nothing, so a round without corrections changes nothing.
    assert bare(first_tier(host.run(video, training_tier=tier, **again))) == bare(tier)
    assert set(video.parent.iterdir()) == {video, first.output, curves}


def test_results_land_on_the_annotation_timeline(host, video):
    offset = STROKES[0].end + 500
    Document.new(video, offset_ms=offset).write(video.with_suffix(".eaf"))
    strokes = shift(STROKES[1:], -offset)
    run = host.run(video, training_tier=strokes[:3])
    assert share_found(first_tier(run), strokes[3:]) >= 0.85
    assert f"{offset} ms" in run.report
    assert "Muller.eaf" in run.report


def test_examples_are_optional_and_the_report_can_be_written_again(host, video):
    report = video.with_name("report.html")
    run = host.run(video, report="report.html")
    assert share_found(first_tier(run), STROKES) >= 0.8
    assert "report.html" in run.report
    assert "Müller.mp4" in report.read_text(encoding="utf-8")
    check_outputs(Request({"report": str(report), "output_tier": str(run.output)}))


def test_keypoints_need_no_video(host, tmp_path):
    keypoints = keypoint_files.write_keypoints(tmp_path / "corpus/2027/talk/talk.csv")
    run = host.run(
        keypoints.with_name("gone.mp4"), keypoints=keypoints, training_tier=keypoint_files.STROKES[:4]
    )
    assert share_found(first_tier(run), keypoint_files.STROKES[4:]) > 0.8


def test_a_tier_of_phases_gives_phases(host, video):
    mine = [phase for phase in SCENE.phases() if phase.end < 14_000]
    run = host.run(video, training_tier=mine, find="labels", review_next="0")
    tier = first_tier(run)
    assert len(run.tiers) == 1
    assert [span for span in tier if not is_marked(span.label)] == mine
    for label in ("preparation", "stroke", "retraction"):
        later = [phase for phase in SCENE.phases()[len(mine) :] if phase.label == label]
        assert share_found([span for span in tier if unmark(span.label) == label], later) >= 0.6


def test_a_failure_keeps_the_earlier_result_and_does_not_offer_it(host, video):
    earlier = video.with_name("earlier.xml")
    earlier.write_text('<TIER columns="a"/>')
    os.utime(earlier, (0, 0))
    run = host.run(video, output_tier=earlier, svm_c="lots")
    assert (run.outcome, run.tiers) == ("failed", None)
    assert "svm_c is 'lots'" in run.bar
    assert earlier.read_text() == '<TIER columns="a"/>'


def test_the_users_document_survives_being_named_as_the_output(host, video):
    document = video.with_suffix(".eaf")
    Document.new(video).write(document)
    before = document.read_bytes()
    run = host.run(video, output_tier=document)
    assert (run.outcome, document.read_bytes()) == ("failed", before)
    assert max(run.shares) == 0.01


def test_a_missing_video_is_named_without_a_traceback(host, video):
    run = host.run(video.with_name("gone.mp4"))
    assert (run.outcome, run.output.exists()) == ("failed", False)
    assert "gone.mp4 does not exist" in run.bar
    assert str(video.parents[1]) in run.report
    assert "Traceback" not in run.report


def test_an_old_elans_encoding_is_named_and_its_empty_file_removed(host, tmp_path):
    run = host.run(tmp_path / "clip.mp4", tier_name="Müller", encoding="cp1252")
    assert (run.outcome, run.output.exists()) == ("failed", False)
    assert "old ELAN" in run.bar
    assert "update ELAN" in run.report


def test_doctor_runs_the_launcher(host):
    result = CliRunner().invoke(main, ["doctor", "--extensions-dir", str(host.folder.parent)])
    assert result.exit_code == 0, result.output
    assert re.search(r"proposed [1-9]\d* strokes", result.output)


@pytest.mark.parametrize(
    "capture",
    [
        "6.4-de-cp1252-crlf/nasty",
        "7.0-de-cp1252-crlf/nasty",
        *(f"7.0-utf8/{name}" for name in ("nasty", "offset2000", "selections", "tier", "tier-all-variants")),
        "7.0-utf8/video-plus-audio",
    ],
)
def test_requests_that_the_real_elan_sent(shared, host, clip, tmp_path, capture):
    """They were sent to another recognizer on another computer, so its ids and folders become ours."""
    request = (shared / f"elan/captures/{capture}.stdin.xml").read_bytes()
    request = request.replace(b'"examples"', b'"training_tier"').replace(b'"out"', b'"output_tier"')
    request = request.replace(b"/data/", f"{tmp_path.as_posix()}/data/".encode()).replace(
        b'"hand"', b'"side"'
    )
    if os.name == "nt":
        request = request.replace(b"&quot;", b"")
    if capture.startswith("6.4"):
        assert "wrong encoding" in host.send(request).finish().bar
        return
    sent = read_request(request)
    files = {"video": clip, "training_tier": shared / f"elan/captures/{capture}.examples.xml"}
    for name, source in files.items():
        sent.path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, sent.path(name))
    # These examples lie anywhere, so without a document the run would ask for the offset.
    Document.new(sent.path("video")).write(sent.path("video").with_suffix(".eaf"))

    tier = first_tier(host.send(request, sent.path("output_tier")).finish())

    examples = read_tier(files["training_tier"])
    assert len(examples) == files["training_tier"].read_bytes().count(b"\t<span ")
    assert all(
        any(span.overlap(example) and not is_marked(span.label) for span in tier) for example in examples
    )
    if capture.endswith("nasty"):
        assert sent.path("video").name.startswith("Müller & Søn's ")
        assert {"R&L <both>", "two\nlines", "&amp; </v></span>"} <= {span.label for span in tier}


def test_a_moved_apex_stays_in_the_next_round(host, video):
    moved = Span(STROKES[1].start + 100, STROKES[1].start + 140, "apex [auto @1]")
    run = host.run(video, training_tier=STROKES[:3], tier_name="x", apex_tier="yes", apexes=[moved])
    first, second, *rest = run.tiers["x-apex"]
    assert first.start == pytest.approx(STROKES[0].end, abs=80)
    assert second == Span(moved.start, moved.end, "apex")
    assert 2 + len(rest) == len(run.tiers["x"])
