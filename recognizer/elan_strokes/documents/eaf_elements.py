"""New tiers, time slots and ids in a document's XML, each where ELAN's schema wants it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from lxml import etree
from lxml.etree import _Element as Element

from elan_strokes.core.timeline import Span, unused_name
from elan_strokes.documents.xml_text import NOT_XML

EDGES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
_LAST_ID = "HEADER/PROPERTY[@NAME='lastUsedAnnotationId']"
_TIER_TYPE = "default-lt"


def insert_tier(root: Element, name: str, spans: Iterable[Span]) -> dict[str, int]:
    """Add an independent tier, and return the time slots that it needs."""
    slots = {}
    element = etree.Element("TIER", LINGUISTIC_TYPE_REF=_independent_type(root), TIER_ID=name)
    slot_ids, annotation_ids = fresh_ids(root, "ts"), fresh_ids(root, "a")
    for span in spans:
        annotation = etree.SubElement(etree.SubElement(element, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
        annotation.set("ANNOTATION_ID", next(annotation_ids))
        for edge, time in zip(EDGES, (span.start, span.end), strict=True):
            annotation.set(edge, slot := next(slot_ids))
            slots[slot] = time
        etree.SubElement(annotation, "ANNOTATION_VALUE").text = NOT_XML.sub("", span.label)
    _insert(root, element, after=("HEADER", "TIME_ORDER", "TIER"))
    return slots


def insert_slots(root: Element, times: Mapping[str, int]) -> None:
    """The slots that are there keep their order, since those without a time go by their place in it."""
    if root.find("TIME_ORDER") is None:
        _insert(root, etree.Element("TIME_ORDER"), after=("HEADER",))
    order = root.findall("TIME_ORDER")[0]
    waiting = sorted(((time, name) for name, time in times.items()), reverse=True)
    for slot in list(order):
        value = slot.get("TIME_VALUE", "")
        while waiting and waiting[-1][0] < (int(value) if value.isdecimal() else 0):
            slot.addprevious(_slot(*waiting.pop()))
    order.extend([_slot(time, name) for time, name in reversed(waiting)])


def record_last_id(root: Element) -> None:
    """ELAN numbers the user's next annotation from here."""
    for last_used in root.iterfind(_LAST_ID):
        last_used.text = str(int(next(fresh_ids(root, "a")).removeprefix("a")) - 1)


def fresh_ids(root: Element, prefix: str) -> Iterator[str]:
    used = [
        str(value) for element in root.iter("*") for key, value in element.items() if str(key).endswith("_ID")
    ]
    used.append("a" + root.findtext(_LAST_ID, "").strip())
    numbers = (re.fullmatch(prefix + "([0-9]{1,18})", identifier) for identifier in used)
    highest = max((int(number[1]) for number in numbers if number), default=0)
    return (f"{prefix}{number}" for number in count(highest + 1))


def _slot(time: int, name: str) -> Element:
    return etree.Element("TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time))


def _independent_type(root: Element) -> str:
    types = {each.get("LINGUISTIC_TYPE_ID", ""): each for each in root.iterfind("LINGUISTIC_TYPE")}
    restricted = {
        name
        for name, each in types.items()
        if {"CONSTRAINTS", "CONTROLLED_VOCABULARY_REF"}.intersection(each.keys())
        or each.get("TIME_ALIGNABLE") == "false"
    }
    name = unused_name(_TIER_TYPE, restricted)
    if name in types:
        return name
    element = etree.Element(
        "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID=name, TIME_ALIGNABLE="true"
    )
    _insert(root, element, after=("HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE"))
    return name


def _insert(root: Element, element: Element, *, after: tuple[str, ...]) -> None:
    [child for child in root if child.tag in after][-1].addnext(element)
