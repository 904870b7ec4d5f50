import re
from dataclasses import replace

import pytest

from documents_for_tests import SCENE, copy_of_video, run, write_document
from elan_strokes import evaluate
from elan_strokes.annotations.scores import Counts
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span, intersect, shift, subtract, total, union
from elan_strokes.evaluation import blocks
from elan_strokes.evaluation.comparison import compare_tiers, read_reference
from elan_strokes.pipeline.proposing import propose
from elan_strokes.tracking.hand_tracker import HandTracker

WHOLE = [Span(0, SCENE.duration_ms)]


@pytest.fixture
def video(tmp_path, tmp_path_factory):
    return copy_of_video(tmp_path_factory, tmp_path / "v.mp4")


def figures(output):
    rows = (re.fullmatch(r"\s*(.*?)((?: +-?\d\.\d{3}){6})", line) for line in output.splitlines())
    return {row[1]: [float(figure) for figure in row[2].split()] for row in rows if row}


def test_only_annotated_or_reviewed_time_is_scored():
    strokes = [Span(1000, 1400), Span(3000, 3400), Span(90_000, 90_400)]
    assert read_reference(strokes).region == [Span(1000, 3400), strokes[2]]
    assert read_reference(strokes, [Span(0, 2000)]).region == [Span(0, 2000)]
    phases = [Span(0, 400, "prep"), Span(400, 800, "stroke"), Span(2000, 2400, "stroke")]
    assert read_reference(phases).region == [Span(0, 800), Span(2000, 2400)]


def test_marked_proposals_are_no_reference_even_when_reviewed():
    reference = read_reference([Span(0, 400), Span(1000, 1400, "[auto 90%]")], [Span(0, 2000)])
    assert reference.examples.strokes == (Span(0, 400),)
    assert reference.region == [Span(0, 1000), Span(1400, 2000)]
    with pytest.raises(StrokesError, match="No stroke by a person"):
        read_reference([Span(1000, 1400, "[auto 90%]")], [Span(0, 2000)])


def test_the_machine_gets_no_credit_for_the_examples_that_it_was_given():
    reference = read_reference([Span(0, 400, "move"), Span(1000, 1400, "move")], (), ("move",))
    machine = [Span(0, 400, "stroke"), Span(1200, 1400, "stroke [auto 70%]")]
    assert compare_tiers(reference, machine, ("move",)).score().frames == Counts(5, 0, 5, 15)


def test_two_coders_are_compared_without_a_video(tmp_path):
    first = [Span(0, 400, "prep"), Span(400, 800, "stroke"), Span(800, 1600, "hold")]
    second = [Span(0, 440, "Preparation"), Span(440, 800, "S"), Span(800, 9000, "post-stroke hold")]
    path = write_document(tmp_path / "a.eaf", tmp_path / "gone.mp4", {"one": first, "two": second})
    rows = figures(run("evaluate", path, "--training-tier", "one", "--compare", "two", "--find", "labels"))
    assert rows["strokes"] == rows["label 'stroke'"] == [1, 0.9, 0.947, 0.975, 0.931, 1]
    assert rows["1 frame forgiven"] == rows["label 'hold'"] == [1] * 6
    assert rows["always non-stroke"] == [0, 0, 0, 0.75, 0, 0]
    assert rows["label 'preparation'"][:2] == [0.909, 1]

    other = write_document(tmp_path / "b.eaf", tmp_path / "gone.mp4", {"one": second})
    in_two_files = figures(run("evaluate", path, "--training-tier", "one", "--compare-file", other))
    assert in_two_files["strokes"] == rows["strokes"]


def test_a_result_is_not_scored_by_its_copy_of_the_reference(video):
    path = write_document(video.with_suffix(".eaf"), video, {"blind": SCENE.strokes()})
    copy, table = video.with_name("found.eaf"), video.with_name("found.csv")
    run("detect", path, "--tier-name", "found", "-o", copy, "-o", table)
    compare = ("evaluate", path, "--training-tier", "blind", "--compare-file")
    assert "copy of the reference" in run(*compare, copy, status=1)
    named = run(*compare, copy, "--compare", "found")
    assert "Compared: the tier 'found' in found.eaf" in named
    assert 0 < figures(named)["strokes"][4] < 1
    assert figures(run(*compare, table)) == figures(named)


def test_nothing_of_a_held_out_block_reaches_the_pipeline(video, monkeypatch):
    # In all, these are glosses. The first ones alone would read as phases.
    glosses = ["HOLD", "HOLD", "HOLD", "HOLD", "CAT", "DOG", "EAT", "RUN", "SEE", "BUY", "GO", "ASK"]
    strokes = [replace(span, label=gloss) for span, gloss in zip(SCENE.strokes(), glosses, strict=False)]
    held_out = []

    def watched(recording, examples, subject, method):
        (block,) = subtract(WHOLE, examples.reviewed)
        held_out.append(block)
        assert not intersect(examples.kept, [block])
        assert list(examples.strokes) == subtract(strokes, [block])
        return propose(recording, examples, subject, method)

    monkeypatch.setattr(blocks, "propose", watched)
    path = write_document(video.with_suffix(".eaf"), video, {"mine": strokes, "checked": WHOLE})
    comparison = evaluate(path, training_tier="mine", reviewed_tier="checked", blocks=2)
    assert union(held_out) == WHOLE
    assert sum(block.duration for block in held_out) == total(WHOLE)
    assert comparison.score().frames.kappa > 0.4


def test_blocks_from_the_command_line(video):
    path = write_document(video.with_suffix(".eaf"), video, {"phases": SCENE.phases(), "checked": WHOLE})
    output = run(
        "evaluate", path, "--training-tier", "phases", "--reviewed-tier", "checked", "--find", "labels"
    )
    rows = figures(output)
    assert f"24.0 s with {len(SCENE.strokes())} strokes" in output
    assert rows["2 frames forgiven"][2] >= rows["strokes"][2] > 0.6
    assert rows["label 'stroke'"] == rows["strokes"]
    assert rows["label 'preparation'"][2] > 0.5


def test_time_outside_the_video_is_not_scored(video):
    tiers = {"mine": shift(SCENE.strokes(), -500), "checked": [Span(0, 99_000)]}
    path = write_document(video.with_suffix(".eaf"), video, tiers, 500)
    reference = evaluate(path, training_tier="mine", reviewed_tier="checked", blocks=2).reference
    assert reference.region == [Span(0, 23_500)]
    assert "Not scored: 75.5 s outside the video." in reference.notes


def test_one_stroke_is_too_few(video):
    path = write_document(video.with_suffix(".eaf"), video, {"mine": SCENE.strokes()[:1]})
    assert "annotate more" in run("evaluate", path, "--training-tier", "mine", status=1)
    assert "choose one of 'mine'" in run("evaluate", path, status=1)


@pytest.mark.parametrize("command", ["evaluate", "report"])
def test_without_a_cache_the_video_is_tracked_once(video, command, monkeypatch):
    monkeypatch.setenv("ELAN_STROKES_CACHE", str(video.parent / "cache"))
    monkeypatch.setenv("ELAN_STROKES_CACHE_LIMIT", "0")
    monkeypatch.chdir(video.parent)
    starts, track = [], HandTracker.track
    monkeypatch.setattr(
        HandTracker,
        "track",
        lambda self, frames, *rest: starts.append(frames[0].time_ms) or track(self, frames, *rest),
    )
    run(
        command,
        write_document(video.with_suffix(".eaf"), video, {"a": SCENE.strokes()}),
        "--training-tier",
        "a",
    )
    assert starts.count(0) == 1
