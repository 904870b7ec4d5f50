"""Several rounds on one drawn video: corrections hold, and no figure flatters."""

from dataclasses import replace

import pytest

from documents_for_tests import SCENE, copy_of_video, write_document
from elan_strokes import Settings, Span, StrokesError, detect
from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.core.timeline import intersect
from elan_strokes.demo.figure import Scene
from elan_strokes.documents.eaf import Document
from elan_strokes.pipeline import experiments

STROKES = SCENE.strokes()
WHOLE = [Span(0, SCENE.duration_ms)]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return copy_of_video(tmp_path_factory, tmp_path_factory.mktemp("rounds") / "v.mp4")


@pytest.fixture(scope="module")
def first(video):
    return run(video, STROKES[:3])


def run(video, annotations=(), reviewed=(), **settings):
    return detect(video, annotations, reviewed=reviewed, settings=Settings(media_offset=0, **settings))


def test_moved_and_deleted_proposals_hold_without_a_reviewed_tier(video, first):
    tier = list(first.tiers[0].spans)
    deleted = tier.pop(4)
    tier[5] = moved = replace(tier[5], start=tier[5].start - 90)
    for _ in range(2):
        detection = run(video, tier)
        tier = detection.tiers[0].spans
        assert not intersect(tier, [deleted])
        assert [(s.start, s.end) for s in detection.strokes if s.made == "edited"] == [
            (moved.start, moved.end)
        ]
        assert sum(is_marked(span.label) for span in tier) >= 3


def test_accepted_proposals_are_no_evidence_of_quality(video, first):
    second = run(video, first.tiers[0].spans, WHOLE)
    third = run(video, second.tiers[0].spans)
    accepted = len(first.strokes) - 3
    assert accepted + 3 >= 8
    for detection in (second, third):
        assert detection.quality is None
        assert f"(3 made by hand, {accepted} accepted as proposed)" in detection.results[0].methods
        assert "kappa" not in detection.results[0].methods
    assert "24.0 s that had been reviewed" in second.results[0].methods
    assert run(video, STROKES, WHOLE).quality.strokes == len(STROKES)
    bare = run(video, second.tiers[0].spans, WHOLE, marks="remove").tiers[0].spans
    assert [span.label for span in bare] == [unmark(span.label) for span in second.tiers[0].spans]


def test_each_fold_chooses_its_subject_without_the_held_out_examples(video, monkeypatch):
    counts, choose = [], experiments.choose_subject
    monkeypatch.setattr(
        experiments, "choose_subject", lambda *given: counts.append(len(given[1])) or choose(*given)
    )
    run(video, STROKES, WHOLE)
    assert sum(count < len(STROKES) for count in counts) >= 3


@pytest.mark.parametrize("old", [STROKES[:3], []])
def test_an_old_or_empty_tier_does_not_go_with_reviewed_strokes(video, first, old):
    for reviewed in (WHOLE, first.tiers[1].spans[-1:]):
        with pytest.raises(StrokesError, match="choose the tier that you corrected"):
            run(video, old, reviewed)
    pause = [Span(STROKES[5].end, STROKES[6].start)]
    assert not intersect(run(video, old, pause).tiers[0].spans, pause)
    assert len(run(video, old, [replace(WHOLE[0], label="No strokes")]).strokes) == len(old)


def test_the_round_before_does_not_go_with_this_rounds_stretches(video, first):
    second = run(video, first.tiers[0].spans)
    run(video, second.tiers[0].spans, second.tiers[1].spans)
    with pytest.raises(StrokesError, match="later run"):
        run(video, first.tiers[0].spans, second.tiers[1].spans)


def test_the_documents_own_tier_is_not_learnt_through_its_second_camera(video, tmp_path, tmp_path_factory):
    side = copy_of_video(tmp_path_factory, tmp_path / "side.mp4", Scene(24_000, seed=5))
    path = write_document(tmp_path / "both.eaf", side, {"strokes": Scene(24_000, seed=5).strokes()})
    assert "other tier" in run(video, learn_from=str(path)).results[0].methods
    document = Document.read(path)
    document.link_video(video)
    document.write(path)
    assert "learnt from no examples" in run(video, learn_from=str(path)).results[0].methods
