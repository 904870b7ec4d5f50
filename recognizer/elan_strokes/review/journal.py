"""The file that keeps a recording's reviews. Unlike the cache, it holds work that cannot be made again."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from elan_strokes.core.errors import StrokesError

VERSION = 1

Event = dict[str, Any]

_SAMPLED_BYTES = 1 << 20


class StaleError(StrokesError):
    """Somebody else has written to the review since it was read."""


def folder() -> Path:
    given = os.environ.get("ELAN_STROKES_REVIEWS")
    usual = platformdirs.user_data_path("elan-strokes-reviews", appauthor=False)
    return Path(given).expanduser() if given else usual


class Journal:
    """For each review, a list of events that only ever grows. An event is on disk when `append` returns."""

    def __init__(self, recording: Path) -> None:
        self.path = folder() / f"{_fingerprint(recording)}.sqlite"
        with self._explained():
            folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, isolation_level=None)
            if self._database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise StrokesError(
                    f"A later elan-strokes has reviewed {recording.name}: install that version here too."
                )
            self._database.executescript(
                f"""PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                PRAGMA user_version = {VERSION};
                CREATE TABLE IF NOT EXISTS events (
                    review INTEGER, number INTEGER, event TEXT, PRIMARY KEY (review, number));"""
            )

    def reviews(self) -> list[int]:
        """The one that was last worked on comes first."""
        with self._explained():
            rows = self._database.execute(
                "SELECT review FROM events GROUP BY review ORDER BY max(rowid) DESC"
            )
            return [review for (review,) in rows]

    def events(self, review: int) -> list[Event]:
        with self._explained():
            rows = self._database.execute(
                "SELECT event FROM events WHERE review = ? ORDER BY number", [review]
            )
            return [json.loads(event) for (event,) in rows]

    def begin(self, event: Event) -> int:
        """Start a review with this event, and give its number."""
        with self._explained():
            row = self._database.execute(
                "INSERT INTO events SELECT coalesce(max(review), 0) + 1, 0, ? FROM events",
                [json.dumps(event)],
            ).lastrowid
            return int(
                self._database.execute("SELECT review FROM events WHERE rowid = ?", [row]).fetchone()[0]
            )

    def append(self, review: int, number: int, event: Event) -> None:
        with self._explained():
            try:
                self._database.execute(
                    "INSERT INTO events VALUES (?, ?, ?)", [review, number, json.dumps(event)]
                )
            except sqlite3.IntegrityError:
                raise StaleError(
                    "This review is open in another window too: look again, and repeat that."
                ) from None

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            raise StrokesError(
                f"Cannot save the review in {self.path.parent} ({error}): make room on that disk, "
                "or set ELAN_STROKES_REVIEWS to a folder that you can write to."
            ) from error
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise StrokesError(
                f"The saved review {self.path} is damaged: restore it from a backup, or move it away."
            ) from error


def _fingerprint(recording: Path) -> str:
    """It goes by content, so that a recording can be moved or renamed in the middle of a review."""
    digest = hashlib.sha256()
    for path in sorted(recording.glob("*.json")) if recording.is_dir() else [recording]:
        size = path.stat().st_size
        digest.update(str(size).encode())
        with path.open("rb") as file:
            for place in (0, size // 2, max(0, size - _SAMPLED_BYTES)):
                file.seek(place)
                digest.update(file.read(_SAMPLED_BYTES))
    return digest.hexdigest()[:24]
