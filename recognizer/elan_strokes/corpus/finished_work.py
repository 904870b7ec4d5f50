"""The rows of the table for one corrected document. Nothing is proposed, and only the cache is written."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from elan_strokes.annotations.apexes import corrected
from elan_strokes.annotations.examples import Examples, read_examples
from elan_strokes.annotations.labels import listed
from elan_strokes.annotations.marks import Proposal, confidence_of
from elan_strokes.core.errors import StrokesError
from elan_strokes.core.progress import Progress, silent
from elan_strokes.core.results import Stroke
from elan_strokes.core.settings import Settings
from elan_strokes.core.timeline import Span
from elan_strokes.documents.eaf import Document
from elan_strokes.documents.names import apex_partner, reviewed_partner, training_tiers
from elan_strokes.documents.owners import stated_owner
from elan_strokes.documents.related_tiers import apex_columns, dependent_columns, tier_at_apex
from elan_strokes.documents.stroke_table import STROKE_COLUMNS, Cell, stroke_row

if TYPE_CHECKING:
    from elan_strokes.pipeline.recording import Recording


@dataclass(frozen=True)
class Query:
    """What to take from each document. The names are patterns."""

    tier: str
    reviewed_tier: str
    at_apex: tuple[str, ...]
    apexes: str
    video: str
    keypoints: str
    settings: Settings


@dataclass(frozen=True)
class DocumentQuery:
    source: Path
    query: Query


@dataclass(frozen=True)
class DocumentRows:
    rows: list[dict[str, Cell]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def rows_of(request: DocumentQuery, progress: Progress = silent) -> DocumentRows:
    """One tier's failure stops no other."""
    document, query, found = Document.read(request.source), request.query, DocumentRows()
    tiers = training_tiers(query.tier, query.reviewed_tier, document.tier_names)
    if not tiers:
        found.warnings.append(f"It has no tier like '{query.tier}', so it gave no rows.")
    maker = _RowMaker(document, query, found, progress)
    for tier in tiers:
        try:
            found.rows.extend(maker.rows(tier))
        except StrokesError as error:
            found.problems.append(f"The tier '{tier}' gave no rows. {error}")
    times = Counter((row["person"], row["hand"], row["start_ms"], row["end_ms"]) for row in found.rows)
    if twice := sum(count > 1 for (_, hand, _, _), count in times.items() if hand != "both"):
        found.warnings.append(
            f"{twice} strokes stand on several of the tiers {', '.join(map(repr, tiers))}, and so in several "
            "rows: narrow --tier if one of them is a draft."
        )
    return found


@dataclass(frozen=True)
class _RowMaker:
    document: Document
    query: Query
    found: DocumentRows
    progress: Progress
    recordings: dict[tuple[Path, int], Recording] = field(default_factory=dict)

    def rows(self, tier: str) -> list[dict[str, Cell]]:
        # Imported late: the process that hands out jobs has no use for the heavy libraries.
        from elan_strokes.pipeline.measures import list_strokes, owned_by

        whole, own, proposals = self._read(tier)
        if not whole.strokes:
            return []
        if proposals:
            self.found.warnings.append(
                f"'{tier}' has {len(proposals)} unchecked proposals. Their rows say 'proposed' under made."
            )
        strokes = list_strokes(own, proposals, tier)
        try:
            strokes = self._measured(whole, strokes)
        except StrokesError as error:
            self.found.problems.append(f"The rows of '{tier}' have no measures. {error}")
            if person := stated_owner(tier, whole.participant, self.query.settings).person:
                strokes = owned_by(strokes, person, self.query.settings)
        further = dependent_columns(self.document, tier, strokes)
        for pattern in self.query.at_apex:
            further |= apex_columns(pattern, self._partner(tier, pattern), strokes)
        rows = zip(map(stroke_row, strokes), *further.values(), strict=True)
        return [dict(zip([*STROKE_COLUMNS, *further], [*row, *more], strict=True)) for row, *more in rows]

    def _read(self, tier: str) -> tuple[Examples, Examples, list[Proposal]]:
        """The tier as if all its proposals were accepted, then the user's own part, and the other strokes."""
        document, query, names = self.document, self.query, self.document.tier_names
        annotations, labels = document.annotations(tier), query.settings.stroke_labels
        reviewed = reviewed_partner(tier, query.tier, query.reviewed_tier, names)
        if query.reviewed_tier and not reviewed:
            self.found.warnings.append(f"No tier like '{query.reviewed_tier}' goes with '{tier}'.")
        checked = document.annotations(reviewed) if reviewed else []
        made = {(s.start, s.end): by for s, by in read_examples(annotations, checked, labels).made.items()}
        whole = read_examples(annotations, annotations, labels)
        whole = replace(whole, tier=tier, participant=document.participant(tier))
        if left_out := [*whole.unclear, *(whole.others if whole.kind == "examples" else ())]:
            self.found.warnings.append(
                f"On '{tier}', these gave no rows: {listed(span.label for span in left_out)}. "
                "If they are strokes, set stroke_labels."
            )

        apexes: list[Span] = []
        if query.apexes:
            apexes = self._partner(tier, query.apexes)
        elif ours := apex_partner(tier, names):
            apexes = document.annotations(ours)
        own = {span: made[span.start, span.end] for span in whole.strokes if (span.start, span.end) in made}
        confidences = {span.start: confidence_of(span.label) for span in annotations}
        proposals = [Proposal(s, confidences.get(s.start, 0)) for s in whole.strokes if s not in own]
        return whole, replace(whole, strokes=tuple(own), made=own, apexes=corrected(apexes)), proposals

    def _partner(self, tier: str, pattern: str) -> list[Span]:
        if name := tier_at_apex(self.document, tier, self.query.tier, pattern):
            return self.document.annotations(name)
        self.found.warnings.append(f"No tier like '{pattern}' goes with '{tier}'.")
        return []

    def _measured(self, examples: Examples, strokes: list[Stroke]) -> list[Stroke]:
        from elan_strokes.pipeline.inputs import load_inputs
        from elan_strokes.pipeline.measures import measure_strokes
        from elan_strokes.pipeline.methods import method_for
        from elan_strokes.pipeline.preparing import prepare

        settings = replace(self.query.settings, learn_from="", method="adaptive")
        stated = stated_owner(examples.tier, examples.participant, settings)
        person = stated.person or (None if settings.person == "all" else settings.person)
        hand = stated.hand or ("auto" if settings.hand == "each" else settings.hand)
        theirs = replace(settings, person=person, hand=hand)
        # Each speaker may have a camera of their own.
        inputs = load_inputs(
            self.document,
            training_tier=examples.tier,
            reviewed_tier=examples.tier,
            cameras=self.query.video,
            keypoints=self.document.path.parent / self.query.keypoints if self.query.keypoints else None,
            settings=settings,
            progress=self.progress,
        )
        key = inputs.media.path, inputs.linked.milliseconds if inputs.linked else 0
        if key not in self.recordings:
            self.recordings[key] = prepare(inputs, method_for(settings), self.progress)
            self.found.warnings.extend(self.recordings[key].warnings)
        recording = self.recordings[key]
        return list(measure_strokes(recording, recording.subject_of(examples, theirs), strokes, settings))
