"""Several people and hands in one run, on a drawn pair."""

from pathlib import Path

import pytest
from lxml import etree

from documents_for_tests import rows_of, run, write_document
from elan_strokes import Settings, Span, StrokesError, detect, detect_file
from elan_strokes.annotations.marks import is_marked
from elan_strokes.core.timeline import intersect, total
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.owners import stated_owner

PAIR = Scene(40_000, seed=4, people=2, hand="mixed")
FIRST = PAIR.strokes(1)[:6]
RIGHT = PAIR.strokes(1, "right")[:6]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(PAIR, tmp_path_factory.mktemp("pair") / "pair.mp4", (426, 240))


def found(video, examples=(), **settings):
    return detect(video, examples, settings=Settings(media_offset=0, review_next=0, **settings))


def own_work(spans):
    return [span for span in spans if not is_marked(span.label)]


def assert_follows(spans, person, hand=None):
    proposals = [span for span in spans if is_marked(span.label)]
    assert len(proposals) >= 2
    assert total(intersect(proposals, PAIR.phases(person, hand))) > 0.85 * total(proposals)


def test_everybody_gets_a_tier_and_only_the_owner_gets_the_examples(video):
    detection = found(video, FIRST, person="all", people=("Ann", "Bo"))
    ann, bo = detection.tiers
    assert (ann.name[:4], bo.name) == ("Ann-", "Bo-both")
    assert (own_work(ann.spans), own_work(bo.spans)) == (FIRST, [])
    assert_follows(bo.spans, 2)
    assert "6 strokes on 1 other tier" in detection.results[1].methods
    assert any(sentence.startswith("Bo-both: Followed Bo, person 2") for sentence in detection.summary)


def test_each_hand_gets_a_tier(video):
    tiers = {t.name: t.spans for t in found(video, RIGHT, person="all", hand="each", tier_name="r").tiers}
    assert list(tiers) == [f"r-person{n}-{hand}" for n in (1, 2) for hand in ("right", "left")]
    assert [own_work(spans) for spans in tiers.values()] == [RIGHT, [], [], []]
    assert_follows(tiers["r-person2-left"], 2, "left")


def test_examples_are_not_copied_onto_somebody_elses_tier_unless_they_are_said_to_be_theirs(video):
    detection = found(video, FIRST, person=2)
    assert own_work(detection.tiers[0].spans) == []
    assert_follows(detection.tiers[0].spans, 2)
    assert "person1, so they were not copied" in detection.warnings[0]
    assert own_work(found(video, FIRST, person=2, tier_owners=("*=2",)).tiers[0].spans) == FIRST
    assert own_work(found(video, FIRST, person=1).tiers[0].spans) == FIRST


def test_an_untouched_result_goes_on_with_its_own_person(video):
    assert found(video, found(video, person=2).tiers[0].spans).subject.person == 2


def test_a_pattern_corrects_several_tiers_in_one_run(video, tmp_path):
    second = PAIR.strokes(2)[:5]
    path = write_document(tmp_path / "a.eaf", video, {"B strokes": second, "A strokes": FIRST})
    detection = detect_file(path, training_tier="* strokes", settings=Settings(review_next=0))
    assert [(t.name[:17], own_work(t.spans)) for t in detection.tiers] == [
        ("A strokes-person1", FIRST),
        ("B strokes-person2", second),
    ]


