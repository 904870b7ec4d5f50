"""The second stage: tracking, once, and settling the media offset."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from typing import Self
from uuid import UUID

from elan_strokes.core.progress import Progress, part_of, silent
from elan_strokes.core.timeline import Span, shift
from elan_strokes.pipeline.corrections import box_is_empty, corrected, swapped_stretches
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.other_recordings import OtherRecordings, known_to
from elan_strokes.pipeline.recording import NO_OFFSET, OtherRecording, Recording
from elan_strokes.pipeline.sources import open_source
from elan_strokes.pipeline.timing import FEWEST_TO_DOUBT, check_within, settle_offset, stated_offset


class Preparation:
    """Tracks in the background while a `with` block lasts, starting with `first` or else the opening.

    Whatever can be refused is refused at once. Spans are annotation time. Any thread may ask it anything.
    """

    def __init__(
        self, inputs: Inputs, method: Method, first: Iterable[Span] = (), series: UUID | None = None
    ) -> None:
        self._known = known_to(series) if series else OtherRecordings()
        self._method, self._strokes = method, inputs.examples.strokes
        self._warnings: list[str] = []
        self._stated = stated_offset(inputs.settings, inputs.linked, self._warnings)
        self._offset = self._stated or NO_OFFSET
        method.check(inputs.examples)
        swapped_stretches(method.settings)
        self._tracking = open_source(inputs.media, method, self._in_file(first))
        check_within(self._tracking, self._strokes, self._stated)
        self._other_tiers = self._known.tiers_for(inputs, self._warnings)
        self._others: tuple[OtherRecording, ...] | None = None
        self._complete: Recording | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._tracking.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._tracking.__exit__()

    @property
    def share(self) -> float:
        return self._tracking.share

    @property
    def finished(self) -> bool:
        return self._tracking.finished

    @property
    def tracked(self) -> list[Span]:
        return shift(self._tracking.tracked, -self._offset.milliseconds)

    def prefer(self, spans: Iterable[Span]) -> None:
        """Track these next."""
        self._tracking.prefer(self._in_file(spans))

    def wait(self, spans: Iterable[Span] | None = None, progress: Progress = silent) -> None:
        """Until the spans, or for None the whole video, and the videos of `learn_from` are tracked.

        An offset that nobody states is found from the examples, which takes the whole video.
        """
        if self._stated is None and len(self._strokes) >= FEWEST_TO_DOUBT:
            spans = None
        own_share = 1 / (1 + len(self._other_tiers))
        self._tracking.wait(None if spans is None else self._in_file(spans), part_of(progress, 0, own_share))
        with self._lock:
            if self._others is None:
                self._others = self._known.prepare(
                    self._other_tiers, self._method, self._warnings, part_of(progress, own_share, 1)
                )

    def recording(self) -> Recording:
        """In full length, but what is not tracked yet is not visible. Waits until something is."""
        self.wait([])
        with self._lock:
            if self._complete:
                return self._complete
            finished, recording = self.finished, self._tracking.recording(self._offset)
            warnings = [*self._warnings, *recording.warnings]
            if finished:
                self._offset = settle_offset(
                    corrected(recording, replace(self._method.settings, swap_hands="")),
                    self._strokes,
                    self._stated,
                    self._method.priors,
                    warnings,
                )
            recording = replace(
                recording, offset=self._offset, others=self._others or (), warnings=tuple(warnings)
            )
            recording = corrected(recording, self._method.settings)
            self._complete = recording if finished else None
            return recording

    def _in_file(self, spans: Iterable[Span]) -> list[Span]:
        return shift(spans, self._offset.milliseconds)


def prepare(
    inputs: Inputs, method: Method, progress: Progress = silent, series: UUID | None = None
) -> Recording:
    """Track the whole video, and those that `learn_from` names. The runs of one `series` read those once."""
    with Preparation(inputs, method, series=series) as preparation:
        preparation.wait(None, progress)
        recording = preparation.recording()
    if box_is_empty(recording.tracks) and not method.fills_box:
        return prepare(inputs, replace(method, fills_box=True), progress, series)
    return recording
