"""What a single label says: a gesture phase, a gesture type, or that there is no gesture."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

Role = Literal["stroke", "other", "unclear"]
"""What an annotation is to the learner: a stroke, a known non-stroke, or neither."""

REVIEW = "review"
"""The label of a stretch to review next."""

NO_LABEL = "no label"
"""How messages and `stroke_labels` name the empty label."""

# English, German, Dutch, French, Spanish, Portuguese, Italian, Polish, Russian, Chinese, Japanese.
_PHASES = {
    "hold": "hold holds hld prehold posthold strokehold prestrokehold poststrokehold halt halten haltephase "
    "tenue maintien suspension retencion sostenimiento mantenimiento suspensao sustentacao tenuta "
    "zatrzymanie удержание 保持 保持期 ホールド",
    "preparation": "preparation preparations preparatory prep prp vorbereitung vorbereitungsphase "
    "voorbereiding preparacion preparacao preparazione przygotowanie подготовка 准备 準備 準備期",
    "retraction": "retraction retractions retract retr ret recovery recov return retraktion ruckzug "
    "ruckzugsphase terugtrekking retrait retour retraccion retracao retraccao retorno ritorno ritrazione "
    "retrazione retrakcja wycofanie ретракция 收回 復帰 撤回期",
    "rest": "rest resting idle home neutral ruhe ruheposition ruhelage rust repos reposo descanso repouso "
    "riposo spoczynek покой 休息",
    "other": "transition trans recoil liberation release enchainement rebond ubergang overgang transicion "
    "transicao transizione nonstroke nostroke prestroke poststroke",
    "stroke": "stroke strokes str strk multistroke schlag hauptphase kernphase slag apogee golpe "
    "colpo uderzenie мах удар 核心 ストローク 実行期",
}
_LETTERS = {
    "s": "stroke",
    "st": "stroke",
    "p": "preparation",
    "pr": "preparation",
    "pre": "preparation",
    "h": "hold",
    "psh": "hold",
    "r": "retraction",
    "re": "retraction",
    "rec": "retraction",
}
_TYPES = re.compile(
    r"beats?|battement|baton|i[ck]oni\w*|dei[ck]ti\w*|deitic\w*|meta(ph|f)or\w*|emblem\w*|point(ing|age)?|"
    r"pragmati\w*|discourse|rep|representational|referential|interactive|gest(ures?|es?|os?)|gebaar"
)
_NOT_QUITE = {"no", "non", "not", "pre", "post", "kein", "keine", "geen", "pas", "sin", "sem"}
_NO_GESTURE = re.compile(
    r"(no|non|not|keine?|geen|pasde|sin|sem)a?(gest\w*|gebaar|mo[uv]\w*|motion|bewegung)|"
    r"\w*adapt(or|er|ateur|ador)s?|self(touch|groom)\w*|selbstberuhrung|autocontact|fidget\w*|grooming"
)
_DOUBTFUL = re.compile(
    r"no|none|nothing|null|n[/.]?a\.?|nan|false|still|other|unclear|unknown|unsure|undefined|"
    r"nein|keine?|nichts|non|aucune?|rien|nee|geen|nada|ninguno|[-?_/]+"
)
"""These may stand for no gesture, for one without a type, or for a sign."""


def fold(label: str) -> str:
    """The form in which labels are compared: letter case and stray spaces do not count."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def words_of(label: str) -> list[str]:
    """The words of a label, without accents, digits and punctuation."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).casefold())
    return re.findall(r"[^\W\d_]+", "".join(c for c in letters if not unicodedata.combining(c)))


_PHASE_WORDS = {phase: frozenset(words_of(words)) for phase, words in _PHASES.items()}
_ANY_PHASE_WORD = {"pre", "post"}.union(*_PHASE_WORDS.values())


@lru_cache(maxsize=4096)
def role_of(label: str) -> Role | None:
    """What a label says by itself. None for a gloss, a description, or a word that is not known here."""
    if phase := phase_of(label):
        return "stroke" if phase == "stroke" else "other"
    if _NO_GESTURE.fullmatch("".join(words_of(label))):
        return "other"
    if _DOUBTFUL.fullmatch(fold(label)) or "stroke" in _phases_in(label):
        return "unclear"
    return "stroke" if _names_a_type(words_of(label)) else None


@lru_cache(maxsize=4096)
def phase_of(label: str) -> str | None:
    """`preparation`, `stroke`, `hold`, `retraction`, `rest` or `other`, if the label names one phase.

    A gloss such as HOLD does too: only the whole tier shows whether its labels are phases.
    """
    if is_initial(label):
        return _LETTERS[words_of(label)[0]]
    phases = _phases_in(label)
    if "stroke" in phases and _NOT_QUITE.intersection(words_of(label)):
        phases = [phase for phase in phases if phase != "stroke"] or ["other"]
    # A "stroke hold" is one phase, and "stroke+hold" is two.
    if "stroke" in phases and phases[1:] and (phases[0] != "hold" or re.search(r"[+&/,;]|\band\b", label)):
        return None
    return next(iter(phases), None)


def _phases_in(label: str) -> list[str]:
    """What follows a stroke or a type may describe it, as in `stroke: release it` and `deictic home`."""
    words, head = words_of(label), words_of(re.split("[:(,]", label)[0])
    described = set(words[len(head) :]) - _ANY_PHASE_WORD
    if described and _PHASE_WORDS["stroke"].intersection(head):
        words = head
    phases = [phase for phase, known in _PHASE_WORDS.items() if known.intersection(words)]
    typed = _names_a_type(words)
    if typed and "stroke" not in phases and (described or len(words) > 2 or phases in (["rest"], ["other"])):
        return []
    return [phase for phase in phases if phase != "rest" or not phases[1:]] if len(words) <= 4 else []


def _names_a_type(words: list[str]) -> bool:
    """Anywhere in a short label, or at the start of a long one."""
    named = any(map(_TYPES.fullmatch, words if len(words) <= 4 else words[:1]))
    return named and not _NOT_QUITE.intersection(words[:1])


def is_initial(label: str) -> bool:
    """Whether this is a phase cut so short, like `S`, that it could as well be a fingerspelt letter."""
    return " ".join(words_of(label)) in _LETTERS


def listed(labels: Iterable[str], most: int = 8) -> str:
    """The commonest labels with their counts, for a message."""
    counts = Counter(" ".join(label.split()) for label in labels)
    names = [
        f"'{label[:40]}' ({count})" if label else f"{NO_LABEL} ({count})"
        for label, count in counts.most_common(most)
    ]
    return ", ".join(names) + (f" and {len(counts) - most} more" if len(counts) > most else "")
