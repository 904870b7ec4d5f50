"""`skin_roi` as users type and paste it."""

from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elan_strokes.core.errors import StrokesError
from elan_strokes.video.region import parse_region
from elan_strokes.video.source import Video

VIDEO = Video(Path("talk.mp4"), 1000, 500, 1, 4_000_000)


@pytest.mark.parametrize(
    "text",
    [
        "250,250,125,50",
        " 250, 250, 125, 50\n",
        "250 250 125 50",
        "250;250;125;50",
        "250\t250\t125\t50",
        "(250, 250, 125, 50)",
        "[250, 250, 125, 50]",
        '"250,250,125,50"',
        "x=250, y=250, width=125, height=50",
        "250,250 125x50",
        "0.25,0.5,0.125,0.1",
        ".25, .5, .125, .1",
        "0,25; 0,5; 0,125; 0,1",
        "0,25, 0,5, 0,125, 0,1",
        "0,25,0,5,0,125,0,1",
        # Two clicks in ELAN's video.
        "250,250 [1000,500] 375,300 [1000,500]",
        "375,300 [1000,500]250,250 [1000,500]",
        "125,150 [500,250]; 375,250 [1000,500]",
        "250,250 375,300",
        "250,250, 375,300",
        "(375, 250), (250, 300)",
        "250,250375,300",
        "0.250,0.500 0.375,0.600",
        "0.250,0.5000.375,0.600",
        "0,250,0,500 0,375,0,600",
        "0,250,0,5000,375,0,600",
    ],
)
def test_rectangles(text):
    assert astuple(parse_region(text, VIDEO)) == pytest.approx((0.25, 0.5, 0.125, 0.1, None))


@pytest.mark.parametrize(
    "text", ["700,300 [1000,500]", "350,150 [500,250]", "700,300", "700 300", "0.700,0.600", "0,700,0,600"]
)
def test_one_click_gives_a_small_square_around_it(text):
    assert astuple(parse_region(text, VIDEO)) == pytest.approx((0.6925, 0.585, 0.015, 0.03, None))


def test_a_click_at_the_edge_stays_inside():
    assert astuple(parse_region("1000,0", VIDEO)) == pytest.approx((0.985, 0, 0.015, 0.03, None))


@pytest.mark.parametrize("text", ["250,250 20,10", "250,250, 20,10", "(250, 250), (20, 10)"])
def test_two_pairs_may_be_a_corner_and_a_size(text):
    assert astuple(parse_region(text, VIDEO)) == pytest.approx((0.25, 0.5, 0.02, 0.02, None))


def test_pixels_at_the_left_edge_are_not_taken_for_a_decimal_comma():
    assert astuple(parse_region("0,0,100,100", VIDEO)) == pytest.approx((0, 0, 0.1, 0.2, None))
    assert astuple(parse_region("0,50,100,100", VIDEO)) == pytest.approx((0, 0.1, 0.1, 0.2, None))


@pytest.mark.parametrize(
    ("text", "time_ms"),
    [
        ("250,250,125,50@12.5", 12_500),
        ("250,250,125,50 @ 12,5 s", 12_500),
        ("250,250,125,50@12500ms", 12_500),
        ("250,250,125,50@01:02:03.500", 3_723_500),
        ("250,250,125,50@2:03", 123_000),
        ("250,250,125,50,12.5", 12_500),
        ("250,250,125,50,12", 12_000),
        ("250,250,125,50, 00:00:12.500", 12_500),
        ("250,250 [1000,500] 375,300 [1000,500]@0", 0),
    ],
)
def test_times(text, time_ms):
    assert astuple(parse_region(text, VIDEO)) == pytest.approx((0.25, 0.5, 0.125, 0.1, time_ms))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("the face", "cannot be read"),
        ("1,2,3", "cannot be read"),
        ("nan,1,2,3", "cannot be read"),
        ("10,10 [0,0]", "cannot be read"),
        ("250,250,125,50,12,5", "cannot be read"),
        ("950,250,125,50", "outside the picture of 1000x500"),
        ("-5,250,125,50", "outside the picture"),
        ("700,600", "outside the picture"),
        ("700,300 [640,360]", "outside the picture"),
        ("100,100 50,50", "two corners or a corner and a size"),
        ("250,250,0,50", "no area"),
        ("250,250,0.1,0.1", "mixes pixels and fractions"),
        ("250,250,125,50@noon", "unreadable time"),
        ("250,250,125,50@12500", "after the video's end"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(StrokesError, match=f"skin_roi .*{cause}"):
        parse_region(text, VIDEO)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(["0", "1", "25", "400", "0.5", *",,, ;.[]@:-x"]), max_size=14).map("".join))
def test_any_text_gives_a_rectangle_inside_the_picture_or_a_message(text):
    try:
        region = parse_region(text, VIDEO)
    except StrokesError:
        return
    assert 0 <= region.x < region.x + region.width <= 1 + 1e-9
    assert 0 <= region.y < region.y + region.height <= 1 + 1e-9
