"""Do one person's examples help the other's tier? For a case whose second person replays another case.

python benchmarks/everybody.py FOLDER puppet-a1 puppet-b3
"""

import argparse
from dataclasses import replace
from pathlib import Path

from cases import print_header, print_row, read_cases
from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.scores import score
from elan_strokes.pipeline.assigning import assign
from elan_strokes.pipeline.detection import carry_out
from protocols import prepared, proposed, unseen


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pair", help="the case with two people, of whom the left one is labelled")
    parser.add_argument("replayed", help="the case whose labels hold for the right one")
    arguments = parser.parse_args()
    cases = read_cases(arguments.folder)
    pair, replayed = (
        {case.name: case for case in cases}[name] for name in (arguments.pair, arguments.replayed)
    )
    method = unseen(cases, pair, replayed)
    recording = prepared(pair, method)
    print_header("Examples of the left person", "The right person's kappa", "Event F1")
    for count in (0, 3, 5, 8, len(pair.strokes)):
        asked = replace(method, settings=replace(method.settings, person="all" if count else 2))
        other = assign(recording, [read_examples(pair.strokes[:count])], asked).assignments[-1]
        result = score(replayed.strokes, proposed(carry_out(other)), [replayed.labelled])
        print_row(count, result.frames.kappa, result.events.f1)


if __name__ == "__main__":
    main()
