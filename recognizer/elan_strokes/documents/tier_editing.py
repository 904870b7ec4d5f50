"""Changing one time-aligned tier of a document in place, so that all that refers to it still holds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lxml import etree
from lxml.etree import _Element as Element

from elan_strokes.annotations.marks import is_marked, unmark
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.eaf_elements import EDGES, fresh_ids
from elan_strokes.documents.hidden_marks import hide_marks
from elan_strokes.documents.xml_text import NOT_XML


@dataclass(frozen=True, eq=False)
class Annotation:
    element: Element
    span: Span
    inner: tuple[tuple[Element, Span], ...]
    """The annotations with times of their own that depend on it."""
    dependents: bool
    """Whether any do, with times or without."""


class TierEditor:
    def __init__(self, document: Document, name: str) -> None:
        self.name, self._document, root = name, document, document.root
        self._tiers = {tier.get("TIER_ID", ""): tier for tier in root.iterfind("TIER")}
        self._tier = self._tiers[name]
        kinds = {
            kind.get("LINGUISTIC_TYPE_ID"): dict(kind.items()) for kind in root.iterfind("LINGUISTIC_TYPE")
        }
        kind = kinds.get(self._tier.get("LINGUISTIC_TYPE_REF"), {})
        constraint = str(kind.get("CONSTRAINTS", ""))
        if constraint.startswith("Symbolic") or kind.get("TIME_ALIGNABLE") == "false":
            raise StrokesError(
                f"The tier '{name}' is of the type {constraint.replace('_', ' ') or 'without times'}, so its "
                "annotations have no times of their own: name its parent in --into, or another tier."
            )
        self.is_subdivision = constraint == "Time_Subdivision"
        self.parent = self._tier.get("PARENT_REF", "")
        self._parents = document.aligned(self.parent) if self.parent in self._tiers else []
        self.parents = [span for _, span in self._parents]
        self.vocabulary = self._entries(kind.get("CONTROLLED_VOCABULARY_REF"))
        """The id of each entry, if the tier has a vocabulary."""
        self.is_free = not self.parent and self.vocabulary is None

    def annotations(self) -> list[Annotation]:
        below = [
            pair for tier in self._document.dependents(self.name) for pair in self._document.aligned(tier)
        ]
        below.sort(key=lambda pair: pair[1])
        starts = [span.start for _, span in below]
        referred = {each.get("ANNOTATION_REF") for each in self._document.root.iter("REF_ANNOTATION")}
        annotations = []
        for element, span in self._document.aligned(self.name):
            inner = tuple(below[bisect_left(starts, span.start) : bisect_left(starts, span.end)])
            annotations.append(
                Annotation(element, span, inner, bool(inner) or element.get("ANNOTATION_ID") in referred)
            )
        return annotations

    def parent_of(self, span: Span) -> int | None:
        index = bisect_right(self.parents, span.start, key=lambda parent: parent.start) - 1
        return index if index >= 0 and span.end <= self.parents[index].end else None

    def dependents_fit(self, annotation: Annotation, span: Span) -> bool:
        """Those that share a boundary with it move along."""
        moved = {
            annotation.element.get(edge): time
            for edge, time in zip(EDGES, (span.start, span.end), strict=True)
        }
        return all(
            span.start
            <= moved.get(each.get(EDGES[0]), now.start)
            < moved.get(each.get(EDGES[1]), now.end)
            <= span.end
            for each, now in annotation.inner
        )

    def rewrite(
        self, removed: Iterable[Annotation], placed: Sequence[tuple[Annotation | None, Span]]
    ) -> None:
        """Give annotations their new times and labels. None stands for a new annotation."""
        document = self._document
        times = dict(document.aligned(self.name))
        for annotation in removed:
            del times[annotation.element]
            self._tier.remove(_wrapper(annotation.element))
        # In a subdivision, neighbours share their time slots with each other and with their parent.
        shared = {
            (self.parent_of(span), time): element.get(edge, "")
            for element, span in ([*times.items(), *self._parents] if self.is_subdivision else [])
            for edge, time in zip(EDGES, (span.start, span.end), strict=True)
        }
        slot_ids, new_slots, marks = fresh_ids(document.root, "ts"), {}, {}
        annotation_ids = fresh_ids(document.root, "a")
        for old, span in placed:
            if old:
                element = old.element
            else:
                element = etree.SubElement(etree.SubElement(self._tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
                etree.SubElement(element, "ANNOTATION_VALUE")
            if not element.get("ANNOTATION_ID"):
                element.set("ANNOTATION_ID", next(annotation_ids))
            before = (old.span.start, old.span.end) if old else (None, None)
            for edge, time, was in zip(EDGES, (span.start, span.end), before, strict=True):
                if time == was:
                    continue
                slot = shared.get((self.parent_of(span), time))
                if slot is None:
                    new_slots[slot := next(slot_ids)] = time
                    if self.is_subdivision:
                        shared[self.parent_of(span), time] = slot
                for dependent, _ in old.inner if old else ():
                    if dependent.get(edge) == element.get(edge):
                        dependent.set(edge, slot)
                element.set(edge, slot)
            self._label(element, span.label if is_marked(span.label) else unmark(span.label))
            times[element], marks[element.get("ANNOTATION_ID", "")] = span, span
        self._tier[:] = [_wrapper(element) for element in sorted(times, key=times.__getitem__)]
        document.add_slots(new_slots)
        hide_marks(document.root, marks)

    def _label(self, element: Element, label: str) -> None:
        value = element.findall("ANNOTATION_VALUE")[0]
        if (value.text or "") != label:
            value.text = NOT_XML.sub("", label)
            element.attrib.pop("CVE_REF", "")
            if entry := (self.vocabulary or {}).get(label):
                element.set("CVE_REF", entry)

    def _entries(self, name: object) -> dict[str, str] | None:
        if name is None:
            return None
        # An external vocabulary is never fetched: the labels in use stand for it.
        entries = {
            unmark(span.label): each.get("CVE_REF", "") for each, span in self._document.aligned(self.name)
        }
        for vocabulary in self._document.root.iterfind("CONTROLLED_VOCABULARY"):
            for value in vocabulary.iter("CVE_VALUE", "CV_ENTRY") if vocabulary.get("CV_ID") == name else ():
                entries[value.text or ""] = _wrapper(value).get("CVE_ID", "")
        return entries


def _wrapper(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent
