from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score

from elan_strokes.annotations.scores import (
    Counts,
    Edits,
    Score,
    count_events,
    count_frames,
    cut_into_blocks,
    pair_up,
    score,
    work_left,
)
from elan_strokes.core.timeline import Span


def drawn(line):
    """One character is a frame, and a run of one letter is a span."""
    edges = [i for i in range(len(line) + 1) if line[i - 1 : i] != line[i : i + 1] or i == 0]
    return [Span(40 * a, 40 * b) for a, b in pairwise(edges) if line[a] != "."]


REFERENCE = drawn("..aaaa....bb....cccc..")
FOUND = drawn("...aaaa.........cc..dd")
ALL = [Span(0, 880)]


def test_counts_and_ratios_worked_out_on_paper():
    frames = count_frames(REFERENCE, FOUND, ALL)
    assert frames == Counts(hits=5, false_alarms=3, misses=5, rejections=9)
    assert (frames.precision, frames.recall, frames.f1, frames.accuracy) == (5 / 8, 5 / 10, 10 / 18, 14 / 22)
    # a overlaps by 3 of 5, and c by exactly half, which is too little.
    assert count_events(REFERENCE, FOUND, ALL) == Counts(hits=1, false_alarms=2, misses=2)


def test_forgiving_covers_shifted_boundaries_but_no_missed_stroke():
    reference, found = drawn("...aaaaa......b......"), drawn("....aaaaaa.........c.")
    counts = [count_frames(reference, found, [Span(0, 840)], forgiven=frames) for frames in (0, 1, 2)]
    assert [(each.false_alarms, each.misses) for each in counts] == [(3, 2), (3, 1), (1, 1)]


def test_only_the_region_counts_and_parts_add_up():
    parts = [score(REFERENCE, FOUND, [part]) for part in (Span(0, 333), Span(333, 880))]
    assert sum(parts, Score()) == score(REFERENCE, FOUND, ALL)
    assert parts[0].events == Counts(hits=1)
    assert score(REFERENCE, FOUND, []) == Score()


def test_kappa_and_f1_agree_with_scikit_learn():
    truth, answer = np.random.default_rng(0).random((2, 500)) < [[0.3], [0.4]]
    reference, found = (drawn("".join(".a"[int(x)] for x in side)) for side in (truth, answer))
    frames = count_frames(reference, found, [Span(0, 20_000)])
    assert frames.kappa == pytest.approx(cohen_kappa_score(truth, answer))
    assert frames.f1 == pytest.approx(f1_score(truth, answer))


def test_blocks_hold_equal_time_and_cut_no_stroke():
    region = [Span(0, 3000), Span(10_000, 11_000)]
    assert cut_into_blocks(region, [Span(900, 1200), Span(2000, 2100)], 4) == [
        [Span(0, 1200)],
        [Span(1200, 2000)],
        [Span(2000, 3000)],
        [Span(10_000, 11_000)],
    ]
    assert cut_into_blocks([Span(0, 100)], [Span(10, 100)], 4) == [[Span(0, 100)]]


def test_work_left_worked_out_on_paper():
    # a is 40 ms late at both ends, b is missed, c ends 80 ms early, and d is a false alarm.
    assert work_left(REFERENCE, FOUND, ALL, 0) == Edits(strokes=3, boundaries_off=3, misses=1, false_alarms=1)
    assert [work_left(REFERENCE, FOUND, ALL, ms).share for ms in (0, 40, 80)] == [6 / 6, 4 / 6, 3 / 6]
    assert work_left(REFERENCE, [], ALL, 80).share == 1
    parts = [work_left(REFERENCE, FOUND, [part], 0) for part in (Span(0, 333), Span(333, 880))]
    assert sum(parts, Edits()) == work_left(REFERENCE, FOUND, ALL, 0)


def test_the_greatest_overlap_pairs_first_whichever_side_comes_first():
    first, second = drawn("aaaabbbbbb..ccdd"), drawn("..aaaaaabb...cc.")
    pairs = [(first[1], second[0]), (first[2], second[2])]
    assert pair_up(first, second) == pairs
    assert pair_up(second, first) == [(b, a) for a, b in pairs]
