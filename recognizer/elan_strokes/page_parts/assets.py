"""The parts' style and scripts, for a page that is one file."""

import re
from importlib.resources import files

_MODULE_WORDS = re.compile(r"^(import .*;\n|export )", re.MULTILINE)


def part(name: str) -> str:
    """The text of one of this package's files, such as `parts.css`."""
    return (files("elan_strokes.page_parts") / name).read_text(encoding="utf-8")


def joined(*modules: str) -> str:
    """One script from the texts of modules, each after those that it imports.

    An import must fit on one line, and no two modules may declare the same name.
    """
    return "\n".join(_MODULE_WORDS.sub("", module) for module in modules)
