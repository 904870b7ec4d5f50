import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from lxml import etree

from documents_for_tests import SCENE, copy_of_video, rows_of, run, write_document
from elan_strokes import Settings, StrokesError, make_table
from elan_strokes.annotations.examples import read_examples
from elan_strokes.core.timeline import Span, shift
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.stroke_table import STROKE_COLUMNS
from elan_strokes.documents.tables import Table
from keypoint_files import STROKES, write_keypoints

# As 0.1.0 wrote them for a drawn video.
OLD_TABLE = """\ufeffstart_ms,end_ms,duration_ms,label,source,confidence,hand,\
peak_speed_body_widths_per_s,peak_time_ms,size_body_widths
1490,1904,414,"'-beat","example","","right",2.243,1700,0.519
6320,6760,440,"'-beat","proposal",0.68,"right",3.146,6580,0.629
"""
OLD_RECORD = {
    "digests": ["f9a855a008cd4bf12ac44e9b19bdf8c0955f990cb15065b353069da2daead0f5"],
    "inputs": "3e43d200e5d7a83a66cadb9426f82141d87230b1fb172ae0488a400e67109ec6",
    "tiers": [{"training_tier": "mine", "result_tier": "person1-both", "person": 1, "problem": ""}],
    "strokes": [["mine", 6320, 6760, 440, "-beat", "proposal", 0.68, "right", 3.146, 6580, 0.629]],
}
AWKWARD = ["=1+1", "007", "1-2", 'é, "so"\nthen', "手"]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def project(name, tiers, **attributes):
    """A document whose video is gone, beside its keypoints. `attributes` go on the tiers that they name."""
    path = Path(name).resolve()
    write_keypoints(path.with_suffix(".csv"))
    document = Document.read(write_document(path, path.with_suffix(".mp4"), tiers))
    for attribute, values in attributes.items():
        for tier, value in values.items():
            etree.ETXPath(f"TIER[@TIER_ID='{tier}']")(document.root)[0].set(attribute, value)
    document.write(path)
    return path


def rows(source, **options):
    return make_table(source, keypoints="*.csv", **options).rows


def labelled(spans, labels):
    return [replace(span, label=label) for span, label in zip(spans, labels, strict=False)]


def test_it_gives_the_rows_of_detect_and_a_moved_apex_reaches_every_table(tmp_path_factory):
    video = copy_of_video(tmp_path_factory, Path("v.mp4").resolve())
    write_document(Path("a.eaf"), video, {"mine": shift(SCENE.strokes()[:5], -700)}, 700)
    detect = ("detect", "--apex-tier", "yes", "--tier-name", "done", "--training-tier")
    run(*detect, "mine", "a.eaf", "-o", "b.eaf", "-o", "b.csv")
    assert "unchecked proposals" in run("table", "b.eaf", "--tier", "done*", "-o", "table.csv")
    found = rows_of(Path("b.csv"))
    for row in found:
        row["confidence"] = row["confidence"] and pytest.approx(float(row["confidence"]), abs=0.006)
    tabled = rows_of(Path("table.csv"))
    assert [{**row, "confidence": row["confidence"] and float(row["confidence"])} for row in tabled] == [
        {"document": "b.eaf", **row} for row in found
    ]
    for row, stroke in zip((row for row in found if row["made"] == "hand"), SCENE.strokes()[:5], strict=True):
        assert int(row["apex_ms"]) == pytest.approx(stroke.end - 700, abs=80)

    document = Document.read(Path("b.eaf"))
    tiers = {name: document.annotations(name) for name in ("done", "done-apex")}
    assert [str(span.start) for span in tiers["done-apex"]] == [row["apex_ms"] for row in found]
    tiers["done-apex"][1:2] = moved = shift(tiers["done-apex"][1:2], -120)
    write_document(Path("c.eaf"), video, tiers, 700)
    run(*detect, "done", "c.eaf", "-o", "d.eaf")
    for source, tier in (("c.eaf", "done"), ("d.eaf", "done-1")):
        table = make_table(source, tier=tier, settings=Settings(apex="speed")).rows
        assert (table[1]["apex_ms"], table[1]["apex_from"]) == (moved[0].start, "corrected")
        assert (table[0]["apex_ms"], table[0]["apex_from"]) == (table[0]["peak_time_ms"], "speed")


