"""What ELAN remembers for its user."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lxml import etree


def remembered(key: str) -> Iterator[str]:
    """The texts under a key of ELAN's preferences, which macOS keeps in a folder of its own."""
    for folder in (".elan_data", "Library/Preferences/ELAN"):
        with suppress(OSError, etree.XMLSyntaxError):
            content = (Path.home() / folder / "elan.pfsx").read_bytes()
            root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
            yield from (entry.text.strip() for entry in root.findall(f"*[@key='{key}']/String") if entry.text)
