"""A run in plain words."""

from collections.abc import Sequence

from elan_strokes.annotations.examples import Examples
from elan_strokes.core.results import Quality
from elan_strokes.core.timeline import Span, Tier, clock, shift, total
from elan_strokes.learning.learner import Prediction
from elan_strokes.learning.quality import FEWEST_EXAMPLES
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.subject import Subject
from elan_strokes.tracking.tracks import STEP_MS

_LEAST_TRUST = 0.15
"""A smaller share of the prior in the result is not worth a mention."""
_LAG_WORTH_TELLING_MS = 120


def on_offset(recording: Recording) -> str:
    return f"Media offset: {recording.offset.milliseconds} ms, {recording.offset.reason}."


def on_subject(subject: Subject, method: Method, has_examples: bool, *, in_colour: bool) -> str:
    settings = method.settings
    if not method.follows_subject:
        return (
            "The paper's method looked at all the skin in the picture, without telling people or hands apart."
        )
    who = f"person {subject.person} of {subject.people}, counted from the left"
    if subject.person <= len(settings.people):
        who = f"{settings.name_of(subject.person)}, {who}"
    hands = "both hands" if subject.hand == "both" else f"their {subject.hand} hand"
    sentence = f"Followed {who if subject.people > 1 else 'the one person in the picture'}, and {hands}."
    open_choices = [
        *(["person"] if settings.person is None and subject.people > 1 else []),
        *(["hand"] if settings.hand == "auto" and in_colour else []),
    ]
    if open_choices:
        why = "The examples suggest this" if has_examples else "No example says otherwise"
        sentence += f" {why}; to change it, set {' or '.join(open_choices)} (in ELAN, under Advanced)."
    if not in_colour:
        sentence += " The video is black and white, so left and right cannot be told apart reliably."
    return sentence


def on_other_hand(subject: Subject, in_examples: str) -> list[str]:
    """A tier's name or `tier_owners` outweighs the motion, so a mistake there would pass unseen."""
    if {subject.hand, in_examples} != {"left", "right"}:
        return []
    return [
        f"The examples are said to be of the {subject.hand} hand, but the {in_examples} hand moves in them: "
        "check mirrored, swap_hands and tier_owners."
    ]


def on_learning(prediction: Prediction) -> str:
    general = f"what {unit_in_words(prediction)} look like in general"
    if not prediction.examples:
        ruled_out = ", and on what you have ruled out" if prediction.hyperparameters else ""
        return f"With no examples, the proposals rest on {general}{ruled_out}."
    if prediction.trust < _LEAST_TRUST:
        return "The proposals rest on the examples alone."
    sentence = f"The proposals rest on the examples and on {general}."
    habits = [
        f"{edge} about {abs(lag) * STEP_MS} ms {'later' if lag > 0 else 'earlier'}"
        for edge, lag in prediction.lag._asdict().items()
        if abs(lag) * STEP_MS >= _LAG_WORTH_TELLING_MS
    ]
    if not habits:
        return sentence
    return f"{sentence} Yours {' and '.join(habits)} than is usual, and so do the proposals."


def unit_in_words(prediction: Prediction) -> str:
    return "whole gestures" if prediction.unit == "gestures" else prediction.unit


def on_tiers(tiers: Sequence[Tier], strokes: int, phases: int, *, all_checked: bool, to_review: bool) -> str:
    more = f" and {counted(phases, 'other annotation')}" if phases else ""
    sentence = f"Proposed {counted(strokes, 'stroke')}{more} on the tier {tiers[0].name}."
    if all_checked:
        return f"All of the video is annotated or reviewed, so {tiers[0].name} holds only your own work."
    if not to_review:
        return sentence
    return f"{sentence} Corrections teach the most in the stretches on {tiers[1].name}."


def on_lost(recording: Recording, lost: Sequence[Span], *, offered: bool) -> list[str]:
    if not lost:
        return []
    share = total(lost) / total(recording.seen)
    amount = f"{share:.0%}" if share >= 0.01 else "less than 1%"
    offer = ", so that time is offered for review" if offered else ""
    return [
        f"The person or hand was lost for {amount} of the time ({total(lost) / 1000:.1f} s). Nothing was "
        f"learnt or proposed there{offer}."
    ]


def on_nobody(recording: Recording, subject: Subject) -> str:
    name = recording.path.name
    if recording.tracks.people[subject.person - 1].seen.any():
        return f"The {subject.hand} hand was never seen in {name}, so nothing was proposed: check the hand."
    if recording.tracks.boxed is not None:
        return (
            f"Nobody was found in person_box, so nothing was proposed: draw it around the person in {name}."
        )
    return f"Nobody was found in {name}, so nothing was proposed: if somebody is there, give person_box."


def on_unseen(recording: Recording, missing: int) -> list[str]:
    """Warnings about damage, and about examples that the video does not show."""
    damaged = shift(recording.tracks.damaged, -recording.offset.milliseconds)
    warnings = []
    if damaged:
        stretches = ", ".join(f"{clock(span.start)} to {clock(span.end)}" for span in damaged[:10])
        more = f" and {len(damaged) - 10} more stretches" if len(damaged) > 10 else ""
        warnings.append(
            f"The video is damaged or cut off from {stretches}{more}. Nothing was proposed there."
        )
    if missing:
        warnings.append(
            f"The video does not show {missing} of the examples. They were kept, but not learnt from."
        )
    return warnings


def on_quality(quality: Quality | None, recording: Recording, examples: Examples) -> str:
    if recording.offset.fitted:
        return "The quality is not known, as the offset was fitted to the examples: check it, and type it."
    if quality is None and any(examples.made[stroke] != "hand" for stroke in examples.strokes):
        return (
            f"The quality is not known: that takes {FEWEST_EXAMPLES} strokes annotated by hand, clear of any "
            "proposal. Those that you took over would only show that the recognizer agrees with itself."
        )
    if quality is None:
        return f"There are too few examples to tell the quality: that takes {FEWEST_EXAMPLES} or more."
    found = f"Of 10 strokes in the rest, expect {_of_ten(*quality.range_of(quality.found))} to get a proposal"
    basis = f"That is from holding out your {quality.strokes} hand-made examples in turn"
    if quality.kappa_range is None or quality.precision is None:
        return f"{found}. {basis}. Counting false alarms too takes more reviewed time."
    low, high = quality.kappa_range
    verdict = " to ".join(dict.fromkeys(map(_verdict, (low, high))))
    false_alarms = _of_ten(*quality.range_of(1 - quality.precision))
    return (
        f"Expected quality: {verdict}. {found}, and {false_alarms} of 10 proposals to be false alarms. "
        f"Uncorrected, they should agree with you at a kappa of {low:.2f} to {high:.2f}. {basis}."
    )


def _of_ten(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(f"{10 * share:.0f}" for share in (low, high)))


def _verdict(kappa: float) -> str:
    """At the usual marks for the agreement of two coders."""
    return "good" if kappa >= 0.6 else "fair" if kappa >= 0.4 else "poor"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
