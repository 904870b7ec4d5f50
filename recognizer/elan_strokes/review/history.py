"""One tier's events in the journal, and the work that they add up to.

The journal counts time in the video file, so decisions stay on their frames if the media offset changes.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from elan_strokes.annotations.marks import Proposal
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Span
from elan_strokes.review.decisions import Change, DecidedSpan, Work
from elan_strokes.review.journal import Event, Journal, StaleError


class History:
    def __init__(self, journal: Journal, review: int, offset_ms: int) -> None:
        self.review, self._journal, self._offset = review, journal, offset_ms
        self._read()

    @classmethod
    def begin(cls, journal: Journal, offset_ms: int, source: str | None) -> "History":
        """`source` tells where its tier comes from. It is None for one that was begun on the page."""
        return cls(journal, journal.begin({"kind": "begun", "source": source}), offset_ms)

    @property
    def revision(self) -> int:
        return len(self._touched)

    @property
    def decisions(self) -> list[Change]:
        return [change for change in self.changes if change.card]

    def is_touched(self, span: Span, revision: int) -> bool:
        """Whether anything was decided or undone in this time since that revision."""
        return any(touched and touched.overlap(span) for touched in self._touched[revision:])

    def decide(self, change: Change) -> None:
        self._write({"kind": "decided", "change": self._stored(change)})

    def take_in(self, change: Change, tier: Iterable[Span], apexes: Iterable[int]) -> None:
        """Note the tier as ELAN has it, and what that changes here."""
        self._write({"kind": "received", "change": self._stored(change), **self._snapshot(tier, apexes)})

    def note_handed(self) -> None:
        self._write({"kind": "handed", **self._snapshot(self.work.spans, self.work.apexes)})

    def choose(self, choices: Mapping[str, Any]) -> None:
        if any(self.choices.get(name) != value for name, value in choices.items()):
            self._write({"kind": "chosen", "choices": dict(choices)})

    def undo(self) -> Change:
        if not self.decisions:
            raise StrokesError("There is no decision left to undo.")
        self._write({"kind": "undone"})
        return self.undone[-1]

    def redo(self) -> Change:
        if not self.undone:
            raise StrokesError("There is nothing to redo.")
        self._write({"kind": "redone"})
        return self.changes[-1]

    def _read(self) -> None:
        self.source: str | None = None
        self.changes: list[Change] = []
        self.undone: list[Change] = []
        self.choices: dict[str, Any] = {}
        self.received: list[frozenset[Span]] = []
        self.handed: list[frozenset[Span]] = []
        self.known_apexes: set[int] = set()
        """Those that were received or handed."""
        self.is_handed = False
        """Whether the work was handed over as it now stands."""
        self._touched: list[Span | None] = []
        for event in self._journal.events(self.review):
            self._apply(event)
        self.work = Work.of(self.changes)

    def _write(self, event: Event) -> None:
        try:
            self._journal.append(self.review, self.revision, event)
        except StaleError:
            self._read()
            raise
        self._apply(event)
        self.work = Work.of(self.changes)

    def _apply(self, event: Event) -> None:
        touched = None
        match event["kind"]:
            case "begun":
                self.source = event["source"]
            case "chosen":
                self.choices |= event["choices"]
            case "handed":
                self.handed.append(frozenset(map(self._span, event["tier"])))
                self.is_handed = True
            case "received":
                self.received.append(frozenset(map(self._span, event["tier"])))
                self.changes.append(self._change(event["change"]))
            case "decided":
                self.changes.append(self._change(event["change"]))
                self.undone, touched = [], self.changes[-1].card
            case "undone":
                last = max(index for index, change in enumerate(self.changes) if change.card)
                self.undone.append(self.changes.pop(last))
                touched = self.undone[-1].card
            case "redone":
                self.changes.append(self.undone.pop())
                touched = self.changes[-1].card
        self.known_apexes.update(time - self._offset for time in event.get("apexes", ()))
        self.is_handed &= not touched
        self._touched.append(touched)

    def _snapshot(self, tier: Iterable[Span], apexes: Iterable[int]) -> Event:
        return {"tier": self._rows(tier), "apexes": [time + self._offset for time in apexes]}

    def _rows(self, spans: Iterable[Span]) -> list[list[Any]]:
        return [[span.start + self._offset, span.end + self._offset, span.label] for span in spans]

    def _span(self, row: list[Any]) -> Span:
        return Span(row[0] - self._offset, row[1] - self._offset, row[2])

    def _stored(self, change: Change) -> Event:
        def entries(given: Iterable[DecidedSpan]) -> list[list[Any]]:
            return [
                [
                    *self._rows([each.span])[0],
                    each.made,
                    None if each.apex is None else each.apex + self._offset,
                ]
                for each in given
            ]

        return {
            **{name: entries(getattr(change, name)) for name in ("removed", "added", "displaced")},
            **{name: self._rows(getattr(change, name)) for name in ("reviewed", "rejected")},
            "card": change.card and self._rows([change.card])[0],
            "offered": [[*self._rows([span])[0], confidence] for span, confidence in change.offered],
        }

    def _change(self, stored: Event) -> Change:
        removed, added, displaced = (
            tuple(
                DecidedSpan(self._span(row), row[3], None if row[4] is None else row[4] - self._offset)
                for row in stored[name]
            )
            for name in ("removed", "added", "displaced")
        )
        reviewed, rejected = (tuple(map(self._span, stored[name])) for name in ("reviewed", "rejected"))
        offered = tuple(Proposal(self._span(row), row[3]) for row in stored["offered"])
        card = stored["card"] and self._span(stored["card"])
        return Change(removed, added, reviewed, rejected, displaced, card, offered)
