"""The figures of an agreement, as text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from elan_strokes.annotations.scores import FRAME_MS, Score
from elan_strokes.evaluation.agreement import Agreement, are_typed
from elan_strokes.evaluation.resampling import CONFIDENCE, DRAWS, FEWEST_BLOCKS, Estimate

_HEADINGS = ("precision", "recall", "F1", "accuracy", "kappa", "event F1")
_USUAL_TOLERANCES_MS = (80, 200)
_MOST_LABELS = 12
"""A confusion table with more is too wide to read, so its commonest cells are listed instead."""
_LABEL_WIDTH = 24


def describe(agreement: Agreement, tolerance_ms: int, *, by_label: bool) -> str:
    parts = [
        _notes(agreement),
        _scores(agreement, by_label),
        _estimates(agreement, sorted({*_USUAL_TOLERANCES_MS, tolerance_ms})),
        _labels(agreement),
    ]
    return "\n\n".join(filter(None, map("\n".join, parts)))


def _notes(agreement: Agreement) -> Iterator[str]:
    several = len(agreement.comparisons) > 1 or agreement.skipped
    for title, comparison in agreement.comparisons.items():
        reference, compared = comparison.names
        yield f"{title}: '{compared}' is compared with the reference '{reference}'."
        if several:
            yield from (f"  {caveat}" for caveat in comparison.reference.caveats)
        else:
            yield from (*comparison.reference.notes, *comparison.reference.caveats)
    yield from (f"Not scored: {reason}" for reason in agreement.skipped)


def _scores(agreement: Agreement, by_label: bool) -> Iterator[str]:
    rows = [
        ("strokes", agreement.score()),
        ("  1 frame forgiven", agreement.score(1)),
        ("  2 frames forgiven", agreement.score(2)),
        ("always non-stroke", agreement.baseline()),
    ]
    if by_label:
        rows += [(f"label {label!r}", score) for label, score in agreement.by_label().items()]
    if len(agreement.comparisons) > 1:
        rows += [(title, comparison.score()) for title, comparison in agreement.comparisons.items()]
    present, found = agreement.strokes
    yield (
        f"{agreement.duration / 1000:.1f} s with {present} strokes in the reference and {found} compared, "
        f"in frames of {FRAME_MS} ms:\n"
    )
    width = max(len(name) for name, _ in rows)
    yield " " * width + "".join(f"{heading:>11}" for heading in _HEADINGS)
    yield from (name.ljust(width) + "".join(f"{x:11.3f}" for x in _figures(score)) for name, score in rows)


def _figures(score: Score) -> tuple[float, ...]:
    frames = score.frames
    return frames.precision, frames.recall, frames.f1, frames.accuracy, frames.kappa, score.events.f1


def _estimates(agreement: Agreement, tolerances_ms: Sequence[int]) -> Iterator[str]:
    rows = [("kappa", agreement.kappa, 3), ("event F1", agreement.event_f1, 3)]
    for tolerance in tolerances_ms:
        rows += [
            (f"work left at {tolerance} ms, {whose}", agreement.work_left(tolerance, reverse=reverse), 3)
            for reverse, whose in ((False, "on the compared tier"), (True, "on the reference"))
        ]
    for edge in ("start", "end"):
        if boundary := agreement.boundary(edge):
            rows += [
                (f"{edge}s, median distance (ms)", boundary.median, 0),
                (f"{edge}s, mean distance (ms)", boundary.mean, 0),
                (f"{edge}s, compared tier later by (ms)", boundary.lag, 0),
            ]
    if (labels := agreement.labels) and are_typed(stroke for pair in agreement.pairs for stroke in pair):
        rows += [("labels, share the same", labels.same, 3), ("labels, kappa", labels.kappa, 3)]
    yield f"Boundaries and labels are compared on {len(agreement.pairs)} pairs of overlapping strokes."
    if any(estimate and estimate.low is not None for _, estimate, _ in rows):
        yield f"In brackets: {CONFIDENCE:.0%} intervals, from {DRAWS} draws of {agreement.blocks} blocks.\n"
    else:
        yield f"No intervals: they need strokes in {FEWEST_BLOCKS} blocks of time, so code more.\n"
    width = max(len(name) for name, _, _ in rows)
    yield from (name.ljust(width) + _spell(estimate, digits) for name, estimate, digits in rows)


def _spell(estimate: Estimate | None, digits: int) -> str:
    if estimate is None:
        return "  undefined"
    value = f"{estimate.value:z11.{digits}f}"
    if estimate.low is None:
        return value
    return f"{value}  [{estimate.low:z.{digits}f}, {estimate.high:z.{digits}f}]"


def _labels(agreement: Agreement) -> Iterator[str]:
    if not (labels := agreement.labels):
        return
    if not labels.same.value:
        yield (
            "Warning: no pair has the same label on both tiers. Every figure but those for labels is of the "
            "strokes' times alone."
        )
    elif not are_typed(stroke for pair in agreement.pairs for stroke in pair):
        yield "The labels name no types of stroke, so there is no agreement on labels to report."
        return
    names = sorted({name for pair in labels.confusion for name in pair})
    if len(names) <= _MOST_LABELS:
        yield "Labels of the pairs: the reference's in rows, the compared tier's in columns."
        yield from _confusion_table(labels.confusion, names)
    else:
        yield f"The commonest of {len(labels.confusion)} pairs of labels, the reference's first:"
        for pair, count in labels.confusion.most_common(_MOST_LABELS):
            yield f"{count:6}  {' / '.join(map(_short, pair))}"


def _confusion_table(confusion: Counter[tuple[str, str]], names: list[str]) -> Iterator[str]:
    width = max(len(_short(name)) for name in names)
    widths = [2 + max(len(_short(name)), len(str(confusion.total()))) for name in names]
    rows = [
        ("", list(map(_short, names))),
        *((_short(a), [str(confusion[a, b]) for b in names]) for a in names),
    ]
    for title, cells in rows:
        yield title.ljust(width) + "".join(map(str.rjust, cells, widths))


def _short(label: str) -> str:
    return (label if len(label) <= _LABEL_WIDTH else f"{label[: _LABEL_WIDTH - 3]}...") or "(none)"
