"""How often the intervals of `evaluate` hold the truth for simulated coders, and how its CPU time grows."""

import tempfile
import time
from pathlib import Path

import numpy as np

from cases import print_header, print_row
from elan_strokes import Span, Tier, evaluate
from elan_strokes.evaluation.agreement import Agreement
from elan_strokes.evaluation.two_tiers import compare_tiers
from elan_strokes.evaluation.wording import describe

STUDIES = 300
FIGURES = {
    "kappa": lambda agreement: agreement.kappa,
    "event F1": lambda agreement: agreement.event_f1,
    "work left": lambda agreement: agreement.work_left(200),
    "mean distance": lambda agreement: agreement.boundary("start").mean,
    "labels' kappa": lambda agreement: agreement.labels.kappa,
}


def study(chance, count):
    """Each coder misses a tenth of the strokes, is up to 200 ms off, and guesses the type of a fifth."""
    starts, types = 1000 + chance.integers(1200, 3000, count).cumsum(), chance.integers(3, size=count)

    def coder(name):
        edges = starts[:, None] + (0, 700) + chance.integers(-200, 200, (count, 2))
        labels = np.where(chance.random(count) < 0.8, types, chance.integers(3, size=count))
        spans = (Span(*pair, f"type {label}") for pair, label in zip(edges.tolist(), labels, strict=True))
        return Tier(name, tuple(span for span in spans if chance.random() < 0.9))

    return Agreement({"": compare_tiers(coder("a"), coder("b"))})


def coverage():
    print_header("Strokes", *FIGURES)
    chance = np.random.default_rng(0)
    endless = study(chance, 30_000)
    for count in (20, 100):
        studies = [study(chance, count) for _ in range(STUDIES)]
        shares = []
        for figure in FIGURES.values():
            truth, estimates = figure(endless).value, [e for e in map(figure, studies) if e.low is not None]
            shares.append(float(np.mean([each.low <= truth <= each.high for each in estimates])))
        print_row(count, *shares)


def growth(folder):
    print_header("Rows, each with its own label", "Apart: CPU s", "Overlapping: CPU s")
    for count in (500, 5000, 50_000):
        seconds = []
        for length in (600, 100_000):
            for name, delay in (("a", 0), ("b", 80)):
                rows = (f"{1000 * i + delay},{1000 * i + delay + length},gloss {i}" for i in range(count))
                (folder / f"{name}.csv").write_text("\n".join(["start_ms,end_ms,label", *rows]))
            start = time.process_time()
            describe(evaluate(folder / "a.csv", compare_file=folder / "b.csv"), 200, by_label=True)
            seconds.append(time.process_time() - start)
        print_row(count, *seconds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch))
    coverage()