def test_it_says_who_made_each_stroke_and_reads_back_so():
    labels = ["beat", "beat [edited]", "beat [accepted]", "beat [auto 80%]", "beat [auto 61%]"]
    project("a.eaf", {"mine": labelled(STROKES, labels), "checked": [Span(0, STROKES[3].end)]})
    made = make_table("a.eaf", "out.csv", tier="mine", reviewed_tier="checked", keypoints="*.csv").rows
    assert [row["made"] for row in made] == ["hand", "edited", "accepted", "accepted", "proposed"]
    assert [(row["label"], row["confidence"]) for row in made[3:]] == [("beat", None), ("beat", 0.61)]
    again = read_examples(Table.read(Path("out.csv")).annotations())
    assert list(again.made.values()) == ["hand", "edited", "accepted", "accepted"]


def test_each_speakers_codings_and_words_share_columns():
    first, second = STROKES[:2]
    tiers = {
        "A strokes": [first],
        "A type": [Span(first.start, first.start + 100, "beat"), Span(first.start + 100, first.end, "point")],
        "A type sure": [replace(first, label="yes")],
        "A words": [Span(0, first.start, "so"), Span(first.start, first.end + 100, "here")],
        "B strokes": [second],
        "B type": [replace(second, label="iconic")],
        "B words": [Span(second.start, second.end + 300, ""), Span(second.end + 300, 9000, "later")],
    }
    parents = {"A type": "A strokes", "A type sure": "A type", "B type": "B strokes"}
    project("a.eaf", tiers, PARENT_REF=parents, PARTICIPANT={"A strokes": "Ann"})
    a, b = rows("a.eaf", tier="* strokes", at_apex="* words")
    assert (a["speaker"], a["coded_type"], a["coded_type_sure"]) == ("Ann", "beat | point", "yes")
    assert (b["speaker"], b["coded_type"], b["coded_type_sure"]) == ("person1", "iconic", None)
    assert (a["words_at_apex"], a["words_lag_ms"]) == ("here", a["apex_ms"] - first.start)
    assert (b["words_at_apex"], b["words_lag_ms"], b["words_nearest"]) == (None, None, "later")
    assert b["words_nearest_lag_ms"] == b["apex_ms"] - second.end - 300
    assert rows("a.eaf", tier="A strokes", settings=Settings(people=("Bo",)))[0]["speaker"] == "Bo"
    assert rows("a.eaf", tier="B strokes", apexes="B type")[0]["apex_ms"] == second.start


def test_a_folder_gives_one_table_and_names_what_is_missing():
    for name in ("corpus/a.eaf", "corpus/day 2/b.eaf", "corpus/unseen.eaf"):
        project(name, {"mine": STROKES[:3]})
    project("corpus/other.eaf", {"words": STROKES[:1]})
    Path("corpus/unseen.csv").unlink()
    Path("corpus/torn.eaf").write_text("<")
    owners = ("--people", "Ann", "--tier-owners", "mine=Ann")
    said = run(
        "table", "corpus", "--tier", "mine", "--keypoints", "*.csv", *owners, "-o", "out.csv", status=1
    )
    table = rows_of(Path("out.csv"))
    assert list(table[0]) == ["document", *STROKE_COLUMNS]
    assert [row["document"] for row in table[::3]] == ["a.eaf", "unseen.eaf", "day 2/b.eaf"]
    assert [bool(row["apex_ms"]) for row in table[::3]] == [True, False, True]
    assert {row["speaker"] for row in table} == {"Ann"}
    for sentence in (
        "Failed: torn.eaf",
        "unseen.eaf: The rows of 'mine' have no",
        "other.eaf: It has no tier",
    ):
        assert sentence in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.eaf", "--tier", "min", "-o", "out.csv"], "fit the name to some of 'mine'"),
        (["a.eaf", "--tier", "mine", "--at-apex", "words", "-o", "out.csv"], "a tier like 'words'"),
        (["a.eaf", "--tier", "mine", "-o", "a.csv"], "exists already"),
        (["a.eaf", "--tier", "mine", "-o", "a.eaf", "--overwrite"], "end its name in .csv or .xlsx"),
        (["b.eaf", "--tier", "mine", "-o", "out.csv"], "does not exist"),
    ],
)
def test_what_cannot_work_does_not_start(arguments, cause):
    project("a.eaf", {"mine": STROKES})
    assert cause in run("table", *arguments, status=1)
    assert not Path("out.csv").exists()


