"""A run in plain words."""

from elan_strokes.learning.outcome import Outcome
from elan_strokes.learning.quality import FEWEST_EXAMPLES
from elan_strokes.results import Quality, Subject
from elan_strokes.settings import Settings
from elan_strokes.tracking.tracks import STEP_MS


def on_subject(subject: Subject, settings: Settings, has_examples: bool) -> str:
    if settings.method == "paper":
        return (
            "The paper's method looked at all the skin in the picture, without telling people or hands apart."
        )
    who = f"person {subject.person} of {subject.people}, counted from the left"
    hands = "both hands" if subject.hand == "both" else f"their {subject.hand} hand"
    sentence = f"Followed {who if subject.people > 1 else 'the one person in the picture'}, and {hands}."
    open_choices = [
        *(["person"] if settings.person is None and subject.people > 1 else []),
        *(["hand"] if settings.hand == "auto" else []),
    ]
    if not open_choices:
        return sentence
    why = "The examples suggest this" if has_examples else "No example says otherwise"
    return f"{sentence} {why}; to change it, set {' or '.join(open_choices)}."


def on_learning(outcome: Outcome, examples: int) -> str:
    if not examples:
        return "With no examples, the proposals rest on what strokes look like in general."
    lag = outcome.lag * STEP_MS
    habit = f" Your strokes lie about {abs(lag)} ms {'after' if lag > 0 else 'before'} the motion, and so do the proposals."
    basis = (
        "alone"
        if outcome.trust < 0.1
        else f"({1 - outcome.trust:.0%}) and on what strokes look like in general"
    )
    return f"The proposals rest on the examples {basis}.{habit if abs(lag) >= 120 and outcome.trust >= 0.1 else ''}"


def on_quality(quality: Quality | None) -> str:
    if quality is None:
        return f"There are too few examples to tell how good the result is: that takes {FEWEST_EXAMPLES}."
    found = (
        f"When they were held out, {quality.found:.0%} of your {quality.strokes} examples were found again"
    )
    if quality.kappa is None:
        return f"{found}. To count false alarms too, mark a stretch that you have checked in full on a reviewed tier."
    verdict = "good" if quality.kappa >= 0.6 else "fair" if quality.kappa >= 0.4 else "poor"
    advice = " More examples should help." if verdict == "poor" else ""
    return f"Expected quality: {verdict}. {found} (kappa {quality.kappa:.2f}, event F1 {quality.event_f1:.2f}).{advice}"
