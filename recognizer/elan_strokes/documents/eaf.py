"""ELAN documents. They are edited in place as XML, so that whatever we do not know of is kept."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from lxml import etree
from lxml.etree import _Element as Element

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import write_atomically
from elan_strokes.core.timeline import Span, Tier, unused_name
from elan_strokes.documents.eaf_elements import insert_slots, insert_tier, record_last_id
from elan_strokes.documents.eaf_links import HeaderLinks
from elan_strokes.documents.eaf_times import TierReader
from elan_strokes.documents.media import MediaLink
from elan_strokes.documents.names import choose_tier
from elan_strokes.documents.reading import read_bytes
from elan_strokes.documents.xml_text import NOT_XML

_EMPTY = """<ANNOTATION_DOCUMENT AUTHOR="" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds"><PROPERTY NAME="lastUsedAnnotationId">0</PROPERTY></HEADER>
<TIME_ORDER/></ANNOTATION_DOCUMENT>"""
_HEADER_BYTES = 32_768


class Document:
    """An EAF file in memory. Get one from `read` or `new`."""

    def __init__(self, root: Element, path: Path) -> None:
        self.path = path
        self.root = root
        self._links = HeaderLinks(root, path, path.resolve().parent)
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
        return [link for link in self._links.media() if link.is_video]

    @property
    def links(self) -> list[MediaLink]:
        """To all media, and to the secondary files."""
        return [*self._links.media(), *self._links.secondary()]

    def link_video(self, video: Path, offset_ms: int = 0) -> None:
        self._links.add_video(video, offset_ms)

    def link_secondary(self, file: Path, offset_ms: int = 0) -> None:
        self._links.add_secondary(file, offset_ms)

    def add_tier(self, tier: Tier) -> str:
        """Add an independent tier and return its name, which gets a number if it is taken."""
        name = unused_name(NOT_XML.sub("", tier.name), self.tier_names)
        self.add_slots(insert_tier(self.root, name, tier.spans))
        return name

    def add_slots(self, times: Mapping[str, int]) -> None:
        """The last step of any change to annotations."""
        insert_slots(self.root, times)
        record_last_id(self.root)
        self._reader = None

    def to_bytes(self, path: Path) -> bytes:
        """The document as it must be at `path`, from where its relative links differ."""
        tree = copy.deepcopy(self.root.getroottree())
        replace(self._links, root=tree.getroot()).move_to(path.resolve().parent)
        etree.indent(tree, space="    ")
        return b'<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(tree, encoding="UTF-8") + b"\n"

    def write(self, path: Path) -> None:
        """Write atomically, replacing any file there: `files.check_writable` comes first."""
        write_atomically(path, self.to_bytes(path))


def is_document(name: str) -> bool:
    """macOS leaves a hidden `._` twin of each file on shared drives."""
    return name.lower().endswith(".eaf") and not name.startswith(".")
