"""The files in which ELAN sends a tier and takes new ones."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lxml import etree

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import Span, Tier
from elan_strokes.documents.reading import read_bytes
from elan_strokes.documents.tables import Table
from elan_strokes.documents.xml_text import NOT_XML

_LATEST_MS = 1 << 40
_MEND = "choose a tier of the open document instead of a file"
_SPAN = r'<span start="(-?\d+(?:\.\d+)?)" end="(-?\d+(?:\.\d+)?)">'
_XML_HEAD = re.compile(r"(?:<\?xml[^>]*>\s*)?<TIER\b[^>]*>")
_ELANS_OWN_NAME = 'columns="tier_1"'


def read_tier(path: Path, settings: Settings = DEFAULTS) -> list[Span]:
    """The annotations in a file that ELAN wrote for this run, or that the user picked."""
    content = read_bytes(path)
    try:
        if content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
            spans = _read_xml(content, path.name)
        else:
            spans = Table.read(path, settings).annotations()
    except (ValueError, OverflowError) as error:
        raise StrokesError(f"{path.name} holds a time that is not a number: {_MEND}.") from error
    for span in spans:
        if not 0 <= span.start <= span.end < _LATEST_MS:
            raise StrokesError(
                f"{path.name} has {span.start} to {span.end} ms, which is no time span: {_MEND}."
            )
    return spans


def tiers_as_xml(tiers: Sequence[Tier]) -> bytes:
    elements = []
    for tier in tiers:
        element = etree.Element("TIER", columns=_column(tier.name))
        for span in tier.spans:
            # ELAN drops a span that starts before zero, and rounds times that have a decimal point.
            if span.end > (start := max(0, span.start)):
                child = etree.SubElement(element, "span", start=f"{start:d}", end=f"{span.end:d}")
                etree.SubElement(child, "v").text = NOT_XML.sub(" ", span.label)
        elements.append(element)
    root = elements[0]
    if len(elements) > 1:
        root = etree.Element("TIERS")
        root.extend(elements)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _column(name: str) -> str:
    """ELAN makes a tier of each word, less a leading #. It does not split at a no-break space."""
    joined = "\N{NO-BREAK SPACE}".join(NOT_XML.sub(" ", name).split()) or "strokes"
    return f"#{joined}" if joined.startswith("#") else joined


def _read_xml(content: bytes, name: str) -> list[Span]:
    text = ""
    # What is not UTF-8 is not from ELAN, and is left to the XML parser.
    with suppress(UnicodeDecodeError):
        text = content.decode("utf-8-sig").replace("\r\n", "\n").strip()
    head = _XML_HEAD.match(text)
    raw = _scan_xml(text[head.end() :]) if head else None
    # In ELAN's own file, even a label that looks like markup is meant literally.
    if head and raw is not None and _ELANS_OWN_NAME in head[0]:
        return raw
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        if raw is not None:
            return raw
        raise StrokesError(f"{name} is damaged at line {error.lineno}: {_MEND}.") from error
    kind = etree.QName(root).localname
    if kind == "ANNOTATION_DOCUMENT":
        raise StrokesError(f"{name} is a whole document: choose one tier in the panel, or use learn_from.")
    tier = next(root.iter("{*}TIER"), None)
    if tier is None or kind not in ("TIER", "TIERS"):
        raise StrokesError(f"{name} is not a tier file: {_MEND}.")
    return [
        _span(span.get("start", ""), span.get("end", ""), span.findtext("{*}v") or "")
        for span in tier.iterfind("{*}span")
    ]


def _scan_xml(body: str) -> list[Span] | None:
    """ELAN does not escape labels, so only a span that opens a line is one. None for another layout."""
    if not body.endswith("</TIER>"):
        return None
    before, *fields = re.split(rf"\n[ \t]*{_SPAN}", body.removesuffix("</TIER>"))
    labels = [re.fullmatch(r"(?:<v>(.*)</v>)?</span>", rest.rstrip(), re.DOTALL) for rest in fields[2::3]]
    if (
        before.strip()
        or not all(labels)
        or any(re.search(r"</span>\s*<span\s", rest) for rest in fields[2::3])
    ):
        return None
    records = zip(fields[::3], fields[1::3], labels, strict=True)
    return [_span(start, end, label[1] or "") for start, end, label in records if label]


def _span(start: str, end: str, label: str) -> Span:
    """As in ELAN, a time with a point is seconds, and one without is milliseconds."""
    first, last = (round(float(time) * (1000 if "." in time else 1)) for time in (start, end))
    return Span(first, last, label)
