"""Every setting, declared once. ELAN's descriptor, the command line and the reference derive from here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from elan_strokes.core.declarations import AUTO, Declaration, spell
from elan_strokes.core.errors import StrokesError

_MOST_PEOPLE = 20

Hand = Literal["left", "right", "both"]
Unit = Literal["strokes", "gestures", "signs"]
Apex = Literal["furthest", "speed", "deceleration"]


def _setting(default: object, label: str, explanation: str, **details: Any) -> Any:
    return field(
        default=default, metadata={"declaration": Declaration(default, label, explanation, **details)}
    )


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to find strokes. A number left at None is chosen automatically; users type that as `auto`."""

    tier_name: str = _setting(
        "",
        "Name of the new tier",
        "Left empty, the new tier is named after the person and the hand that were followed.",
    )
    skin_roi: str = _setting(
        "",
        "Skin rectangle (optional)",
        "A rectangle on skin: x,y,width,height in pixels or in fractions of the picture, or one or two "
        "points pasted from a click in ELAN's video. Add a time, as in 84,147,14,8@12.5, for another "
        "frame than the first. Only the paper's method needs it.",
    )
    person_box: str = _setting(
        "",
        "Box around the person (optional)",
        "A rectangle around the person to follow, written like the skin rectangle. Use it if the wrong "
        "person or nobody is found. With a time, they are also followed when they leave it.",
    )
    swap_hands: str = _setting(
        "",
        "Swap left and right in",
        "Stretches of annotation time in which the hands were taken for each other, in seconds or clock "
        "time, as in 12.5-20, 1:02-1:10.5.",
    )
    mirrored: Literal["no", "yes"] = _setting(
        "no",
        "Mirrored video",
        "With yes, the video shows people as a mirror does, as some webcams and phones record them.",
        kind="choice",
        choices=("no", "yes"),
    )
    sensitivity: float = _setting(
        0.5,
        "Sensitivity",
        "From 0 to 1. Higher adds less likely strokes, and lower keeps only the surer ones. No "
        "boundary moves.",
        kind="number",
        limits=(0, 1),
    )
    person: int | Literal["all"] | None = _setting(
        None,
        "Person, counted from the left",
        "Whose strokes to find: a number, counted from the left of the picture, or a name from people. "
        "With auto, the examples decide. With all, everybody gets a tier.",
        kind="integer",
        choices=("all",),
        limits=(1, _MOST_PEOPLE),
    )
    hand: Literal["auto", "left", "right", "both", "each"] = _setting(
        AUTO,
        "Hand",
        "The gesturer's own left or right hand, or both. With auto, the examples decide. With each, either "
        "hand gets a tier.",
        kind="choice",
        choices=(AUTO, "left", "right", "both", "each"),
    )
    people: tuple[str, ...] = _setting(
        (),
        "Names of the people",
        "Their names from the left of the picture, as in Ann, Bo. They name the new tiers and the speakers "
        "in tables, and a tier whose participant has such a name is that person's.",
        kind="list",
    )
    tier_owners: tuple[str, ...] = _setting(
        (),
        "Whose tiers",
        "Which tier belongs to which person and hand, as in A RH*=Ann right, B LH*=2 left. A * stands for "
        "any text. ELAN does not pass on a tier's name, so there write *=2 for the examples.",
        kind="list",
    )
    unit: Literal["auto", "strokes", "gestures", "signs"] = _setting(
        AUTO,
        "Unit",
        "What one annotation covers: a stroke, a whole gesture from its preparation on, or a sign. With "
        "auto, the examples decide, and without examples it is strokes.",
        kind="choice",
        choices=(AUTO, "strokes", "gestures", "signs"),
    )
    find: Literal["strokes", "labels"] = _setting(
        "strokes",
        "What to find",
        "With labels, proposals carry the training tier's own labels: gesture phases, or types of stroke.",
        kind="choice",
        choices=("strokes", "labels"),
    )
    review_next: int | None = _setting(
        None,
        "Stretches to review next",
        "How many stretches of about 3 s, where corrections would teach the most, go on a second tier. Copy "
        "those that you have checked to your reviewed tier. With auto, 3 to 10 by the length of the video. "
        "With 0, there is no such tier.",
        kind="integer",
        limits=(0, 100),
    )
    marks: Literal["keep", "remove"] = _setting(
        "keep",
        "Marks on finished strokes",
        "Proposals that you took over say [edited] or [accepted], so that reports and tables can tell them "
        "from your own work. With remove, the new tier has bare labels, and later runs count all as yours.",
        kind="choice",
        choices=("keep", "remove"),
    )
    apex: Literal["furthest", "speed", "deceleration"] = _setting(
        "furthest",
        "What the apex is",
        "The one moment that stands for a stroke: where the hand reaches its furthest point or stops, where "
        "its speed peaks, or where its deceleration does.",
        kind="choice",
        choices=("furthest", "speed", "deceleration"),
    )
    apex_tier: Literal["no", "yes"] = _setting(
        "no",
        "Tier of apexes",
        "With yes, a further tier has a short annotation that starts at each stroke's apex. Move one to "
        "correct it.",
        kind="choice",
        choices=("no", "yes"),
    )
    stroke_labels: tuple[str, ...] = _setting(
        (),
        "Labels that mean a stroke",
        "The labels that mean a stroke, separated by commas, or * for all. Left empty, the labels are read "
        "by what they say, and the run asks if that is unclear.",
        kind="list",
    )
    table_rows: str = _setting(
        "",
        "Rows to take from a table",
        "For examples in a table that mixes people, recordings or coders: which rows, as in Subject=A. "
        "Separate several columns with ;",
    )
    table_unit: Literal["auto", "seconds", "milliseconds", "frames"] = _setting(
        AUTO,
        "Unit of a table's times",
        "For examples in a table that does not give the unit of its times. With auto, the run asks unless "
        "only one unit makes sense.",
        kind="choice",
        choices=(AUTO, "seconds", "milliseconds", "frames"),
    )
    frame_rate: float | None = _setting(
        None,
        "Frames a second",
        "For a table or keypoints that count frames. With auto, keypoints take the rate of the video.",
        kind="number",
        limits=(1, 2000),
    )
    media_offset: int | None = _setting(
        None,
        "Media offset (ms)",
        "The position in the video file, in ms, at which the annotations' time is zero. With auto, it is "
        "read from the document that links the video.",
        kind="integer",
        limits=(-86_400_000, 86_400_000),
    )
    learn_from: str = _setting(
        "",
        "Also learn from (document or folder)",
        "An annotated ELAN document, or a folder of them, to learn from as well. Separate several with ;",
    )
    learn_from_tier: str = _setting(
        "",
        "Tier in those documents",
        "The tier to learn from in those documents. In the name, * stands for any text.",
    )
    method: Literal["adaptive", "paper"] = _setting(
        "adaptive",
        "Method",
        "The paper's method (Gebre and Wittenburg, 2012) is a baseline. It needs examples and a skin "
        "rectangle.",
        kind="choice",
        choices=("adaptive", "paper"),
    )
    context_size: int | None = _setting(
        None,
        "Context size (ms)",
        "How far before and after a moment, in ms, the learner looks. With auto, it grows with the "
        "examples' length.",
        kind="integer",
        limits=(0, 5000),
    )
    svm_c: float | None = _setting(
        None,
        "SVM C",
        "The SVM's C. Higher follows the examples more closely. With auto, it is 1.",
        kind="number",
        limits=(1e-4, 1e5),
    )
    svm_gamma: float | None = _setting(
        None,
        "SVM gamma",
        "The RBF kernel's gamma, on standardised features. Higher generalises less. With auto, it is 0.003.",
        kind="number",
        limits=(1e-8, 100),
    )

    def __post_init__(self) -> None:
        for name, declaration in DECLARATIONS.items():
            declaration.check(name, getattr(self, name))
        if len(set(map(_plain, self.people))) < len(self.people):
            raise StrokesError(f"people is '{', '.join(self.people)}': give each person a name of their own.")
        self.owners()

    @property
    def several_tiers(self) -> bool:
        return self.person == "all" or self.hand == "each"

    def name_of(self, person: int) -> str:
        return self.people[person - 1] if person <= len(self.people) else f"person{person}"

    def number_of(self, name: str) -> int | None:
        """Of a person who is given by name or by number."""
        names = {_plain(each): number for number, each in enumerate(self.people, 1)}
        numbered = re.fullmatch(r"(?:person ?)?([1-9]\d?)", _plain(name))
        return names.get(_plain(name), int(numbered[1]) if numbered else None)

    def owners(self) -> list[tuple[str, int | None, Hand | None]]:
        """The pattern, person and hand of each entry in `tier_owners`."""
        owners = []
        for entry in self.tier_owners:
            parts = re.fullmatch(
                r"(.+)= *(.*?)[ :/-]*(?:\b(left|right|both)(?: hands?)?)?", entry, re.IGNORECASE
            )
            if not parts or not (self.number_of(parts[2]) if parts[2] else parts[3]):
                raise StrokesError(
                    f"tier_owners has '{entry}': write TIER=PERSON HAND, as in A RH*=1 right, with a number "
                    "or a name from people."
                )
            hand: Any = parts[3] and parts[3].lower()
            owners.append((parts[1].strip(), self.number_of(parts[2]), hand))
        return owners

    @classmethod
    def from_text(cls, values: Mapping[str, str | None]) -> "Settings":
        """Read settings as users type them. Empty values take the default, and other names are ignored."""
        texts = {name: (values.get(name) or "").strip() for name in DECLARATIONS}
        people = DECLARATIONS["people"].parse("people", texts["people"])
        if number := cls(people=people).number_of(texts["person"]):
            texts["person"] = str(number)
        return cls(**{name: DECLARATIONS[name].parse(name, text) for name, text in texts.items() if text})

    def as_text(self) -> dict[str, str]:
        """The settings as users would type them."""
        return {name: spell(getattr(self, name)) for name in DECLARATIONS}


DECLARATIONS: dict[str, Declaration] = {item.name: item.metadata["declaration"] for item in fields(Settings)}


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


DEFAULTS = Settings()
