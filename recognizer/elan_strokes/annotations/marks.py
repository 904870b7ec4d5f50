"""The marks that we add to labels, and what they reveal of the user's corrections.

ELAN sends a recognizer nothing but one tier's times and labels, so the labels are our only memory.
docs/method.md describes the code within a mark.
"""

import re
import zlib
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from elan_strokes.annotations.labels import fold
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.results import Made
from elan_strokes.core.timeline import Cover, Span, shift, subtract, union

LEAD = "»"
"""Opens a proposal's label, of which ELAN shows only the first few letters."""

_VERSION = 2
"""Version 1 is a mark without a code."""
_MARK = re.compile(r"\[(auto\s*\d{1,3}\s*%|edited|accepted)(?: (\d+):([-+.:\w]*))?\]", re.IGNORECASE)
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_NUMBER = "([0-9a-z]{1,9})"
_ALL_TIME = Span(0, 36**6 - 1)
_SLIVER_MS = 120
"""Less than this, cut from a proposal, is too short to be proposed again and need not be remembered."""
_FEWEST_SHIFTED = 3
_FEW_PROPOSALS = 5


class Proposal(NamedTuple):
    span: Span
    confidence: float


@dataclass(frozen=True)
class Corrections:
    """A tier without its marks, sorted by who made what."""

    own: dict[Span, Made] = field(default_factory=dict)
    proposals: list[Span] = field(default_factory=list)
    """Those that nobody has touched or accepted."""
    remarked: list[Span] = field(default_factory=list)
    """Proposals with a remark typed after the mark, which they keep."""
    rejected: list[Span] = field(default_factory=list)
    """The time from which proposals were deleted or moved away, in this round or an earlier one."""
    round: int = 0
    """How many runs led to this tier, as far as its proposals tell."""


@dataclass
class _Label:
    """What a label says. With a code, it also tells of the run that wrote it."""

    text: str
    remark: str = ""
    state: Literal["hand", "auto", "edited", "accepted"] = "hand"
    led: bool = False
    round: int = 0
    checksum: str = ""
    proposed: list[Span] = field(default_factory=list)
    undeleted: list[Span] = field(default_factory=list)
    rejected: list[Span] = field(default_factory=list)


def mark(label: str, confidence: float, code: str = "") -> str:
    """A proposal's label, as in `»stroke [auto 87%]`. The confidence runs from 0 to 1."""
    return LEAD + _with_mark(label.strip(), f"auto {round(100 * confidence)}%", code)


def mark_made(label: str, made: Made, code: str = "") -> str:
    """The label of a proposal that the user took over, as in `stroke [edited]`."""
    return label if made == "hand" else _with_mark(label, made, code)


def is_marked(label: str) -> bool:
    """Whether this is a proposal's label."""
    parsed = _parse(label)
    return parsed.state == "auto" and not parsed.remark


def confidence_of(label: str) -> float:
    """From 0 to 1, as a proposal's mark gives it. 0 for any other label."""
    found = _MARK.search(label)
    return int("0" + "".join(filter(str.isdecimal, found[1] if found else ""))) / 100


def unmark(label: str) -> str:
    return _parse(label).text


def read_marks(annotations: Iterable[Span], reviewed: Iterable[Span] = ()) -> Corrections:
    """Set each proposal against what its mark remembers. In `reviewed` time, an untouched one is accepted."""
    labels = [(span, _parse(span.label)) for span in annotations]
    by = _common_shift(labels)
    checked, found = Cover(reviewed), Corrections(round=max((label.round for _, label in labels), default=0))
    for span, label in labels:
        bare = replace(span, label=label.text)
        as_proposed = [Span(span.start - by, span.end - by)], _checksum(label.text)
        if label.state == "auto" and label.remark:
            found.remarked.append(replace(span, label=_MARK.sub(r"[\1]", span.label)))
        elif label.state != "auto":
            found.own[bare] = label.state
        elif label.proposed and (label.proposed, label.checksum) != as_proposed:
            found.own[bare] = "edited"
        elif 2 * checked.overlap(span) > span.duration or (label.proposed and not label.led):
            found.own[bare] = "accepted"
        else:
            found.proposals.append(bare)
    undeleted = [span for _, label in labels for span in label.undeleted]
    gone = [
        *(subtract([_ALL_TIME], undeleted) if undeleted else []),
        *(span for _, label in labels for span in (*label.proposed, *label.rejected)),
    ]
    left_empty = subtract(union(shift(gone, by)), (span for span, _ in labels))
    found.rejected.extend(span for span in left_empty if span.duration >= _SLIVER_MS)
    return found


