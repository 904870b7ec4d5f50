"""The links in a document's header: reading them, adding one, and keeping them right in a copy."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from lxml import etree
from lxml.etree import _Element as Element

from elan_strokes.core.errors import StrokesError
from elan_strokes.documents.eaf_times import milliseconds
from elan_strokes.documents.media import MediaLink, absolute_url, relative_url
from elan_strokes.documents.xml_text import NOT_XML

_MEDIA, _SECONDARY = "MEDIA_DESCRIPTOR", "LINKED_FILE_DESCRIPTOR"
_URL_ATTRIBUTES = {_MEDIA: "MEDIA_URL", _SECONDARY: "LINK_URL"}
_MIME_TYPES = {".mp4": "video/mp4", ".mpg": "video/mpeg", ".mpeg": "video/mpeg", ".mov": "video/quicktime"}


@dataclass(frozen=True)
class HeaderLinks:
    root: Element
    path: Path
    """The document's, as messages name it."""
    folder: Path
    """Where its relative links start."""

    def media(self) -> list[MediaLink]:
        return [self._link(descriptor) for descriptor in self.root.iterfind(f"HEADER/{_MEDIA}")]

    def secondary(self) -> list[MediaLink]:
        return [self._link(descriptor) for descriptor in self.root.iterfind(f"HEADER/{_SECONDARY}")]

    def add_video(self, video: Path, offset_ms: int) -> None:
        self._add(_MEDIA, video, _MIME_TYPES.get(video.suffix.lower(), "video/*"), offset_ms)

    def add_secondary(self, file: Path, offset_ms: int) -> None:
        self._add(_SECONDARY, file, "unknown", offset_ms)

    def move_to(self, folder: Path) -> None:
        """Rewrite the links so that they work from that folder."""
        for tag in (_MEDIA, _SECONDARY):
            for descriptor in self.root.iterfind(f"HEADER/{tag}"):
                self._relink(descriptor, folder)

    def _add(self, tag: str, file: Path, mime_type: str, offset_ms: int) -> None:
        url = _URL_ATTRIBUTES[tag]
        descriptor = etree.Element(tag, {url: _as_url(absolute_url(file.resolve())), "MIME_TYPE": mime_type})
        if offset_ms:
            descriptor.set("TIME_ORIGIN", str(offset_ms))
        header = self.root.findall("HEADER")[0]
        header.insert(sum(child.tag in (_MEDIA, tag) for child in header), descriptor)

    def _link(self, descriptor: Element) -> MediaLink:
        try:
            offset = milliseconds(descriptor.get("TIME_ORIGIN") or "0")
        except ValueError as error:
            raise StrokesError(
                f"A media offset in {self.path} is damaged ({error}): set it again in ELAN."
            ) from error
        url = _URL_ATTRIBUTES[descriptor.tag]
        urls = descriptor.get(url, ""), descriptor.get(f"RELATIVE_{url}", "")
        return MediaLink(self.folder, *urls, descriptor.get("MIME_TYPE", ""), offset)

    def _relink(self, descriptor: Element, folder: Path) -> None:
        link, url = self._link(descriptor), _URL_ATTRIBUTES[descriptor.tag]
        target = link.locate()
        if target:
            # Other descriptors name this file by its URL, as the source of a sound track or a curve.
            for other in descriptor.iterfind("../*"):
                for attribute in (url, "EXTRACTED_FROM", "ASSOCIATED_WITH"):
                    if other.get(attribute) == link.url and link.url.startswith("file:"):
                        other.set(attribute, _as_url(absolute_url(target)))
        elif link.relative_url.startswith(".") and folder != self.folder:
            target = self.folder / link.relative_url
        if target and (relative := relative_url(target, folder)):
            if NOT_XML.search(relative):
                raise StrokesError(
                    f"ELAN could not follow a link to {_as_url(relative)}, as a name in it is not UTF-8: "
                    "rename that folder or file."
                )
            descriptor.set(f"RELATIVE_{url}", relative)


def _as_url(url: str) -> str:
    """What XML cannot hold is percent-encoded. ELAN then goes by the relative link."""
    return NOT_XML.sub(lambda found: quote(os.fsencode(found[0])), url)
