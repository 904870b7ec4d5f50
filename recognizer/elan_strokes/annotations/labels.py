"""What a single label says: a gesture phase, or a gesture type."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

REVIEW = "review"
"""The label of a stretch to review next."""

# English, German, Dutch, French, Spanish, Portuguese, Italian, Polish, Russian, Chinese, Japanese.
# The order decides a label of several words: a "post-stroke hold" is a hold.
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
    r"pragmati\w*|discourse|representational|referential|interactive"
)
_NOT_QUITE = {"no", "non", "not", "pre", "post", "kein", "keine", "geen", "pas", "sin", "sem"}
_DENIAL = re.compile(
    r"(no|non|not|keine?|geen|pasde|sin|sem)a?(gest\w*|gebaar|mo[uv]\w*ment\w*|motion|bewegung)"
)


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
def phase_of(label: str) -> str | None:
    """`preparation`, `stroke`, `hold`, `retraction`, `rest` or `other`, if the label names a phase.

    A gloss such as HOLD does too: only the whole tier shows whether its labels are phases.
    """
    words = words_of(label)
    if is_initial(label):
        return _LETTERS[words[0]]
    # In `stroke: release the ball`, the description names no phase.
    head, _, description = label.replace("(", ":").partition(":")
    if set(words_of(description)) - _ANY_PHASE_WORD and (phase_of(head) == "stroke" or is_gesture_type(head)):
        return phase_of(head)
    if len(words) > 4:
        return None
    phase = next((phase for phase, known in _PHASE_WORDS.items() if known.intersection(words)), None)
    return "other" if phase == "stroke" and _NOT_QUITE.intersection(words) else phase


def is_initial(label: str) -> bool:
    """Whether this is a phase cut so short, like `S`, that it could as well be a fingerspelt letter."""
    return " ".join(words_of(label)) in _LETTERS


def is_gesture_type(label: str) -> bool:
    words = words_of(label)
    return 0 < len(words) <= 4 and any(map(_TYPES.fullmatch, words)) and not _NOT_QUITE.intersection(words)


def listed(labels: Iterable[str], most: int = 8) -> str:
    """The commonest labels with their counts, for a message."""
    counts = Counter(" ".join(label.split()) for label in labels)
    names = [
        f"'{label[:40]}' ({count})" if label else f"no label ({count})"
        for label, count in counts.most_common(most)
    ]
    return ", ".join(names) + (f" and {len(counts) - most} more" if len(counts) > most else "")


def denies_gesture(label: str) -> bool:
    """As `no gesture` does. A bare NO may be a gloss."""
    return _DENIAL.fullmatch("".join(words_of(label))) is not None
