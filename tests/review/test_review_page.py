"""The page itself, in Chromium, with keys and clicks."""

import base64
import json
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest

from browsers import chromium
from elan_strokes.core.timeline import Span
from elan_strokes.demo.figure import Scene, write_video
from elan_strokes.video.frames import Frame
from keypoint_files import STROKES
from report_pages import MARKUP, drag
from review_runs import inputs_for, running
from video_files import painted_time


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def two_people(tmp_path_factory):
    return write_video(
        Scene(duration_ms=8000, people=2), tmp_path_factory.mktemp("two") / "two.mp4", (480, 240)
    )


class Tab:
    def __init__(self, page):
        self.page = page
        self.wait()

    def wait(self):
        self.page.wait_for_selector(
            "body:not([data-phase=starting], [data-phase=waiting], [aria-busy], [data-loading])"
        )

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait()

    def time(self, selector):
        minutes, seconds = self.page.inner_text(selector).split(":")
        return round(60_000 * int(minutes) + 1000 * float(seconds))

    @property
    def span(self):
        return Span(
            self.time("#edge-start time"), self.time("#edge-end time"), self.page.input_value("#label")
        )

    def place(self, time):
        """On the strip, measured from the chosen stroke."""
        box, span = self.page.locator("#strip .chosen").bounding_box(), self.span
        return box["x"] + box["width"] * (time - span.start) / span.duration, box["y"] + box["height"] / 2


@contextmanager
def tab_on(browser, review):
    """It must load nothing from elsewhere, and raise no error."""
    page, faults, requests = browser.new_page(viewport={"width": 1366, "height": 650}), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "status of 40" in message.text or faults.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(review.address)
    yield Tab(page)
    assert not faults
    assert all(url.startswith((review.address, "data:", "blob:")) for url in requests)
    page.close()


def test_a_review_with_keys_and_clicks(browser, media):
    with running(inputs_for(*media, STROKES[:11])) as review, tab_on(browser, review) as tab:
        wanted = [*STROKES[:11], tab.span]
        tab.press("Enter")
        span = tab.span
        tab.press("ArrowLeft", "ArrowDown", "ArrowRight", "ArrowRight", "z")
        assert tab.span == Span(span.start - 40, span.end + 40, "stroke")
        tab.page.mouse.click(*tab.place(span.end + 160))
        tab.press("l")
        tab.page.keyboard.type(MARKUP)
        tab.press("Enter")
        assert tab.page.inner_text("#strip .chosen") == MARKUP
        wanted.append(Span(span.start - 40, span.end + 160, MARKUP))
        tab.press("Enter", "Delete", "z")
        span = tab.span
        drag(tab.page, tab.place(span.start + 120), tab.place(span.end + 80))
        tab.press("1", "n")
        assert "Press Enter" in tab.page.inner_text("#notice")
        wanted.append(Span(span.start + 120, span.end + 80, "stroke"))
        tab.press("Enter", "Delete")
        tab.page.get_by_role("heading", name="Everything is reviewed").wait_for()
        tab.press("b", "b")
        assert tab.span == wanted[-1]
        tab.press("f", "Enter")
        tab.page.get_by_text("It is done.").wait_for()
        assert list(review.handed[0].results[0].examples.kept) == wanted


def test_split_join_add_and_turns(browser, media):
    with running(inputs_for(*media, STROKES[:5])) as review, tab_on(browser, review) as tab:
        span = tab.span
        tab.page.mouse.move(*tab.place(span.start + 200))
        tab.press("s")
        assert tab.span == replace(span, end=span.start + 200)
        tab.press("j")
        assert tab.span == span
        tab.press("ArrowLeft", "ArrowLeft", "ArrowLeft", "Shift+ArrowRight")
        assert tab.span.end == pytest.approx(STROKES[5].end, abs=60)
        end = tab.span.end
        tab.press("Shift+J", "Enter")
        assert review.settle().entries == [*STROKES[:4], replace(STROKES[4], end=end)]

        tab.press("Delete", "b", "a")
        added = tab.span
        assert 2 * added.overlap(STROKES[6]) > STROKES[6].duration
        tab.press("Enter")
        assert review.settle().state["entries"][-1].items() >= {"start": added.start, "made": "hand"}.items()


