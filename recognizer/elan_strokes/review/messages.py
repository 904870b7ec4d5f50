"""What the page is told, and what it says, as JSON."""

from collections import Counter
from typing import Any

import numpy as np

from elan_strokes.annotations.apexes import REACH_MS
from elan_strokes.annotations.marks import Proposal
from elan_strokes.core.arrays import Array
from elan_strokes.core.timeline import Span, total
from elan_strokes.review.decisions import DecidedSpan, made_from
from elan_strokes.review.fits import Fit
from elan_strokes.review.footage import Footage
from elan_strokes.review.handover import Destination
from elan_strokes.review.movement import box_around
from elan_strokes.review.offers import LEAD_MS, Card
from elan_strokes.review.session import Session
from elan_strokes.review.tier_review import TierReview
from elan_strokes.tracking.tracks import HANDS, SIDES, STEP_MS

Json = dict[str, Any]

CHOICES = ("hand", "unit", "person_box", "skin_roi", "swap_hands", "mirrored", "stroke_labels", "apex_tier")
"""The settings that the page can change."""

_NARROWEST_VIEW = 4 / 3


def state(session: Session, tier: TierReview | None, footage: Footage, destination: Destination) -> Json:
    if tier is None or session.ending:
        share, step = session.starting
        return {"version": session.version, "ended": session.ending, "share": share, "step": step}
    history, fit, settings = tier.history, tier.fit, tier.fit.method.settings.as_text()
    recording, subject = fit.recording, fit.result.subject
    apexes = {(stroke.start, stroke.end): stroke.apex for stroke in fit.result.strokes}

    # While the video is being tracked, they would complain of the part that is not.
    warnings = (*recording.warnings, *fit.result.warnings)

    def part(span: Span, made: str, apex: int | None = None, **more: object) -> Json:
        return {
            **times(span),
            "label": span.label,
            "stroke": fit.is_stroke(span),
            "made": made,
            "apex": apexes.get((span.start, span.end)) if apex is None else apex,
            "apexByHand": apex is not None,
            **more,
        }

    def entries(given: tuple[DecidedSpan, ...], within: Span | None = None) -> list[Json]:
        return [part(e.span, e.made, e.apex) for e in given if within is None or e.span.overlap(within)]

    def card(each: Card) -> Json:
        parts = [part(span, "proposal", confidence=round(sure, 3)) for span, sure in each.proposals]
        told = {**times(each.span), "kind": each.kind, "parts": parts, "doubt": _doubt(each)}
        if each.kind == "conflict":
            told["parts"] = entries(history.work.entries, each.span)
            told["other"] = entries(history.work.displaced, each.span)
        return {**told, "whole": times(each.whole)} if each.whole else told

    return {
        "version": session.version,
        "video": {
            "name": (recording.video or recording.path).name,
            "stem": (recording.video or recording.path).stem,
            "width": footage.width,
            "height": footage.height,
            "offset": recording.offset.milliseconds,
        },
        "extent": times(recording.extent),
        "tracked": session.background.share,
        "destination": {"action": destination.action, "afterwards": destination.afterwards},
        "tiers": _tiers(session),
        "tier": history.review,
        "revision": history.revision,
        "settled": tier.is_learnt,
        "notices": [*session.opening.notices, *(warnings if session.background.share == 1 else ())],
        "settings": {name: settings[name] for name in CHOICES},
        "subject": {"person": subject.person, "hand": subject.hand},
        "people": [box_around(reach, footage.shape) for reach in fit.reaches],
        "apex": settings["apex_tier"] == "yes" or bool(history.work.apexes),
        "apexReach": REACH_MS,
        "lead": LEAD_MS,
        "typical": fit.typical_ms,
        "label": fit.result.examples.shared_label,
        "labels": [{"label": text, "stroke": text not in fit.other_labels} for text in _labels(tier)],
        "entries": entries(history.work.entries),
        "cards": list(map(card, tier.cards)),
        "reviewed": list(map(times, tier.reviewed)),
        "unplayed": 0 if history.choices.get("with_rest") else total(tier.unplayed),
        "decided": [times(change.card) for change in history.decisions if change.card],
        "canRedo": bool(history.undone),
    }


def motion(fit: Fit, span: Span, footage: Footage) -> Json:
    """The hands' speeds and places in this time, and the part of the picture to show."""
    curves, subject, within = fit.result.curves, fit.result.subject, fit.movement.samples(span)
    points = fit.recording.tracks.people[subject.person - 1].in_picture[-len(curves.times) :][within]
    corners = np.vstack([fit.reaches[subject.person - 1], points.reshape(-1, 2)])
    return {
        "start": int(curves.times[0]) + STEP_MS * within.start,
        "step": STEP_MS,
        "right": _plain(curves.right_speed[within]),
        "left": _plain(curves.left_speed[within]),
        "fast": 2 * fit.movement.pace,
        "turns": fit.movement.turns(span),
        "hands": {HANDS[side]: _plain(points[:, side]) for side in SIDES[subject.hand]},
        "view": box_around(corners, footage.shape, _NARROWEST_VIEW),
    }


def times(span: Span) -> Json:
    return {"start": span.start, "end": span.end}


def read_span(given: Any) -> Span:
    return Span(round(float(given["start"])), round(float(given["end"])), str(given.get("label", "")))


def read_decision(given: Json) -> tuple[Span, list[DecidedSpan], list[Span], list[Proposal]]:
    """The arguments of `TierReview.decide`."""

    def entry(part: Json) -> DecidedSpan:
        span, was = read_span(part), read_span(part["was"]) if "was" in part else None
        apex = round(part["apex"]) if part.get("apexByHand") else None
        return DecidedSpan(span, made_from(span, was, part["made"]), apex)

    offered = [Proposal(read_span(part), float(part["confidence"])) for part in given["offered"]]
    return (
        read_span(given),
        list(map(entry, given["parts"])),
        list(map(read_span, given["replaces"])),
        offered,
    )


def _doubt(card: Card) -> float:
    """Proposals come before the time that has none, and the least likely of them first."""
    return 2 - min(each.confidence for each in card.proposals) if card.proposals else 0


def _tiers(session: Session) -> list[Json]:
    opened = (
        {
            "id": tier.history.review,
            "name": tier.name,
            "open": True,
            "strokes": sum(map(tier.fit.is_stroke, tier.history.work.spans)),
            "left": len(tier.cards),
        }
        for tier in session.tiers
    )
    earlier = (
        {
            "id": history.review,
            "name": history.choices.get("name", "unfinished"),
            "open": False,
            "strokes": len(history.work.entries),
        }
        for history in session.opening.earlier
    )
    return [*opened, *earlier]


def _labels(tier: TierReview) -> list[str]:
    """The tier's own by frequency, and then new ones as they came, so that each keeps its key."""
    counts = (Counter(entry.span.label for entry in change.added) for change in tier.history.changes)
    return list(dict.fromkeys(label for count in counts for label, _ in count.most_common() if label))


def _plain(values: Array) -> list[Any]:
    """JSON has no NaN."""
    return [None if np.isnan(value).any() else value.tolist() for value in values.astype(float).round(3)]
