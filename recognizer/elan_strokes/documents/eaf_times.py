"""The times of a document's annotations, also where they only follow from other annotations."""

from collections import defaultdict
from itertools import pairwise

from lxml.etree import _Element as Element

from elan_strokes.core.timeline import Span
from elan_strokes.documents.hidden_marks import hidden_marks, with_mark


class TierReader:
    """Reads tiers, and each one's ancestors once. Raises ValueError on a broken reference or time."""

    def __init__(self, root: Element) -> None:
        self._tiers = {tier.get("TIER_ID", ""): tier for tier in root.iterfind("TIER")}
        self._slots = {
            slot.get("TIME_SLOT_ID", ""): slot.get("TIME_VALUE") for slot in root.iterfind("TIME_ORDER/*")
        }
        self._slot_order = list(self._slots)
        self._estimates: dict[str, int] = {}
        self._by_id: dict[str, Span] = {}
        self._read: dict[str, list[Span]] = {}
        self._marks = hidden_marks(root)
        self.aligned: dict[str, list[tuple[Element, Span]]] = {}
        """For each tier that was read."""

    def read(self, name: str) -> list[Span]:
        lineage: list[str] = []
        ancestor = name
        while ancestor in self._tiers and ancestor not in lineage:
            lineage.append(ancestor)
            ancestor = self._tiers[ancestor].get("PARENT_REF", "")
        for ancestor in reversed(lineage):
            if ancestor not in self._read:
                tier = self._tiers[ancestor]
                self.aligned[ancestor] = self._aligned(tier)
                self._read[ancestor] = sorted(
                    [*(span for _, span in self.aligned[ancestor]), *self._symbolic(tier)]
                )
        return list(self._read[name])

    def _aligned(self, tier: Element) -> list[tuple[Element, Span]]:
        annotations = tier.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
        ends = [(each.get("TIME_SLOT_REF1", ""), each.get("TIME_SLOT_REF2", "")) for each in annotations]
        self._estimate_unaligned(dict(ends))
        return [
            (annotation, self._place(annotation, self._time(first), self._time(last)))
            for annotation, (first, last) in zip(annotations, ends, strict=True)
        ]

    def _estimate_unaligned(self, following: dict[str, str]) -> None:
        """Annotations between two known times share the interval equally, as ELAN draws them."""
        for first in filter(self._is_known, list(following)):
            chain = [first, following[first]]
            while not self._is_known(chain[-1]) and chain[-1] in following and len(chain) <= len(following):
                chain.append(following[chain[-1]])
            if len(chain) > 2 and self._is_known(chain[-1]):
                self._spread(chain)

    def _spread(self, slots: list[str]) -> None:
        times = _divide(self._time(slots[0]), self._time(slots[-1]), len(slots) - 1)
        self._estimates.update(zip(slots[1:-1], times[1:-1], strict=True))

    def _is_known(self, slot: str) -> bool:
        return bool(self._slots.get(slot)) or slot in self._estimates

    def _time(self, slot: str) -> int:
        if slot not in self._slots:
            raise ValueError(f"the time slot '{slot}' is missing")
        if not self._is_known(slot):
            self._estimate_from_slot_order()
        return self._estimates[slot] if slot in self._estimates else milliseconds(self._slots[slot] or "")

    def _estimate_from_slot_order(self) -> None:
        """An unaligned slot outside any subdivision lies between its neighbours in the time order."""
        known = [index for index, slot in enumerate(self._slot_order) if self._is_known(slot)]
        if not known:
            raise ValueError("no annotation has a time")
        for before, after in pairwise(known):
            self._spread(self._slot_order[before : after + 1])
        self._estimates.update(dict.fromkeys(self._slot_order[: known[0]], 0))
        last = self._time(self._slot_order[known[-1]])
        self._estimates.update(dict.fromkeys(self._slot_order[known[-1] + 1 :], last))

    def _symbolic(self, tier: Element) -> list[Span]:
        families = defaultdict(list)
        for annotation in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            families[annotation.get("ANNOTATION_REF", "")].append(annotation)
        spans: list[Span] = []
        for parent, children in families.items():
            if parent not in self._by_id:
                raise ValueError(f"the parent annotation '{parent}' is missing")
            times = _divide(self._by_id[parent].start, self._by_id[parent].end, len(children))
            spans += map(self._place, _in_order(children), times, times[1:])
        return spans

    def _place(self, annotation: Element, start: int, end: int) -> Span:
        span = Span(start, end, annotation.findtext("ANNOTATION_VALUE") or "")
        self._by_id[annotation.get("ANNOTATION_ID", "")] = span
        return with_mark(span, self._marks.get(annotation.get("ANNOTATION_ID", "")))


def milliseconds(text: str) -> int:
    """Scripts write times such as `1200.0`."""
    try:
        return round(float(text))
    except (ValueError, OverflowError):
        raise ValueError(f"'{text}' is not a time") from None


def _divide(start: int, end: int, parts: int) -> list[int]:
    return [start + (end - start) * index // parts for index in range(parts + 1)]


def _in_order(siblings: list[Element]) -> list[Element]:
    after = {sibling.get("PREVIOUS_ANNOTATION"): sibling for sibling in siblings}
    ordered: list[Element] = []
    previous = None
    while previous in after:
        ordered.append(after.pop(previous))
        previous = ordered[-1].get("ANNOTATION_ID")
    return ordered if len(ordered) == len(siblings) else siblings
