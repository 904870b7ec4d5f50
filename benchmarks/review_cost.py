"""What it costs to finish a tier in the review page, starting from no examples.

    python benchmarks/review_cost.py FOLDER [CASE ...]

A simulated annotator drives the real page until every stroke is within the tolerance. The times are a model,
not a person's: all that is played once, 1 s a decision and 1.5 s a boundary, against the video's length plus
7 s a stroke. The prior has not seen the case's speaker.
"""

import argparse
from pathlib import Path

from annotator import FROM_NOTHING_S, Annotator
from cases import print_header, print_row, read_cases
from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.scores import work_left
from elan_strokes.core.timeline import Span
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.recording import NO_OFFSET
from protocols import unseen
from served import reviewing


def simulate(case, method, tolerance_ms):
    inputs = Inputs(case.video, (read_examples(()),), method.settings, NO_OFFSET)
    with reviewing(inputs, method) as (page, handed):
        annotator = Annotator(page, case.strokes, tolerance_ms)
        annotator.work()
    cost, extent = annotator.cost, handed[0].recording.extent
    finished = [Span(stroke.start, stroke.end) for stroke in handed[0].strokes]
    from_nothing = extent.duration / 1000 + FROM_NOTHING_S * len(case.strokes)
    print_row(
        case.name,
        len(case.strokes),
        cost.actions / len(finished),
        f"{cost.played_ms / 1000:.0f} s / {cost.decisions} / {cost.boundaries}",
        f"{cost.seconds:.0f} s / {from_nothing:.0f} s",
        cost.seconds / from_nothing,
        len(annotator.missing),
        work_left(case.strokes, finished, [extent], tolerance_ms).edits,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=["elan-demo", "cartoon"], metavar="CASE")
    parser.add_argument("--tolerance", type=int, default=80, metavar="MS")
    given = parser.parse_args()
    cases = read_cases(given.folder)
    print_header(
        "Case",
        "Strokes",
        "Keys and clicks a stroke",
        "Played / decisions / boundaries",
        "Modelled time / from nothing",
        "Share",
        "Never offered",
        "Edits left",
    )
    for case in (case for case in cases if case.name in given.names):
        simulate(case, unseen(cases, case), given.tolerance)


if __name__ == "__main__":
    main()
