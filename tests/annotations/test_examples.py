from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.labels import phase_of
from elan_strokes.annotations.marks import mark, write_marks
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span, shift, subtract, total
from elan_strokes.documents.eaf import Document


def tier(labels, gap=0):
    """Annotations of 400 ms, from labels that are separated by bars."""
    return [Span(i * (400 + gap), i * (400 + gap) + 400, label) for i, label in enumerate(labels.split("|"))]


def labels(spans):
    return "|".join(span.label for span in spans)


@pytest.mark.parametrize(
    ("phase", "spellings"),
    [
        ("stroke", [" Stroke ", "STROKE", "str.", "S", "stroke2", "RH_stroke", "stroke (beat)", "apogée"]),
        ("hold", ["post-stroke hold", "Pre-Stroke-Hold", "stroke hold", "postStrokeHold", "tenue", "H"]),
        ("preparation", ["prep", "pre\u0301paration", "Vorbereitung", "подготовка", "P"]),
        ("retraction", ["part.retraction", "rétraction", "Rückzug", "recovery"]),
        ("rest", ["rest position", "repos"]),
        ("other", ["enchaînement", "non-stroke", "no stroke", "post-stroke", "NonStroke"]),
        (None, ["", "beat", "movement", "restaurant", "he strokes the cat very gently"]),
    ],
)
def test_phase_names(phase, spellings):
    assert {label: phase_of(label) for label in spellings} == dict.fromkeys(spellings, phase)


