from dataclasses import replace

import pytest

from documents_for_tests import figures, run, write_document
from elan_strokes import StrokesError, evaluate
from elan_strokes.annotations.marks import Proposal, write_marks
from elan_strokes.annotations.scores import Counts
from elan_strokes.core.timeline import Span, Tier, shift
from elan_strokes.documents.eaf import Document
from elan_strokes.evaluation.comparison import read_reference
from elan_strokes.evaluation.two_tiers import compare_tiers


def every(step, count, start=1000, label="stroke"):
    return [Span(time, time + 600, label) for time in range(start, start + step * count, step)]


def labelled(spans, label):
    return [replace(span, label=label) for span in spans]


def compared(first, second, reviewed=(), stroke_labels=()):
    return compare_tiers(Tier("a", tuple(first)), Tier("b", tuple(second)), reviewed, stroke_labels)


def document(path, **tiers):
    return write_document(path, path.with_name("gone.mp4"), tiers)


def test_annotations_and_short_pauses_are_scored_unless_time_is_marked_as_reviewed():
    strokes = [Span(1000, 1400), Span(3000, 3400), Span(90_000, 90_400)]
    assert read_reference(strokes).region == [Span(1000, 3400), strokes[2]]
    assert read_reference(strokes, [Span(0, 2000)]).region == [Span(0, 2000)]


def test_strokes_in_the_other_coders_long_pause_count_either_way_round():
    first = every(2000, 6) + every(2000, 6, 101_000)
    second = first + every(3000, 20, 20_000) + every(3000, 10, 120_000)
    forth, back = compared(first, second), compared(second, first)
    assert forth.score().events == Counts(hits=12, false_alarms=30)
    assert forth.score().frames.kappa == back.score().frames.kappa < 0.4
    assert "30 annotations of 'b' lie where 'a' has none" in forth.reference.caveats[0]


@pytest.mark.parametrize("label", ["stroke", "stroke [auto 80%]"])
def test_a_hold_in_the_reference_hides_no_false_alarm(label):
    strokes = every(3000, 10)
    found = labelled(strokes + every(3000, 9, 2500), label)
    plain = compared(strokes, found).score()
    assert plain.events == Counts(hits=10, false_alarms=9)
    assert compared([*strokes, Span(1600, 1800, "hold")], found).score() == plain


@pytest.mark.parametrize("mark", ["[auto 90%]", "[accepted]", "[edited]"])
def test_what_began_as_a_proposal_is_no_reference_even_when_reviewed(mark, tmp_path):
    reference = read_reference([Span(0, 400), Span(1000, 1400, mark)], [Span(0, 2000)])
    assert reference.examples.strokes == (Span(0, 400),)
    assert reference.region == [Span(0, 1000), Span(1400, 2000)]
    path = document(
        tmp_path / "a.eaf", mine=every(2000, 9, label=mark), ours=every(2000, 9, label="[auto 5%]")
    )
    for first, second in (("mine", "ours"), ("ours", "mine")):
        with pytest.raises(StrokesError, match="No stroke made by hand"):
            evaluate(path, training_tier=first, compare=second)


def test_the_machine_gets_no_credit_for_its_examples_and_no_blame_beyond_the_coded_time():
    coder = [Span(0, 400, "move"), Span(1000, 1400, "move")]
    machine = [Span(0, 400, "stroke"), Span(1200, 1400, "stroke [auto 70%]"), Span(5000, 5400, "[auto 9%]")]
    for comparison in (compared(coder, machine, (), ("move",)), compared(machine, coder, (), ("move",))):
        assert comparison.score().frames == Counts(5, 0, 5, 15)
        assert "Not scored: 1 annotations" in comparison.reference.caveats[0]


def test_the_pauses_between_accepted_proposals_are_no_reference():
    accepted = [Span(start, start + 400, "[accepted]") for start in (0, 1000, 3000)]
    reference = read_reference([*accepted, Span(2000, 2400)], [Span(0, 3400)])
    assert reference.region == [Span(1400, 3000)]


def test_the_machine_gets_no_credit_for_the_pauses_between_its_examples():
    coder = [Span(start, start + 400) for start in (0, 2000, 4000, 6000)]
    machine = [coder[0], coder[1], Span(4200, 4600, "[auto 70%]"), coder[3]]
    assert compared(coder, machine).reference.region == [Span(2400, 6000)]


def test_a_corrected_tier_is_scored_whole_and_not_called_accuracy():
    coder = every(2000, 3)
    corrected = [coder[0], Span(3000, 3600, "stroke [accepted]"), Span(5400, 6000, "stroke [edited]")]
    comparison = compared(coder, corrected)
    assert comparison.score().events == Counts(hits=1, false_alarms=1, misses=1)
    assert "not the accuracy of the proposals" in comparison.reference.caveats[0]


def test_two_coders_are_compared_without_a_video(tmp_path):
    first = [Span(0, 400, "prep"), Span(400, 800, "stroke"), Span(800, 1600, "hold")]
    second = [Span(0, 440, "Preparation"), Span(440, 800, "S"), Span(800, 1600, "post-stroke hold")]
    path = document(tmp_path / "a.eaf", one=first, two=second)
    rows = figures(run("evaluate", path, "--training-tier", "one", "--compare", "two", "--find", "labels"))
    assert rows["strokes"] == rows["label 'stroke'"] == [1, 0.9, 0.947, 0.975, 0.931, 1]
    assert rows["1 frame forgiven"] == rows["label 'hold'"] == [1] * 6
    assert rows["always non-stroke"] == [0, 0, 0, 0.75, 0, 0]
    assert rows["label 'preparation'"][:2] == [0.909, 1]

    other = document(tmp_path / "b.eaf", one=second)
    in_two_files = figures(run("evaluate", path, "--training-tier", "one", "--compare-file", other))
    assert in_two_files["strokes"] == rows["strokes"]