def test_an_empty_tier_is_filled_only_if_something_ties_it_to_a_person(video, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_document(Path("corpus/a.eaf"), video, {"A RH strokes": RIGHT, "B LH strokes": []})
    batch = ("batch", "corpus", "--training-tier", "* strokes", "--workers", "1", "--review-next", "0", "-o")
    assert "nothing says whose it is" in run(*batch, "untied", status=1)
    assert not [
        name for name in Document.read(Path("untied/a.eaf")).tier_names if name.startswith("B LH strokes-")
    ]
    output = run(*batch, "tied", "--people", "Ann, Bo", "--tier-owners", "A RH*=Ann right; B LH*=bo left")
    assert "No examples in" not in output
    names = [row["result_tier"] for row in rows_of(Path("tied/files.csv"))]
    assert names == ["A RH strokes-Ann-right", "B LH strokes-Bo-left"]
    assert_follows(Document.read(Path("tied/a.eaf")).annotations(names[1]), 2, "left")


def test_a_participant_with_a_given_name_ties_a_tier(video, tmp_path):
    path = write_document(tmp_path / "a.eaf", video, {"hers": []})
    tree = etree.parse(path)
    tree.find("TIER").set("PARTICIPANT", "Bo")
    tree.write(path)
    assert (
        detect_file(path, training_tier="hers", settings=Settings(people=("Ann", "Bo"))).subject.person == 2
    )


@pytest.mark.parametrize(
    ("tier", "owner"),
    [
        ("a rh strokes", (1, "right")),
        ("A RH strokes-round2", (1, "right")),
        ("LH", (None, "left")),
        ("x-Mary Ann-left-1", (2, "left")),
        ("person3-both", (3, "both")),
        ("Bob-left", (None, None)),
    ],
)
def test_whose_a_tier_is_said_to_be(tier, owner):
    settings = Settings.from_text(
        {"people": "Bo, Mary Ann", "tier_owners": "A RH strokes = 1 Right, LH=left"}
    )
    assert stated_owner(tier, "1", settings) == owner


def test_people_as_users_type_them():
    assert Settings.from_text({"people": "Ann;Bo", "person": "bo"}).person == 2
    assert Settings.from_text({"person": "All"}).person == "all"
    for values in (
        {"tier_owners": "A RH=Cy right"},
        {"tier_owners": "A RH"},
        {"people": "A, a"},
        {"person": "Cy"},
    ):
        with pytest.raises(StrokesError, match=next(iter(values))):
            Settings.from_text(values)


def test_examples_that_are_said_to_be_the_other_hands_get_a_warning(video):
    assert "said to be of the left hand" in found(video, RIGHT, tier_owners=("*=1 left",)).warnings[0]
    assert not found(video, RIGHT, tier_owners=("*=1 left",), mirrored="yes").warnings


@pytest.mark.parametrize("person", [None, "all"])
def test_reviewed_time_counts_with_an_empty_tier_that_is_nobodys(video, tmp_path, person):
    tiers = {"empty": [], "checked": [Span(0, 30_000)], "still": [Span(0, 30_000, "no strokes")]}
    path, settings = write_document(tmp_path / "a.eaf", video, tiers), Settings(person=person)
    with pytest.raises(StrokesError, match="lack the reviewed strokes"):
        detect_file(path, training_tier="empty", reviewed_tier="checked", settings=settings)
    detection = detect_file(path, training_tier="empty", reviewed_tier="still", settings=settings)
    assert all(result.examples.reviewed for result in detection.results)
    assert not [stroke for stroke in detection.strokes if stroke.start < 30_000]


def test_a_box_does_not_make_the_examples_somebody_elses(video):
    box = "0.55,0,0.45,1"
    detection = found(video, FIRST, person_box=box)
    assert (detection.subject.person, own_work(detection.tiers[0].spans)) == (2, [])
    assert "person1, so they were not copied" in detection.warnings[0]
    tiers = found(video, FIRST, person_box=box, person="all").tiers
    assert [own_work(tier.spans) for tier in tiers] == [FIRST, []]
    assert own_work(found(video, FIRST, person_box="0,0,0.45,1").tiers[0].spans) == FIRST


def test_the_summary_names_the_tiers_that_the_document_gets(video, tmp_path):
    path = write_document(tmp_path / "a.eaf", video, {"mine": FIRST, "mine-review-next": []})
    settings = Settings(apex_tier="yes")
    detection = detect_file(path, tmp_path / "b.eaf", training_tier="mine", into="mine", settings=settings)
    names = [tier.name for tier in detection.tiers]
    assert names == ["mine", "mine-review-next-1", "mine-apex"]
    assert set(names) < set(Document.read(tmp_path / "b.eaf").tier_names)
    assert "on the tier mine. Corrections teach the most in the stretches on mine-review-next-1." in " ".join(
        detection.summary
    )
    assert {stroke.tier for stroke in detection.strokes} == {"mine"}


def test_a_run_with_several_tiers_says_whose_the_curves_are(video, tmp_path):
    detection = detect_file(video, curves=tmp_path / "c.csv", settings=Settings(person="all", media_offset=0))
    assert "The curves are those of person1-both alone" in detection.warnings[0]


def test_a_new_tiers_name_has_no_wildcard(video, tmp_path):
    path = write_document(tmp_path / "a.eaf", video, {"A strokes": FIRST})
    detection = detect_file(path, training_tier="? strokes", settings=Settings(person="all", review_next=0))
    assert detection.tiers[1].name == "new strokes-person2-both"
