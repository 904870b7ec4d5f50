"""Ways to give a case's strokes to the pipeline and to score the rest. docs/accuracy.md describes them."""

from functools import cache

from elan_strokes import Settings, Span
from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.scores import score
from elan_strokes.core.timeline import Cover, subtract
from elan_strokes.evaluation.blocks import by_blocks
from elan_strokes.evaluation.comparison import read_reference
from elan_strokes.pipeline.inputs import Inputs
from elan_strokes.pipeline.methods import Method, method_for
from elan_strokes.pipeline.preparing import prepare
from elan_strokes.pipeline.proposing import propose
from elan_strokes.pipeline.recording import NO_OFFSET
from fit_prior import fit
from prior_material import material


@cache
def _priors_without(speakers, cases):
    return fit([each for each in material(cases) if each.speaker not in speakers])


def unseen(cases, *scored, **settings):
    """The default method, with priors that have not seen the speakers who are scored."""
    speakers = frozenset(case.speaker for case in scored)
    return Method(Settings(**settings), _priors_without(speakers, tuple(cases)))


def prepared(case, method):
    settings = method.settings
    return _prepared(case, settings.method, settings.skin_roi, settings.learn_from, settings.learn_from_tier)


@cache
def _prepared(case, method, skin_roi, learn_from, tier):
    settings = Settings(method=method, skin_roi=skin_roi, learn_from=learn_from, learn_from_tier=tier)
    video, keypoints = (case.video, None) if case.is_video else (None, case.video)
    inputs = Inputs(video, (read_examples(case.strokes),), settings, NO_OFFSET, keypoints=keypoints)
    return prepare(inputs, method_for(settings))


def run(case, annotations, method, reviewed=(), estimate=False):
    recording, examples = prepared(case, method), read_examples(annotations, reviewed)
    return propose(
        recording, examples, recording.subject_of(examples, method.settings), method, estimate=estimate
    )


def proposed(result):
    return [Span(s.start, s.end, s.label) for s in result.strokes if s.source == "proposal"]


def quarters(case, method):
    return by_blocks(prepared(case, method), read_reference(case.strokes, [case.labelled]), method).score()


def first(case, method, count=5):
    given = case.strokes[:count]
    rest = Span(given[-1].end if given else case.labelled.start, case.labelled.end)
    return score(case.strokes, proposed(run(case, given, method)), [rest])


def scattered(case, method):
    given = case.strokes[::3]
    taken = Cover(given)
    found = [span for span in proposed(run(case, given, method)) if not taken.overlap(span)]
    return score(case.strokes, found, subtract([case.labelled], given))


def no_examples(case, method):
    return first(case, method, 0)
