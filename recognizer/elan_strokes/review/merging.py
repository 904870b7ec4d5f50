"""Finding the review that a tier belongs to, and taking in what has changed in ELAN meanwhile.

ELAN does not tell a tier's name. So a review remembers each tier that it received or handed over, and a tier
belongs to the review that has seen most of its annotations.
"""

from collections.abc import Sequence
from dataclasses import replace

from elan_strokes.annotations.apexes import by_stroke
from elan_strokes.annotations.examples import Examples
from elan_strokes.core.timeline import Cover, Span, subtract
from elan_strokes.review.decisions import Change, DecidedSpan
from elan_strokes.review.history import History


def find_review(histories: Sequence[History], examples: Examples, source: str) -> History | None:
    """Of several that fit equally, the first. `source` tells where the tier comes from."""
    tier = frozenset(examples.kept)

    def fit(history: History) -> float:
        known = [*history.handed, *(history.received if history.source == source else [])]
        likeness = max(
            (_likeness(tier, seen) for seen in known if seen or history.source == source), default=0
        )
        return 2 + likeness if examples.tier and history.source == source else likeness

    best = max(histories, key=fit, default=None)
    return best if best and fit(best) else None


def take_in(history: History, examples: Examples) -> Change:
    """A three-way merge. Where both changed the same time, ELAN's stands and the page's is set aside."""
    tier, work = frozenset(examples.kept), history.work
    # The latest of the nearest, so that a change which was taken in once is not taken in again.
    ancestor = min(
        reversed([*history.received, *history.handed]), key=lambda seen: len(seen ^ tier), default=frozenset()
    )
    ours = set(work.spans)
    added = [DecidedSpan(span, examples.made[span]) for span in sorted(tier - ancestor - ours)]
    new_time = Cover(entry.span for entry in added)
    deleted = [entry for entry in work.entries if entry.span in ancestor - tier]
    displaced = [entry for entry in work.entries if new_time.overlap(entry.span) and entry not in deleted]
    staying = sorted([*added, *set(work.entries).difference(deleted, displaced)])
    apexes = by_stroke(set(examples.apexes) - history.known_apexes, [entry.span for entry in staying])
    # A stroke that was moved in ELAN keeps the apex that it had.
    apexes = by_stroke((e.apex for e in deleted if e.apex is not None), [e.span for e in added]) | apexes
    added = [replace(e, apex=apexes.get(e.span)) for e in staying if e.span in apexes or e.span not in ours]
    change = Change(
        (*deleted, *displaced),
        tuple(added),
        tuple(subtract(examples.certain, work.reviewed)),
        tuple(
            subtract(
                [*examples.rejected, *(replace(e.span, label="") for e in deleted)], [*work.rejected, *tier]
            )
        ),
        tuple(displaced),
    )
    if change != Change() or not history.received:
        history.take_in(change, sorted(tier), examples.apexes)
    return change


def _likeness(tier: frozenset[Span], seen: frozenset[Span]) -> float:
    """From 0 to 1. It is 0 unless most of what was seen is still there: two hands' tiers share some times."""
    if not seen:
        return float(not tier)
    shared = len(tier & seen)
    return shared / len(tier | seen) if 2 * shared > len(seen) else 0
