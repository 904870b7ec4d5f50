"""Span arithmetic, against sets of milliseconds."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from elan_strokes.core.timeline import Cover, Span, clock, intersect, shift, subtract, total, union

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
span = st.builds(
    lambda start, length, label: Span(start, start + length, label),
    st.integers(-10, 50),
    st.integers(0, 15),
    st.sampled_from(["", "a", "b"]),
)
spans = st.lists(span, max_size=8)


def moments(spans):
    return {time for span in spans for time in range(span.start, span.end)}


def labelled_moments(spans):
    return sorted((time, span.label) for span in spans for time in range(span.start, span.end))


@seeded
@given(spans)
def test_union_covers_the_same_time_with_spans_that_do_not_touch(spans):
    merged = union(spans)
    assert moments(merged) == moments(spans)
    assert total(spans) == len(moments(spans))
    assert all(span.duration > 0 and not span.label for span in merged)
    assert all(before.end < after.start for before, after in pairwise(merged))


@seeded
@given(spans, spans)
def test_intersection_and_difference_divide_each_span_and_keep_its_label(spans, region):
    inside, outside = intersect(spans, region), subtract(spans, region)
    assert moments(inside) == moments(spans) & moments(region)
    assert moments(outside) == moments(spans) - moments(region)
    assert labelled_moments(inside + outside) == labelled_moments(spans)
    assert all(piece.duration > 0 for piece in inside + outside)


@seeded
@given(span, span, spans)
def test_overlap_counts_shared_milliseconds(one, other, region):
    assert one.overlap(other) == len(moments([one]) & moments([other]))
    assert Cover(region).overlap(one) == len(moments([one]) & moments(region))


@seeded
@given(spans, st.integers(-100, 100))
def test_shift_moves_every_moment(spans, by):
    assert labelled_moments(shift(spans, by)) == [(t + by, label) for t, label in labelled_moments(spans)]


def test_clock():
    assert [clock(t) for t in (0, 3_723_004, -500)] == ["00:00:00.000", "01:02:03.004", "-00:00:00.500"]
