"""A review from start to finish: its tiers, and what happens to them. All of it runs on the server's loop."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress
from elan_strokes.core.timeline import Span, total
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.summary import counted
from elan_strokes.review.history import History
from elan_strokes.review.journal import Journal
from elan_strokes.review.lessons import Lesson
from elan_strokes.review.opening import Opening, added_sheet, open_reviews
from elan_strokes.review.sheets import Sheet
from elan_strokes.review.teaching import Teacher

_POLL_SECONDS = 0.5
_FEW_CARDS = 5
_AHEAD_MS = 60_000


class Session:
    def __init__(self, inputs: Inputs, method: Method, document: str, progress: Progress) -> None:
        self.inputs, self._method, self._document, self._progress = inputs, method, document, progress
        self.teacher = Teacher(inputs, method)
        self.opening = Opening()
        self.version = 0
        """Grows with everything that the page should hear of."""
        self.starting = (0.0, "Reading the video")
        self.ending: tuple[str, str] | None = None
        """A heading and a sentence, once the review is over."""
        self._news = asyncio.Event()
        self._learning = asyncio.Lock()

    @property
    def sheets(self) -> list[Sheet]:
        return self.opening.sheets

    def sheet(self, review: int) -> Sheet:
        for sheet in self.sheets:
            if sheet.history.review == review:
                return sheet
        raise StrokesError("That tier is not open: reload the page.")

    def announce(self) -> None:
        self.version += 1
        self._news.set()
        self._news = asyncio.Event()
        if self.sheets:
            self._progress(*self._count())

    async def wait_for_news(self, after: int, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.version <= after:
                    await self._news.wait()

    async def run(self, journal: Journal) -> None:
        """Open the tiers, and keep their lessons fresh until the review ends."""
        await self._open(journal)
        while not self.ending:
            seen = self.version
            async with self._learning:
                if await self.teacher.catch_up(urgent=any(len(s.cards) < _FEW_CARDS for s in self.sheets)):
                    for sheet in self.sheets:
                        sheet.is_learnt = False
                for sheet in [each for each in self.sheets if not each.is_learnt]:
                    sheet.take(await self.teacher.learn(sheet.question(), self.lessons_beside(sheet)))
                    self.announce()
            await self.wait_for_news(seen, _POLL_SECONDS)

    def lessons_beside(self, sheet: Sheet) -> list[Lesson]:
        return [other.lesson for other in self.sheets if other is not sheet]

    async def reopen(self, review: int) -> Sheet:
        """An open tier, or one of the earlier reviews."""
        async with self._learning:
            for history in [each for each in self.opening.earlier if each.review == review]:
                sheet = added_sheet(history, self._method)
                sheet.take(await self.teacher.learn(sheet.question(), self.lessons_beside(sheet)))
                self.opening.earlier.remove(history)
                self.sheets.append(sheet)
        return self.sheet(review)

    async def set_up(self, sheet: Sheet, settings: Mapping[str, str], person: int, *, anew: bool) -> Sheet:
        """Follow this person with these settings, on this tier or on a new one. What fails is not kept."""
        choices: dict[str, Any] = {"settings": dict(settings), "place": sheet.lesson.place_of(person)}
        async with self._learning:
            question = sheet.question(choices)
            if settings.get("person_box", "") not in (
                "",
                sheet.lesson.method.settings.as_text().get("person_box"),
            ):
                choices["place"] = None  # the box says who it is
                question = replace(question, place=None)
            await self.teacher.use_skin(question.method.settings.skin_roi)
            lesson = await self.teacher.learn(question, self.lessons_beside(sheet))
            if anew:
                choices["beside"] = sheet.history.choices.get("beside", sheet.history.review)
                history = History.begin(self._journal, lesson.recording.offset.milliseconds, None)
                sheet = added_sheet(history, self._method)
                lesson = await self.teacher.learn(sheet.question(choices), self.lessons_beside(sheet))
            sheet.choose(choices, lesson)
            if anew:
                self.sheets.append(sheet)
            for other in self.sheets:
                other.is_learnt &= other is sheet
        return sheet

    async def _open(self, journal: Journal) -> None:
        self._journal, loop = journal, asyncio.get_running_loop()

        def tell(share: float, step: str) -> None:
            self.starting = share, step
            self._progress(0, f"{step}: {share:.0%}")
            loop.call_soon_threadsafe(self.announce)

        await self.teacher.wait_for_opening(tell)
        opening = open_reviews(journal, self.inputs, self._method, self.teacher.recording, self._document)
        await self.teacher.use_skin(opening.sheets[0].question().method.settings.skin_roi)
        for last in opening.sheets[0].history.decisions[-1:]:
            assert last.card
            self.teacher.prefer(Span(last.card.start, last.card.end + _AHEAD_MS))
        lessons: list[Lesson] = []
        for sheet in sorted(opening.sheets, key=lambda each: -len(each.history.work.entries)):
            sheet.take(await self.teacher.learn(sheet.question(), lessons))
            lessons.append(sheet.lesson)
        self.opening = opening
        self.announce()

    def _count(self) -> tuple[float, str]:
        left = [card.span.duration for sheet in self.sheets for card in sheet.cards]
        done = sum(total(sheet.history.work.reviewed) for sheet in self.sheets)
        strokes = sum(
            sheet.lesson.is_stroke(span) for sheet in self.sheets for span in sheet.history.work.spans
        )
        share = self.teacher.share * done / max(1, done + sum(left))
        return share, f"In your browser: {counted(strokes, 'stroke')}, {counted(len(left), 'clip')} left"
