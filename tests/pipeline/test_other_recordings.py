"""A series of runs reads what `learn_from` names once."""

from uuid import uuid4

from documents_for_tests import write_document
from elan_strokes import Settings
from elan_strokes.core.timeline import shift
from elan_strokes.pipeline.inputs import load_inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.preparing import prepare
from keypoint_files import STROKES, write_keypoints


def test_a_series_reads_the_corpus_once_and_never_learns_from_the_document_itself(tmp_path):
    for number, name in enumerate("abc"):
        write_keypoints(tmp_path / f"{name}.csv", unit=1 + number)
        write_document(
            tmp_path / f"{name}.eaf", tmp_path / f"{name}.mp4", {"strokes": shift(STROKES, number)}
        )
    settings, series = Settings(learn_from=str(tmp_path), learn_from_tier="strokes"), uuid4()

    def learnt_from(name, series):
        document = tmp_path / f"{name}.eaf"
        inputs = load_inputs(
            document, training_tier="strokes", keypoints=tmp_path / "*.csv", settings=settings
        )
        return [other.name for other in prepare(inputs, Method(settings), series=series).others]

    assert learnt_from("a", series) == ["strokes in b.eaf", "strokes in c.eaf"]
    (tmp_path / "c.eaf").unlink()
    assert learnt_from("b", series) == ["strokes in a.eaf", "strokes in c.eaf"]
    assert learnt_from("b", uuid4()) == ["strokes in a.eaf"]
