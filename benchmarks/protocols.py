"""Ways to give a case's strokes to the pipeline and to score the rest. docs/accuracy.md describes them."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

from cases import Case
from elan_strokes import Settings, Span
from elan_strokes.annotations.examples import read_examples
from elan_strokes.annotations.scores import cut_into_blocks, score, work_left
from elan_strokes.core.timeline import Cover, subtract, union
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
    return run_on(case, read_examples(annotations, reviewed), method, estimate)


def run_on(case, examples, method, estimate=False):
    recording = prepared(case, method)
    subject = recording.subject_of(examples, method.settings)
    return propose(recording, examples, subject, method, estimate=estimate)


def proposed(result):
    return [Span(s.start, s.end, s.label) for s in result.strokes if s.source == "proposal"]


@dataclass(frozen=True)
class Outcome:
    """The proposals in the time that is scored."""

    case: Case
    region: list[Span]
    found: list[Span]
    confidences: list[float]

    @classmethod
    def of(cls, case, *runs):
        """From pairs of a result and the time in which it is scored."""
        found = [
            (piece, proposal.confidence)
            for result, region in runs
            for cover in [Cover(region)]
            for proposal in result.proposals
            for piece in cover.inside(proposal.span)
        ]
        region = union(span for _, region in runs for span in region)
        return cls(case, region, [span for span, _ in found], [confidence for _, confidence in found])

    @cached_property
    def score(self):
        return score(self.case.strokes, self.found, self.region)

    @property
    def kappa(self):
        return self.score.frames.kappa

    @property
    def both(self):
        return self.kappa, self.score.events.f1

    @property
    def work_left(self):
        return tuple(work_left(self.case.strokes, self.found, self.region, ms).share for ms in (80, 200))

    @property
    def right(self):
        """For each proposal, whether most of it lies in a stroke."""
        truth = Cover(self.case.strokes)
        return [2 * truth.overlap(span) > span.duration for span in self.found]


def by_quarters(case, annotations, method):
    for block in cut_into_blocks([case.labelled], case.strokes, 4):
        yield run(case, subtract(annotations, block), method, subtract([case.labelled], block)), block


def quarters(case, method):
    return Outcome.of(case, *by_quarters(case, case.strokes, method))


def first(case, method, count=5):
    given = case.strokes[:count]
    return Outcome.of(case, (run(case, given, method), [Span(given[-1].end, case.labelled.end)]))


def scattered(case, method):
    given = case.strokes[::3]
    taken, result = Cover(given), run(case, given, method)
    clear = tuple(proposal for proposal in result.proposals if not taken.overlap(proposal.span))
    return Outcome.of(case, (replace(result, proposals=clear), subtract([case.labelled], given)))


def asking_for_unit(case, method):
    return replace(method, settings=replace(method.settings, unit=case.unit))


def no_examples(case, method):
    return Outcome.of(case, (run(case, (), asking_for_unit(case, method)), [case.labelled]))


def most(case):
    return int(0.6 * len(case.strokes))


def ending(case):
    return [Span(case.strokes[most(case) - 1].end, case.labelled.end)]


def opening(case, method, count=None):
    """From the first examples, by default 60%, with their time reviewed. The time after 60% is scored."""
    if count == 0:
        return Outcome.of(case, (run(case, (), asking_for_unit(case, method)), ending(case)))
    given = case.strokes[: count or most(case)]
    return Outcome.of(case, (run(case, given, method, [Span(0, given[-1].end)]), ending(case)))
