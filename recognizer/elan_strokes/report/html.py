"""Pages that are one file each, and that the browser allows to load nothing else."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from elan_strokes.core.files import write_atomically
from elan_strokes.core.timeline import clock
from elan_strokes.core.version import VERSION
from elan_strokes.page_parts.assets import joined, part
from elan_strokes.page_parts.clips import data_url

_PARTS = {"report": ("timeline.js", "clip_player.js"), "preview": ("rectangle_picker.js",)}


def write_page(kind: str, path: Path, **content: object) -> None:
    """Fill the template `kind`, with the script of that name and the common style."""
    environment = Environment(
        loader=PackageLoader("elan_strokes.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, jpeg=data_url, percent="{:.0%}".format, ratio="{:.2f}".format)
    style = part("parts.css") + _text("page.css")
    script = joined(*map(part, ("canvases.js", *_PARTS[kind])), _text("copy.js"), _text(f"{kind}.js"))
    policy = (
        f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = environment.get_template(f"{kind}.html.j2").render(
        content, style=style, script=script, policy=policy, version=VERSION
    )
    write_atomically(path, page.encode(errors="replace"))  # a file's name need not be valid Unicode


def _text(name: str) -> str:
    return (files("elan_strokes.report") / "templates" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
