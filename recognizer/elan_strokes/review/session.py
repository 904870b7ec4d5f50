"""A review from start to finish: its tiers, and what happens to them. All of it runs on the server's loop."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress
from elan_strokes.core.timeline import Span, total
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.summary import counted
from elan_strokes.review.background import Background
from elan_strokes.review.fits import Fit
from elan_strokes.review.history import History
from elan_strokes.review.journal import Journal
from elan_strokes.review.opening import Opening, added_tier, open_reviews
from elan_strokes.review.tier_review import TierReview

_POLL_SECONDS = 0.5
_FEW_CARDS = 5
_AHEAD_MS = 60_000


class Session:
    def __init__(self, inputs: Inputs, method: Method, document: str, progress: Progress) -> None:
        self.inputs, self._method, self._document, self._progress = inputs, method, document, progress
        self.background = Background(inputs, method)
        self.opening = Opening()
        self.version = 0
        """Grows with everything that the page should hear of."""
        self.starting = (0.0, "Reading the video")
        self.ending: tuple[str, str] | None = None
        """A heading and a sentence, once the review is over."""
        self._news = asyncio.Event()
        self._learning = asyncio.Lock()

    @property
    def tiers(self) -> list[TierReview]:
        return self.opening.tiers

    def tier(self, review: int) -> TierReview:
        for tier in self.tiers:
            if tier.history.review == review:
                return tier
        raise StrokesError("That tier is not open: reload the page.")

    def announce(self) -> None:
        self.version += 1
        self._news.set()
        self._news = asyncio.Event()
        if self.tiers:
            self._progress(*self._count())

    async def wait_for_news(self, after: int, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.version <= after:
                    await self._news.wait()

    async def run(self, journal: Journal) -> None:
        """Open the tiers, and keep their fits fresh until the review ends."""
        await self._open(journal)
        while not self.ending:
            seen = self.version
            async with self._learning:
                if await self.background.catch_up(urgent=any(len(s.cards) < _FEW_CARDS for s in self.tiers)):
                    for tier in self.tiers:
                        tier.is_learnt = False
                for tier in [each for each in self.tiers if not each.is_learnt]:
                    tier.take(await self.background.learn(tier.training(), self.fits_beside(tier)))
                    self.announce()
            await self.wait_for_news(seen, _POLL_SECONDS)

    def fits_beside(self, tier: TierReview) -> list[Fit]:
        return [other.fit for other in self.tiers if other is not tier]

    async def reopen(self, review: int) -> TierReview:
        """An open tier, or one of the earlier reviews."""
        async with self._learning:
            for history in [each for each in self.opening.earlier if each.review == review]:
                tier = added_tier(history, self._method)
                tier.take(await self.background.learn(tier.training(), self.fits_beside(tier)))
                self.opening.earlier.remove(history)
                self.tiers.append(tier)
        return self.tier(review)

    async def set_up(
        self, tier: TierReview, settings: Mapping[str, str], person: int, *, anew: bool
    ) -> TierReview:
        """Follow this person with these settings, on this tier or on a new one. What fails is not kept."""
        choices: dict[str, Any] = {"settings": tier.departures(settings), "place": tier.fit.place_of(person)}
        async with self._learning:
            training = tier.training(choices)
            await self.background.use_skin(training.method.settings.skin_roi)
            fit = await self.background.learn(training, self.fits_beside(tier))
            if anew:
                choices["beside"] = tier.history.choices.get("beside", tier.history.review)
                history = History.begin(self._journal, fit.recording.offset.milliseconds, None)
                tier = added_tier(history, self._method)
                choices["settings"] = tier.departures(settings)
                fit = await self.background.learn(tier.training(choices), self.fits_beside(tier))
            tier.choose(choices, fit)
            if anew:
                self.tiers.append(tier)
            for other in self.tiers:
                other.is_learnt &= other is tier
        return tier

    async def _open(self, journal: Journal) -> None:
        self._journal, loop = journal, asyncio.get_running_loop()

        def tell(share: float, step: str) -> None:
            self.starting = share, step
            self._progress(0, f"{step}: {share:.0%}")
            loop.call_soon_threadsafe(self.announce)

        await self.background.wait_for_opening(tell)
        opening = open_reviews(journal, self.inputs, self._method, self.background.recording, self._document)
        await self.background.use_skin(opening.tiers[0].training().method.settings.skin_roi)
        for last in opening.tiers[0].history.decisions[-1:]:
            assert last.card
            self.background.prefer(Span(last.card.start, last.card.end + _AHEAD_MS))
        fits: list[Fit] = []
        for tier in sorted(opening.tiers, key=lambda each: -len(each.history.work.entries)):
            tier.take(await self.background.learn(tier.training(), fits))
            fits.append(tier.fit)
        self.opening = opening
        self.announce()

    def _count(self) -> tuple[float, str]:
        left = [card.span.duration for tier in self.tiers for card in tier.cards]
        done = sum(total(tier.history.work.reviewed) for tier in self.tiers)
        strokes = sum(tier.fit.is_stroke(span) for tier in self.tiers for span in tier.history.work.spans)
        share = self.background.share * done / max(1, done + sum(left))
        return share, f"In your browser: {counted(strokes, 'stroke')}, {counted(len(left), 'clip')} left"
