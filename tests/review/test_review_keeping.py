"""Nothing is lost, and nothing leaks."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from elan_strokes.annotations.examples import read_examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span, Tier, shift
from elan_strokes.documents.eaf import Document
from elan_strokes.review.journal import Journal
from keypoint_files import STROKES
from review_runs import Client, Refused, inputs_for, running, span_of, spans_of

EXAMPLES = STROKES[:5]


def accept(page, count):
    for card in page.proposals[:count]:
        page.decide(card)
    return page.entries


def later(span, by=40):
    return replace(span, end=span.end + by)


def test_the_command_goes_on_after_a_kill_and_writes_into_the_own_tier(media, tmp_path):
    document = Document.new(media[0])
    document.add_tier(Tier("Mine", tuple(EXAMPLES)))
    document.write(tmp_path / "talk.eaf")
    words = [
        "review",
        tmp_path / "talk.eaf",
        "--keypoints",
        media[1],
        "--training-tier",
        "Mine",
        "--into",
        "Mine",
    ]
    command = [sys.executable, "-m", "elan_strokes", *words, "-o", tmp_path / "out.eaf", "--no-browser"]

    def opened(process):
        return Client(process.stdout.readline().split()[-1]).settle()

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            first = opened(process)
            own = first.state["entries"][0]
            first.decide(own | {"parts": [own]}, [later(EXAMPLES[0])])
            decided = accept(first, 2)
        finally:
            process.kill()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            page = opened(process)
            assert page.entries == decided
            assert page.address.split("/")[-2] != first.address.split("/")[-2]
            page.finish()
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert list(read_examples(Document.read(tmp_path / "out.eaf").annotations("Mine")).kept) == decided


def test_a_review_follows_its_video_to_another_name_and_offset(media, tmp_path):
    with running(inputs_for(*media)) as page:
        decided = accept(page, 2)
    with running(
        inputs_for(shutil.copy(media[0], tmp_path / "renamed.mp4"), media[1], offset_ms=1000)
    ) as page:
        assert page.entries == shift(decided, -1000)
        assert len(page.post("undo")["entries"]) == 1


def test_changes_in_elan_and_on_the_page_are_both_kept(media):
    with running(inputs_for(*media, EXAMPLES)) as page:
        own = page.state["entries"][0]
        page.decide(own | {"parts": [own]}, [later(EXAMPLES[0])])
        *_, contested, accepted = accept(page, 2)
    rival = later(contested, 120)
    in_elan = [*EXAMPLES[:3], later(EXAMPLES[3]), rival, STROKES[10]]
    merged = [later(EXAMPLES[0]), *in_elan[1:5], accepted, STROKES[10]]

    with running(inputs_for(*media, in_elan)) as page:
        assert page.entries == merged
        tier, other_versions = page.finish()
        assert (list(read_examples(tier.spans).kept), other_versions.spans) == (merged, (contested,))
    with running(inputs_for(*media, in_elan)) as page:
        (card,) = [card for card in page.state["cards"] if card["kind"] == "conflict"]
        assert (spans_of(card["parts"]), spans_of(card["other"])) == ([rival], [contested])
        page.decide(card, [contested])
    with running(inputs_for(*media, in_elan)) as page:
        assert contested in page.entries
        assert len(page.finish()) == 1


def test_a_handed_tier_that_was_edited_in_elan_is_taken_as_it_is(media):
    with running(inputs_for(*media)) as page:
        decided = accept(page, 5)
        (tier,) = page.finish()
    with running(inputs_for(*media)) as page:  # as after answering No in ELAN
        assert page.entries == decided
    with running(inputs_for(*media, [later(tier.spans[1]), *tier.spans[2:]])) as page:
        assert page.entries == [later(decided[1]), *decided[2:]]
        assert {card["kind"] for card in page.state["cards"]} <= {"proposal", "movement"}
        assert not any(card.overlap(decided[0]) for card in spans_of(page.state["cards"]))


def test_another_tier_gets_a_review_of_its_own_and_can_open_the_first(media):
    with running(inputs_for(*media, EXAMPLES)) as page:
        decided = accept(page, 1)
    other = [EXAMPLES[0], *STROKES[9:12]]
    with running(inputs_for(*media, other)) as page:
        assert page.entries == other
        assert "earlier review" in page.state["notices"][0]
        page.post("open", tier=page.state["tiers"][1]["id"])
        assert page.entries == decided


def test_two_tabs_overwrite_nothing_unseen(media):
    with running(inputs_for(*media, EXAMPLES)) as one:
        other = Client(one.address).settle()
        first, second = one.proposals[:2]
        one.decide(first)
        with pytest.raises(Refused, match="409 Another tab"):
            other.decide(first, [])
        with pytest.raises(Refused, match="409 Another tab"):
            other.post("undo")
        other.decide(second)
        assert other.entries[5:] == spans_of([*first["parts"], *second["parts"]])


def test_two_runs_share_one_journal(media):
    with running(inputs_for(*media, EXAMPLES)) as one, running(inputs_for(*media, EXAMPLES)) as other:
        first, second = one.proposals[:2]
        one.decide(first)
        with pytest.raises(Refused, match=r"409 .* another window"):
            other.decide(second)
        other.decide(second)
        assert other.entries[5:] == spans_of([*first["parts"], *second["parts"]])


def test_annotations_cannot_be_made_to_overlap(media):
    with running(inputs_for(*media, EXAMPLES)) as page:
        card = page.proposals[0]
        with pytest.raises(Refused, match="overlap"):
            page.decide(card, [Span(EXAMPLES[-1].end - 1, span_of(card).end)])


def test_a_journal_from_a_later_version_or_a_damaged_one_is_left_alone(media):
    with closing(Journal(media[0])) as journal:
        path = journal.path
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(StrokesError, match="later elan-strokes"):
        Journal(media[0])
    path.write_bytes(b"spoilt" * 1000)
    with pytest.raises(StrokesError, match="is damaged"):
        Journal(media[0])
    assert path.read_bytes() == b"spoilt" * 1000


def test_only_the_pages_own_requests_are_answered(media):
    with running(inputs_for(*media)) as page:
        origin, secret, _ = page.address.rsplit("/", 2)
        assert origin.startswith("http://127.0.0.1:")
        assert page.fetch("state", Origin=origin)
        assert page.headers["Cache-Control"] == "no-store"
        for headers in ({"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}):
            with pytest.raises(Refused, match="403"):
                page.fetch("state", **headers)
        for path in ("", "state", f"{secret[:-1]}/state", f"{secret}x/clip?start=0&end=1000"):
            with pytest.raises(Refused, match="403"):
                Client(f"{origin}/").fetch(path)
        for path in ("../talk.mp4", "page_parts/clips.py", "page_parts/../../review/guard.py"):
            with pytest.raises(Refused, match="404"):
                page.fetch(path)
