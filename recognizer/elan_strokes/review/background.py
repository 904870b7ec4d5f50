"""The work behind the user's back: tracking the rest of the video, and learning after each decision."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.timeline import Span, subtract
from elan_strokes.pipeline.corrections import box_is_empty
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.preparing import Preparation
from elan_strokes.pipeline.recording import Recording
from elan_strokes.review.fits import Fit, Training, learn

_OPENING = Span(0, 10_000)
_FIRST_EXAMPLES = 5
"""They show whose tier it is, so the first card waits for their time to be tracked."""
_FRINGE_MS = 1500
"""Nothing is offered this near to untracked time, into which a stroke may run on."""
_FRESH_SECONDS = 10
"""Putting the tracks together takes time from the tracking, so it is not done for every new stretch."""


class Background:
    recording: Recording

    def __init__(self, inputs: Inputs, method: Method) -> None:
        """Refuses what cannot be tracked, and otherwise begins."""
        self._inputs, self._method = inputs, method
        self._stack = ExitStack()
        self._first = [
            _OPENING,
            *(span for tier in inputs.tiers for span in (*tier.strokes[:_FIRST_EXAMPLES], *tier.reviewed)),
        ]
        self._begin(method)
        self.share = 0.0
        """How much of the video `recording` covers."""
        self._read_at = 0.0

    def close(self) -> None:
        self._stack.close()

    async def wait_for_opening(self, progress: Progress = silent) -> None:
        # Everybody means those too who come in later.
        spans = None if self._method.settings.person == "all" else self._first
        await asyncio.to_thread(self._preparation.wait, spans, progress)
        await self._read()

    def prefer(self, span: Span) -> None:
        self._preparation.prefer([span])

    async def catch_up(self, *, urgent: bool) -> bool:
        """Take in what has been tracked since, if that is worth it, and say whether it was."""
        await asyncio.to_thread(self._preparation.wait, [])  # raises if the tracking has failed
        due = urgent or self._preparation.finished or time.monotonic() > self._read_at + _FRESH_SECONDS
        if self.share == self._tracked() or not due:
            return False
        await self._read()
        return True

    async def use_skin(self, skin_roi: str) -> None:
        """Track again if this is another rectangle."""
        if skin_roi != self._method.settings.skin_roi:
            self._begin(replace(self._method, settings=replace(self._method.settings, skin_roi=skin_roi)))
            await self.wait_for_opening()

    async def learn(self, training: Training, others: Sequence[Fit], **options: bool) -> Fit:
        """The `options` are those of `learn`. A box in which nobody is found is tracked anew."""
        settings = replace(training.method.settings, skin_roi=self._method.settings.skin_roi)
        training = replace(training, method=replace(training.method, settings=settings))
        fit = await asyncio.to_thread(learn, training, self.recording, self._spans, others, **options)
        is_filled = self._method.fills_box and self._method.settings.person_box == settings.person_box
        if is_filled or not box_is_empty(fit.recording.tracks):
            return fit
        boxed = replace(self._method.settings, person_box=settings.person_box)
        self._begin(replace(self._method, settings=boxed, fills_box=True))
        await self.wait_for_opening()
        return await self.learn(training, others, **options)

    def _begin(self, method: Method) -> None:
        preparation = Preparation(replace(self._inputs, settings=method.settings), method, self._first)
        self._stack.close()
        self._preparation, self._method = self._stack.enter_context(preparation), method

    def _tracked(self) -> float:
        return 1.0 if self._preparation.finished else min(0.99, self._preparation.share)

    async def _read(self) -> None:
        share, spans = self._tracked(), self._preparation.tracked
        self.recording = await asyncio.to_thread(self._preparation.recording)
        extent = self.recording.extent
        untracked = subtract([extent], spans) if share < 1 else []
        self._spans = subtract([extent], (Span(s.start - _FRINGE_MS, s.end + _FRINGE_MS) for s in untracked))
        self.share, self._read_at = share, time.monotonic()
