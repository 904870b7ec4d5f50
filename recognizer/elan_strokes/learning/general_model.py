"""What is known without any example: a prior's regressions and the network of phases, taken together."""

from collections.abc import Iterable

from elan_strokes.core.arrays import Array, means, runs
from elan_strokes.learning.network import Network
from elan_strokes.learning.parameters import Parameters
from elan_strokes.learning.prior import Prior
from elan_strokes.signals.context import Context
from elan_strokes.tracking.tracks import to_mask


def general_logits(
    signals: Array, context: Context, priors: Iterable[Prior], network: Network, parameters: Parameters
) -> dict[Prior, Array]:
    """For each prior, the log odds of (time, inside / start / end)."""
    of_network, joined = network.decision_function(signals), {}
    for prior in priors:
        unit, logits = prior.design.unit, prior.decision_function(context)
        if unit in of_network:
            logits += (of_network[unit] - logits) * parameters.network_share
        if unit == "strokes":
            # Every gesture has a stroke. In pointing, the network sees it in the reach and the regressions in
            # the hold, so that together they would see none.
            gestures = runs(of_network["gestures"][:, 0] > 0)
            together, alone = (
                means(each[:, 0] > parameters.clear_stroke, gestures) > 0
                for each in (logits, of_network[unit])
            )
            disputed = to_mask(gestures[alone & ~together], len(logits))
            logits[disputed] = of_network[unit][disputed]
        joined[prior] = logits
    return joined
