"""Tables for accuracy.py: do the confidences and the expected quality hold?"""

from itertools import pairwise

import numpy as np
from sklearn.metrics import roc_auc_score

from cases import print_header, print_row
from elan_strokes import Span
from elan_strokes.annotations.scores import pair_up
from elan_strokes.core.timeline import Cover, intersect
from protocols import Outcome, first, opening, quarters, run, unseen


def _pooled(outcomes):
    right = np.concatenate([each.right for each in outcomes]).astype(bool)
    return right, np.concatenate([each.confidences for each in outcomes])


def confidence(cases):
    print_header("Unit", "From five: proposals", "Ranked rightly", "From many: proposals", "Ranked rightly")
    everything = []
    for unit in ("strokes", "gestures", "signs"):
        own = [case for case in cases if case.unit == unit and case.is_video == (unit == "strokes")]
        protocols = (first, quarters) if unit == "strokes" else (lambda c, m: opening(c, m, 5), opening)
        cells = []
        for protocol in protocols:
            outcomes = [protocol(case, unseen(cases, case)) for case in own]
            right, stated = _pooled(outcomes)
            cells += [f"{len(right)}, {(~right).sum()} wrong", roc_auc_score(right, stated)]
            everything += outcomes
        print_row(unit, *cells)
    right, stated = _pooled(everything)
    print_header("Confidence", "Proposals", "Mean stated", "Share right")
    for low, high in pairwise((0, 0.6, 0.7, 0.8, 0.9, 1)):
        if (chosen := (low <= stated) & (stated < high)).any():
            print_row(f"{low:.0%} to {high:.0%}", chosen.sum(), stated[chosen].mean(), right[chosen].mean())


def expectations(cases):
    """For runs from the first examples: the expected quality, and the shares and kappa in the rest."""
    for case in cases:
        for count in (n for n in (8, 12, 20, 50, 100) if len(case.strokes) - n >= 5):
            given = case.strokes[:count]
            result = run(case, given, unseen(cases, case), [Span(0, given[-1].end)], estimate=True)
            rest = Outcome.of(case, (result, [Span(given[-1].end, case.labelled.end)]))
            wanted = intersect(case.strokes, rest.region)
            found = np.mean([bool(Cover(rest.found).overlap(span)) for span in wanted])
            precision = len(pair_up(wanted, rest.found)) / max(1, len(rest.found))
            yield case, count, result.quality, found, precision, rest.kappa


def quality(cases):
    rows = {"Strokes found": [], "Proposals on a stroke": [], "Kappa": []}
    for _, _, told, *reached in expectations(cases):
        ranges = told.range_of(told.found), told.range_of(told.precision), told.kappa_range
        for each, (low, high), value in zip(rows.values(), ranges, reached, strict=True):
            each.append((low - 1e-9 <= value <= high + 1e-9, value < low - 1e-9, high - low))
    print_header("Range", "Runs", "It held", "The result was worse", "Mean width")
    for name, each in rows.items():
        held, worse, widths = np.transpose(each)
        print_row(name, len(each), int(held.sum()), int(worse.sum()), widths.mean())
