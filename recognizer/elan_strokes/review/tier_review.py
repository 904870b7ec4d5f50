"""One tier under review: its history, the latest fit, and the cards that follow from the two."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.annotations.marks import Proposal
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Cover, Span, subtract, union
from elan_strokes.pipeline.methods import Method
from elan_strokes.review.decisions import DecidedSpan, decide, touches
from elan_strokes.review.fits import Fit, Training
from elan_strokes.review.history import History
from elan_strokes.review.journal import StaleError
from elan_strokes.review.offers import Card, around, make_cards, skipped_rest


class TierReview:
    fit: Fit

    def __init__(self, history: History, method: Method, loaded: Examples | None = None) -> None:
        """`loaded` is the user's tier that this start began from."""
        self.history, self._method, self.loaded = history, method, loaded or read_examples(())
        self.cards: list[Card] = []
        self.is_learnt = False
        """Whether the fit has taken in every decision."""
        self._proposals: list[Proposal] = []
        self._rest: list[Span] = []

    @property
    def name(self) -> str:
        return str(self.history.choices.get("name") or self.fit.result.settings.tier_name)

    @property
    def reviewed(self) -> list[Span]:
        return union([*self.history.work.reviewed, *self._rest])

    @property
    def unplayed(self) -> list[Span]:
        work = self.history.work
        return subtract(self.fit.shown, [*work.reviewed, *work.rejected, *work.spans])

    def departures(self, settings: Mapping[str, str]) -> dict[str, str]:
        """Only what differs from this start's settings is kept, so a later start can change the others."""
        given = self._method.settings.as_text()
        return {name: value for name, value in settings.items() if value != given[name]}

    def training(self, choices: Mapping[str, Any] | None = None) -> Training:
        """What to learn from. New `choices` may change what is rest, so none is taken for granted."""
        chosen = {**self.history.choices, **(choices or {})}
        settings = Settings.from_text({**self._method.settings.as_text(), **chosen.get("settings", {})})
        rest = () if choices else tuple(self._rest)
        return Training(
            self.history.work, rest, replace(self._method, settings=settings), chosen.get("place")
        )

    def take(self, fit: Fit) -> None:
        self.fit, self._proposals = fit, list(fit.result.proposals)
        self._update_cards()
        self.is_learnt = fit.training.work is self.history.work

    def choose(self, choices: Mapping[str, Any], fit: Fit) -> None:
        self.history.choose(choices)
        self._rest = []
        self.take(fit)

    def decide(
        self,
        revision: int,
        card: Span,
        parts: Sequence[DecidedSpan],
        replaces: Sequence[Span],
        offered: Sequence[Proposal],
    ) -> None:
        """`revision` is the one in which the user saw the card."""
        if any(self.history.is_touched(span, revision) for span in (card, *(part.span for part in parts))):
            raise StaleError("Another tab has just decided this. Compare with its version, and decide again.")
        change = decide(self.history.work, card, parts, replaces, offered, self.fit.typical_ms)
        try:
            # From here on, the tier stays with this person, whatever later examples suggest.
            if "place" not in self.history.choices:
                self.history.choose({"place": self.fit.place_of(self.fit.result.subject.person)})
            self.history.decide(change)
        except StaleError:
            self._update_cards()
            raise
        self._update_cards(change.card)

    def step(self, revision: int, *, back: bool) -> Span:
        """Undo or redo a decision, and give its time."""
        try:
            if self.history.is_touched(self.fit.recording.extent, revision):
                raise StaleError("Another tab has decided something meanwhile: look again, and repeat that.")
            change = self.history.undo() if back else self.history.redo()
            self._rest = []
            restored = Cover(proposal.span for proposal in change.offered)
            others = (proposal for proposal in self._proposals if not restored.overlap(proposal.span))
            self._proposals = sorted([*others, *change.offered])
        finally:
            self._update_cards()
        assert change.card
        return change.card

    def _update_cards(self, changed: Span | None = None) -> None:
        """After a decision, only the cards around it are made anew, since the user is waiting."""
        extent, skips = self.fit.recording.extent, not self.history.choices.get("with_rest")
        window = around(changed, self.cards, extent) if changed else extent
        work, fit = self.history.work.near(window), self.fit.within(window)
        proposals = [proposal for proposal in self._proposals if touches(proposal.span, window)]
        rest = [span for span in self._rest if touches(span, window)]
        cards = make_cards(work, fit, proposals, rest if skips else None)
        others = [card for card in self.cards if changed and not card.span.overlap(window)]
        self.cards = sorted([*others, *cards], key=lambda card: card.span.start)
        if skips:  # What was passed stays passed, or each fit would leave new scraps behind the user.
            self._rest = union([*self._rest, *skipped_rest(work, fit, cards)])
        self.is_learnt = False
