"""What is offered, what a decision does, and what is handed over."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.marks import is_marked
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Cover, Span, total
from keypoint_files import LENGTH_MS, STROKES
from review_runs import Refused, inputs_for, running, span_of, spans_of


def test_with_examples_it_opens_after_them_offers_every_other_stroke_and_skips_rest(media):
    with running(inputs_for(*media, STROKES[:5])) as page:
        cards = spans_of(page.state["cards"])
        assert page.entries == STROKES[:5]
        assert cards[0].start > STROKES[4].end
        assert all(Cover(cards).overlap(stroke) == stroke.duration for stroke in STROKES[5:])
        assert total(cards) == sum(card.duration for card in cards) < 0.85 * (LENGTH_MS - STROKES[4].end)


def test_movement_without_a_proposal_and_time_without_hands_are_offered(media, tmp_path):
    rows = np.genfromtxt(media[1], delimiter=",", skip_header=1)
    rows[(rows[:, 0] > 9000) & (rows[:, 0] < 16_000), 5:] = np.nan
    np.savetxt(tmp_path / "lost.csv", rows, "%.8g", ",", header=media[1].read_text().split()[0], comments="")
    with running(inputs_for(media[0], tmp_path / "lost.csv", sensitivity=0)) as page:
        unseen = [card for card in page.state["cards"] if card["kind"] == "unseen"]
        assert total(spans_of(unseen)) == pytest.approx(7000, abs=600)
        assert unseen[0]["whole"]["end"] == unseen[-1]["end"]
        for card in page.proposals[:3]:
            page.decide(card, [])
        offered = Cover([*spans_of(page.settle().state["cards"]), *spans_of(page.state["decided"])])
        assert "movement" in [card["kind"] for card in page.state["cards"]]
        assert all(2 * offered.overlap(stroke) > stroke.duration for stroke in STROKES)


def test_the_tier_says_who_made_each_stroke_and_keeps_the_open_proposals(media):
    with running(inputs_for(*media, STROKES[:5])) as page:
        first, second, third = page.proposals[:3]
        moved = replace(span_of(second["parts"][0]), end=second["parts"][0]["end"] + 40)
        page.decide(first)
        page.decide(second, [moved])
        page.decide(third, [])
        tier, reviewed = page.finish(names={page.state["tier"]: "Mine"}, reviewed=True)

    read = read_examples(tier.spans)
    assert (tier.name, reviewed.name) == ("Mine", "Mine-reviewed")
    assert read.made == dict.fromkeys(STROKES[:5], "hand") | {
        span_of(first["parts"][0]): "accepted",
        moved: "edited",
    }
    assert list(read.rejected) == [replace(span_of(third["parts"][0]), label="")]
    assert Cover(reviewed.spans).overlap(Span(first["start"], third["end"])) == third["end"] - first["start"]
    assert min(span.start for span in tier.spans if is_marked(span.label)) >= third["end"]


def test_decisions_teach_the_proposals_to_come(media):
    late = [Span(stroke.start + 280, stroke.end + 280, "beat") for stroke in STROKES]
    with running(inputs_for(*media)) as page:
        before = span_of(page.proposals[-1]["parts"][0])
        for stroke in late[:6]:
            page.decide(
                max(page.settle().state["cards"], key=lambda card: stroke.overlap(span_of(card))), [stroke]
            )
        after = span_of(page.settle().proposals[-1]["parts"][0])
    assert after.label == "beat"
    assert abs(after.start - late[-1].start) <= 80 < abs(before.start - late[-1].start)


def test_undo_goes_back_through_every_decision_and_brings_back_the_proposals(media):
    with running(inputs_for(*media, STROKES[:5])) as page:
        cards = page.proposals[:3]
        for card in cards:
            page.decide(card)
        decided = page.settle().entries
        for card in reversed(cards):
            assert span_of(page.post("undo")["touched"]).overlap(span_of(card))
            assert spans_of(page.proposals[0]["parts"]) == spans_of(card["parts"])
        assert (page.entries, page.state["reviewed"]) == (STROKES[:5], [])
        with pytest.raises(Refused, match="no decision left"):
            page.post("undo")
        for _ in cards:
            page.post("redo")
        assert page.entries == decided


def test_what_is_cut_from_a_proposal_stays_open_if_it_could_be_a_stroke(media):
    both = {
        "start": STROKES[5].start,
        "end": STROKES[6].end,
        "label": "stroke",
        "made": "proposal",
        "confidence": 0.7,
    }
    with running(inputs_for(*media, STROKES[:5])) as page:
        page.decide(both | {"parts": [both]}, [STROKES[5]])
        assert span_of(page.settle().state["cards"][0]).overlap(STROKES[6]) == STROKES[6].duration


def test_a_tier_of_phases_is_offered_a_gesture_at_a_time_with_its_own_labels(media):
    phases = [
        span
        for s in STROKES[:6]
        for span in (
            Span(s.start - 200, s.start, "prep"),
            replace(s, label="S"),
            Span(s.end, s.end + 200, "retract"),
        )
    ]
    with running(inputs_for(*media, phases)) as page:
        assert [(each["label"], each["stroke"]) for each in page.state["labels"]] == [
            ("prep", False),
            ("S", True),
            ("retract", False),
        ]
        assert [part["label"] for part in page.proposals[1]["parts"]] == ["prep", "S", "retract"]


def test_labels_that_cannot_be_told_apart_are_asked_about_and_stop_nothing(media):
    with running(inputs_for(*media)) as page:
        for card, label in zip(page.proposals, ["movement", "no movement"], strict=False):
            page.decide(card, [replace(span_of(card["parts"][0]), label=label)])
        assert "stroke_labels" in " ".join(page.settle().state["notices"])
        page.post(
            "setup", settings=page.state["settings"] | {"stroke_labels": "movement"}, person=1, anew=False
        )
        assert [entry["stroke"] for entry in page.state["entries"]] == [True, False]


def test_a_setting_that_is_refused_is_not_kept(media):
    with running(inputs_for(*media)) as page:
        with pytest.raises(Refused, match="400 hand is 'up'"):
            page.post("setup", settings=page.state["settings"] | {"hand": "up"}, person=1, anew=False)
        assert page.settle().state["settings"]["hand"] == "auto"


def test_each_hand_has_a_tier_of_its_own(media):
    with running(inputs_for(*media, STROKES[:5], hand="each")) as page:
        right, left = page.state["tiers"]
        page.post("open", tier=left["id"])
        page.decide({"start": 0, "end": 1000, "parts": []}, [Span(200, 700, "stroke")])
        tiers = page.finish(marks=False)
    assert [tier.name for tier in tiers] == [right["name"], left["name"]] == ["person1-right", "person1-left"]
    assert [list(read_examples(tier.spans).kept) for tier in tiers] == [
        STROKES[:5],
        [Span(200, 700, "stroke")],
    ]


def test_the_rest_can_be_watched_too(media):
    with running(inputs_for(*media, STROKES)) as page:
        assert page.state["cards"] == []
        unplayed = page.state["unplayed"]
        assert total(spans_of(page.post("rest")["cards"])) == pytest.approx(unplayed, abs=500)


def test_an_apex_follows_its_stroke_until_the_user_sets_it(media):
    with running(inputs_for(*media, STROKES[:5], apex_tier="yes")) as page:
        card, later = page.proposals[0], STROKES[8]
        apex = json.loads(page.fetch(f"apex?tier={page.state['tier']}&start={later.start}&end={later.end}"))
        assert apex == pytest.approx(later.end, abs=80)
        card["parts"][0] |= {"apex": card["parts"][0]["start"] + 80, "apexByHand": True}
        page.decide(card)
        _, apexes = page.finish()
    assert [span.start for span in apexes.spans if span.label == "apex"] == [card["parts"][0]["apex"]]


def test_the_table_and_the_report_come_from_the_page(media):
    with running(inputs_for(*media, STROKES[:5])) as page:
        page.decide(page.proposals[0])
        rows = list(csv.DictReader(io.StringIO(page.fetch("table").decode("utf-8-sig"))))
        assert [row["made"] for row in rows[4:6]] == ["hand", "accepted"]
        assert b"accepted" in page.fetch(f"report?tier={page.state['tier']}")


def test_the_review_goes_on_if_the_result_cannot_be_written(media):
    def deliver(*_):
        raise StrokesError("The disk is full.")

    with running(inputs_for(*media), deliver) as page:
        with pytest.raises(Refused, match="The disk is full"):
            page.finish()
        assert len(page.decide(page.proposals[0])["entries"]) == 1
