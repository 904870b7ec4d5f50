"""Ways to give a case's strokes to the pipeline and to score the rest. docs/accuracy.md describes them."""

from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from elan_strokes import Settings, Span, detect
from elan_strokes.evaluation.blocks import by_blocks
from elan_strokes.project import Inputs
from elan_strokes.results import MediaOffset
from elan_strokes.scores import score
from elan_strokes.timeline import Cover, subtract
from fit_prior import fit

NO_OFFSET = MediaOffset(0, "as in the benchmark's documents")
DEFAULTS = Settings()


@cache
def _prior_without(speakers, cases, with_drawn):
    return fit([case for case in cases if case.speaker not in speakers], with_drawn)


@contextmanager
def unseen(cases, *scored, with_drawn=True):
    """Run with a prior that has not seen the speakers who are scored."""
    prior = _prior_without(frozenset(case.speaker for case in scored), tuple(cases), with_drawn)
    with patch("elan_strokes.pipeline.detection.shipped_prior", lambda: prior):
        yield


def run(case, examples, settings=DEFAULTS, reviewed=()):
    return detect(case.video, examples, reviewed=reviewed, settings=settings, linked=NO_OFFSET)


def proposed(detection):
    return [Span(s.start, s.end, s.label) for s in detection.strokes if s.source == "proposal"]


def quarters(case, settings=DEFAULTS):
    return by_blocks(Inputs(case.video, case.strokes, [case.labelled], NO_OFFSET, settings)).score()


def first(case, settings=DEFAULTS, count=5):
    given = case.strokes[:count]
    rest = Span(given[-1].end if given else case.labelled.start, case.labelled.end)
    return score(case.strokes, proposed(run(case, given, settings)), [rest])


def scattered(case, settings=DEFAULTS):
    given = case.strokes[::3]
    taken = Cover(given)
    found = [span for span in proposed(run(case, given, settings)) if not taken.overlap(span)]
    return score(case.strokes, found, subtract([case.labelled], given))


def no_examples(case, settings=DEFAULTS):
    return first(case, settings, 0)
