"""A stand-in for ELAN: it starts a recognizer, obeys its lines and loads its files, quirks included."""

import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from elan_strokes.core.timeline import Span


def raw_tier(spans, line_end="\n"):
    """ELAN hides the tier's name and does not escape its labels."""
    records = [
        f'\t<span start="{s.start / 1e3:.3f}" end="{s.end / 1e3:.3f}"><v>{s.label}</v></span>' for s in spans
    ]
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<TIER columns="tier_1">', *records, "</TIER>", ""]
    return line_end.join(lines).encode()


def load_tiers(content):
    """The tiers that ELAN makes of an output, by their names."""
    tiers = {}
    for tier in ElementTree.fromstring(content).iter("TIER"):
        names = [word.removeprefix("#") for word in re.findall(r"[^ \t\r\n\f]+", tier.get("columns"))]
        tiers |= {name: [] for name in names}
        for span in tier:
            start, end = _loaded_time(span.get("start")), _loaded_time(span.get("end"))
            for name, value in zip(names, span, strict=False):
                if 0 <= start < end:
                    cut = [Span(s.start, min(s.end, start), s.label) for s in tiers[name] if s.start < start]
                    tiers[name] = [*cut, Span(start, end, (value.text or "").strip())]
    return tiers


def _loaded_time(text):
    return int(struct.unpack("f", struct.pack("f", float(text)))[0] * 1000) if "." in text else int(text)


@dataclass
class Run:
    process: subprocess.Popen
    output: Path | None
    started: int
    lines: list = field(default_factory=list)
    shares: list = field(default_factory=list)
    bar: str = ""
    outcome: str | None = None
    unread: bytes = b""

    @property
    def report(self):
        return "\n".join(self.lines)

    @property
    def tiers(self):
        """What ELAN offers to load, which it does after a failure too."""
        fresh = self.output.is_file() and self.output.stat().st_mtime >= self.started
        return load_tiers(self.output.read_bytes()) if fresh else None

    def read_line(self):
        raw = self.process.stdout.readline()
        if not raw:
            self.outcome = "unexpected end"
        for line in raw.splitlines():
            self._obey(line.decode("ascii"))

    def read_until(self, text, times=1):
        while sum(text in line for line in self.lines) < times:
            assert not self.outcome, self.report
            self.read_line()

    def finish(self):
        while not self.outcome:
            self.read_line()
        with self.process:
            self.unread = self.process.stdout.read()
        return self

    def _obey(self, line):
        self.lines.append(line)
        if line in ("RESULT: DONE.", "0"):
            self.outcome = "done"
        elif line in ("RESULT: FAILED.", "\x04"):
            self.outcome = "failed"
        elif line.startswith(("PROGRESS:", "INFO: PROGRESS:")):
            share, _, self.bar = line.partition(":")[2].strip().partition(" ")
            self.shares.append(float(share))
            if float(share) >= 0.995:
                self.outcome = "ended early"


class Host:
    def __init__(self, extensions, command=None, entry="elan-strokes"):
        (descriptor,) = extensions.glob(f"*/{entry}.cmdi")
        self.entry = entry
        self.folder = descriptor.parent
        self.environment = {"PATH": "", "HOME": str(self.folder.parents[1]), "LC_ALL": "C"}
        elements = list(ElementTree.parse(descriptor).find(".//{*}RECOGNIZER"))
        system = {"win32": "runWin", "darwin": "runMac"}.get(sys.platform, "runLinux")
        self.command = command or elements[0].get(system).split()
        self.parameters = {e.text.strip(): e for e in elements if e.get("level")}

    def request(self, **values):
        assert values.keys() <= self.parameters.keys()
        lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<PARAM>"]
        sent = {name: values.get(name, e.get("default", "")) for name, e in self.parameters.items()}
        for name, value in {"InvocationContext": f"{self.entry} 2027-01-01 05:26:37+0000", **sent}.items():
            text = escape(str(value), {"'": "&apos;", '"': "&quot;"})
            lines.append(f'<param name="{name}">{text}</param>')
        return os.linesep.join([*lines, "</PARAM>", ""])

    def press_start(self, video, *, encoding="utf-8", **values):
        for name, value in values.items():
            if isinstance(value, list):
                values[name] = _new_file(self.folder.parents[1], name)
                values[name].write_bytes(raw_tier(value, os.linesep))
        if "output_tier" not in values:
            values["output_tier"] = _new_file(video.parent, f"{video.stem}_output_tier")
        request = self.request(video=video.as_posix(), **values).encode(encoding, "replace")
        return self.send(request, values["output_tier"])

    def run(self, video, **values):
        return self.press_start(video, **values).finish()

    def send(self, request, output=None):
        """With None for the request, the recognizer is left waiting for it."""
        bare = self.environment | {
            name: os.environ[name] for name in ("ELAN_STROKES_CACHE", "ELAN_STROKES_REVIEWS")
        }
        started = int(time.time())
        process = subprocess.Popen(
            self.command,
            cwd=self.folder,
            env={**os.environ, **bare} if sys.platform == "win32" else bare,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if request is not None:
            process.stdin.write(request)
            process.stdin.close()
        return Run(process, output, started)


def _new_file(folder, prefix):
    descriptor, name = tempfile.mkstemp(".xml", prefix, folder)
    os.close(descriptor)
    return Path(name)
