import csv

import numpy as np
import pytest

from elan_strokes.annotations.examples import read_examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.results import Curves, Stroke
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Span
from elan_strokes.documents.recognizer_tiers import read_tier
from elan_strokes.documents.stroke_table import STROKE_COLUMNS, curves_csv, stroke_row, write_table
from elan_strokes.documents.tables import Table

EXPECTED = [Span(500, 1250, "frappé"), Span(61_000, 62_040, "a, b")]

# A bar stands for a tab.
FORMS = {
    "ELAN's default": """RH||00:00:00.500|0.5|00:00:01.250|1.25|00:00:00.750|0.75|frappé
RH||00:01:01.000|61.0|00:01:02.040|62.04|00:00:01.040|1.04|a, b""",
    "that through Excel": """RH,,00:00.5,0.5,00:01.3,1.25,00:00.8,0.75,frappé
RH,,01:01.0,61,01:02.0,62.04,00:01.0,1.04,"a, b\"""",
    "numbered participant": "RH|1|500|1250|750|frappé\nRH|1|61000|62040|1040|a, b",
    "seconds and ms": "RH|Ann|0.5|500|1.25|1250|frappé\nRH|Ann|61.0|61000|62.04|62040|a, b",
    "ms and frames": "500|00:00:00:12|1250|00:00:01:06|frappé\n61000|00:01:01:00|62040|00:01:02:01|a, b",
    "column per tier": """Anfangszeit - ss.msec|Endzeit - ss.msec|Dauer - ss.msec|RH
0.5|1.25|0.75|frappé\n61.0|62.04|1.04|a, b""",
    "recognizer's CSV": '"#starttime";"#endtime";"tier_1"\n0.500;1.250;"frappé"\n61.000;62.040;"a, b"',
    "German Excel": "sep=;\nGesten;;\n;;\nStart;Ende;Label\n0,5;1,25;frappé\n;;\n61;62,04;a, b\nSumme;1;2",
    "thousands": 'no,label,end (ms),start (ms)\n1,frappé,"1,250",500\n2,"a, b","62,040","61,000"',
    "thousands, no unit": "start;end;label\n500;1.250;frappé\n61.000;62.040;a, b",
    "units in the cells": "start;end;label\n0,5 s;1250ms;frappé\n61 sec;62.040 ms;a, b",
    "units, no header": "RH|Ann|500 ms|1250 ms|750 ms|frappé\nRH|Ann|61000 ms|62040 ms|1040 ms|a, b",
    "a unit for each column": "start (s);end (ms);label\n0,5;1250;frappé\n61;62040;a, b",
    "recognizer's CSV, edited": '"#starttime";"#endtime";"tier_1"\n0,5;1,25;"frappé"\n;;\n61;62,04;"a, b"',
    "that with an empty row": '"#starttime";"#endtime";"tier_1"\n0.5;1.25;"frappé"\n;;\n61;62.04;"a, b"',
    "that with notes": '"#starttime";"#endtime";"tier_1"\n0.5;1.25;"frappé";"ok"\n61;62.04;"a, b";"no"',
    "other times beside": """apex_onset,media_offset,start,end,label,to
400,900,0.5,1.25,frappé,Ann\n60000,63000,61,62.04,"a, b",Bo""",
    "phases in brackets": """start (prep);end (prep);start (stroke);end (stroke);label
100;500;500;1250;frappé\n60000;61000;61000;62040;a, b""",
    "phases with dashes": """Start - hold;End - hold;Start - stroke;End - stroke;label
100;500;500;1250;frappé\n60000;61000;61000;62040;a, b""",
    "frames beside": """start (s);end (s);start (fr);end (fr);label
0,5;1,25;12;31;frappé\n61;62,04;1525;1551;a, b""",
    "a column for each phase": """prep_start;stroke_start;stroke_end;retraction_end;label
100;500;1250;1900;frappé\n60000;61000;62040;63000;a, b""",
    "one time in several units": """startFrame;start (s);Start time (ms);endFrame;end (s);End time (ms);label
12;0,5;500;31;1,3;1250;frappé\n1525;61;61000;1551;62;62040;a, b""",
    "minutes on a clock": "start (min);end (min);label\n0:00.5;0:01.25;frappé\n1:01;1:02.04;a, b",
    "headings like ELAN's": "Begin Time - msec|End Time - msec|Tier|Annotation\n"
    "500|1250|RH|frappé\n61000|62040|RH|a, b",
    "fractions of milliseconds": 'start_ms,end_ms,label\n499.667,1250.333,frappé\n61000.333,62040.0,"a, b"',
    "BORIS": """Subject|Behavior|FPS|Start (s)|Stop (s)|Image index start|Image index stop|Comment start
A|frappé|25|0.500|1.250|12|31|2\nA|a, b|25|61.000|62.040|1525|1551|""",
    "SPUDNIG": '0,Movements,0:0:0.500,0:0:1.250,frappé\n1,Movements,0:1:1.000,0:1:2.040,"a, b"',
    "Praat": "line|tmin|tier|text|tmax\n1|0.500000|RH|frappé|1.250000\n2|61.000000|RH|a, b|62.040000",
    "from pandas": ',tier,onset,offset,annotation\n0,RH,500.0,1250.0,frappé\n1,RH,61000.0,62040.0,"a, b"',
}


