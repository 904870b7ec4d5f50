"""Refit the priors from folders of cases (see cases.py), and from two scenes of the drawn figure.

python benchmarks/fit_prior.py FOLDER... -o recognizer/elan_strokes/learning/priors.json --credit "TEXT"
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np

from cases import read_cases
from elan_strokes.learning.durations import Durations
from elan_strokes.learning.habits import find_lag
from elan_strokes.learning.parameters import USUAL_LENGTH, Parameters
from elan_strokes.learning.prior import Design, fit_prior, shipped_priors
from elan_strokes.signals.channels import BOTH_HANDS, FINGERS
from elan_strokes.signals.context import Context
from prior_material import DRAWN, material

_OF_SIGNS = ("speed", "downward", "acceleration", "lead_speed", "turning", "reshaping")
_SIGN = Durations(length=6, spread=0.7, pause=2)
DESIGNS = (
    Design("strokes", BOTH_HANDS, 18, Durations(USUAL_LENGTH, 0.6, adjoining=0.02, pause=12), spread=6),
    Design("gestures", BOTH_HANDS, 20, Durations(50, 0.6, pause=12), spread=2),
    Design("signs", _OF_SIGNS, 8, _SIGN, spread=14),
    Design("signs", (*_OF_SIGNS, *FINGERS), 8, _SIGN, spread=14),
)


def fit(observed, designs=DESIGNS):
    """A unit that only the drawn figure shows keeps its shipped prior."""
    priors = []
    for design in designs:
        own = [each for each in observed if each.unit == design.unit]
        if set(FINGERS) & set(design.signals):
            own = [each for each in own if each.has_fingers]
        shipped = [prior for prior in shipped_priors() if prior.design == design]
        priors += [_without_lags(design, own)] if any(each.speaker != DRAWN for each in own) else shipped
    return tuple(priors)


def _without_lags(design, observed):
    """Every annotator's boundaries are first moved to where the median annotator would have them."""

    def fitted(chosen, lags):
        moved = [
            (each.strokes - lag).clip(0, len(each.signals)) for each, lag in zip(chosen, lags, strict=True)
        ]
        return fit_prior(
            design, [(o.signals, s[s[:, 1] > s[:, 0]]) for o, s in zip(chosen, moved, strict=True)]
        )

    def lags_against(prior):
        length, evidence = design.durations.length, Parameters().lag_evidence
        return np.array(
            [
                find_lag(prior.decision_function(Context(o.signals)), o.strokes, length, evidence)
                for o in observed
            ]
        )

    # The drawn figure has no lag, so the others' are first measured against it.
    anchors = [each for each in observed if each.speaker == DRAWN] or observed
    lags = lags_against(fitted(observed, lags_against(fitted(anchors, [0] * len(anchors)))))
    usual = np.median(lags[[each.speaker != DRAWN for each in observed]], axis=0)
    return fitted(observed, lags - usual.round().astype(int))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--credit", action="append", required=True, help="whose annotations these are")
    arguments = parser.parse_args()
    table = {
        "about": "Logistic regressions. A signal has one coefficient for each place in signals/context.py.",
        "credit": arguments.credit,
        "priors": [prior.as_table() for prior in fit(material(read_cases(*arguments.folders)))],
    }
    text = json.dumps(table, indent=2, ensure_ascii=False)
    text = re.sub(r"\[[-\d.,\s]+\]", lambda numbers: json.dumps(json.loads(numbers[0])), text)
    arguments.output.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
