"""The annotated recordings that `learn_from` names."""

import filecmp
import random
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, product
from uuid import UUID

import numpy as np

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.files import same_file
from elan_strokes.core.progress import Progress, named, part_of
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import MediaOffset, Span
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.folders import AnnotatedTier, annotated_tiers
from elan_strokes.documents.keypoint_names import keypoints_like
from elan_strokes.documents.media import Media
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.locating import linked_keypoints, locate_media
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import OtherRecording, Recording
from elan_strokes.pipeline.sources import whole_recording
from elan_strokes.pipeline.timing import fit_of_examples
from elan_strokes.signals.subject import Subject

_MOST_TIERS = 20
_MOST_SAMPLES = 45_000
"""Half an hour in all. The SVM's training set is full long before that."""
_BEFORE, _AFTER = 100, 7
"""Samples kept around the examples. After the last, the annotator may simply have stopped."""


class OtherRecordings:
    """Remembers what it has read, so that the documents of a batch need not each read the whole corpus."""

    def __init__(self) -> None:
        self._found: dict[Hashable, tuple[list[AnnotatedTier], list[str]]] = {}
        self._prepared: dict[Hashable, OtherRecording] = {}

    def tiers_for(self, inputs: Inputs, warnings: list[str]) -> list[AnnotatedTier]:
        """The tiers that `learn_from` names, but for those of this very recording."""
        if not inputs.settings.learn_from:
            return []
        key = inputs.settings, inputs.keypoints_pattern
        if key not in self._found:
            self._found[key] = _find(inputs)
        found, problems = self._found[key]
        warnings += problems
        others = (tier for tier in found if not _is_of(tier, inputs.media, inputs.examples.strokes))
        tiers = list(islice(others, _MOST_TIERS))
        if not tiers:
            warnings.append(
                "learn_from holds no usable tier of another recording, so nothing was learnt from it."
            )
        if any(others):
            warnings.append(
                f"learn_from holds {len(found)} tiers. The {_MOST_TIERS} with most strokes were used."
            )
        return tiers

    def prepare(
        self, tiers: Sequence[AnnotatedTier], method: Method, warnings: list[str], progress: Progress
    ) -> tuple[OtherRecording, ...]:
        plain = Method(Settings(frame_rate=method.settings.frame_rate))
        keys = [(tier.name, tier.media, tier.examples.kept, len(tiers), plain.settings) for tier in tiers]
        missing = [index for index, key in enumerate(keys) if key not in self._prepared]
        random.shuffle(missing)  # or the workers of a batch would all track the same video at once
        problems = {}
        for done, index in enumerate(missing):
            tier, part = tiers[index], part_of(progress, done / len(missing), (done + 1) / len(missing))
            try:
                step = named(part, f"Learning from {tier.media.path.name}")
                self._prepared[keys[index]] = _prepare(tier, plain, len(tiers), step)
            except StrokesError as error:
                problems[index] = f"Not learnt from {tier.name}: {error}"
        warnings += [problems[index] for index in sorted(problems)]
        return tuple(self._prepared[key] for key in keys if key in self._prepared)


@lru_cache(maxsize=1)
def known_to(series: UUID) -> OtherRecordings:
    """The same for all the runs of one series that this process does."""
    return OtherRecordings()


def _find(inputs: Inputs) -> tuple[list[AnnotatedTier], list[str]]:
    """Those with most strokes first, and why others were left out."""

    def locate(document: Document, strokes: Sequence[Span]) -> tuple[Media, MediaOffset | None]:
        # Like learns best from like, so a run on keypoints takes the others' keypoints where it finds them.
        pattern = inputs.keypoints_pattern
        keypoints = pattern and (next(keypoints_like(pattern, document), None) or linked_keypoints(document))
        return locate_media(document, strokes, partial(fit_of_examples, method=Method()), keypoints=keypoints)

    problems: list[str] = []
    found = annotated_tiers(inputs.settings, locate, problems.append)
    return sorted(found, key=lambda tier: -len(tier.examples.strokes)), problems


def _prepare(tier: AnnotatedTier, method: Method, among: int, progress: Progress) -> OtherRecording:
    recording = whole_recording(tier.media, tier.offset, method, progress)
    return as_other(tier.name, recording, tier.examples, recording.subject_of(tier.examples, DEFAULTS), among)


def as_other(
    name: str, recording: Recording, examples: Examples, subject: Subject, among: int
) -> OtherRecording:
    """What a tier can teach other tiers, if it is one `among` so many."""
    signals = Method().signals(recording.tracks, subject)
    training = replace(recording.of(subject), others=()).training_set(examples, signals)
    strokes = training.targets.strokes
    if not len(strokes):
        raise StrokesError("its video shows none of its strokes.")
    start = max(0, strokes[0, 0] - _BEFORE)
    last = max(1, np.searchsorted(strokes[:, 1], start + _MOST_SAMPLES // among)) - 1
    training = training.between(start, min(len(signals), strokes[last, 1] + _AFTER))
    return OtherRecording(name, examples.shared_label, len(training.targets.strokes), training)


def _is_of(tier: AnnotatedTier, media: Media, strokes: Sequence[Span]) -> bool:
    """A copy or a second camera counts too, or the annotations would be learnt and then "found"."""
    shared = {(s.start, s.end) for s in strokes} & {(s.start, s.end) for s in tier.examples.strokes}
    pairs = product(filter(None, (media.video, media.keypoints)), (tier.media.path, *tier.cameras))
    return 2 * len(shared) > len(strokes) or any(
        same_file(own, other) or filecmp.cmp(own, other, shallow=False) for own, other in pairs
    )