def table(tmp_path, text, encoding="utf-8", **settings):
    path = tmp_path / "examples.txt"
    path.write_bytes(text.replace("|", "\t").encode(encoding))
    return Table.read(path, Settings(**settings))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_tables_as_elan_and_spreadsheets_save_them(tmp_path, form, encoding):
    text = FORMS[form] if encoding == "utf-8" else FORMS[form].replace("\n", "\r\n") + "\r\n"
    assert table(tmp_path, text, encoding).annotations() == EXPECTED


def test_an_export_with_media_several_tiers_and_raw_labels(tmp_path):
    text = '"#file:///C:/v.mp4 -- offset: 2000"\n\nRH||1.0|1.5|0.5|"so\nRH||2.0|2.5|0.5|\nLH||3.0|3.5|0.5|7\n'
    export = table(tmp_path, text)
    assert export.annotations("RH") == [Span(1000, 1500, '"so'), Span(2000, 2500)]
    assert export.annotations("LH") == [Span(3000, 3500, "7")]
    assert [(link.name, link.offset_ms) for link in export.videos] == [("v.mp4", 2000)]
    with pytest.raises(StrokesError, match="choose one of 'RH', 'LH'"):
        export.annotations()


def test_unusual_letters_and_a_tier_name_typed_in_two_ways(tmp_path):
    typed = table(tmp_path, "tier,start,end,label\nRH,0.0,0.5,é\nrh ,1.0,1.5,№5")
    assert typed.annotations("RH") == [Span(0, 500, "é"), Span(1000, 1500, "№5")]


def test_raw_labels_in_the_recognizers_csv(tmp_path):
    text = '"#starttime";"#endtime";"tier_1"\r\n1.000;1.500;"a "b"; c\r\nd"\r\n2.000;2.500;\r\n'
    assert table(tmp_path, text).annotations() == [Span(1000, 1500, 'a "b"; c\nd'), Span(2000, 2500)]


def test_a_column_for_each_tier(tmp_path):
    export = table(tmp_path, "Begin Time - msec|End Time - msec|RH|LH\n0|400|x|\n500|900||y")
    assert (export.annotations("RH"), export.annotations("LH")) == (
        [Span(0, 400, "x")],
        [Span(500, 900, "y")],
    )


