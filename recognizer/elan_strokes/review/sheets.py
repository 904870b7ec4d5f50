"""One tier under review: its history, the latest lesson, and the cards that follow from the two."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.annotations.marks import Proposal
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Cover, Span, subtract, union
from elan_strokes.pipeline.methods import Method
from elan_strokes.review.decisions import Entry, decide
from elan_strokes.review.history import History
from elan_strokes.review.journal import StaleError
from elan_strokes.review.lessons import Lesson, Question
from elan_strokes.review.offers import Card, make_cards, skipped_rest


class Sheet:
    lesson: Lesson

    def __init__(self, history: History, method: Method, loaded: Examples | None = None) -> None:
        """`loaded` is the user's tier that this start began from."""
        self.history, self._method, self.loaded = history, method, loaded or read_examples(())
        self.cards: list[Card] = []
        self.is_learnt = False
        """Whether the lesson has taken in every decision."""
        self._proposals: list[Proposal] = []
        self._rest: list[Span] = []

    @property
    def name(self) -> str:
        return str(self.history.choices.get("name") or self.lesson.result.settings.tier_name)

    @property
    def reviewed(self) -> list[Span]:
        return union([*self.history.work.reviewed, *self._rest])

    @property
    def unplayed(self) -> list[Span]:
        work = self.history.work
        return subtract(self.lesson.shown, [*work.reviewed, *work.rejected, *work.spans])

    def question(self, choices: Mapping[str, Any] | None = None) -> Question:
        """What to learn from. New `choices` may change what is rest, so none is taken for granted."""
        chosen = {**self.history.choices, **(choices or {})}
        settings = Settings.from_text({**self._method.settings.as_text(), **chosen.get("settings", {})})
        rest = () if choices else tuple(self._rest)
        return Question(
            self.history.work, rest, replace(self._method, settings=settings), chosen.get("place")
        )

    def take(self, lesson: Lesson) -> None:
        self.lesson, self._proposals = lesson, list(lesson.result.proposals)
        self._deal()
        self.is_learnt = lesson.question.work is self.history.work

    def choose(self, choices: Mapping[str, Any], lesson: Lesson) -> None:
        self.history.choose(choices)
        self._rest = []
        self.take(lesson)

    def decide(
        self,
        revision: int,
        card: Span,
        parts: Sequence[Entry],
        replaces: Sequence[Span],
        offered: Sequence[Proposal],
    ) -> None:
        """`revision` is the one in which the user saw the card."""
        if any(self.history.is_touched(span, revision) for span in (card, *(part.span for part in parts))):
            raise StaleError("Another tab has just decided this. Compare with its version, and decide again.")
        change = decide(self.history.work, card, parts, replaces, offered, self.lesson.typical_ms)
        try:
            # From here on, the tier stays with this person, whatever later examples suggest.
            if "place" not in self.history.choices:
                self.history.choose({"place": self.lesson.place_of(self.lesson.result.subject.person)})
            self.history.decide(change)
        finally:
            self._deal()

    def step(self, revision: int, *, back: bool) -> Span:
        """Undo or redo a decision, and give its time."""
        try:
            if self.history.is_touched(self.lesson.recording.extent, revision):
                raise StaleError("Another tab has decided something meanwhile: look again, and repeat that.")
            change = self.history.undo() if back else self.history.redo()
            self._rest = []
            restored = Cover(proposal.span for proposal in change.offered)
            others = (proposal for proposal in self._proposals if not restored.overlap(proposal.span))
            self._proposals = sorted([*others, *change.offered])
        finally:
            self._deal()
        assert change.card
        return change.card

    def _deal(self) -> None:
        work = self.history.work
        skips = not self.history.choices.get("with_rest")
        self.cards = make_cards(work, self.lesson, self._proposals, self._rest if skips else None)
        # Rest that was passed stays passed, or each lesson would leave new scraps behind the user.
        self._rest = union([*self._rest, *skipped_rest(work, self.lesson, self.cards)]) if skips else []
        self.is_learnt = False
