"""The request, the tiers that come and go, and the outputs' paths."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elan_host import load_tiers, raw_tier
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span, Tier
from elan_strokes.documents.recognizer_tiers import read_tier, tiers_as_xml
from elan_strokes.elan.outputs import check_outputs, mark_fresh, remove_empty_outputs
from elan_strokes.elan.request import Request, read_request

LABELS = ["ü 手 😀", "R&L <both>", 'a "b"; it\'s', "two\nlines", "", "&amp; </v></span>", "</TIER>", "&lt;"]
SPANS = [Span(1000 * index + 251, 1000 * index + 700, label) for index, label in enumerate(LABELS)]


@pytest.fixture
def read(tmp_path):
    def write_and_read(content):
        (tmp_path / "tier").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_tier(tmp_path / "tier")

    return write_and_read


def test_numbers_come_as_java_floats():
    values = {"sensitivity": "0.52999", "context_size": "120.0", "svm_gamma": "5.0E-4", "svm_c": "2,5"}
    chosen = Request(values).settings()
    assert (chosen.sensitivity, chosen.context_size, chosen.svm_gamma, chosen.svm_c) == (0.53, 120, 5e-4, 2.5)


@pytest.mark.parametrize("content", [b"", b"<PARAM>", b'<!DOCTYPE P [<!ENTITY e "x">]><P>&e;</P>', b"\xff\0"])
def test_what_is_no_request_is_refused(content):
    with pytest.raises(StrokesError, match="not ELAN's"):
        read_request(content)


def test_a_question_mark_in_a_missing_path_is_blamed_on_the_old_elan():
    with pytest.raises(StrokesError, match=r"update ELAN to 6\.8"):
        Request({"video": "/talks/??.mp4", "output_tier": "/talks/out.xml"}).check()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("spans", [SPANS, SPANS[-1:], []])
def test_elans_own_tier_is_read_without_unescaping(read, spans, line_end):
    assert read(raw_tier(spans, line_end)) == spans


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_elans_csv_form(read, line_end):
    rows = [f'{span.start / 1e3:.3f};{span.end / 1e3:.3f};"{span.label}"' for span in SPANS]
    text = line_end.join(['"#starttime";"#endtime";"tier_1"', *rows, "9.000;9.500;", ""])
    assert read(text) == [*SPANS, Span(9000, 9500)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["mine", "tier_1"])
def test_a_hand_made_tier_is_read_as_xml(read, encoding, name):
    text = f"<TIER columns=\"{name}\">\n<span end='2.5' start='1500'>\n <v>R&amp;L</v>\n</span>\n</TIER>"
    assert read(text.encode(encoding)) == [Span(1500, 2500, "R&L")]


@pytest.mark.parametrize("first", ["", "\n"])
def test_spans_that_share_a_line_are_all_read(read, first):
    spans = '<span start="1.0" end="1.5"><v>R&amp;L</v></span><span start="2.0" end="2.5"><v>b</v></span>'
    assert read(f'<TIER columns="tier_1">{first}{spans}\n</TIER>') == [
        Span(1000, 1500, "R&L"),
        Span(2000, 2500, "b"),
    ]


def test_an_earlier_result_and_a_table_can_be_picked(read):
    assert read(tiers_as_xml([Tier("a", tuple(SPANS)), Tier("b", (Span(0, 1),))])) == SPANS
    assert read("start_ms,end_ms,label\n100,900,beat\n") == [Span(100, 900, "beat")]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("<ANNOTATION_DOCUMENT><TIER/></ANNOTATION_DOCUMENT>", "whole document"),
        ("<html/>", "not a tier file"),
        (raw_tier(SPANS[:2])[:-20], "damaged"),
        ('<TIER><span start="1,5" end="2,5"/></TIER>', "not a number"),
        ('<TIER><span start="nan" end="inf"/></TIER>', "not a number"),
        ('<TIER><span start="2.0" end="1.0"/></TIER>', "no time span"),
    ],
)
def test_a_wrong_file_is_named_for_what_it_is(read, content, reason):
    with pytest.raises(StrokesError, match=reason):
        read(content)


def test_a_picked_file_cannot_pull_in_another(read, tmp_path):
    (tmp_path / "other").write_text("private")
    entity = f'<!DOCTYPE TIER [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    assert read(f'{entity}<TIER><span start="1" end="2"><v>&e;</v></span></TIER>') == [Span(1, 2)]


def test_elan_loads_exactly_what_was_found():
    tiers = [Tier("strokes", tuple(SPANS)), Tier("next", (Span(3_599_999, 3_600_251, "x"),))]
    assert load_tiers(tiers_as_xml(tiers)) == {tier.name: list(tier.spans) for tier in tiers}


def test_a_span_that_starts_before_zero_is_cut_and_not_lost():
    tier = Tier("a", (Span(-300, -200), Span(-100, 200, "bell\x07")))
    assert load_tiers(tiers_as_xml([tier])) == {"a": [Span(0, 200, "bell")]}


@pytest.mark.parametrize(
    ("name", "loaded"), [("Anna  left\thand", "Anna\xa0left\xa0hand"), ("#1", "#1"), ('R&L"<é>', 'R&L"<é>')]
)
def test_a_tier_name_survives(name, loaded):
    assert list(load_tiers(tiers_as_xml([Tier(name, ())]))) == [loaded]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(), st.text())
def test_any_name_and_label_give_one_tier_with_one_annotation(name, label):
    (spans,) = load_tiers(tiers_as_xml([Tier(name, (Span(1, 2, label),))])).values()
    assert [(span.start, span.end) for span in spans] == [(1, 2)]


@pytest.mark.parametrize("output", ["output_tier", "curves", "report"])
@pytest.mark.parametrize(
    "content", [b'<?xml version="1.0"?><ANNOTATION_DOCUMENT><TIER/>', b"a;b\n1;2", b"<!DOCTYPE html>mine"]
)
def test_no_output_replaces_a_file_of_the_users(tmp_path, output, content):
    (tmp_path / "mine").write_bytes(content)
    request = Request({output: str(tmp_path / "mine")})
    with pytest.raises(StrokesError, match="not an earlier result"):
        check_outputs(request)
    remove_empty_outputs(request)
    assert (tmp_path / "mine").read_bytes() == content


@pytest.mark.parametrize("other", ["video", "training_tier", "reviewed_tier", "curves"])
def test_an_output_may_not_be_another_file_of_the_run_under_any_name(tmp_path, other):
    (tmp_path / "a.xml").write_bytes(raw_tier(SPANS))
    os.link(tmp_path / "a.xml", tmp_path / "b.xml")
    with pytest.raises(StrokesError, match="also given as"):
        check_outputs(Request({other: str(tmp_path / "a.xml"), "output_tier": str(tmp_path / "b.xml")}))


def test_outputs_that_lead_nowhere_are_refused(tmp_path):
    for path, reason in [(tmp_path / "gone/a.xml", "missing"), (tmp_path, "folder"), ("a.xml", "no folder")]:
        with pytest.raises(StrokesError, match=reason):
            check_outputs(Request({"output_tier": str(path)}))


def test_a_result_is_dated_by_our_clock(tmp_path):
    path = tmp_path / "a.xml"
    path.touch()
    written = path.stat().st_mtime
    os.utime(path, (0, 0))
    mark_fresh(path)
    assert path.stat().st_mtime >= int(written)