@pytest.mark.parametrize("name", ["Relation to speech", "End", "Duration", "Text", "Tier", "Video", "File"])
def test_any_column_of_an_export_is_a_tier(tmp_path, name):
    header = f"Begin Time - ss.msec|End Time - ss.msec|RH|{name}"
    export = table(tmp_path, f"{header}\n0.1|0.4|x|2\n0.5|0.9|y|\n1.5|1.9||7")
    assert export.annotations("RH") == [Span(100, 400, "x"), Span(500, 900, "y")]
    assert export.annotations(name) == [Span(100, 400, "2"), Span(1500, 1900, "7")]
    with pytest.raises(StrokesError, match="holds several tiers"):
        export.annotations()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("just some words", "no row has a start"),
        ("start,end\n10,60\n100,150", "set table_unit"),
        ("start;end\n1,2;1,8\n01. Mai;2,25", "line 3 runs from '01. Mai'"),
        ("start,end\n1.2,1.8\n2.5,", "line 3"),
        ('"#starttime";"#endtime";"tier_1"\n1.0;1.5;"a"\nn/a;2.5;"b"\n3.0;3.5;"c"', "line 3 runs from 'n/a'"),
        ('"#starttime";"#endtime";"tier_1"\n1.0;1.5;\n2.0;;\n3.0;3.5;', "line 3"),
        ("start,end\n1 s,1500 ms\n2,2.5", "2 to 2.5: set table_unit"),
        ("start,end\n30,42\n100,115", "set table_unit"),
        ("start,end\n233.3,666.7", "set table_unit"),
        ("start;end\n850;900\n1.250;1.900\n2.250;2.900", "set table_unit"),
        ("RH||5.0|0.5|begin and duration", "line 1"),
        ("1,2.5,2.9\n2,4.0,4.4", "unclear which columns"),
        ("start_frame,end_frame\n10,300", "frames"),
        ("RH||00:00:01:05|00:00:02:00|x", "frames"),
        ("start,end,label,File\n1.0,1.5,x,a.eaf\n1.0,1.5,x,b.eaf", "column 'File'"),
        ("video,start,end\na.mp4,1.0,1.5\nb.mp4,2.0,2.5", "column 'video'"),
        ("Begin Time - msec|End Time - msec|RH|File\n1|500|x|a.eaf\n1|500|x|b.eaf", "column 'File'"),
        ("word_onset,word_offset,hand_onset,hand_offset\n1.0,1.5,2.0,2.5", "'word_onset' and 'hand_onset'"),
        ("gesture_start,gesture_end,onset,offset\n1.0,3.0,2.0,2.5", "could be the start"),
        ("onset,duration\n0.2,0.5", "no end"),
        ("start,end,start,end\n1.0,3.0,2.0,2.5", "could be the start"),
        ("start,end,start.1,end.1\n1.0,3.0,2.0,2.5", "could be the start"),
        ("stroke_start,stroke_duration,retraction_end\n1.0,0.5,2.5", "no pair"),
        ("start,end,offset\n1.0,1.5,2000", "'end' and 'offset' could be the end"),
        ("start (min),end (min)\n1.30,1.31", "could be minutes"),
        ("start (min.sec),end (min.sec)\n1.30,1.31", "could be minutes"),
        ("S||1218|1558|x\nS||4313||x\nS||5723|6089|x", "line 2"),
        ("start,end\n1218,1558\n4313,n/a\n5723,6089", "line 3"),
        ("RH||1.0|1.5|x|a.eaf\nRH||2.0|2.5|x|b.eaf", "column 'column 6'"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(tmp_path, text, cause):
    with pytest.raises(StrokesError, match=cause):
        table(tmp_path, text).annotations()


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("start,end\n30,42", {"table_unit": "frames", "frame_rate": 25}, Span(1200, 1680)),
        ("start,end\n30,42", {"table_unit": "seconds"}, Span(30_000, 42_000)),
        ("start,end\n30,42", {"table_unit": "milliseconds"}, Span(30, 42)),
        ("start_frame,end_frame\n30,60", {"frame_rate": 29.97}, Span(1001, 2002)),
        ("start_ms,end_ms\n300,420", {"table_unit": "seconds"}, Span(300, 420)),
        ("start_ms,end_ms\n233.333,666.667", {}, Span(233, 667)),
        ("start_ms;end_ms\n233,333;666,667", {}, Span(233, 667)),
        ("start_ms;end_ms\n233.333;233.667", {}, Span(233_333, 233_667)),
        ("start (s);end (s)\n1.600;1.680", {}, Span(1600, 1680)),
    ],
)
def test_the_unit_is_the_tables_own_or_else_the_settings(tmp_path, text, settings, expected):
    assert table(tmp_path, text, **settings).annotations() == [expected]


