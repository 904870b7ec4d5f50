"""Reading the pages, as files and in a real browser."""

import base64
from contextlib import contextmanager

import cv2
import lxml.html
import numpy as np

from browsers import chromium
from elan_strokes.report.drawing import COLOURS

MARKUP = "</script><img src=x onerror=\"document.title='run'\"> & ǂʼà {{7*7}}"


def parse(path):
    return lxml.html.fromstring(path.read_text(encoding="utf-8"))


def text_of(page, id):
    return " ".join(page.get_element_by_id(id).text_content().split())


def decoded(data_url):
    data = np.frombuffer(base64.b64decode(data_url.partition(",")[2]), np.uint8)
    return cv2.imdecode(data, cv2.IMREAD_COLOR)[..., ::-1]


def pictures_in(element):
    return [decoded(image.get("src")) for image in element.iter("img")]


def places_of(colour, picture):
    """Where one of our colours is drawn, as rows of (x, y) in fractions of the picture."""
    close = (abs(picture.astype(int) - COLOURS[colour]) < 25).all(axis=2)
    return np.argwhere(close)[:, ::-1] / picture.shape[1::-1]


@contextmanager
def browsing(path):
    """The page in Chromium. It must load nothing, and raise no error."""
    with chromium() as browser:
        page = browser.new_page(
            viewport={"width": 1366, "height": 650}, permissions=["clipboard-read", "clipboard-write"]
        )
        page.set_default_timeout(15_000)
        faults, requests = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        yield page
        assert not faults
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def copy_with(page, button):
    page.get_by_role("button", name=button).click()
    page.get_by_text("Copied.").wait_for()
    return page.evaluate("navigator.clipboard.readText()")
