"""The lines that ELAN reads from us."""

import os
import time
import unicodedata
from collections.abc import Iterable
from pathlib import Path

DONE = "RESULT: DONE."
FAILED = "RESULT: FAILED."

_FULLEST = 0.99  # At 1, ELAN takes the run for finished and loads whatever is in the file.
_SHORTEST_PAUSE = 0.2  # Every line also lands in ELAN's report, which should stay readable.
_FIRST_REPEAT, _LONGEST_PAUSE = 1.0, 60.0  # A review can stand still for hours.
_BAR_WIDTH = 56  # ELAN centres the text, so a longer one loses its start as well as its end.
_SEE_REPORT = "... (see Report)"
_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u00d7", "''\"\"--x")


class Channel:
    """The only writer to ELAN's pipe. Once ELAN has hung up, `closed` is set and lines are dropped."""

    def __init__(self, descriptor: int) -> None:
        self.closed = False
        self._descriptor = descriptor
        self._share = 0.0
        self._step = ""
        self._shown = ""
        self._shown_at = -_LONGEST_PAUSE
        self._repeat = _FIRST_REPEAT

    @classmethod
    def take_over_stdout(cls) -> "Channel":
        """Keep the pipe to ourselves: what libraries and child processes print goes nowhere."""
        channel = cls(os.dup(1))
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        # Python's own start-up may have left half a line.
        channel._write("")
        return channel

    def progress(self, share: float, step: str) -> None:
        if share > self._share:
            self._share = min(share, _FULLEST)
        self._step = step
        self.keep_alive()

    def keep_alive(self) -> None:
        """Move the bar if there is news, and repeat it ever more rarely if there is none."""
        is_news = self._bar() != self._shown
        if time.monotonic() - self._shown_at >= (_SHORTEST_PAUSE if is_news else self._repeat):
            self._repeat = _FIRST_REPEAT if is_news else min(2 * self._repeat, _LONGEST_PAUSE)
            self.show(self._step)

    def show(self, step: str) -> None:
        """Put the text on the bar now."""
        self._step = step
        self._shown, self._shown_at = self._bar(), time.monotonic()
        self._write(self._shown)

    def note(self, text: str) -> None:
        # Not "INFO: ", after which ELAN would still obey a "PROGRESS:" in the user's text.
        self._write(f"- {_plain(text)}")

    def warn(self, text: str) -> None:
        self._write(f"WARNING: {_plain(text)}")

    def succeed(self) -> None:
        self._write(DONE)
        self.closed = True

    def fail(self, reason: str, paths: Iterable[Path] = ()) -> None:
        """ELAN's error dialog gives no reason, but the bar keeps its last text behind it."""
        self._write(f"ERROR: {_plain(reason)}")
        # A file's folder alone could fill the bar.
        for path in paths:
            reason = reason.replace(str(path), path.name)
        reason = _plain(reason)
        if len(reason) > _BAR_WIDTH:
            reason = reason[: _BAR_WIDTH - len(_SEE_REPORT)].rstrip() + _SEE_REPORT
        self.show(reason)
        self._write(FAILED)
        self.closed = True

    def _bar(self) -> str:
        return f"PROGRESS: {self._share:.3f} {_plain(self._step)}"

    def _write(self, line: str) -> None:
        rest = f"{line}\n".encode("ascii")
        try:
            while rest and not self.closed:
                rest = rest[os.write(self._descriptor, rest) :]
        except OSError:
            self.closed = True


def _plain(text: str) -> str:
    """One line of ASCII, since ELAN decodes in the system's code page. Latin letters lose their accents."""
    letters = []
    for letter in unicodedata.normalize("NFC", text).translate(_PUNCTUATION):
        bare = "".join(c for c in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(c))
        letters.append(" " if unicodedata.category(letter) == "Cc" else bare if bare.isascii() else letter)
    return " ".join("".join(letters).split()).encode("ascii", "backslashreplace").decode()
