import pytest

from documents_for_tests import SCENE, copy_of_video, figures, run, write_document
from elan_strokes import evaluate
from elan_strokes.core.timeline import Span, intersect, shift
from elan_strokes.documents.eaf import Document
from elan_strokes.tracking.hand_tracker import HandTracker

WHOLE = [Span(0, SCENE.duration_ms)]


@pytest.fixture
def video(tmp_path, tmp_path_factory):
    return copy_of_video(tmp_path_factory, tmp_path / "v.mp4")


def test_a_result_is_not_scored_by_its_copy_of_the_reference(video):
    path = write_document(video.with_suffix(".eaf"), video, {"blind": SCENE.strokes()})
    copy, table = video.with_name("found.eaf"), video.with_name("found.csv")
    run("detect", path, "--tier-name", "found", "-o", copy, "-o", table)
    compare = ("evaluate", path, "--training-tier", "blind", "--compare-file")
    assert "copy of the reference" in run(*compare, copy, status=1)
    named = run(*compare, copy, "--compare", "found")
    assert "'found in found.eaf' is compared with" in named
    assert 0 < figures(named)["strokes"][4] < 1
    assert figures(run(*compare, table)) == figures(named)


def test_nothing_of_a_held_out_block_reaches_the_learner(video):
    def found(strokes):
        path = write_document(video.with_suffix(".eaf"), video, {"mine": strokes, "checked": WHOLE})
        agreement = evaluate(path, training_tier="mine", reviewed_tier="checked", blocks=2)
        return agreement.score(), intersect(agreement.comparisons["v.eaf"].strokes, [Span(0, 11_000)])

    score, opening = found(SCENE.strokes())
    assert score.frames.kappa > 0.4
    assert len(opening) >= 3
    assert found(SCENE.strokes()[2:])[1] == opening


def test_a_folder_is_pooled_and_the_held_out_proposals_can_be_gone_through(video):
    for name in "ab":
        write_document(video.parent / "corpus" / f"{name}.eaf", video, {"mine": SCENE.strokes()})
    alone = evaluate(video.parent / "corpus" / "a.eaf", training_tier="mine", blocks=2)
    out = video.parent / "out"
    pooled = evaluate(video.parent / "corpus", training_tier="mine", blocks=2, disagreements=out)
    assert pooled.score() == alone.score() + alone.score()
    tiers = ["mine", "held-out proposals", "disagreements: held-out proposals / mine"]
    assert Document.read(out / "b.eaf").tier_names == tiers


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
    agreement = evaluate(path, training_tier="mine", reviewed_tier="checked", blocks=2)
    reference = agreement.comparisons["v.eaf"].reference
    assert reference.region == [Span(0, 23_500)]
    assert "Not scored: 75.5 s outside the video." in reference.caveats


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