# name: the tier, stroke_labels, the strokes' labels, the proposals' label
KINDS = {
    "empty labels": (tier("||", 500), (), "||", ""),
    "one example": (tier("wave"), (), "wave", "wave"),
    "one label": (tier("Beat|beat|beat "), (), "Beat|beat|beat ", "beat"),
    "types": (tier("beat|iconic|beat|beat|iconic|beat"), (), "beat|iconic|beat|beat|iconic|beat", ""),
    "glosses back to back": (tier("IX|WANT|HOUSE|IX|BUY"), (), "IX|WANT|HOUSE|IX|BUY", ""),
    "glosses like phases": (tier("CAT|HOLD|S|DOG|POINT"), (), "CAT|S|DOG|POINT", ""),
    "types with words of phases": (
        tier("beat|iconic, neutral space|deictic home|iconic hold cup", 500),
        (),
        "beat|iconic, neutral space|deictic home|iconic hold cup",
        "",
    ),
    "phases with types": (tier("beat prep|beat stroke|beat hold"), (), "beat stroke", "beat stroke"),
    "own types": (tier("ICO|ICO|beat|ICO|DEI", 500), (), "ICO|ICO|beat|ICO|DEI", ""),
    "one type of one's own": (tier("beat|conduit|iconic", 500), (), "beat|conduit|iconic", ""),
    "gesture or none": (tier("gesture|none|gesture|none", 900), (), "gesture|gesture", "gesture"),
    "yes or no": (tier("yes|no|yes|no", 900), (), "yes|yes", "yes"),
    "a denial": (tier("Geste|keine Geste", 900), (), "Geste", "Geste"),
    "a denial among descriptions": (tier("waves|no gesture|a box|N/A", 900), (), "waves|a box", ""),
    "types and other movements": (tier("iconic|move|deictic|N/A|move|move", 900), (), "iconic|deictic", ""),
    "only movements": (tier("movement|movement", 900), (), "movement|movement", "movement"),
    "adaptors": (tier("stroke|self-touch|Adaptor|stroke|scratch", 900), (), "stroke|stroke", "stroke"),
    "combined phases": (tier("prep|stroke|stroke+hold|prep-stroke|retr"), (), "stroke", "stroke"),
    "hands": (tier("R|R|L|R|R", 500), (), "R|R|L|R|R", ""),
    "fingerspelling": (tier("S|H|O|P"), (), "S|H|O|P", ""),
    "phases": (
        tier("prep|Stroke|post-stroke hold|stroke |stroke|retr"),
        (),
        "Stroke|stroke |stroke",
        "stroke",
    ),
    "initials": (tier("P|S|H|S|R"), (), "S|S", "S"),
    "two spellings": (tier("prep|stroke|hold|str"), (), "stroke|str", "stroke"),
    "phases with a doubt": (tier("prep|stroke|strok|hold|?|retr"), (), "stroke", "stroke"),
    "phases and a blank": (tier("prep|stroke||hold", 100), (), "stroke", "stroke"),
    "unnamed phases": ([*tier("|stroke|"), *shift(tier("|stroke"), 3000)], (), "stroke|stroke", "stroke"),
    "types and a blank": (tier("beat||iconic", 100), (), "beat||iconic", ""),
    "phases around blanks": (tier("prep||retr|prep||hold"), ("no label",), "|", ""),
    "phases around types": (tier("prep|beat|hold|iconic|retr"), (), "beat|iconic", ""),
    "described strokes": (
        tier("stroke: release it|iconic (hold box)", 500),
        (),
        "stroke: release it|iconic (hold box)",
        "",
    ),
    "every label": (tier("IX|NO|HOLD|STROKE"), ("*",), "IX|NO|HOLD|STROKE", ""),
    "chosen label": (tier("still|Move|still"), ("move",), "Move", "Move"),
    "chosen labels": (tier("a|b|c|a|b|c"), ("a", "b"), "a|b|a|b", ""),
    "chosen over phases": (tier("prep|stroke|hold"), ("hold",), "hold", "hold"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_tiers_as_people_write_them(kind):
    annotations, chosen, strokes, shared_label = KINDS[kind]
    examples = read_examples(annotations, (), chosen)
    assert labels(examples.strokes) == strokes
    assert examples.shared_label == shared_label
    assert list(examples.kept) == annotations


@pytest.mark.parametrize("kind", KINDS)
def test_three_rounds_of_our_own_output(kind):
    annotations, chosen, _, _ = KINDS[kind]
    first = read_examples(annotations, (), chosen)
    proposals = [
        Span(start, start + 300, mark(first.shared_label, 0.87)) for start in range(9000, 29000, 1000)
    ]
    unreviewed = read_examples([*first.kept, *proposals], (), chosen)
    assert (unreviewed.kept, unreviewed.strokes) == (first.kept, first.strokes)

    second = read_examples([*first.kept, *proposals], [Span(8000, 23_500, "anything")], chosen)
    assert second.strokes == (
        *first.strokes,
        *(Span(p.start, p.end, first.shared_label) for p in proposals[:15]),
    )
    assert second.others == first.others
    assert "15 accepted as proposed. " in second.description
    assert "did not touch: 5, replaced" in second.description

    third = read_examples([*write_marks(second.kept, second.made), *proposals[15:]], (), chosen)
    assert (third.strokes, third.others) == (second.strokes, second.others)


def test_an_unlabelled_proposal_that_is_accepted_among_phases_stays_a_stroke():
    second = read_examples([*tier("prep|stroke|hold"), Span(5000, 5300, "[auto 60%]")], [Span(4000, 6000)])
    assert second.strokes[-1] == Span(5000, 5300)
    assert read_examples(write_marks(second.kept, second.made)).strokes == second.strokes


@pytest.mark.parametrize("chosen", [(), ("beat", "iconic")])
def test_praats_empty_intervals_are_no_annotations(chosen):
    examples = read_examples([*tier("|beat||iconic"), Span(1600, 36_000)], (), chosen)
    assert examples.kept == examples.strokes == (Span(400, 800, "beat"), Span(1200, 1600, "iconic"))


@pytest.mark.parametrize("label", ["stroke+hold", "Stroke / Hold", "prep & stroke", "stroke retraction"])
def test_a_stroke_joined_to_another_phase_is_no_non_stroke(label):
    examples = read_examples(tier(f"prep|stroke|{label}|retr"), [Span(0, 1600)])
    assert labels(examples.unclear) == label
    assert examples.certain == (Span(0, 800), Span(1200, 1600))


def test_accepted_phase_proposals_keep_their_meaning():
    examples = read_examples(tier("prep|stroke|hold [auto 70%]|stroke [auto 90%]"), [Span(0, 1600)])
    assert (labels(examples.strokes), labels(examples.others)) == ("stroke|stroke", "prep|hold")


def test_neither_a_half_reviewed_guess_nor_an_unclear_label_becomes_a_non_stroke():
    examples = read_examples(
        [*tier("prep|stroke|strok|hold"), Span(1900, 2400, "[auto 9%]")], [Span(0, 2000)]
    )
    assert examples.certain == (Span(0, 800), Span(1200, 1900))
    assert "not learnt from: 'strok' (1)" in examples.description


@pytest.mark.parametrize(
    ("annotations", "chosen", "listed"),
    [
        (tier("still|moving|still"), (), r"'still' \(2\), 'moving' \(1\)"),
        (tier("nomovement"), (), "'nomovement'"),
        (tier("none|N/A", 900), (), "'none'"),
        (tier("valmistelu|stroke|palautus|valmistelu|stroke"), (), "'palautus'"),
        (tier("prep||retr|prep||hold"), (), "'prep'"),
        (tier("move|rest|move|rest", 900), (), "'rest'"),
        ([*tier("RH_P|RH_S|RH_R"), *shift(tier("RH_P|RH_S|RH_R", 10), 5000)], (), "'RH_S'"),
        (tier("prep|HOUSE|retr|prep|CAT|hold"), (), "'HOUSE'"),
        (tier("beat|iconic"), ("baet",), "'beat'"),
    ],
)
def test_an_ambiguous_tier_asks_for_stroke_labels(annotations, chosen, listed):
    with pytest.raises(StrokesError, match=f"stroke_labels.*{listed}"):
        read_examples(annotations, (), chosen)


def test_overlapping_selections():
    twice, neighbours = [Span(0, 500), Span(50, 520)], [Span(1000, 1500), Span(1450, 1800)]
    assert read_examples(twice + neighbours).kept == (Span(0, 520), Span(1000, 1450), Span(1450, 1800))


words = ["", "", "stroke", "S", "prep", "hold", "beat", "CAT", "x", "[auto 5%]", "stroke [auto 50%]"]
spans = st.lists(
    st.builds(
        lambda start, length, label: Span(100 * start, 100 * (start + length), label),
        st.integers(0, 25),
        st.integers(0, 5),
        st.sampled_from(words),
    ),
    max_size=10,
)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(spans, spans, st.sampled_from([(), (), ("beat",), ("beat", "x")]))
def test_what_is_kept_fits_one_tier_and_reads_the_same_again(annotations, reviewed, chosen):
    try:
        first = read_examples(annotations, reviewed, chosen)
    except StrokesError as error:
        assert "stroke_labels" in str(error)
        return
    assert all(before.end <= after.start for before, after in pairwise(first.kept))
    assert (
        total(subtract([span for span in annotations if span.label and "[" not in span.label], first.kept))
        == 0
    )
    again = read_examples(write_marks(first.kept, first.made), reviewed, chosen)
    assert (again.kept, again.strokes, again.others) == (first.kept, first.strokes, first.others)


@pytest.mark.parametrize(
    ("file", "name", "chosen", "strokes", "others"),
    [
        ("empty-labels", "gesture_stroke", (), 46, 0),
        ("empty-labels", "gesture_type", (), 46, 0),
        ("dependent-phases-offset", "GE-Phase", (), 44, 81),
        ("french-phases", "phase geste MD", (), 84, 70),
        ("many-tiers", "R.G.Right.Phrase", (), 50, 0),
        ("script-written-missing-ids", "arms", ("movement",), 1, 2),
    ],
)
def test_real_tiers(shared, file, name, chosen, strokes, others):
    annotations = Document.read(shared / "eaf" / f"{file}.eaf").annotations(name)
    examples = read_examples(annotations, (), chosen)
    assert (len(examples.strokes), len(examples.others)) == (strokes, others)
    if chosen:
        with pytest.raises(StrokesError, match="'nomovement'"):
            read_examples(annotations)


def test_stretches_to_review_are_no_examples():
    with pytest.raises(StrokesError, match="stretches to review"):
        read_examples(tier("review|review", gap=500))
    assert len(read_examples(tier("review|book", gap=500)).strokes) == 2


@pytest.mark.parametrize("chosen", [(), ("beat", "iconic")])
def test_an_unlabelled_proposal_that_version_1_accepted_is_still_a_stroke(chosen):
    examples = read_examples([*tier("prep|beat||iconic"), Span(5000, 5300)], (), chosen)
    assert (labels(examples.strokes), len(examples.unclear)) == ("beat|iconic|", 1)
