"""Print the tables of docs/accuracy.md for folders of cases (see cases.py).

python benchmarks/accuracy.py FOLDER... [--tables NAME...]
"""

import argparse
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from cases import mean, print_header, print_row, read_cases
from elan_strokes import Settings
from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.marks import write_marks
from elan_strokes.annotations.scores import pair_up, score
from elan_strokes.core.timeline import Cover, intersect
from elan_strokes.learning.parameters import Belief, Parameters
from elan_strokes.pipeline.methods import PaperMethod
from protocols import (
    Outcome,
    asking_for_unit,
    by_quarters,
    ending,
    first,
    most,
    no_examples,
    opening,
    proposed,
    quarters,
    run,
    run_on,
    scattered,
    unseen,
)
from self_knowledge import confidence, quality


def strokes(cases):
    titles = "Quarters", "Work left", "First five", "Scattered", "No examples"
    print_header("Case", *titles, "Paper: quarters", "Paper: first five / scattered")
    rows = {}
    for case in (case for case in cases if case.is_video):
        paper, method = PaperMethod(Settings(method="paper", skin_roi=case.skin_roi)), unseen(cases, case)
        ours, theirs = (quarters(case, each) for each in (method, paper))
        rows[case] = [
            (ours.score.frames.f1, *ours.both),
            ours.work_left,
            *(protocol(case, method).kappa for protocol in (first, scattered, no_examples)),
            (theirs.score.frames.f1, *theirs.both),
            (first(case, paper).kappa, scattered(case, paper).kappa),
        ]
        print_row(case.name, *rows[case])
    print_row("mean of the strokes", *mean(row for case, row in rows.items() if case.unit == "strokes"))


def motion(cases):
    counts = 0, 5, 20, 80, None
    print_header("Case", "No examples", "From 5", "From 20", "From 80", "From 60%", "Which is", "Work left")
    for unit in ("gestures", "signs"):
        rows = []
        for case in (case for case in cases if case.unit == unit and not case.is_video):
            outcomes = [opening(case, unseen(cases, case), n and min(n, most(case))) for n in counts]
            rows.append([*(each.both for each in outcomes), most(case), outcomes[-1].work_left])
            print_row(case.name, *rows[-1])
        print_row(f"mean of the {unit}", *mean(rows))


def parts(cases):
    def only(of_prior, of_examples):
        belief = Belief(of_prior, of_examples, 0.4 * of_prior + 1e-3, 0.4 * of_examples + 1e-3)
        return Parameters(inside_beliefs=(belief,), edge_belief=belief)

    without = {
        "nothing": Parameters(),
        "the prior, once there are examples": only(0, 1.2),
        "the prior's network": Parameters(network_share=(0, 0, 0), clear_stroke=1e9),
        "the prior's regressions, where it has a network": Parameters(network_share=(1, 1, 1)),
        "a stroke in every gesture": Parameters(clear_stroke=1e9),
        "the SVM and the ridge regression": only(1, 0),
        "the SVM": Parameters(svm_share=0),
        "the priors of gestures and signs": Parameters(against_other_units=1e9),
        "the lags": Parameters(lag_evidence=0),
        "the examples' time scale": Parameters(reach_exponent=0),
        "the edges": Parameters(edge_worth=0),
    }
    print_header(
        "Without",
        *(f"{u}: {n}" for u in ("Strokes", "Gestures", "Signs") for n in ("five", "many")),
        "Strokes, many: work left",
    )
    for name, parameters in without.items():
        rows = {"strokes": [], "gestures": [], "signs": [], "work left": []}
        for case in (case for case in cases if case.is_video == (case.unit == "strokes")):
            method = replace(unseen(cases, case), parameters=parameters)
            few, many = (first, quarters) if case.is_video else (lambda c, m: opening(c, m, 5), opening)
            from_many = many(case, method)
            rows[case.unit].append((few(case, method).both, from_many.both))
            if case.unit == "strokes":
                rows["work left"].append((from_many.work_left,))
        print_row(name, *(cell for each in rows.values() for cell in mean(each)))


def corrections(cases):
    """The first proposals are accepted, moved or rejected, and no time is marked as reviewed."""
    titles = "Before", "Rejections alone", "Kept ones alone", "All decisions", "All, corrections unweighted"
    print_header("Unit", *titles)
    rows = {"strokes": [], "gestures": [], "signs": []}
    for case in (case for case in cases if case.is_video == (case.unit == "strokes")):
        method = asking_for_unit(case, unseen(cases, case))
        plain = replace(method, parameters=Parameters(correction_weight=1))
        before, rest = run(case, (), method), ending(case)
        seen = [span for span in proposed(before) if span.end <= rest[0].start][:40]
        pairs = dict(pair_up(seen, [span for span in case.strokes if span.end <= rest[0].start]))
        made = {}
        for span, true in pairs.items():
            near = max(abs(span.start - true.start), abs(span.end - true.end)) <= 80
            made[span if near else true] = "accepted" if near else "edited"
        kept = read_examples(write_marks(sorted(made), made))
        rejected = tuple(span for span in seen if not Cover(case.strokes).overlap(span))
        results = [
            before,
            run_on(case, replace(read_examples(()), rejected=rejected), method),
            run_on(case, kept, method),
            *(run_on(case, replace(kept, rejected=rejected), each) for each in (method, plain)),
        ]
        rows[case.unit].append([Outcome.of(case, (result, rest)).both for result in results])
    for unit, each in rows.items():
        print_row(unit, *mean(each))


def labels(cases):
    phases = ("preparation", "stroke", "hold")
    print_header("Case", "Frame F1: preparation / stroke / hold")
    for case in (case for case in cases if set(phases) <= {span.label for span in case.annotations}):
        runs = by_quarters(case, case.annotations, unseen(cases, case, find="labels"))
        found = Outcome.of(case, *runs).found
        scores = (
            score(
                *([s for s in side if s.label == phase] for side in (case.annotations, found)),
                [case.labelled],
            )
            for phase in phases
        )
        print_row(case.name, tuple(each.frames.f1 for each in scores))
    print_header("Case", "Proposals on an annotation", "Given a type", "Rightly", "The commonest would be")
    for case in cases:
        types = [span.label for span in case.annotations]
        if len(case.annotations) == len(case.strokes) and len(set(types)) > 1:
            runs = by_quarters(case, case.annotations, unseen(cases, case, find="labels"))
            pairs = pair_up(
                [s for run, block in runs for s in intersect(proposed(run), block)], case.annotations
            )
            typed = [(found.label, true.label) for found, true in pairs if found.label]
            commonest = max(sorted(set(types)), key=types.count)
            right = sum(found == true for found, true in typed), sum(true == commonest for _, true in typed)
            print_row(case.name, len(pairs), len(typed), *right)


def transfer(cases):
    print_header("Found", "Learnt from", "No examples: without / with", "First five: without / with")
    for case, source in permutations((case for case in cases if case.is_video), 2):
        if case.speaker == source.speaker:
            document = source.video.with_suffix(".eaf")
            both = (
                unseen(cases, case),
                unseen(cases, case, learn_from=str(document), learn_from_tier=source.tier),
            )
            kappas = (tuple(p(case, method).kappa for method in both) for p in (no_examples, first))
            print_row(case.name, source.name, *kappas)


def main():
    tables = {
        table.__name__: table
        for table in (strokes, motion, parts, corrections, confidence, quality, labels, transfer)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--tables", nargs="+", choices=tables, default=["strokes"])
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](read_cases(*arguments.folders))


if __name__ == "__main__":
    main()
