import os
import shutil
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span, Tier
from elan_strokes.documents import reading
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.media import MediaLink
from elan_strokes.documents.names import counterpart, matching


def aligned(identifier, first, last):
    return f"""<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{identifier}" TIME_SLOT_REF1="ts{first}"
        TIME_SLOT_REF2="ts{last}"><ANNOTATION_VALUE>{identifier}</ANNOTATION_VALUE>
        </ALIGNABLE_ANNOTATION></ANNOTATION>"""


def symbolic(identifier, parent, previous=""):
    previous = previous and f'PREVIOUS_ANNOTATION="{previous}"'
    return f"""<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{identifier}" ANNOTATION_REF="{parent}" {previous}>
        <ANNOTATION_VALUE>{identifier}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"""


NESTED = f"""<ANNOTATION_DOCUMENT VERSION="2.7"><!-- a note -->
<HEADER><PROPERTY NAME="lastUsedAnnotationId">3</PROPERTY></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="ts2"/>
<TIME_SLOT TIME_SLOT_ID="ts5" TIME_VALUE="1100"/><TIME_SLOT TIME_SLOT_ID="ts3"/>
<TIME_SLOT TIME_SLOT_ID="ts4" TIME_VALUE="1900.0"/></TIME_ORDER>
<TIER TIER_ID="parts" PARENT_REF="phases">{symbolic("a6", "a3", "a7")}{symbolic("a7", "a3")}</TIER>
<TIER TIER_ID="units">{aligned("a1", 1, 4)}</TIER>
<TIER TIER_ID="phases" PARENT_REF="units">
{aligned("a3", 2, 3)}{aligned("a2", 1, 2)}{aligned("a4", 3, 4)}</TIER>
<TIER TIER_ID="notes" PARENT_REF="parts">{symbolic("a8", "a6")}</TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt" CONSTRAINTS="Time_Subdivision"/>
</ANNOTATION_DOCUMENT>"""


def saved(path, text=NESTED):
    path.write_text(text, encoding="utf-8")
    return path


def touched(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"video")
    return path


def test_dependent_and_symbolic_tiers_and_unaligned_slots(tmp_path):
    document = Document.read(saved(tmp_path / "a.eaf"))
    assert document.annotations("notes") == [Span(1450, 1600, "a8")]
    assert document.annotations("parts") == [Span(1300, 1450, "a7"), Span(1450, 1600, "a6")]
    assert document.annotations(" Phases") == [
        Span(1000 + 300 * i, 1300 + 300 * i, f"a{i + 2}") for i in range(3)
    ]


def test_a_new_tier_takes_no_name_id_or_type_that_is_in_use(tmp_path):
    document = Document.read(saved(tmp_path / "a.eaf"))
    assert document.add_tier(Tier("units", (Span(5, 9, "<b>&amp;\x07"),))) == "units-1"
    document.write(tmp_path / "b.eaf")
    root = etree.parse(tmp_path / "b.eaf")
    assert root.xpath("TIER[@TIER_ID='units-1']//@ANNOTATION_ID") == ["a9"]
    assert root.xpath("TIER[@TIER_ID='units-1']/@LINGUISTIC_TYPE_REF") == ["default-lt-1"]
    assert root.findtext("HEADER/PROPERTY") == "9"
    assert len(root.xpath("comment()")) == 1
    assert Document.read(tmp_path / "b.eaf").annotations("units-1") == [Span(5, 9, "<b>&amp;")]


text = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"], include_characters="\n\r\t"), max_size=8)
tiers = st.builds(
    lambda name, times, labels: Tier(name, tuple(map(Span, sorted(times)[::2], sorted(times)[1::2], labels))),
    st.sampled_from(["a", "a-1"]) | text.filter(str.strip),
    st.sets(st.integers(0, 10**8), max_size=8),
    st.lists(text, min_size=4),
)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(tiers, max_size=4))
def test_round_trips_keep_every_tier(tmp_path_factory, tiers):
    path = tmp_path_factory.getbasetemp() / "round-trip.eaf"
    Document.new(path.with_suffix(".mp4"), 70).write(path)
    written = {}
    for tier in tiers:
        document = Document.read(path)
        written[document.add_tier(tier)] = list(tier.spans)
        document.write(path)
    document = Document.read(path)
    assert {name: document.annotations(name) for name in document.tier_names} == written
    assert len(written) == len(tiers)
    assert [link.offset_ms for link in document.videos] == [70]
    identifiers = etree.parse(path).xpath("//@ANNOTATION_ID | //@TIME_SLOT_ID")
    assert len(identifiers) == len(set(identifiers))


