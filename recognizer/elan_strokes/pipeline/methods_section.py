"""A paragraph for a paper's methods section. It states only what the run did."""

from elan_strokes.annotations.examples import Examples, by_whom
from elan_strokes.core.results import Quality
from elan_strokes.core.timeline import intersect, total
from elan_strokes.core.version import VERSION
from elan_strokes.learning.learner import Prediction
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.recording import Recording
from elan_strokes.pipeline.summary import counted, unit_in_words
from elan_strokes.signals.subject import Subject
from elan_strokes.tracking.tracks import STEP_MS


def methods_paragraph(
    recording: Recording,
    examples: Examples,
    subject: Subject,
    method: Method,
    prediction: Prediction,
    proposals: int,
    quality: Quality | None,
) -> str:
    settings = method.settings
    relation = "which builds on" if method.follows_subject else "in its implementation of"
    sentences = [
        f"Gesture strokes were proposed automatically with elan-strokes {VERSION}, {relation} the method of "
        "Gebre and Wittenburg (2012).",
        _on_subject(subject, recording)
        if method.follows_subject
        else "It tracked corners on all the skin in the picture.",
        *_on_learning(recording, examples, method, prediction),
        f"At a sensitivity of {settings.sensitivity:g}, it proposed "
        f"{counted(proposals, 'further stroke' if examples.strokes else 'stroke')}.",
    ]
    if settings.find == "labels" and examples.strokes:
        sentences.append(
            "It was also set to propose the tier's own labels, whose accuracy it did not estimate."
        )
    return " ".join([*sentences, _on_quality(quality)])


def _on_subject(subject: Subject, recording: Recording) -> str:
    hands = "both hands" if subject.hand == "both" else f"the {subject.hand} hand"
    who = f"person {subject.person} of the {subject.people} in the picture, counted from the left"
    source = ", in keypoints that another program had estimated" if recording.from_keypoints else ""
    return f"It followed {hands} of {who if subject.people > 1 else 'the gesturer'}{source}."


def _on_learning(
    recording: Recording, examples: Examples, method: Method, prediction: Prediction
) -> list[str]:
    used = prediction.hyperparameters
    if used is None:
        return [f"It learnt from no examples, and used its general model of {unit_in_words(prediction)}."]
    shown = recording.shown(examples.strokes)
    authors = by_whom(examples.made[stroke] for stroke in shown)
    reviewed = total(intersect(examples.reviewed, recording.seen))
    rejected = len(intersect(examples.false_alarms, [recording.extent]))
    elsewhere = sum(len(other.training.targets.strokes) for other in recording.others)
    sources = {
        f"{counted(len(shown), 'stroke')} in this recording ({authors})": shown,
        f"{reviewed / 1000:.1f} s that had been reviewed in full": reviewed,
        f"{counted(rejected, 'place')} from which proposals had been removed": rejected,
        f"{counted(elsewhere, 'stroke')} on {counted(len(recording.others), 'other tier')}": elsewhere,
    }
    sentences = [
        f"It learnt from {', and from '.join(words for words, amount in sources.items() if amount)}.",
        f"These trained a support vector machine with an RBF kernel (C = {used.c:.3g}, "
        f"gamma = {used.gamma:.3g}, context {round(used.reach * STEP_MS)} ms)",
    ]
    if method.follows_subject and prediction.examples:
        sentences[-1] += " and a ridge regression with the same kernel"
    if prediction.trust > 0:
        sentences[-1] += f", weighed against a general model of {unit_in_words(prediction)}"
    sentences[-1] += "."
    if method.follows_subject:
        start, end = (STEP_MS * lag for lag in prediction.lag)
        sentences.append(
            "A semi-Markov model of lengths and boundaries joined the scores into whole strokes"
            + (
                f", with the general model's starts shifted by {start} ms and its ends by {end} ms to suit "
                "the annotator."
                if prediction.trust > 0 and (start or end)
                else "."
            )
        )
    return sentences


def _on_quality(quality: Quality | None) -> str:
    if quality is None:
        return "The accuracy of the proposals was not estimated."
    found = (
        f"In cross-validation over blocks of time, a proposed stroke overlapped {quality.found:.0%} of the "
        f"{quality.strokes} held-out strokes that were made by hand"
    )
    if quality.kappa is None:
        return f"{found}; false alarms were not measured."
    return f"{found} (frame-wise Cohen's kappa {quality.kappa:.2f}, event F1 {quality.event_f1:.2f})."