def test_the_picture_is_the_frame_of_its_time(browser, media):
    with running(inputs_for(*media, offset_ms=400)) as review, tab_on(browser, review) as tab:
        tab.press("v", "Space")
        for key in ("ArrowLeft", "ArrowDown", "ArrowRight"):
            tab.press(key)
            url = tab.page.evaluate("document.getElementById('player').toDataURL()")
            picture = cv2.imdecode(np.frombuffer(base64.b64decode(url.partition(",")[2]), np.uint8), -1)
            drawn = picture[:, picture[0, :, 3] > 0, 1]
            assert painted_time(Frame(0, drawn[None])) == tab.time("#now") + 400
        assert tab.time("#now") == tab.span.end
        assert "Sound on" in tab.page.inner_text("#sound")


def test_what_another_tab_decides_changes_nothing_on_screen_and_is_not_lost(browser, media):
    with running(inputs_for(*media, STROKES[:5])) as review, tab_on(browser, review) as tab:
        tab.press("ArrowLeft")
        mine, card = tab.span, review.proposals[0]
        theirs = Span(mine.start + 120, mine.end + 120, "stroke")
        review.decide(card, [theirs])
        tab.page.get_by_text("6 strokes").wait_for()
        assert tab.span == mine
        tab.press("Enter", "o")
        assert (tab.span, review.settle().entries[5:]) == (theirs, [theirs])
        tab.press("o", "Enter")
        assert review.settle().entries[5:] == [mine]


def test_order_of_doubt_and_the_buttons_fit_a_laptop(browser, media):
    with running(inputs_for(*media, apex_tier="yes")) as review, tab_on(browser, review) as tab:
        parts = [card["parts"][0] for card in review.proposals]
        tab.press("d")
        assert tab.span.start == min(parts, key=lambda part: part["confidence"])["start"]
        first, apex = tab.span, tab.time("#edge-apex time")
        tab.press("ArrowDown", "ArrowRight")
        assert apex < tab.time("#edge-apex time") <= apex + 40
        tab.press("z", "n", "n")
        assert tab.span != first
        for button in tab.page.locator("button[data-keys]:visible").all():
            box = button.bounding_box()
            assert box["y"] + box["height"] <= 650 and box["x"] + box["width"] <= 1366


def test_a_click_on_the_other_person_starts_their_tier(browser, two_people):
    with running(inputs_for(two_people, person=1)) as review, tab_on(browser, review) as tab:
        review.decide(review.proposals[0])
        tab.page.get_by_text("1 stroke ").wait_for()
        tab.press("p")
        box = tab.page.locator("#setup-picture").bounding_box()
        x, y = box["x"] + 0.75 * box["width"], box["y"] + 0.27 * box["height"]
        tab.page.mouse.click(x, y)
        tab.page.get_by_label("a rectangle on skin").check()
        drag(tab.page, (x - 8, y - 6), (x + 8, y + 6))
        tab.page.click("#new-tier.primary")
        tab.page.get_by_role("button", name="Person 2, ").wait_for()
        tab.wait()
        tiers = review.settle().finish()
    assert [tier.name for tier in tiers] == ["person1-both", "person2-both"]
    assert [len(result.examples.kept) for result in review.handed[0].results] == [1, 0]
    assert review.handed[0].settings.skin_roi.startswith("35")


def test_a_dragged_box_chooses_the_person_and_a_swap_changes_the_hand(browser, two_people):
    with running(inputs_for(two_people, person=1)) as review, tab_on(browser, review) as tab:
        tab.press("p")
        box = tab.page.locator("#setup-picture").bounding_box()
        corners = [
            (box["x"] + x * box["width"], box["y"] + y * box["height"])
            for x, y in ((0.55, 0.1), (0.97, 0.97))
        ]
        drag(tab.page, *corners)
        tab.page.click("#apply")
        tab.page.get_by_role("button", name="Person 2, ").wait_for()
        tab.wait()
        span = tab.span
        asked = f"motion?tier={review.state['tier']}&start={span.start}&end={span.end}"
        before = json.loads(review.fetch(asked))
        tab.press("p")
        tab.page.click("#swap-here")
        tab.page.click("#apply")
        tab.page.wait_for_selector("#setup", state="hidden")
        assert json.loads(review.fetch(asked))["left"] == before["right"] != before["left"]
