"""Noticing a reviewed tier that does not go with the training tier.

In reviewed time nothing is proposed. So with an old or empty training tier, the strokes that were
checked there would vanish from the new tier.
"""

from dataclasses import replace

from elan_strokes.annotations.examples import NO_STROKES, Examples
from elan_strokes.annotations.labels import REVIEW, fold
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.timeline import Cover, Span, clock, subtract
from elan_strokes.pipeline.methods import Method
from elan_strokes.pipeline.proposing import propose
from elan_strokes.pipeline.recording import Recording
from elan_strokes.signals.subject import Subject

_FEWEST_MISSING = 3
"""One or two may be movements that the annotator rightly passed over."""
_LIKELY = 0.5
_MEND = "choose the tier that you corrected as the examples"


def check_pairing(recording: Recording, examples: Examples, subject: Subject, method: Method) -> None:
    if examples.round and examples.reviewed_round > examples.round:
        raise StrokesError(f"The reviewed stretches come from a later run than the examples: {_MEND}.")
    if examples.round is None and (missing := _missing_strokes(recording, examples, subject, method)):
        raise StrokesError(
            f"The examples lack the reviewed strokes, as at {clock(missing[0].start)}: {_MEND}. If there "
            f"truly are none, label that stretch '{NO_STROKES}' on the reviewed tier."
        )


def _missing_strokes(
    recording: Recording, examples: Examples, subject: Subject, method: Method
) -> list[Span]:
    """For a tier that no run has written: the signs that reviewed time held strokes which it lacks."""
    kept = examples.kept
    annotated = Cover(kept)
    stretches = [span for span in examples.stretches if fold(span.label) != NO_STROKES]
    suggested = [span for span in stretches if fold(span.label).rstrip(" 0123456789") == REVIEW]
    if suggested and not any(map(annotated.overlap, suggested)):
        return suggested
    worked_on = [Span(kept[0].start, kept[-1].end)] if kept else []
    empty = Cover(
        [*subtract(stretches, worked_on), *(span for span in stretches if not annotated.overlap(span))]
    )
    if not empty.overlap(recording.extent):
        return []
    plain = replace(method, settings=replace(method.settings, sensitivity=0.5, find="strokes", review_next=0))
    found = propose(recording, examples.within(()), subject, plain, estimate=False, measure=False).proposals
    checked = Cover(stretches)
    unmarked = [
        span for span, chance in found if chance >= _LIKELY and checked.overlap(span) == span.duration
    ]
    missing = [span for span in unmarked if empty.overlap(span)]
    # Somebody who codes one kind of gesture passes over others among the examples too.
    return missing if len(missing) >= _FEWEST_MISSING and 2 * len(missing) > len(unmarked) else []
