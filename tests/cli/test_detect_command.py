from pathlib import Path

import pytest

from documents_for_tests import SCENE, copy_of_video, rows_of, run, write_document
from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.annotations.scores import score
from elan_strokes.core.timeline import Span, intersect, shift
from elan_strokes.demo.figure import Scene
from elan_strokes.documents.eaf import Document
from elan_strokes.pipeline import detection
from elan_strokes.pipeline.output_files import detect_file, load_inputs

OFFSET = 700
TRUTH = shift(SCENE.strokes(), -OFFSET)
EXAMPLES = TRUTH[:4]


@pytest.fixture(autouse=True)
def project(tmp_path, tmp_path_factory, monkeypatch):
    video = copy_of_video(tmp_path_factory, tmp_path / "p/media/talk é.mp4")
    monkeypatch.chdir(tmp_path / "p")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    return write_document(Path("talk.eaf"), video, {"mine": EXAMPLES}, OFFSET)


def assert_finds_the_rest(spans):
    rest = [Span(EXAMPLES[-1].end, SCENE.duration_ms - OFFSET)]
    assert score(TRUTH, spans, rest).frames.f1 > 0.6


def spans_of(path):
    return [Span(int(row["start_ms"]), int(row["end_ms"]), row["label"]) for row in rows_of(Path(path))]


def test_a_document_gives_a_copy_a_table_and_curves(project):
    before = project.read_bytes()
    outputs = ["-o", "media/found.eaf", "-o", "found.csv", "--curves", "curves.csv"]
    said = run("detect", project, "--training-tier", "mine", "--tier-name", "mine", *outputs)
    assert "4 example strokes" in said
    assert "700 ms, read from talk.eaf" in said
    assert "on the tier mine-1. Corrections teach the most in the stretches on mine-1-review-next." in said
    assert project.read_bytes() == before

    copy = Document.read(Path("media/found.eaf"))
    assert copy.tier_names == ["mine", "mine-1", "mine-1-review-next"]
    assert copy.videos[0].relative_url == "./talk é.mp4"
    found = copy.annotations("mine-1")
    assert [span for span in found if not is_marked(span.label)] == EXAMPLES
    assert_finds_the_rest(found)
    assert [(s.start, s.end) for s in spans_of("found.csv")] == [(s.start, s.end) for s in found]
    assert len(Path("curves.csv").read_text().splitlines()) > 200

    run("detect", "media/found.eaf", "--training-tier", "mine-1", "-o", "again.csv")
    assert [row | {"tier": "mine-1"} for row in rows_of(Path("again.csv"))] == rows_of(Path("found.csv"))


def test_a_table_of_examples_gives_what_the_document_gives(project):
    lines = [f"mine\t\t{span.start / 1000}\t{span.end / 1000}\t{span.label}\n" for span in EXAMPLES]
    Path("export.txt").write_text("".join(lines))
    run("detect", "export.txt", "--video", "media/talk é.mp4", "-o", "new.eaf")
    new = Document.read(Path("new.eaf"))
    assert [link.offset_ms for link in new.videos] == [OFFSET]
    expected = detect_file(project, training_tier="mine").tiers[0]
    assert new.annotations(expected.name) == list(expected.spans)


def test_a_video_alone():
    run("detect", "media/talk é.mp4", "-o", "found.csv")
    assert {row["source"] for row in rows_of(Path("found.csv"))} == {"proposal"}
    assert score(TRUTH, spans_of("found.csv"), [Span(0, 23_000)]).frames.recall > 0.5


def test_of_two_cameras_the_one_that_fits_is_taken(tmp_path_factory):
    scene = Scene(duration_ms=50_000, seed=4)
    path = write_document(
        Path("two.eaf"), Path("media/talk é.mp4"), {"mine": shift(scene.strokes(), -OFFSET)}
    )
    document = Document.read(path)
    document.link_video(copy_of_video(tmp_path_factory, Path("media/side.mp4"), scene), OFFSET)
    document.write(path)
    inputs = load_inputs(path, training_tier="mine")
    assert (inputs.video.name, inputs.linked.milliseconds) == ("side.mp4", OFFSET)
    assert "--video among talk é.mp4, side.mp4" in run("detect", path, "-o", "x.csv", status=1)


def test_what_is_saved_during_a_run_is_kept(project):
    def save(share, step):
        write_document(project, Path("media/talk é.mp4"), {"mine": EXAMPLES, "later": []}, OFFSET)

    detect_file(project, project, training_tier="mine", overwrite=True, progress=save)
    names = Document.read(project).tier_names
    assert names[:2] == ["mine", "later"]
    assert len(names) > 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("talk.eaf -o talk.eaf", "exists already"),
        ("talk.eaf -o x.xlsx", ".eaf or .csv"),
        ("talk.eaf -o nowhere/x.eaf", "Cannot write"),
        ("talk.eaf -o x.csv --curves x.csv", "of their own"),
        ("talk.eaf -o x.eaf --training-tier yours", "choose one of 'mine'"),
        ("talk.eaf -o x.eaf --reviewed-tier yours", "choose one of 'mine'"),
        ("gone.eaf -o x.eaf", "does not exist"),
        ("lost.eaf -o x.eaf", "Cannot find the video of lost.eaf, gone.mp4"),
        ("table.csv -o x.eaf", "--video"),
        ("table.xlsx -o x.eaf", "save its sheet as CSV"),
        ("v.mp4 --training-tier mine -o x.eaf", "has no tiers"),
    ],
)
def test_bad_input_is_refused_before_the_slow_work(monkeypatch, arguments, cause):
    write_document(Path("lost.eaf"), Path("gone.mp4"), {})
    Path("table.csv").write_text("start,end\n1.0,1.5\n")
    monkeypatch.delattr(detection, "prepare")
    before = sorted(Path().iterdir())
    (line,) = run("detect", *arguments.split(), status=1).splitlines()
    assert cause in line
    assert sorted(Path().iterdir()) == before


def test_phases_and_stretches_to_review_over_two_rounds():
    phases = [span for span in shift(SCENE.phases(), -OFFSET) if span.start < TRUTH[4].start]
    write_document(Path("phases.eaf"), Path("media/talk é.mp4"), {"mine": phases}, OFFSET)
    settings = ("--find", "labels", "--tier-name", "new")
    run("detect", "phases.eaf", "--training-tier", "mine", *settings, "-o", "1.eaf", "-o", "1.csv")
    first = Document.read(Path("1.eaf"))
    assert first.tier_names == ["mine", "new", "new-review-next"]
    proposals = [span for span in first.annotations("new") if is_marked(span.label)]
    assert {"preparation", "stroke", "retraction"} <= {unmark(span.label) for span in proposals}
    assert {span.label for span in spans_of("1.csv")} == {"stroke"}

    stretches = first.annotations("new-review-next")
    tiers = ("--training-tier", "new", "--reviewed-tier", "new-review-next")
    run("detect", "1.eaf", *tiers, *settings, "--review-next", "0", "-o", "2.eaf")
    second = Document.read(Path("2.eaf"))
    assert second.tier_names[3:] == ["new-1"]
    reviewed = intersect(second.annotations("new-1"), stretches)
    assert reviewed
    assert not any(is_marked(span.label) for span in reviewed)
