"""ELAN documents. They are edited in place as XML, so that whatever we do not know of is kept."""

from __future__ import annotations

import copy
import math
import os
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import count
from pathlib import Path
from urllib.parse import quote

from lxml import etree
from lxml.etree import _Element as Element

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import write_atomically
from elan_strokes.core.timeline import Span, Tier, unused_name
from elan_strokes.documents.eaf_times import TierReader, milliseconds
from elan_strokes.documents.media import MediaLink, absolute_url, relative_url
from elan_strokes.documents.names import choose_tier
from elan_strokes.documents.reading import read_bytes

_EMPTY = """<ANNOTATION_DOCUMENT AUTHOR="" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds"><PROPERTY NAME="lastUsedAnnotationId">0</PROPERTY></HEADER>
<TIME_ORDER/></ANNOTATION_DOCUMENT>"""
_HEADER_BYTES = 32_768
_TIER_TYPE = "default-lt"
_MIME_TYPES = {".mp4": "video/mp4", ".mpg": "video/mpeg", ".mpeg": "video/mpeg", ".mov": "video/quicktime"}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Document:
    """An EAF file in memory. Get one from `read` or `new`."""

    def __init__(self, root: Element, path: Path) -> None:
        self.path = path
        self.root = root
        self._folder = path.resolve().parent
        self._reader: TierReader | None = None

    @classmethod
    def read(cls, path: Path) -> Document:
        return cls._parse(read_bytes(path), path)

    @classmethod
    def read_header(cls, path: Path) -> Document:
        """Quickly, for its links alone."""
        start, end, _ = read_bytes(path, _HEADER_BYTES).partition(b"</HEADER>")
        return cls._parse(start + end + b"</ANNOTATION_DOCUMENT>", path) if end else cls.read(path)

    @classmethod
    def _parse(cls, content: bytes, path: Path) -> Document:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
        try:
            root = etree.fromstring(content, parser)
        except etree.XMLSyntaxError as error:
            raise StrokesError(
                f"{path} is damaged or is not an ELAN document ({error.msg}): give an .eaf that ELAN opens."
            ) from error
        if root.tag != "ANNOTATION_DOCUMENT" or root.find("HEADER") is None:
            raise StrokesError(f"{path} is not an ELAN document: give an .eaf that ELAN opens.")
        if root.getroottree().docinfo.internalDTD is not None:
            raise StrokesError(f"{path} has a DOCTYPE, which ELAN never writes: save it again from ELAN.")
        return cls(root, path)

    @classmethod
    def new(cls, video: Path | None, offset_ms: int = 0) -> Document:
        """A document without tiers that links the video, if there is one."""
        root = etree.fromstring(_EMPTY)
        root.set("DATE", datetime.now().astimezone().isoformat(timespec="seconds"))
        document = cls(root, video.with_suffix(".eaf") if video else Path("new.eaf"))
        if video:
            document.link_video(video, offset_ms)
        return document

    @property
    def tier_names(self) -> list[str]:
        return [tier.get("TIER_ID", "") for tier in self.root.iterfind("TIER")]

    def participant(self, tier: str) -> str:
        return next(
            (t.get("PARTICIPANT", "") for t in self.root.iterfind("TIER") if t.get("TIER_ID") == tier), ""
        )

    def dependents(self, tier: str) -> list[str]:
        """The tiers below this one, at any depth."""
        parents = {t.get("TIER_ID", ""): t.get("PARENT_REF") for t in self.root.iterfind("TIER")}
        found = [tier]
        for name in found:
            found += [child for child, parent in parents.items() if parent == name and child not in found]
        return found[1:]

    def annotations(self, tier: str) -> list[Span]:
        """The annotations of a tier of any type, sorted, on the annotation timeline."""
        name = choose_tier(tier, self.tier_names, self.path)
        try:
            self._reader = self._reader or TierReader(self.root)
            return self._reader.read(name)
        except ValueError as error:
            raise StrokesError(
                f"The tier '{name}' in {self.path} is damaged ({error}): mend it in ELAN and save again."
            ) from error

    def aligned(self, tier: str) -> list[tuple[Element, Span]]:
        """Those of its annotations that have time slots, in order and with their elements."""
        self.annotations(tier)
        assert self._reader
        return sorted(self._reader.aligned[tier], key=lambda pair: pair[1])

    @property
    def videos(self) -> list[MediaLink]:
        """The linked videos, whether or not they can be found."""
        links = map(self._link, self.root.iterfind("HEADER/MEDIA_DESCRIPTOR"))
        return [link for link in links if link.is_video]

    @property
    def links(self) -> list[MediaLink]:
        """To all media, and to the secondary files."""
        secondary = self.root.iterfind("HEADER/LINKED_FILE_DESCRIPTOR")
        media = map(self._link, self.root.iterfind("HEADER/MEDIA_DESCRIPTOR"))
        return [*media, *(self._link(descriptor, "LINK_URL") for descriptor in secondary)]

    def link_video(self, video: Path, offset_ms: int = 0) -> None:
        mime_type = _MIME_TYPES.get(video.suffix.lower(), "video/*")
        self._add_link("MEDIA_DESCRIPTOR", "MEDIA_URL", video, mime_type, offset_ms)

    def link_secondary(self, file: Path, offset_ms: int = 0) -> None:
        self._add_link("LINKED_FILE_DESCRIPTOR", "LINK_URL", file, "unknown", offset_ms)

    def add_tier(self, tier: Tier) -> str:
        """Add an independent tier and return its name, which gets a number if it is taken."""
        name = unused_name(_as_xml(tier.name), self.tier_names)
        slots = {}
        element = etree.Element("TIER", LINGUISTIC_TYPE_REF=self._independent_type(), TIER_ID=name)
        slot_ids, annotation_ids = self.fresh_ids("ts"), self.fresh_ids("a")
        for span in tier.spans:
            annotation = etree.SubElement(etree.SubElement(element, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            annotation.set("ANNOTATION_ID", next(annotation_ids))
            for reference, time in (("TIME_SLOT_REF1", span.start), ("TIME_SLOT_REF2", span.end)):
                annotation.set(reference, slot := next(slot_ids))
                slots[slot] = time
            etree.SubElement(annotation, "ANNOTATION_VALUE").text = _as_xml(span.label)
        self._insert(element, after=("HEADER", "TIME_ORDER", "TIER"))
        self.add_slots(slots)
        return name

    def add_slots(self, times: Mapping[str, int]) -> None:
        """The last step of any change to annotations. Slots without a time go by their place in the order."""
        if self.root.find("TIME_ORDER") is None:
            self._insert(etree.Element("TIME_ORDER"), after=("HEADER",))
        order = self.root.findall("TIME_ORDER")[0]
        waiting = sorted(((time, name) for name, time in times.items()), reverse=True)
        for slot in [*order, None]:
            limit = (
                math.inf
                if slot is None
                else int(value)
                if (value := slot.get("TIME_VALUE", "")).isdecimal()
                else 0
            )
            while waiting and waiting[-1][0] < limit:
                time, name = waiting.pop()
                new = etree.Element("TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time))
                order.append(new) if slot is None else slot.addprevious(new)
        # ELAN numbers the user's next annotation from here.
        for last_used in self.root.iterfind("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']"):
            last_used.text = str(int(next(self.fresh_ids("a")).removeprefix("a")) - 1)
        self._reader = None

    def to_bytes(self, path: Path) -> bytes:
        """The document as it must be at `path`, from where its relative links differ."""
        tree = copy.deepcopy(self.root.getroottree())
        for descriptor in tree.getroot().iterfind("HEADER/MEDIA_DESCRIPTOR"):
            self._relink(descriptor, "MEDIA_URL", path.resolve().parent)
        for descriptor in tree.getroot().iterfind("HEADER/LINKED_FILE_DESCRIPTOR"):
            self._relink(descriptor, "LINK_URL", path.resolve().parent)
        etree.indent(tree, space="    ")
        return b'<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(tree, encoding="UTF-8") + b"\n"

    def write(self, path: Path) -> None:
        """Write atomically, replacing any file there: `files.check_writable` comes first."""
        write_atomically(path, self.to_bytes(path))

    def _add_link(self, tag: str, url: str, file: Path, mime_type: str, offset_ms: int) -> None:
        descriptor = etree.Element(tag, {url: _as_url(absolute_url(file.resolve())), "MIME_TYPE": mime_type})
        if offset_ms:
            descriptor.set("TIME_ORIGIN", str(offset_ms))
        header = self.root.findall("HEADER")[0]
        header.insert(sum(child.tag in ("MEDIA_DESCRIPTOR", tag) for child in header), descriptor)

    def _link(self, descriptor: Element, url: str = "MEDIA_URL") -> MediaLink:
        try:
            offset = milliseconds(descriptor.get("TIME_ORIGIN") or "0")
        except ValueError as error:
            raise StrokesError(
                f"A media offset in {self.path} is damaged ({error}): set it again in ELAN."
            ) from error
        urls = descriptor.get(url, ""), descriptor.get(f"RELATIVE_{url}", "")
        return MediaLink(self._folder, *urls, descriptor.get("MIME_TYPE", ""), offset)

    def _relink(self, descriptor: Element, url: str, folder: Path) -> None:
        link = self._link(descriptor, url)
        target = link.locate()
        if target:
            # Other descriptors name this file by its URL, as the source of a sound track or a curve.
            for other in descriptor.iterfind("../*"):
                for attribute in (url, "EXTRACTED_FROM", "ASSOCIATED_WITH"):
                    if other.get(attribute) == link.url and link.url.startswith("file:"):
                        other.set(attribute, _as_url(absolute_url(target)))
        elif link.relative_url.startswith(".") and folder != self._folder:
            target = self._folder / link.relative_url
        if target and (relative := relative_url(target, folder)):
            if NOT_XML.search(relative):
                raise StrokesError(
                    f"ELAN could not follow a link to {_as_url(relative)}, as a name in it is not UTF-8: "
                    "rename that folder or file."
                )
            descriptor.set(f"RELATIVE_{url}", relative)

    def _independent_type(self) -> str:
        types = {each.get("LINGUISTIC_TYPE_ID", ""): each for each in self.root.iterfind("LINGUISTIC_TYPE")}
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
        self._insert(element, after=("HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE"))
        return name

    def _insert(self, element: Element, *, after: tuple[str, ...]) -> None:
        [child for child in self.root if child.tag in after][-1].addnext(element)

    def fresh_ids(self, prefix: str) -> Iterator[str]:
        used = [
            str(value)
            for element in self.root.iter("*")
            for key, value in element.items()
            if str(key).endswith("_ID")
        ]
        used.append("a" + self.root.findtext("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']", "").strip())
        numbers = (re.fullmatch(prefix + "([0-9]{1,18})", identifier) for identifier in used)
        highest = max((int(number[1]) for number in numbers if number), default=0)
        return (f"{prefix}{number}" for number in count(highest + 1))


def is_document(name: str) -> bool:
    """macOS leaves a hidden `._` twin of each file on shared drives."""
    return name.lower().endswith(".eaf") and not name.startswith(".")


def _as_url(url: str) -> str:
    """What XML cannot hold is percent-encoded. ELAN then goes by the relative link."""
    return NOT_XML.sub(lambda found: quote(os.fsencode(found[0])), url)


def _as_xml(text: str) -> str:
    return NOT_XML.sub("", text)
