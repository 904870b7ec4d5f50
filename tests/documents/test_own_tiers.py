"""Strokes go into the user's own tier, and its constraints hold."""

from dataclasses import replace
from itertools import pairwise

import pytest
from lxml import etree

from documents_for_tests import SCENE, copy_of_video, run, write_document
from elan_strokes import Span, StrokesError
from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.marks import is_marked, mark
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.own_tiers import fill
from elan_strokes.documents.tier_editing import TierEditor

TIMES = (1000, 3000, 5000, 7000, 1500, 2000, 1200, 1800, 1300, 1600)


def aligned(name, first, last, label):
    return (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}" TIME_SLOT_REF1="ts{first}" '
        f'TIME_SLOT_REF2="ts{last}"><ANNOTATION_VALUE>{label}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
    )


SLOTS = "".join(f'<TIME_SLOT TIME_SLOT_ID="ts{n}" TIME_VALUE="{time}"/>' for n, time in enumerate(TIMES))
TEMPLATE = f"""<ANNOTATION_DOCUMENT><HEADER><PROPERTY NAME="lastUsedAnnotationId">9</PROPERTY></HEADER>
<TIME_ORDER>{SLOTS}</TIME_ORDER>
<TIER TIER_ID="units" LINGUISTIC_TYPE_REF="free">
{aligned("a1", 0, 1, "one")}{aligned("a2", 2, 3, "two")}</TIER>
<TIER TIER_ID="phases" LINGUISTIC_TYPE_REF="divided" PARENT_REF="units" PARTICIPANT="Ann">
{aligned("a3", 0, 4, "prep")}{aligned("a4", 4, 5, "Stroke")}{aligned("a5", 5, 1, "hold")}</TIER>
<TIER TIER_ID="meaning" LINGUISTIC_TYPE_REF="tied" PARENT_REF="phases"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="a6" ANNOTATION_REF="a4">
<ANNOTATION_VALUE>up</ANNOTATION_VALUE></REF_ANNOTATION>
</ANNOTATION></TIER>
<TIER TIER_ID="strokes" LINGUISTIC_TYPE_REF="within" PARENT_REF="units">{aligned("a7", 6, 7, "stroke")}</TIER>
<TIER TIER_ID="peaks" LINGUISTIC_TYPE_REF="within" PARENT_REF="strokes">{aligned("a8", 8, 9, "")}</TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="free"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="divided" CONSTRAINTS="Time_Subdivision" CONTROLLED_VOCABULARY_REF="v"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="within" CONSTRAINTS="Included_In"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="tied" CONSTRAINTS="Symbolic_Association" TIME_ALIGNABLE="false"/>
<CONTROLLED_VOCABULARY CV_ID="v"><CV_ENTRY_ML CVE_ID="s"><CVE_VALUE>Stroke</CVE_VALUE></CV_ENTRY_ML>
</CONTROLLED_VOCABULARY></ANNOTATION_DOCUMENT>"""


@pytest.fixture
def document(tmp_path):
    (tmp_path / "a.eaf").write_text(TEMPLATE)
    return Document.read(tmp_path / "a.eaf")


def filled(document, tier, result, source=True):
    given = read_examples(document.annotations(tier), (), ("*",)).kept if source else ()
    return fill(TierEditor(document, tier), result, given)


def assert_subdivides(document, tier, parent):
    """As ELAN demands: a chain of shared slots from the parent's start to its end."""
    for element, whole in document.aligned(parent):
        parts = [part for part, span in document.aligned(tier) if span.overlap(whole)]
        chain = [element.get("TIME_SLOT_REF1"), *(p.get(f"TIME_SLOT_REF{n}") for p in parts for n in (1, 2))]
        assert not parts or [*chain[::2]] == [*chain[1::2], element.get("TIME_SLOT_REF2")]