def contents(path):
    """Each element's tag, attributes and text, but for what a copy must change."""
    return [
        (each.tag, {k: v for k, v in each.items() if "_URL" not in k}, (each.text or "").strip())
        for each in etree.parse(path).iter("*")
        if each.get("NAME") != "lastUsedAnnotationId"
    ]


def test_real_documents_keep_their_contents_and_stay_valid(shared, tmp_path):
    schemas = {v: etree.XMLSchema(etree.parse(shared / f"elan/schemas/EAFv{v}.xsd")) for v in ("2.8", "3.0")}
    Document.new(tmp_path / "new.mp4", 20).write(tmp_path / "new.eaf")
    valid = []
    for path in [*shared.glob("eaf/*.eaf"), shared / "bench/elan-demo.eaf", tmp_path / "new.eaf"]:
        document, copy = Document.read(path), tmp_path / "copy.eaf"
        document.add_tier(Tier("found", (Span(0, 10, "x"),)))
        document.write(copy)
        after = iter(contents(copy))
        assert all(element in after for element in contents(path))
        schema = schemas[etree.parse(path).getroot().get("VERSION")]
        if schema.validate(etree.parse(path)):
            schema.assertValid(etree.parse(copy))
            valid.append(path.name)
    assert {"new.eaf", "many-tiers.eaf"} <= set(valid)


@pytest.mark.parametrize(
    ("url", "relative", "stored"),
    [
        ("file:///C:/Users/a/é b.mp4", "", "docs/é b.mp4"),
        ("file:///C:/Users/a/%C3%A9%20b.mp4", "", "docs/" + unicodedata.normalize("NFD", "é b.mp4")),
        ("file:///D:/x/v.mp4", "..\\Vide\u0301os\\V.MP4", "vidéos/v.mp4"),
        ("file:///Volumes/gone/v.mp4", "file:/../media/v.mp4", "media/v.mp4"),
        ("file:///Volumes/gone/media/v.mp4", "", "media/v.mp4"),
        ("file:///gone/100%25.mp4", "./100%25.mp4", "docs/100%25.mp4"),
        ("file:///gone/v.mp4", "", "Media/v.mp4"),
        ("https://example.invalid/v.mp4", "", "docs/v.mp4"),
    ],
)
def test_media_are_found_after_a_move(tmp_path, url, relative, stored):
    (tmp_path / "docs").mkdir()
    link = MediaLink(tmp_path / "docs", url, relative, "video/mp4", 0)
    assert link.locate() is None
    video = touched(tmp_path / stored)
    assert link.locate().samefile(video)


