"""How well examples coincide with the motion, as they stand and if they were shifted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.special import expit

from elan_strokes.core.arrays import Array, smooth
from elan_strokes.learning.prior import Prior, by_unit
from elan_strokes.signals.channels import describe, signal
from elan_strokes.signals.context import Context
from elan_strokes.tracking.tracks import Tracks, to_mask

_HABIT = np.arange(-10, 5)
"""Shifts that are an annotator's habit and no offset: annotations mostly trail the motion."""

_SAME_PEAK = 30
"""Samples. Shifts so near to the best one show the same fit, and are no rivals."""
_SURROUNDINGS = 25
"""Samples, about the length of a gesture."""


@dataclass(frozen=True)
class Alignment:
    """Fits are z-scores among all shifts of the examples."""

    fit: float
    """Of the examples as they stand, to what the prior takes for strokes or else to plain speed."""
    opposite: float
    """How clearly the examples as they stand avoid the motion, as holds do."""
    best_shift: int
    """In samples, among the shifts that keep the examples in the video."""
    best_fit: float
    rival_fit: float
    """The best fit at any quite different shift. In a looped video it equals the best."""


def align(tracks: Tracks, strokes: Array, priors: Sequence[Prior]) -> Alignment:
    """For the person who fits best, and the unit that is nearest to the examples in length."""
    count = len(tracks)
    inside = to_mask(strokes, count).astype(float)
    # Strokes against their surroundings, so that merely busy stretches do not match.
    pattern = np.conj(fft.rfft(inside - smooth(inside, _SURROUNDINGS)))

    def fits(curves: list[Array]) -> Array:
        matches = fft.irfft(fft.rfft(np.array(curves, float)) * pattern, count)
        scores: Array = (matches - matches.mean(axis=1, keepdims=True)) / (
            matches.std(axis=1, keepdims=True) + 1e-6
        )
        return scores

    signals = [describe(person, "both") for person in tracks.people]
    prior = min(
        by_unit(priors, signals[0]).values(), key=lambda each: each.design.durations.log_loss(strokes)
    )
    fit = fits([expit(prior.decision_function(Context(each))[:, 0]) for each in signals]).max(axis=0)
    fit_to_speed = fits([signal(each, "speed") for each in signals]).take(_HABIT, axis=1, mode="wrap")
    best = int(fit[: count - strokes[:, 1].max() + 1].argmax())
    rivals = np.roll(fit, -best)[_SAME_PEAK:-_SAME_PEAK]
    return Alignment(
        fit=float(max(fit.take(_HABIT, mode="wrap").max(), fit_to_speed.max())),
        opposite=-float(fit_to_speed.min()),
        best_shift=best,
        best_fit=float(fit[best]),
        rival_fit=float(rivals.max() if len(rivals) else fit[best]),
    )