def test_a_subdivision_with_a_vocabulary_and_a_dependent_tier(document):
    result = [
        Span(1000, 1400, "prep"),
        Span(1400, 1900, "Stroke"),
        Span(2000, 3000, "hold"),
        Span(3500, 3900, "stroke"),
        Span(5200, 5600, "stroke [accepted]"),
        Span(5800, 6000, "beat"),
        Span(6200, 6600, mark("stroke", 0.5)),
    ]
    filling = filled(document, "phases", result)
    assert document.annotations("phases") == [
        *result[:2],
        Span(1900, 2000),
        result[2],
        Span(5000, 5200),
        Span(5200, 5600, "Stroke [accepted]"),
        Span(5600, 7000),
    ]
    assert_subdivides(document, "phases", "units")
    assert document.annotations("meaning") == [Span(1400, 1900, "up")]
    assert document.participant("phases") == "Ann"
    added, _ = document.aligned("phases")[-2]
    assert (added.get("CVE_REF"), added.findtext("ANNOTATION_VALUE")) == ("s", "Stroke")
    assert filling.left_out == {
        "each annotation must lie within one on 'units'": [result[3]],
        "its vocabulary lacks 'beat'": [result[5]],
    }
    assert not filling.complete


def test_an_accepted_stroke_that_is_moved_later_counts_as_edited(document):
    filled(document, "strokes", [Span(5200, 5600, "stroke [accepted]")], source=False)
    document.root.find("TIME_ORDER/*[@TIME_VALUE='5600']").set("TIME_VALUE", "5700")
    document.write(document.path)
    assert Document.read(document.path).annotations("strokes")[1] == Span(5200, 5700, "stroke [edited]")


@pytest.mark.parametrize(
    ("result", "source", "why"),
    [
        ([Span(1400, 1800, "stroke")], True, "would no longer lie within"),
        ([], True, "depend on what was to be removed"),
        ([Span(1100, 1900, "stroke")], False, "is there already"),
    ],
)
def test_what_cannot_be_done_is_named_and_changes_nothing(document, result, source, why):
    before = etree.tostring(document.root)
    (warning,) = filled(document, "strokes", result, source).warnings("strokes")
    assert why in warning
    assert (
        etree.tostring(document.root, method="c14n").split()
        == etree.tostring(etree.fromstring(before), method="c14n").split()
    )


def test_a_tier_without_times_is_refused(document):
    with pytest.raises(StrokesError, match="Symbolic Association"):
        TierEditor(document, "meaning")


def test_two_rounds_in_a_free_tier(tmp_path, tmp_path_factory):
    video = copy_of_video(tmp_path_factory, tmp_path / "v.mp4")
    path = write_document(
        tmp_path / "0.eaf", video, {"mine": SCENE.strokes()[:3], "checked": [Span(0, 15_000)]}
    )
    into = ("--training-tier", "mine", "--into", "mine", "--review-next", "0", "-o")
    run("detect", path, *into, tmp_path / "1.eaf")
    run("detect", tmp_path / "1.eaf", "--reviewed-tier", "checked", *into, tmp_path / "2.eaf")
    document = Document.read(tmp_path / "2.eaf")
    assert document.tier_names == ["mine", "checked"]
    spans = document.annotations("mine")
    assert set(read_examples(spans).made.values()) == {"hand", "accepted"}
    assert is_marked(spans[-1].label)
    assert {e.findtext("ANNOTATION_VALUE") for e, s in document.aligned("mine") if s.end < 15_000} == {
        "stroke"
    }


@pytest.mark.parametrize(
    ("file", "tier"),
    [
        ("eaf/empty-labels", "gesture_stroke"),
        ("eaf/dependent-phases-offset", "GE-Phase"),
        ("eaf/french-phases", "phase geste MD"),
        ("eaf/many-tiers", "R.G.Right.Phrase"),
        ("bench/elan-demo", "W-RGph"),
    ],
)
def test_real_tiers_keep_all_that_depends_on_them(shared, file, tier):
    document = Document.read(shared / f"{file}.eaf")
    labels = {name: [span.label for span in document.annotations(name)] for name in document.tier_names}
    result = [
        replace(s, end=s.end - 10) if n % 3 == 1 else s for n, s in enumerate(document.annotations(tier))
    ]
    filling = filled(document, tier, result)
    assert filling.written >= len(result) // 4
    after = document.annotations(tier)
    assert all(first.end <= second.start for first, second in pairwise(after))
    assert len(set(result) - set(after)) == sum(map(len, filling.left_out.values()))
    assert all(
        [s.label for s in document.annotations(name)] == labels[name] for name in labels if name != tier
    )
    editor = TierEditor(document, tier)
    if editor.is_subdivision:
        assert_subdivides(document, tier, editor.parent)