def test_media_are_looked_for_in_elans_order(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    touched(tmp_path / ".elan_data/elan.pfsx").write_text(
        f'<preferences><pref key="DefaultMediaLocation"><String>file://{tmp_path}/all</String></pref></preferences>'
    )
    link = MediaLink(tmp_path / "p/docs", f"file://{tmp_path}/old/v.mp4", "../near/v.mp4", "video/mp4", 0)
    link.folder.mkdir(parents=True)
    for folder in ("p/old", "all", "p/media", "p/near", "p/docs", "old"):
        video = touched(tmp_path / folder / "v.mp4")
        assert link.locate() == video


@pytest.mark.parametrize(
    ("name", "mime_type", "is_video"),
    [
        ("a.pose", "application/pose", False),
        ("a.pose", "unknown", False),
        ("a.c3d", "application/c3d", False),
        ("a.mp4", "audio/mp4", False),
        ("a.mp4", "application/octet-stream", True),
        ("a.dv", "unknown", True),
    ],
)
def test_only_a_video_is_taken_for_one(name, mime_type, is_video):
    assert MediaLink(Path(), name, "", mime_type, 0).is_video == is_video


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_folder_whose_name_is_not_utf8_gives_a_live_link_or_none(tmp_path):
    video = touched(tmp_path / os.fsdecode(b"caf\xe9") / "v.mp4")
    Document.new(video).write(video.with_name("beside.eaf"))
    beside = Document.read(video.with_name("beside.eaf"))
    assert (beside.videos[0].relative_url, beside.videos[0].locate()) == ("./v.mp4", video)
    for document in (beside, Document.new(video)):
        with pytest.raises(StrokesError, match=r"caf%E9/v\.mp4.*rename"):
            document.write(tmp_path / "outside.eaf")


def test_links_work_from_the_new_folder_and_after_moving_both(tmp_path):
    touched(tmp_path / "project/media/v #1.mp4")
    header = """<HEADER>
        <MEDIA_DESCRIPTOR MEDIA_URL="file:///Z:/v #1.mp4" RELATIVE_MEDIA_URL="./media/v #1.mp4"/>
        <MEDIA_DESCRIPTOR MEDIA_URL="file:///Z:/v.wav" RELATIVE_MEDIA_URL="./v.wav"
            EXTRACTED_FROM="file:///Z:/v #1.mp4"/>"""
    source = saved(tmp_path / "project/a.eaf", NESTED.replace("<HEADER>", header))
    (tmp_path / "project/out/deep").mkdir(parents=True)
    Document.read(source).write(tmp_path / "project/out/deep/b.eaf")
    shutil.move(tmp_path / "project", tmp_path / "moved")
    copy = tmp_path / "moved/out/deep/b.eaf"
    assert [link.locate() for link in Document.read(copy).videos] == [tmp_path / "moved/media/v #1.mp4"]
    video, sound = etree.parse(copy).findall("HEADER/MEDIA_DESCRIPTOR")
    assert sound.get("RELATIVE_MEDIA_URL") == "../../v.wav"
    assert sound.get("EXTRACTED_FROM") == video.get("MEDIA_URL")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (NESTED[:300], "is damaged"),
        ("<html/>", "not an ELAN document"),
        ('<!DOCTYPE x [<!ENTITY e SYSTEM "secret.txt">]>' + NESTED.replace(">a1<", ">&e;<"), "DOCTYPE"),
        (NESTED.replace('"ts4" TIME', '"ts9" TIME'), "'ts4' is missing"),
        (NESTED.replace("1900.0", "soon"), "'soon' is not a time"),
        (NESTED.replace('"units"', '"Einheiten"'), "no tier 'units': choose one of 'parts', 'Einheiten'"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_documents(tmp_path, text, cause):
    with pytest.raises(StrokesError, match=cause):
        Document.read(saved(tmp_path / "a.eaf", text)).annotations("units")


def test_missing_and_oversized_documents(tmp_path, monkeypatch):
    with pytest.raises(StrokesError, match="does not exist"):
        Document.read(Path("nowhere.eaf"))
    monkeypatch.setattr(reading, "LARGEST_MB", 0)
    with pytest.raises(StrokesError, match="is over"):
        Document.read(saved(tmp_path / "a.eaf"))


def test_tier_patterns():
    names = ["A strokes", "B\u00a0Strokes", "strokes [old]", "A checked", "B checked"]
    assert matching("* strokes", names) == names[:2]
    assert matching("strokes [*]", names) == ["strokes [old]"]
    assert matching(counterpart(names[1], "* strokes", "* checked"), names) == ["B checked"]


def test_only_a_pattern_that_asks_for_it_fits_a_tier_to_review():
    names = ["strokes", "strokes-review-next", "strokes-review-next-1"]
    assert matching("*", names) == matching("strokes*", names) == names[:1]
    assert matching("*review*", names) == []
    assert matching("*Review-next*", names) == names[1:]


@pytest.mark.skipif(sys.platform == "win32", reason="file modes and links")
def test_a_replaced_document_stays_private_and_linked(tmp_path):
    path, link = saved(tmp_path / "a.eaf"), tmp_path / "link.eaf"
    path.chmod(0o640)
    link.symlink_to(path)
    document = Document.read(link)
    document.add_tier(Tier("added", ()))
    document.write(link)
    assert link.is_symlink()
    assert "added" in Document.read(path).tier_names
    assert path.stat().st_mode & 0o777 == 0o640