@pytest.mark.parametrize(
    ("heading", "second_starts"),
    [("Subject", 5), ("Observation id", 5), ("coder_id", 5), ("model", 1), ("Versuchsperson", 1)],
)
def test_rows_of_several_people_or_recordings_are_not_pooled_unasked(tmp_path, heading, second_starts):
    text = f"start (s),end (s),label,{heading}\n1,2,x,A\n3,4,y,A\n{second_starts},{second_starts + 1},x,B"
    with pytest.raises(StrokesError, match=f"column '{heading}'.*table_rows to \"{heading}=A\""):
        table(tmp_path, text).annotations()
    chosen = table(tmp_path, text, table_rows=f"{heading.lower()} = a").annotations()
    assert chosen == [Span(1000, 2000, "x"), Span(3000, 4000, "y")]
    assert len(table(tmp_path, text, table_rows=f"{heading}=*; label=x").annotations()) == 2
    for mistyped, cause in ((f"{heading}=C", "No row"), ("who=A", "COLUMN=VALUE"), ("A", "COLUMN=VALUE")):
        with pytest.raises(StrokesError, match=cause):
            table(tmp_path, text, table_rows=mistyped)


def test_a_tier_for_each_speaker_needs_no_choice_of_rows(tmp_path):
    export = table(tmp_path, "A RH|Ann|1.0|1.5|0.5|x\nB RH|Bo|1.0|1.5|0.5|y")
    assert export.annotations("B RH") == [Span(1000, 1500, "y")]


def test_the_stroke_table_runs_no_formula_and_feeds_back_no_proposal(tmp_path):
    labels = ["=1+1", "-left", "'@x", 'é, "so"\nthen']
    strokes = [
        Stroke(i * 1000, i * 1000 + 400, x, "example", None, *[None] * 4) for i, x in enumerate(labels)
    ]
    strokes.append(Stroke(9000, 9400, "", "proposal", 0.87654, "left", 2.5, 9100, 0.4))
    path = tmp_path / "strokes.csv"
    write_table(path, STROKE_COLUMNS, map(stroke_row, strokes))
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[3] for row in rows[1:4]] == ["'=1+1", "'-left", "''@x"]
    assert rows[-1][:10] == ["9000", "9400", "400", "", "proposal", "0.877", "left", "2.5", "9100", "0.4"]
    assert [span.label for span in read_examples(Table.read(path).annotations()).strokes] == labels


def test_curves_start_at_zero_and_have_gaps():
    values = np.array([0.1, 0.25, np.nan], np.float32)
    header, *lines = curves_csv(Curves(np.array([-40, 0, 40]), values, values, values)).decode().split()
    assert header.startswith("#time_ms;stroke_probability;")
    assert lines == ["0;0.250;0.250;0.250", "40;NaN;NaN;NaN"]


def test_a_label_like_a_time_stays_a_label(tmp_path):
    assert table(tmp_path, "RH||1.0|1.5|0.5|1s\nRH||2.0|2.5|0.5|3s").annotations()[1] == Span(
        2000, 2500, "3s"
    )


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("two-subjects.csv", "Subject=A"),
        ("two-recordings.tsv", "Observation id=o1"),
        ("two-models.csv", "model=CNN"),
        *((name, "") for name in ("praat-table.txt", "boris.tsv", "spudnig.csv", "one-line.xml")),
    ],
)
def test_other_tools_files_as_elan_passes_them_on(shared, name, rows):
    examples = read_examples(read_tier(shared / "faults" / name, Settings(table_rows=rows)))
    assert len(examples.strokes) == len(examples.kept) == 8
