import numpy as np
import pytest

from elan_strokes.annotations.apexes import apex_spans, by_stroke, corrected
from elan_strokes.core.results import Stroke
from elan_strokes.core.timeline import Span, shift
from elan_strokes.documents.names import apex_partner, matching
from elan_strokes.signals.kinematics import annotator_lag, measure


def moving(*moves, length_ms=4000):
    """The velocity, every 40 ms, of moves of least jerk. Each is a start, an end and a way in x + iy."""
    times = np.arange(0, length_ms + 1, 40)
    shares = [((times - start) / (end - start)).clip(0, 1) for start, end, _ in moves]
    place = sum(way * s**3 * (10 - 15 * s + 6 * s**2) for s, (*_, way) in zip(shares, moves, strict=True))
    return 25 * np.diff(np.column_stack([place.real, place.imag]), axis=0)


PREPARATION, STROKE, RETRACTION = (400, 1000, -1j), (1000, 1500, 0.8), (1500, 2200, 1.5j)


@pytest.mark.parametrize(("start", "end"), [(1000, 1500), (880, 1380), (1300, 1650), (1100, 1200)])
def test_the_moments_are_the_movements_wherever_its_annotation_ends(start, end):
    found = measure(moving(PREPARATION, STROKE, RETRACTION), start, end)
    assert found.apex("speed") == pytest.approx(1250, abs=10)
    assert found.apex("deceleration") == pytest.approx(1394, abs=20)
    assert found.apex("furthest") == pytest.approx(1500, abs=40)
    assert (found.peak_speed, found.size) == pytest.approx((1.875 * 0.8 / 0.5, 0.8), rel=0.08)


def test_a_beat_has_its_apex_where_it_turns():
    found = measure(moving((1000, 1300, 0.5j), (1300, 1600, -0.5j)), 1000, 1600)
    assert found.furthest == pytest.approx(1300, abs=40)


def test_a_hand_that_creeps_on_has_stopped():
    assert measure(moving(STROKE, (1300, 2500, 0.08)), 1000, 2200).furthest == pytest.approx(1500, abs=40)


def test_an_edge_is_no_peak_and_no_apex():
    assert measure(moving((0, 4000, 3)), 400, 900) is None
    assert measure(moving(STROKE), 3000, 3500) is None
    assert measure(moving((1000, 1500, 1), length_ms=1360), 1000, 1360).furthest is None


@pytest.mark.parametrize("lag", [-80, 0, 200, 320])
def test_the_lag_is_found_although_preparations_move_too(lag):
    starts = np.arange(0, 18_000, 3000)
    moves = [(a + t, b + t, way) for t in starts for a, b, way in (PREPARATION, STROKE, (1900, 2600, 1j))]
    velocities = moving(*moves, length_ms=18_000)[:, None]
    strokes = (starts[:, None] + (1000, 1520) + lag) // 40
    assert annotator_lag(velocities, strokes, np.zeros(6, int)) == pytest.approx(lag, abs=40)
    assert annotator_lag(0 * velocities, strokes, np.zeros(6, int)) == 0


def test_an_apex_that_was_moved_or_relabelled_is_the_users_and_none_is_dropped():
    strokes = [Stroke(t - 400, t, "", "example", apex=t, apex_from="furthest") for t in (500, 520, 2000)]
    tier = apex_spans(strokes, [9000])
    assert [(span.start, span.end) for span in tier] == [(500, 520), (520, 560), (2000, 2040), (9000, 9040)]
    assert corrected(tier) == (9000,)
    assert corrected([*shift(tier[:1], 30), Span(2000, 2040, "apex")]) == (530, 2000)


def test_a_corrected_apex_goes_to_the_stroke_that_it_ends_or_is_near():
    first, second, third = strokes = [Span(1000, 1500), Span(1500, 2000), Span(5000, 5500)]
    assert by_stroke([1500, 4800, 3000], strokes) == {first: 1500, third: 4800}
    assert by_stroke([2100, 1900], strokes) == {second: 1900}


def test_a_tier_of_apexes_is_found_however_it_was_numbered():
    from_elan, from_us = ["x", "x-apex", "x-1", "x-apex-1"], ["x", "x-apex", "x-1", "x-1-apex", "x-apex-1"]
    assert [apex_partner(tier, from_elan) for tier in ("x", "x-1", "y")] == ["x-apex", "x-apex-1", None]
    assert [apex_partner(tier, from_us) for tier in ("x", "x-1")] == ["x-apex-1", "x-1-apex"]
    assert matching("x*", from_us) == ["x", "x-1"]
