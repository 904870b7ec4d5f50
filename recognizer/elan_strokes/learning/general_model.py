"""What is known without any example: a prior's regressions and the network of phases, taken together."""

from collections.abc import Collection, Mapping

from elan_strokes.core.arrays import Array, Mask, means, runs
from elan_strokes.core.settings import Unit
from elan_strokes.learning.network import UNITS, Network
from elan_strokes.learning.parameters import Parameters
from elan_strokes.learning.prior import Prior
from elan_strokes.signals.context import Context
from elan_strokes.tracking.tracks import to_mask


def general_logits(
    signals: Array, context: Context, priors: Collection[Prior], network: Network, parameters: Parameters
) -> dict[Prior, Array]:
    """For each prior, the log odds of (time, inside / start / end)."""
    needed = any(prior.design.unit in UNITS for prior in priors)
    of_network, joined = network.decision_function(signals) if needed else {}, {}
    for prior in priors:
        unit, logits = prior.design.unit, prior.decision_function(context)
        if unit in of_network:
            logits += (of_network[unit] - logits) * parameters.network_share
        if unit == "strokes":
            _give_each_gesture_a_stroke(logits, of_network, parameters.clear_stroke)
        joined[prior] = logits
    return joined


def _give_each_gesture_a_stroke(logits: Array, of_network: Mapping[Unit, Array], clear: float) -> None:
    """In pointing, the network sees the stroke in the way out and the regressions see it in the hold.

    Together they would see none, so in such a gesture the network decides alone.
    """
    gestures, alone = runs(of_network["gestures"][:, 0] > 0), of_network["strokes"]

    def have_a_stroke(opinion: Array) -> Mask:
        return means(opinion[:, 0] > clear, gestures) > 0

    disputed = to_mask(gestures[have_a_stroke(alone) & ~have_a_stroke(logits)], len(logits))
    logits[disputed] = alone[disputed]
