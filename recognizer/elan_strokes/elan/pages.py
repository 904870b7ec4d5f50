"""ELAN's help page and the reference, made from the settings.

Run `python -m elan_strokes.elan.pages` in the project's folder to renew cmdi/ and docs/settings.md.
"""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from elan_strokes.core.settings import DECLARATIONS, Settings
from elan_strokes.elan.descriptor import HELP_PAGE, descriptors
from elan_strokes.elan.panels import FILES, PLAIN, REVIEW


def help_page(defaults: Settings) -> str:
    return _render("help.html.j2", defaults)


def project_files() -> dict[str, str]:
    """The generated files that the project keeps, by their paths in it."""
    return {
        **{f"cmdi/{name}": text for name, text in descriptors(Settings()).items()},
        f"cmdi/{HELP_PAGE}": help_page(Settings()),
        "docs/settings.md": _render("settings.md.j2", Settings()),
    }


def _render(template: str, defaults: Settings) -> str:
    environment = Environment(
        loader=PackageLoader("elan_strokes.elan", "."),
        autoescape=".html" in template,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(
        name=PLAIN.name, review=REVIEW, files=FILES, settings=DECLARATIONS, defaults=defaults.as_text()
    )


if __name__ == "__main__":
    for name, text in project_files().items():
        Path(name).write_text(text, encoding="utf-8", newline="\n")
