"""The drawn figure, and the demo that is made from it."""

import numpy as np
import pytest
from click.testing import CliRunner

from elan_strokes.annotations.scores import count_frames
from elan_strokes.cli.main import main
from elan_strokes.core.timeline import Span
from elan_strokes.demo import project
from elan_strokes.demo.figure import LIGHT_SKIN, Scene
from elan_strokes.documents.eaf import Document

SIZE = (320, 180)


def movement(scene, span):
    """How many pixels differ much between the span's ends, in each quarter of the picture from the left."""
    first, last = (scene.draw(time, SIZE).astype(int) for time in (span.start, span.end))
    changed = np.abs(first - last).max(axis=2)[SIZE[1] // 3 :] > 90
    return [int(part.sum()) for part in np.hsplit(changed, 4)]


@pytest.mark.parametrize(("hand", "moving", "resting"), [("right", 1, 2), ("left", 2, 1)])
def test_the_figures_own_hand_moves_in_strokes_and_not_in_holds(hand, moving, resting):
    scene = Scene(hand=hand)
    assert min(movement(scene, stroke)[moving] for stroke in scene.strokes()) > 100
    assert max(movement(scene, stroke)[resting] for stroke in scene.strokes()) < 20
    assert max(sum(movement(scene, span)) for span in scene.phases() if span.label == "hold") < 30


def test_a_seed_fixes_the_gestures_and_each_person_has_their_own():
    assert Scene(seed=3).strokes() == Scene(seed=3, people=2).strokes() != Scene(seed=4).strokes()
    assert Scene(people=2).strokes(1) != Scene(people=2).strokes(2)


def test_the_rectangle_is_on_skin():
    x, y, width, height = map(int, Scene().skin_roi(SIZE).split(","))
    patch = Scene().draw(0, SIZE)[y : y + height, x : x + width]
    assert np.abs(patch.mean(axis=(0, 1)) - LIGHT_SKIN).max() < 8


def test_the_demo_leaves_a_project_with_good_proposals_beside_the_users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Demo.eaf").write_text("mine")
    result = CliRunner().invoke(main, ["demo"])

    assert result.exit_code == 0, result.output
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Demo.eaf", "demo-2.eaf", "demo-2.mp4"]
    assert (tmp_path / "Demo.eaf").read_text() == "mine"
    document = Document.read(tmp_path / "demo-2.eaf")
    assert document.videos[0].locate().samefile("demo-2.mp4")
    assert list(document.tier_names) == ["Examples", "Result", "Result-review-next", "Drawn strokes"]
    assert all(f"  {name}: " in result.output for name in document.tier_names)
    examples, found, _, truth = map(document.annotations, document.tier_names)
    assert examples == truth[:5]
    f1 = count_frames(truth, found, [Span(examples[-1].end, 45_000)]).f1
    assert f1 > 0.7
    assert f"frame F1 {f1:.2f}" in result.output
    assert "the same figure" in result.output


def test_an_interrupted_demo_leaves_nothing(tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.make_demo(tmp_path, interrupt)
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(main, ["demo", str(tmp_path / "file")])
    assert result.exit_code == 1
    assert "Cannot write in" in result.output