def test_it_is_said_when_labels_are_not_taken_for_strokes():
    project("a.eaf", {"mine": labelled(STROKES, ["beat", "point", "N/A", "beat"])})
    table = make_table("a.eaf", tier="mine", keypoints="*.csv")
    assert len(table.rows) == 3
    assert "'N/A' (1)" in table.warnings[0]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    project("a.eaf", {"mine": labelled(STROKES, AWKWARD)})
    table = make_table("a.eaf", "out.xlsx", tier="mine", keypoints="*.csv")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert list(sheet.values) == [tuple(table.columns), *(tuple(row.values()) for row in table.rows)]
    assert [(cell.value, cell.data_type) for cell in sheet["E"][1:]] == [(label, "s") for label in AWKWARD]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_reads_the_table_as_it_is(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    project("a.eaf", {"my strokes": labelled(STROKES, AWKWARD[1:5]), "A words": STROKES})
    table = make_table("a.eaf", "out.csv", tier="my strokes", at_apex="A words", keypoints="*.csv")
    script = 'x <- read.csv("out.csv"); cat(names(x), x$label, sum(x$apex_ms), sep=";")'
    said = subprocess.run(["Rscript", "-e", script], capture_output=True, encoding="utf-8", check=True).stdout
    assert said.split(";") == [*table.columns, *AWKWARD[1:5], str(sum(row["apex_ms"] for row in table.rows))]


def test_a_table_of_the_first_version_opens_and_a_later_one_is_refused():
    Path("old.csv").write_text(OLD_TABLE, encoding="utf-8")
    assert read_examples(Table.read(Path("old.csv")).annotations()).kept == (Span(1490, 1904, "-beat"),)
    Path("new.csv").write_text("start_ms,end_ms,label,table_version\n0,400,beat,3\n")
    with pytest.raises(StrokesError, match="a later elan-strokes"):
        Table.read(Path("new.csv"))


def test_a_batch_keeps_the_rows_that_the_first_version_recorded():
    project("corpus/a.eaf", {"mine": STROKES})
    Path("found/.elan-strokes").mkdir(parents=True)
    Path("found/.elan-strokes/a.eaf.json").write_text(json.dumps(OLD_RECORD))
    shutil.copy("corpus/a.eaf", "found")
    assert "1 edited and kept" in run("batch", "corpus", "--training-tier", "mine", "-o", "found")
    (row,) = rows_of(Path("found/strokes.csv"))
    assert (row["size_body_widths"], row["apex_ms"], row["table_version"]) == ("0.629", "", "1")


def test_the_words_at_the_apexes_of_elans_demo(shared):
    table = make_table(shared / "bench/elan-demo.eaf", tier="W-RGph", at_apex="W-Words").rows
    assert len(table) == 19
    assert (table[4]["coded_rgme"], table[4]["w_words_at_apex"]) == ("A roundabout", "rotunde")
    assert 120 <= table[0]["annotation_lag_ms"] <= 280
    assert sum(row["peak_time_ms"] not in (None, row["start_ms"], row["end_ms"]) for row in table) >= 18
