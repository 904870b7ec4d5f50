"""Who made the strokes on a user's own tier, where labels must stay bare. The document's header says."""

import json
from collections.abc import Mapping
from dataclasses import replace

from lxml import etree
from lxml.etree import _Element as Element

from elan_strokes.annotations.marks import is_marked, mark_made, unmark
from elan_strokes.core.timeline import Span

_PROPERTY = "elan-strokes:marks"
_VERSION = 1


def hidden_marks(root: Element) -> dict[str, Span]:
    """Each annotation as we wrote it and with its mark, by its id."""
    text = root.findtext(f"HEADER/PROPERTY[@NAME='{_PROPERTY}']")
    if not text:
        return {}
    try:
        stored = json.loads(text)
        if stored["version"] > _VERSION:
            raise ValueError("a later elan-strokes wrote it")
        return {
            name: Span(int(start), int(end), str(label))
            for name, (start, end, label) in stored["marks"].items()
        }
    except (TypeError, KeyError, AttributeError) as error:
        raise ValueError(f"the property {_PROPERTY} is unreadable") from error


def hide_marks(root: Element, annotations: Mapping[str, Span]) -> None:
    marks = {
        name: (span.start, span.end, span.label)
        for name, span in (hidden_marks(root) | dict(annotations)).items()
        if span.label != unmark(span.label) and not is_marked(span.label)
    }
    header = root.findall("HEADER")[0]
    for earlier in header.findall(f"PROPERTY[@NAME='{_PROPERTY}']"):
        header.remove(earlier)
    if marks:
        etree.SubElement(header, "PROPERTY", NAME=_PROPERTY).text = json.dumps(
            {"version": _VERSION, "marks": marks}
        )


def with_mark(span: Span, written: Span | None) -> Span:
    """An annotation with the mark that was hidden for it, or as edited if it has changed since."""
    if written is None:
        return span
    span = replace(span, label=span.label.strip())
    unchanged = span == replace(written, label=unmark(written.label))
    return written if unchanged else replace(span, label=mark_made(span.label, "edited"))
