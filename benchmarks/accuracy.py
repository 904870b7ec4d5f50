"""Print the tables of docs/accuracy.md for a folder of cases (see cases.py).

python benchmarks/accuracy.py FOLDER [cases] [parts] [confidence] [labels] [transfer]
"""

import argparse
from contextlib import nullcontext
from itertools import pairwise, permutations
from pathlib import Path
from unittest.mock import patch

import numpy as np

from cases import print_header, print_row, read_cases
from elan_strokes import Settings
from elan_strokes.annotations.marks import unmark
from elan_strokes.annotations.scores import cut_into_blocks, score
from elan_strokes.core.arrays import runs, smooth
from elan_strokes.core.timeline import Cover, intersect, subtract
from elan_strokes.evaluation.blocks import by_blocks
from elan_strokes.evaluation.comparison import read_reference
from elan_strokes.learning import adaptive, blend, quality
from elan_strokes.pipeline.methods import PaperMethod
from protocols import first, no_examples, prepared, proposed, quarters, run, scattered, unseen


def figures(result):
    return result.frames.f1, result.frames.kappa, result.events.f1


def mean(rows):
    return [
        tuple(np.mean(column, axis=0).tolist()) if np.ndim(column) > 1 else float(np.mean(column))
        for column in zip(*rows, strict=True)
    ]


def each_case(cases):
    print_header(
        "Case",
        "Paper, quarters",
        "Quarters",
        "Paper, first five",
        "First five",
        "Paper, scattered",
        "Scattered",
        "No examples",
    )
    rows = {}
    for case in cases:
        paper, method = PaperMethod(Settings(method="paper", skin_roi=case.skin_roi)), unseen(cases, case)
        few = [p(case, each) for p in (first, scattered) for each in (paper, method)]
        kappas = [result.frames.kappa for result in (*few, no_examples(case, method))]
        rows[case] = [figures(quarters(case, paper)), figures(quarters(case, method)), *kappas]
        print_row(case.name, *rows[case])
    means = mean(row for case, row in rows.items() if case.kind == "stroke")
    print_row("mean of the stroke cases", *means)
    print(f"\nUnrounded means of the default method: {np.round([*means[1], *means[3:4], *means[5:]], 3)}")


def parts(cases):
    def belief(*weights):
        return patch.object(blend, "BELIEFS", ((weights, (1e-3, 1e-3, 0.3), 0.0),))

    def thresholded(logits, _):
        return runs(smooth(logits[:, 0], 1) > 0), 1 / (1 + np.exp(-logits[:, 0].clip(-30, 30)))

    without = {
        "nothing": nullcontext(),
        "the prior, once there are examples": belief(0.0, 2.0, 0.0),
        "the SVM": belief(1.2, 0.0, 0.0),
        "the drawn scenes in the prior": nullcontext(),
        "the lag": patch.object(adaptive, "find_lag", lambda *_: 0),
        "edges and lengths (a threshold instead)": patch.object(adaptive, "decode", thresholded),
        "choosing C, gamma and context": patch.object(adaptive, "choose", lambda _, default, *__: default),
    }
    print_header(
        "Without",
        "Quarters: kappa / event F1",
        "First five",
        "Scattered",
        "No examples",
        "Other kinds, quarters",
    )
    for name, change in without.items():
        rows, others = [], []
        with change, patch.object(quality, "FEWEST_EXAMPLES", 10**9):
            for case in cases:
                method = unseen(cases, case, with_drawn="drawn" not in name)
                if case.kind == "stroke":
                    few = (p(case, method).frames.kappa for p in (first, scattered, no_examples))
                    rows.append([figures(quarters(case, method))[1:], *few])
                else:
                    others.append([quarters(case, method).frames.kappa])
        print_row(name, *mean(rows), *mean(others))


def held_out_quarters(case, annotations, method):
    for block in cut_into_blocks([case.labelled], case.strokes, 4):
        yield block, run(case, subtract(annotations, block), method, subtract([case.labelled], block))


