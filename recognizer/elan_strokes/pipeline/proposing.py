"""The third stage: one tier's result. It reads and writes nothing."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from threadpoolctl import threadpool_limits

from elan_strokes.annotations.apexes import apex_spans
from elan_strokes.annotations.examples import Examples
from elan_strokes.annotations.labels import REVIEW
from elan_strokes.annotations.marks import Proposal, write_marks
from elan_strokes.core.arrays import runs
from elan_strokes.core.results import Curves, Quality, Stroke
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Tier, subtract, total, unused_name
from elan_strokes.documents.names import APEX, REVIEW_NEXT
from elan_strokes.pipeline import summary
from elan_strokes.pipeline.experiments import Learners
from elan_strokes.pipeline.measures import list_strokes, make_curves, measure_strokes
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.methods_section import methods_paragraph
from elan_strokes.pipeline.placing import in_free_time, other_phases, to_review, with_types
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.subject import Subject, choose_hand
from elan_strokes.tracking.tracks import STEP_MS

_NO_ROOM_MS = 200
"""Less free time than this holds no stroke."""


@dataclass(frozen=True)
class Result:
    """What was found for one subject. docs/api.md describes the fields."""

    examples: Examples
    subject: Subject
    method: Method
    settings: Settings
    tiers: tuple[Tier, ...]
    strokes: tuple[Stroke, ...]
    curves: Curves
    quality: Quality | None
    summary: tuple[str, ...]
    warnings: tuple[str, ...]
    proposals: tuple[Proposal, ...]
    """Of strokes and of other phases, in order and without marks."""
    methods: str
    on_tiers: Callable[[Sequence[Tier]], str] = field(compare=False)
    """Gives the summary's sentence on where the proposals are."""

    def renamed(self, names: Sequence[str]) -> "Result":
        """With the names that the tiers got in a document."""
        tiers = tuple(Tier(name, tier.spans) for name, tier in zip(names, self.tiers, strict=True))
        before, after = self.on_tiers(self.tiers), self.on_tiers(tiers)
        return replace(
            self,
            tiers=tiers,
            strokes=tuple(replace(stroke, tier=names[0]) for stroke in self.strokes),
            summary=tuple(after if sentence == before else sentence for sentence in self.summary),
        )


@contextmanager
def _one_thread() -> Iterator[None]:
    """The products are small, and their rounding must not depend on the number of cores."""
    with threadpool_limits(1):
        yield


@_one_thread()
def propose(
    recording: Recording,
    examples: Examples,
    subject: Subject,
    method: Method,
    taken_names: Container[str] = (),
    *,
    estimate: bool = True,
    measure: bool = True,
) -> Result:
    """Learn from the examples, and propose strokes in the time that they leave free.

    Without `estimate` it is several times quicker, and tells nothing of the quality. Without `measure`,
    strokes get their kinematics only if a tier of apexes needs them.
    """
    tracks, settings = recording.tracks, method.settings_for(subject)
    person, view = tracks.people[subject.person - 1], method.view(recording, subject)
    shown, lost = view.shown(examples.strokes), subtract(recording.seen, view.seen)
    warnings = summary.on_unseen(recording, len(examples.strokes) - len(shown) if view.seen else 0)
    if method.follows_subject:
        warnings += summary.on_other_hand(subject, choose_hand(person, recording.samples(shown)))
    learners = Learners(recording, examples, method)
    learner, training = learners.of(subject)
    prediction, trial = learners.learn_and_test(subject, estimate=estimate)

    unchecked = subtract(recording.seen, [*examples.kept, *examples.reviewed, *examples.rejected])
    free = subtract(unchecked, lost)
    spans = in_free_time(recording.on_frames(prediction.strokes), examples.strokes, free)
    if not view.seen:
        warnings.append(summary.on_nobody(recording, subject))
    elif person.is_motionless and person.seen.any():
        spans = []
        warnings.append(
            f"No movement was seen in {recording.path.name}, so nothing was proposed: check the video."
        )
    label = recording.others[0].label if recording.others and not examples.strokes else examples.shared_label
    found = [replace(span, label=label) for span in spans]
    phases: list[Proposal] = []
    if settings.find == "labels":
        found = with_types(recording, training, found)
        phases = other_phases(recording, training, learner, prediction, found, free)
    proposals = list(map(Proposal, found, trial.confidence(prediction, recording.samples(found)).tolist()))

    made = {} if settings.marks == "remove" else examples.made
    marked = write_marks(examples.kept, made, proposals + phases, examples.rejected, examples.next_round)
    tiers = [Tier(unused_name(settings.tier_name, taken_names), marked)]
    settled = [
        *examples.reviewed,
        *examples.others,
        *examples.rejected,
        *recording.spans(runs(learner.complete(training.targets))),
    ]
    most = settings.review_next if method.follows_subject else 0
    stretches = to_review(view, prediction, examples.strokes, found, settled, most)
    unseen = subtract(lost, [*settled, *examples.kept]) if most != 0 and view.seen else []
    stretches = sorted([*stretches, *unseen]) if unseen else stretches
    if stretches:
        tiers.append(
            Tier(
                unused_name(tiers[0].name + REVIEW_NEXT, taken_names),
                tuple(replace(s, label=f"{REVIEW} {examples.next_round}") for s in stretches),
            )
        )
    if used := prediction.hyperparameters:
        settings = replace(
            settings, context_size=round(used.reach * STEP_MS), svm_c=used.c, svm_gamma=used.gamma
        )
    on_tiers = partial(
        summary.on_tiers,
        strokes=len(proposals),
        phases=len(phases),
        all_checked=total(unchecked) < _NO_ROOM_MS,
        to_review=bool(stretches),
    )
    sentences = (
        examples.description,
        *(
            f"Also learnt from {other.name}, with {summary.counted(other.strokes, 'stroke')}."
            for other in recording.others
        ),
        summary.on_offset(recording),
        summary.on_subject(subject, method, bool(shown), in_colour=person.in_colour),
        *summary.on_lost(recording, lost if view.seen else [], offered=bool(unseen)),
        summary.on_learning(prediction),
        on_tiers(tiers),
        summary.on_quality(trial.quality, recording, examples),
    )
    strokes = tuple(list_strokes(examples, proposals, tiers[0].name))
    with_apexes = settings.apex_tier == "yes" or examples.apexes
    if measure or with_apexes:
        strokes = measure_strokes(recording, subject, strokes, settings)
    if with_apexes:
        apexes = tuple(apex_spans(strokes, examples.apexes))
        tiers.append(Tier(unused_name(tiers[0].name + APEX, taken_names), apexes))
    return Result(
        examples,
        subject,
        method,
        replace(settings, media_offset=recording.offset.milliseconds),
        tuple(tiers),
        strokes,
        make_curves(recording, person, prediction.probability, view.tracks.visible),
        trial.quality,
        sentences,
        tuple(warnings),
        tuple(sorted(proposals + phases)),
        methods_paragraph(recording, examples, subject, method, prediction, len(proposals), trial.quality),
        on_tiers,
    )
