"""The CMDI descriptors, from which ELAN builds a panel for each entry in its Recognizers tab."""

from html import escape
from xml.etree import ElementTree

from elan_strokes.core.settings import DECLARATIONS, Settings
from elan_strokes.elan.panels import FILES, PANELS, PLAIN, SLIDERS, Panel

DESCRIPTOR = f"{PLAIN.id}.cmdi"
HELP_PAGE = "help.html"
POSIX_LAUNCHER = "run.sh"
WINDOWS_LAUNCHER = "run.bat"

# ELAN splits these at spaces and runs them in the descriptor's folder. /d skips cmd's start-up commands.
POSIX_COMMAND = f"/bin/sh {POSIX_LAUNCHER}"
WINDOWS_COMMAND = rf"cmd /d /c .\{WINDOWS_LAUNCHER}"


def descriptors(defaults: Settings) -> dict[str, str]:
    """By their files' names."""
    return {f"{panel.id}.cmdi": descriptor(defaults, panel) for panel in PANELS}


def descriptor(defaults: Settings, panel: Panel = PLAIN) -> str:
    root = ElementTree.Element("CMD", xmlns="http://www.clarin.eu/cmd/", CMDVersion="1.1")
    recognizer = ElementTree.SubElement(ElementTree.SubElement(root, "Components"), "RECOGNIZER")

    def add(tag: str, text: str, **attributes: str) -> None:
        ElementTree.SubElement(recognizer, tag, attributes).text = text

    commands = {"runWin": WINDOWS_COMMAND, "runMac": POSIX_COMMAND, "runLinux": POSIX_COMMAND}
    add("recognizer", panel.id, recognizerType="local", info=panel.name, **commands)
    add("documentation", HELP_PAGE)
    for name in (name for name in FILES if name not in panel.without):
        file = panel.files.get(name, FILES[name])
        optional = "false" if file.required else "true"
        add(file.direction, name, type=file.content, optional=optional, **_shown(file.label, file.advanced))
    for name, default in defaults.as_text().items():
        if name in panel.without:
            continue
        declaration = DECLARATIONS[name]
        shown = _shown(declaration.label, advanced=True)
        if name in SLIDERS:
            # The slider shows as many decimals as its limits have.
            low, high = (f"{limit:.2f}" for limit in declaration.limits)
            add("numparam", name, min=low, max=high, default=default, **shown)
        elif declaration.kind == "choice":
            add("textparam", name, convoc=" ".join(declaration.choices), default=default, **shown)
        else:
            add("textparam", name, default=default, **shown)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _shown(label: str, advanced: bool) -> dict[str, str]:
    """ELAN puts the label into HTML as it is."""
    return {"info": escape(label, quote=False), "level": "advanced" if advanced else "basic"}