def confidence(cases):
    """Are confidences right as often as they say, and is the expected kappa near the true one?"""
    stated, right, expected = [], [], {}
    for case in (case for case in cases if case.kind == "stroke"):
        method = unseen(cases, case)
        results = list(held_out_quarters(case, case.strokes, method))
        after_five = run(case, case.strokes[:5], method)
        true = quarters(case, method).frames.kappa
        told = [d.quality.kappa for _, d in results if d.quality and d.quality.kappa is not None]
        expected[case.name] = float(np.mean(told)), true
        truth, labelled = Cover(case.strokes), Cover([case.labelled])
        for detection in (*(detection for _, detection in results), after_five):
            found = [stroke for stroke in detection.strokes if stroke.source == "proposal"]
            for stroke, span in zip(found, proposed(detection), strict=True):
                if labelled.overlap(span) == span.duration:
                    stated.append(stroke.confidence)
                    right.append(2 * truth.overlap(span) > span.duration)
    stated, right = np.array(stated), np.array(right)
    print_header("Confidence", "Proposals", "Mean stated", "Share right")
    for low, high in pairwise((0, 0.6, 0.7, 0.8, 1)):
        if (chosen := (low <= stated) & (stated < high)).any():
            print_row(f"{low:.0%} to {high:.0%}", chosen.sum(), stated[chosen].mean(), right[chosen].mean())
    print_header("Case", "Kappa that runs expected", "Kappa reached")
    for name, pair in expected.items():
        print_row(name, *pair)


def labels(cases):
    phases = ("preparation", "stroke", "hold")
    print_header("Case", "Last quarter: preparation / stroke / hold", "Mean", "Mean by all quarters")
    for case in (case for case in cases if set(phases) <= {span.label for span in case.annotations}):
        method = unseen(cases, case, find="labels")
        *_, (block, detection) = held_out_quarters(case, case.annotations, method)
        reference = read_reference(case.annotations, [case.labelled])
        whole = by_blocks(prepared(case, method), reference, method).by_label()
        found = detection.tiers[0].spans
        last = tuple(
            score(
                [s for s in case.annotations if s.label == phase],
                [s for s in found if unmark(s.label) == phase],
                block,
            ).frames.f1
            for phase in phases
        )
        print_row(case.name, last, np.mean(last), np.mean([whole[phase].frames.f1 for phase in phases]))
    print_header("Case", "Proposals on a stroke", "Type right", "The commonest type would be")
    for case in cases:
        types = [span.label for span in case.annotations]
        if len(case.annotations) == len(case.strokes) and len(set(types)) > 1:
            results = held_out_quarters(case, case.annotations, unseen(cases, case, find="labels"))
            found = [s for block, result in results for s in intersect(proposed(result), block)]
            pairs = [
                (s.label, true.label)
                for s in found
                for true in case.annotations
                if 2 * true.overlap(s) > s.duration
            ]
            commonest = max(sorted(set(types)), key=types.count)
            print_row(
                case.name,
                len(pairs),
                np.mean([a == b for a, b in pairs]),
                np.mean([b == commonest for _, b in pairs]),
            )


def transfer(cases):
    print_header("Found", "Learnt from", "No examples: without / with", "First five: without / with")
    for case, teacher in permutations(cases, 2):
        if case.speaker == teacher.speaker:
            document = teacher.video.with_suffix(".eaf")
            both = (
                unseen(cases, case),
                unseen(cases, case, learn_from=str(document), learn_from_tier=teacher.tier),
            )
            kappas = (tuple(p(case, method).frames.kappa for method in both) for p in (no_examples, first))
            print_row(case.name, teacher.name, *kappas)


def main():
    tables = {
        "cases": each_case,
        "parts": parts,
        "confidence": confidence,
        "labels": labels,
        "transfer": transfer,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", default=["cases"])
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](read_cases(arguments.folder))


if __name__ == "__main__":
    main()