def test_it_is_said_when_every_label_differs(tmp_path):
    path = document(tmp_path / "a.eaf", one=every(2000, 4, label="beat"), two=every(2000, 4, label="iconic"))
    output = run("evaluate", path, "--training-tier", "one", "--compare", "two")
    assert "no pair has the same label" in output
    assert ["beat", "0", "4"] in [line.split() for line in output.splitlines()]
    assert "No intervals" in output


def test_the_disagreements_are_a_tier_in_a_copy_and_the_same_either_way_round(tmp_path):
    one = [Span(0, 900, "beat"), Span(2000, 2600, "beat"), Span(4000, 4600, "beat"), Span(6000, 6500, "beat")]
    two = [
        Span(200, 900, "Beat"),
        Span(2300, 2600, "beat"),
        Span(4000, 4600, "iconic"),
        Span(8000, 8500, "beat"),
    ]
    path = document(tmp_path / "a.eaf", one=one, two=two)
    for first, second in (("one", "two"), ("two", "one")):
        command = ("evaluate", path, "--training-tier", first, "--compare", second, "--disagreements")
        run(*command, tmp_path / f"{first}.eaf")
        assert Document.read(tmp_path / f"{first}.eaf").annotations("disagreements: one / two") == [
            Span(2000, 2600, "two starts 300 ms later"),
            Span(4000, 4600, "one has 'beat', two has 'iconic'"),
            Span(6000, 6500, "only one"),
            Span(8000, 8500, "only two"),
        ]
    assert "exists already" in run(*command, path, status=1)
    run(*command, tmp_path / "strict.eaf", "--tolerance", 80)
    assert len(Document.read(tmp_path / "strict.eaf").annotations("disagreements: one / two")) == 5


def test_a_folder_is_pooled_by_counts_and_says_what_it_left_out(tmp_path):
    strokes, corpus = every(2000, 6), tmp_path / "corpus"
    tiers = {"A one": strokes, "A two": shift(strokes, 80), "B one": strokes, "B two": strokes[:3]}
    document(corpus / "a.eaf", **tiers)
    document(corpus / "day 2" / "b.eaf", **{"A one": strokes, "A two": strokes[1:]})
    document(corpus / "single.eaf", **{"A one": strokes, "A two": []})
    (corpus / "torn.eaf").write_text("<")
    agreement = evaluate(corpus, training_tier="* one", compare="* two")
    assert list(agreement.comparisons) == ["a.eaf, A one", "a.eaf, B one", "day 2/b.eaf"]
    assert agreement.score().events == Counts(hits=14, misses=4)
    assert [reason.split(":")[0] for reason in agreement.skipped] == ["single.eaf", "torn.eaf"]
    command = ("evaluate", corpus, "--compare", "* two", "--training-tier")
    assert figures(run(*command, "* one"))["a.eaf, B one"][:2] == [1, 0.5]
    assert "'A one' (3)" in run(*command, "* uno", status=1)
    assert "counted again" in run(*command, "* one", "--disagreements", corpus / "out", status=1)


def test_each_coder_may_have_a_folder_and_only_what_both_checked_counts(tmp_path):
    strokes = every(2000, 6)
    document(tmp_path / "ann" / "a.eaf", strokes=strokes, checked=[Span(0, 20_000)])
    document(tmp_path / "bo" / "a.eaf", strokes=[], checked=[Span(0, 4000)])
    names = {"training_tier": "strokes", "reviewed_tier": "checked"}
    agreement = evaluate(
        tmp_path / "ann", compare_file=tmp_path / "bo", disagreements=tmp_path / "out", **names
    )
    assert (agreement.duration, agreement.strokes, agreement.kappa.value) == (4000, (2, 0), 0)
    added = ["strokes in bo", "disagreements: strokes in ann / strokes in bo"]
    assert Document.read(tmp_path / "out" / "a.eaf").tier_names == ["strokes", "checked", *added]
    back = evaluate(tmp_path / "bo", compare_file=tmp_path / "ann", **names)
    assert (back.duration, back.strokes, back.kappa.value) == (4000, (0, 2), 0)


def test_a_templates_empty_reviewed_tier_limits_nothing_but_an_uncoded_document_is_left_out(tmp_path):
    strokes = every(2000, 6)
    for name, coded in (("a.eaf", shift(strokes, 40)), ("b.eaf", [])):
        document(tmp_path / "ann" / name, strokes=strokes, sample=[Span(0, 4000)])
        document(tmp_path / "bo" / name, strokes=coded, sample=[])
    agreement = evaluate(
        tmp_path / "ann", training_tier="strokes", reviewed_tier="sample", compare_file=tmp_path / "bo"
    )
    assert (list(agreement.comparisons), agreement.strokes) == (["a.eaf"], (2, 2))
    assert "is empty" in agreement.skipped[0]


def test_deleting_false_alarms_is_a_correction_too():
    coder = every(2000, 4)
    found = sorted([*shift(coder, 40), Span(4000, 4400, "stroke")])
    tier = write_marks((), {}, [Proposal(span, 0.8) for span in found])
    assert not compared(coder, tier).reference.caveats
    assert "(1 removed)" in compared(coder, [*tier[:2], *tier[3:]]).reference.caveats[0]