def write_marks(
    kept: Iterable[Span],
    made: Mapping[Span, Made],
    proposals: Iterable[Proposal] = (),
    rejected: Iterable[Span] = (),
    round: int = 1,
) -> tuple[Span, ...]:
    """A whole tier. `made` need not name what was made by hand."""
    kept, proposals, rejected = sorted(kept), sorted(proposals), union(rejected)
    # The user may delete every proposal that is left, so the annotations that stay remember too.
    taken_over = [span for span in kept if made.get(span, "hand") != "hand"]
    last_few = [span for span, _ in proposals] if len(proposals) <= _FEW_PROPOSALS else []
    notes: dict[Span, str] = defaultdict(str)
    for span in [*rejected, *last_few] if taken_over else []:
        notes[taken_over[max(0, bisect(taken_over, span) - 1)]] += f"-{_spell(span)}"
    tier = [replace(span, label=mark_made(span.label, made.get(span, "hand"), notes[span])) for span in kept]
    edges = [_ALL_TIME.start, *(t for span, _ in proposals for t in (span.start, span.end)), _ALL_TIME.end]
    closed = Cover(rejected)
    for index, (span, confidence) in enumerate(proposals):
        # Each vouches for the time up to its neighbours, so a deleted one leaves a hole of its own size.
        around = [Span(edges[2 * index], edges[2 * index + 3])]
        around += [Span(edges[0], edges[1])] if index == 1 else []
        around += [Span(edges[-2], edges[-1])] if index == len(proposals) - 2 else []
        undeleted = "".join(f"+{_spell(piece)}" for each in around for piece in closed.outside(each))
        code = f"{round}:{_checksum(span.label)}:{_spell(span)}{undeleted}"
        tier.append(replace(span, label=mark(span.label, confidence, code)))
    return tuple(sorted(tier))


def _with_mark(label: str, state: str, code: str) -> str:
    return f"{label} [{state}{f' {_VERSION}:{code}' if code else ''}]".lstrip()


def _parse(label: str) -> _Label:
    marks = list(_MARK.finditer(label))
    led = label.lstrip().startswith(LEAD) and "«" not in label
    if not marks:
        # Deleting just the mark accepts a proposal.
        return _Label(label.lstrip()[1:].strip(), state="accepted") if led else _Label(label)
    # ELAN joins the labels of annotations that are merged.
    *texts, remark = (part.strip() for part in _MARK.split(label)[:: 1 + _MARK.groups])
    words = [part.strip() for text in texts for part in re.split(rf"(?:^|\s){LEAD}", text)]
    if "«" in label:
        words = [texts[0].removeprefix(LEAD), *texts[1:]]
    parsed = _Label(" ".join(dict.fromkeys(filter(None, words))), "" if remark in words else remark)
    parsed.led = label.lstrip().startswith(LEAD)
    states = {each[1].lower() for each in marks}
    parsed.state = (
        "auto" if states - {"edited", "accepted"} else "accepted" if states == {"accepted"} else "edited"
    )
    if parsed.state != "auto" and parsed.remark:
        parsed.text, parsed.state = f"{parsed.text} {parsed.remark}".strip(), "edited"
    for each in marks:
        if each[2] and int(each[2]) > _VERSION:
            raise StrokesError("The tier was written by a later elan-strokes: install that version here too.")
        code = (each[3] or "").lower()
        if own := re.match(rf"(\d+):(\w+):{_NUMBER}\.{_NUMBER}", code):
            parsed.round, parsed.checksum = int(own[1]), own[2]
            parsed.proposed.append(_span(own[3], own[4]))
        for sign, start, length in re.findall(rf"([-+]){_NUMBER}\.{_NUMBER}", code):
            (parsed.undeleted if sign == "+" else parsed.rejected).append(_span(start, length))
    return parsed


def _common_shift(labels: Sequence[tuple[Span, _Label]]) -> int:
    """Shifting a whole tier, as after synchronising the media, corrects nothing."""
    coded = [(span, label.proposed[0]) for span, label in labels if label.proposed]
    shifts = Counter(now.start - then.start for now, then in coded if now.duration == then.duration)
    by, count = (shifts.most_common(1) or [(0, 0)])[0]
    return by if count >= _FEWEST_SHIFTED and not shifts[0] and 2 * count > len(coded) else 0


def _checksum(label: str) -> str:
    return _base36(zlib.crc32(fold(label).encode(errors="replace")) % 36**3)


def _spell(span: Span) -> str:
    start = max(0, span.start)
    return f"{_base36(start)}.{_base36(max(0, span.end - start))}"


def _span(start: str, length: str) -> Span:
    return Span(int(start, 36), int(start, 36) + int(length, 36))


def _base36(number: int) -> str:
    return (_base36(number // 36) if number >= 36 else "") + _DIGITS[number % 36]
