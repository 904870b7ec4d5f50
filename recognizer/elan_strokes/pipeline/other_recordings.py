"""The annotated recordings that `learn_from` names."""

import filecmp
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, named, part_of
from elan_strokes.core.settings import DEFAULTS, Settings
from elan_strokes.core.timeline import Span
from elan_strokes.documents.folders import AnnotatedTier, annotated_tiers
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import OtherRecording, Recording
from elan_strokes.pipeline.sources import track
from elan_strokes.pipeline.timing import fit_of_examples
from elan_strokes.signals.subject import Subject

_MOST_TIERS = 20
_MOST_SAMPLES = 45_000
"""Half an hour in all. The SVM's training set is full long before that."""
_BEFORE, _AFTER = 100, 7
"""Samples kept around the examples. After the last, the annotator may simply have stopped."""


def find_other_tiers(
    video: Path, strokes: Sequence[Span], settings: Settings, warnings: list[str]
) -> list[AnnotatedTier]:
    """The tiers that `learn_from` names, but for those of this very recording."""
    if not settings.learn_from:
        return []
    found = annotated_tiers(settings, partial(fit_of_examples, method=Method()), warnings.append)
    tiers = [tier for tier in found if not _is_of(tier, video, strokes)]
    if not tiers:
        warnings.append(
            "learn_from holds no usable tier of another recording, so nothing was learnt from it."
        )
    if len(tiers) > _MOST_TIERS:
        warnings.append(
            f"learn_from holds {len(tiers)} tiers. The {_MOST_TIERS} with most strokes were used."
        )
    return sorted(tiers, key=lambda tier: -len(tier.examples.strokes))[:_MOST_TIERS]


def prepare_others(
    tiers: Sequence[AnnotatedTier], warnings: list[str], progress: Progress
) -> tuple[OtherRecording, ...]:
    others = []
    for index, tier in enumerate(tiers):
        part = part_of(progress, index / len(tiers), (index + 1) / len(tiers))
        try:
            others.append(_prepare(tier, len(tiers), named(part, f"Learning from {tier.video.name}")))
        except StrokesError as error:
            warnings.append(f"Not learnt from {tier.name}: {error}")
    return tuple(others)


def _prepare(tier: AnnotatedTier, among: int, progress: Progress) -> OtherRecording:
    recording = Recording(tier.video, track(tier.video, Method(), progress), tier.offset)
    return as_other(tier.name, recording, tier.examples, recording.subject_of(tier.examples, DEFAULTS), among)


def as_other(
    name: str, recording: Recording, examples: Examples, subject: Subject, among: int
) -> OtherRecording:
    """What a tier can teach other tiers, if it is one `among` so many."""
    signals = Method().signals(recording.tracks, subject)
    training = replace(recording, others=()).training_set(examples, signals)
    strokes = training.targets.strokes
    if not len(strokes):
        raise StrokesError("its video shows none of its strokes.")
    start = max(0, strokes[0, 0] - _BEFORE)
    last = max(1, np.searchsorted(strokes[:, 1], start + _MOST_SAMPLES // among)) - 1
    training = training.between(start, min(len(signals), strokes[last, 1] + _AFTER))
    return OtherRecording(name, examples.shared_label, len(training.targets.strokes), training)


def _is_of(tier: AnnotatedTier, video: Path, strokes: Sequence[Span]) -> bool:
    """A copy or a second camera counts too, or the annotations would be learnt and then "found"."""
    shared = {(s.start, s.end) for s in strokes} & {(s.start, s.end) for s in tier.examples.strokes}
    return 2 * len(shared) > len(strokes) or any(
        video.samefile(camera) or filecmp.cmp(video, camera, shallow=False) for camera in tier.cameras
    )
