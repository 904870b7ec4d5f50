"""What a tier's marks remember, with no video and no cache."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elan_strokes import Span, StrokesError
from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.marks import Proposal, is_marked, unmark, write_marks
from elan_strokes.core.timeline import intersect, shift, subtract

MINE = Span(100, 500, "stroke")
PROPOSED = [Span(start, start + 400, "stroke") for start in range(2000, 10_000, 1000)]


def tier(proposed=PROPOSED):
    return list(write_marks([MINE], {}, [Proposal(span, 0.87) for span in proposed]))


def next_round(examples, proposed=()):
    proposals = [Proposal(span, 0.6) for span in proposed]
    return write_marks(examples.kept, examples.made, proposals, examples.rejected, examples.next_round)


def times(spans):
    return [(span.start, span.end) for span in spans]


def test_a_proposal_differs_from_the_first_letter_and_reads_as_untouched():
    mine, first, *_ = tier()
    assert mine == MINE
    assert first.label.startswith("»stroke [auto 87% ")
    assert (is_marked(first.label), unmark(first.label)) == (True, "stroke")
    examples = read_examples(tier())
    assert (examples.kept, examples.rejected, examples.round) == ((MINE,), (), 1)


@pytest.mark.parametrize(
    ("change", "expected", "made"),
    [
        (lambda s: replace(s, end=s.end + 1), Span(3000, 3401, "stroke"), "edited"),
        (lambda s: replace(s, label=s.label.replace("stroke", "beat")), Span(3000, 3400, "beat"), "edited"),
        (lambda s: replace(s, label="»stroke "), PROPOSED[1], "accepted"),
        (lambda s: replace(s, label=s.label[1:]), PROPOSED[1], "accepted"),
        (lambda s: replace(s, label="stroke"), PROPOSED[1], "hand"),
    ],
)
def test_a_changed_proposal_is_the_users_through_all_rounds(change, expected, made):
    spans = tier()
    spans[2] = change(spans[2])
    for _ in range(3):
        examples = read_examples(spans)
        assert examples.made == {MINE: "hand", expected: made}
        assert examples.rejected == ()
        spans = next_round(examples, PROPOSED[3:])


@pytest.mark.parametrize("index", range(len(PROPOSED)))
def test_a_deleted_proposal_leaves_exactly_its_own_time_free(index):
    spans = tier()
    del spans[1 + index]
    assert times(read_examples(spans).false_alarms) == times([PROPOSED[index]])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(["leave", "delete", "move"]), min_size=8, max_size=8), max_size=4))
def test_no_correction_is_lost_while_one_mark_remains(rounds):
    spans, deleted, moved = tier(), [], []
    for actions in rounds:
        corrected = [span for span in spans if not is_marked(span.label)]
        proposals = [span for span in spans if is_marked(span.label)]
        for number, (span, action) in enumerate(zip(proposals, actions, strict=False)):
            if action == "delete" and number:
                deleted.append(span)
            elif action == "move":
                corrected.append(replace(span, start=span.start + 40 + number))
                moved.append(corrected[-1])
            else:
                corrected.append(span)
        examples = read_examples(corrected)
        assert not subtract(deleted, examples.rejected)
        assert sorted(times(moved)) == times(s for s in examples.kept if examples.made[s] == "edited")
        taken = [*examples.kept, *examples.rejected]
        spans = next_round(examples, [span for span in PROPOSED if not intersect([span], taken)])


def test_clearing_a_long_stretch_says_nothing_of_what_is_in_it():
    examples = read_examples(tier()[:3])
    assert not subtract(PROPOSED[2:], examples.rejected)
    assert examples.false_alarms == []


def test_a_proposal_moved_away_frees_its_old_place():
    spans = tier()
    spans[1] = replace(spans[1], start=1000, end=1400)
    assert times(read_examples(spans).rejected) == [(2000, 2400)]


def test_shifting_the_whole_tier_edits_nothing():
    spans = shift(tier(), 730)
    del spans[3]
    examples = read_examples(spans)
    assert (times(examples.kept), times(examples.rejected)) == ([(830, 1230)], [(4730, 5130)])


def test_merging_and_splitting_in_elan():
    mine, first, second, third, *rest = tier()
    merged = Span(first.start, second.end, f"{first.label} {second.label}")
    examples = read_examples([mine, merged, replace(third, end=4200), replace(third, start=4200), *rest])
    assert examples.strokes[1:] == (
        Span(2000, 3400, "stroke"),
        Span(4000, 4200, "stroke"),
        Span(4200, 4400, "stroke"),
    )
    assert {examples.made[span] for span in examples.strokes[1:]} == {"edited"}


@pytest.mark.parametrize("label", ["stroke [auto 74%]", tier()[1].label])
def test_a_remark_after_the_mark_is_kept_but_not_learnt_from(label):
    spans = [MINE, Span(2000, 2400, f"{label} wrong"), *tier()[2:]]
    for _ in range(2):
        examples = read_examples(spans)
        assert (examples.strokes, examples.shared_label) == ((MINE,), "stroke")
        assert examples.unclear[0].label.endswith("%] wrong")
        spans = next_round(examples, PROPOSED[1:])


def test_a_tier_of_version_1_reads_as_it_did():
    spans = [MINE, Span(2000, 2400, "stroke [auto 87%]"), Span(5000, 5400, "stroke [auto 9%]")]
    examples = read_examples(spans, [Span(4000, 6000)])
    assert examples.made == {MINE: "hand", Span(5000, 5400, "stroke"): "accepted"}
    assert examples.rejected == ()


@pytest.mark.parametrize("label", ["»so« groß", "a [b]", " x "])
def test_the_users_own_labels_stay_as_they_are(label):
    own = Span(0, 400, label)
    examples = read_examples([own])
    written = write_marks(examples.kept, examples.made, [Proposal(Span(900, 1300, label.strip()), 0.5)])
    assert written[0] == own
    assert read_examples(written).kept == (own,)


def test_a_later_version_is_refused():
    with pytest.raises(StrokesError, match="later elan-strokes"):
        read_examples([Span(0, 400, "»a [auto 5% 3:x]")])


def test_the_last_few_proposals_can_all_be_deleted():
    examples = read_examples([MINE, Span(900, 1300, "stroke [edited]")])
    spans = [span for span in next_round(examples, PROPOSED[:2]) if not is_marked(span.label)]
    assert times(read_examples(spans).rejected) == times(PROPOSED[:2])
