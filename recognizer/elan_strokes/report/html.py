"""Pages that are one file each, and that the browser allows to load nothing else."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

import cv2
from jinja2 import Environment, PackageLoader, StrictUndefined

from elan_strokes.core.files import write_atomically
from elan_strokes.core.timeline import clock
from elan_strokes.core.version import VERSION
from elan_strokes.report.drawing import COLOURS
from elan_strokes.video.pictures import Pixels


def write_page(name: str, path: Path, **content: object) -> None:
    """Fill the template `name`, with the script of that name and the common style."""
    environment = Environment(
        loader=PackageLoader("elan_strokes.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, jpeg=_jpeg, percent="{:.0%}".format, ratio="{:.2f}".format)
    colours = "".join(f"--{what}:#{bytes(colour).hex()};" for what, colour in COLOURS.items())
    style, script = f":root{{{colours}}}\n{_text('page.css')}", _text("copy.js") + _text(f"{name}.js")
    policy = (
        f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = environment.get_template(f"{name}.html.j2").render(
        content, style=style, script=script, policy=policy, version=VERSION
    )
    write_atomically(path, page.encode(errors="replace"))  # a file's name need not be valid Unicode


def _text(name: str) -> str:
    return (files("elan_strokes.report") / "templates" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _jpeg(picture: Pixels) -> str:
    _, data = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])
    return f"data:image/jpeg;base64,{base64.b64encode(data.tobytes()).decode()}"
