"""The cues: a list of what the character does on the way, kept on its object."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from bpy.props import CollectionProperty, IntProperty, StringProperty
from bpy.types import Action, Object, PropertyGroup

from ...core.base.errors import RequestError
from ...core.cues import LEFT_ARM, RIGHT_ARM, UPPER
from . import blobs, changes, references
from .declarations import declarations_of, declare, setting, stored_properties, with_properties

LOOK, REACH, GESTURE, STEP, POSE = "LOOK", "REACH", "GESTURE", "STEP", "POSE"
SIDES = "LEFT", "RIGHT"
MOST_CUES, FURTHEST_FRAME = 2000, 1_048_574
KINDS = [
    (LOOK, "Look", "Turn the head to an object", "HIDE_OFF", 0),
    (REACH, "Reach", "Touch an object, or pick it up", "VIEW_PAN", 1),
    (GESTURE, "Gesture", "Play a clip on the upper body or one arm", "OUTLINER_OB_ARMATURE", 2),
    (STEP, "Step", "Land a foot on an object", "MOD_DYNAMICPAINT", 3),
    (POSE, "Key Pose", "Pass through a pose of one of your actions", "KEYFRAME_HLT", 4),
]
SIDE_ITEMS = [(side, side.title(), "", number) for number, side in enumerate(SIDES)]
PART_ITEMS = [
    (part, label, "", number)
    for number, (part, label) in enumerate(
        [(UPPER, "Upper Body"), (LEFT_ARM, "Left Arm"), (RIGHT_ARM, "Right Arm")]
    )
]
# The fields that each kind uses, in the panel's order.
USED = {
    LOOK: ("target", "first", "last"),
    REACH: ("target", "hand", "carry", "first", "last"),
    GESTURE: ("clip", "part", "first", "last"),
    STEP: ("target", "foot"),
    POSE: ("action", "frame"),
}
_OVERRIDE: Any = {"LIBRARY_OVERRIDABLE"}


def _is_target(cue: Any, candidate: Object) -> bool:
    return references.contains(candidate) and candidate != cue.id_data


@dataclass(frozen=True)
class CueOptions:
    """Each field is a stored property, a row of the panel, and an argument where a kind uses it."""

    kind: str = declare(LOOK, "Cue", "", items=KINDS)
    target: Object | None = declare(
        None, "Aim At", "The object, whose origin counts", stored={"poll": _is_target}
    )
    action: Action | None = declare(None, "Action", "The action that has the pose")
    clip: str = declare("", "Gesture", "A clip's name, or tags")
    part: str = declare(UPPER, "Part", "What plays the clip", items=PART_ITEMS)
    hand: str = declare("RIGHT", "Hand", "", items=SIDE_ITEMS)
    foot: str = declare("LEFT", "Foot", "", items=SIDE_ITEMS)
    carry: bool = declare(False, "Carry", "Pick it up, and put it down when the cue ends")
    frame: int = declare(1, "Pose Frame", "The frame of the pose, in the action and in the take")
    first: int = declare(1, "From", "The first frame on which it holds. It eases in before that")
    last: int | None = declare(None, "Until", "The last frame on which it holds")


FIELDS = declarations_of(CueOptions)


@with_properties(stored_properties(FIELDS, override=_OVERRIDE, update=changes.note))
class MOTIONGRAPHS_PG_cue(PropertyGroup):
    ends: setting(
        False,
        "Ends",
        "Give it a last frame. Else a look or a carry lasts, a gesture plays once, and a reach is"
        " a touch",
        override=_OVERRIDE,
        update=changes.note,
    )
    enabled: setting(True, "Use", "Bakes follow this cue", override=_OVERRIDE, update=changes.note)


class MOTIONGRAPHS_PG_cues(PropertyGroup):
    version: IntProperty(override=_OVERRIDE)
    cues: CollectionProperty(
        type=MOTIONGRAPHS_PG_cue, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    )
    active: setting(0, "Cue", min=0, override=_OVERRIDE)


class MOTIONGRAPHS_PG_carry(PropertyGroup):
    """On a take: a prop that goes with a bone, from one of the scene's frames."""

    prop: setting(Object, "Prop")
    bone: StringProperty()
    first: IntProperty()
    last: IntProperty()


def of(character: Any) -> Any:
    blobs.check_version(character.motion_graphs_cues.version, character.name)
    return character.motion_graphs_cues


def editable(character: Object) -> Any:
    if character.library:
        raise RequestError(f'"{character.name}" is linked: make a library override to direct it')
    return of(character)


def add(character: Object, *cues: CueOptions) -> None:
    """All of them, or none."""
    own = editable(character)
    if len(own.cues) + len(cues) > MOST_CUES:
        raise RequestError(f"A character has at most {MOST_CUES:,} cues: split the shot")
    for cue in cues:
        _check(character, cue)
    own.version = blobs.FORMAT_VERSION
    for cue in cues:
        new = own.cues.add()
        new.kind, new.ends = cue.kind, cue.last is not None
        new.last = cue.first
        for name in USED[cue.kind]:
            if (value := getattr(cue, name)) is not None:
                setattr(new, name, bool(value) if name == "carry" else value)
    own.active = max(len(own.cues) - 1, 0)


def _check(character: Object, cue: CueOptions) -> None:
    for name in USED[cue.kind]:
        value, items = getattr(cue, name), FIELDS[name].keywords.get("items")
        if items and value not in (choices := [item[0] for item in items]):
            raise RequestError(f"{name} is {value!r}: give one of {', '.join(choices)}")
        is_frame = FIELDS[name].kind is int and not (name == "last" and value is None)
        if is_frame and not (isinstance(value, Integral) and abs(int(value)) <= FURTHEST_FRAME):
            raise RequestError(
                f"{name} is {value!r}: give a whole frame, within {FURTHEST_FRAME:,}"
            )
    if "target" in USED[cue.kind]:
        references.require(cue.target, "cue's object")  # type: ignore[arg-type]
    if cue.kind == POSE and not isinstance(cue.action, Action):
        raise RequestError(f"A key pose needs an action, not {type(cue.action).__name__}")
    if cue.kind == GESTURE and not isinstance(cue.clip, str):
        raise RequestError(f"A gesture needs a clip's name or tags, not {type(cue.clip).__name__}")
    if reason := _fault(character, cue):
        raise RequestError(f"This cue {reason}")


def clear(character: Object) -> None:
    editable(character).cues.clear()
    changes.note()


def options_of(cue: Any) -> CueOptions:
    values = {name: getattr(cue, name) for name in USED[cue.kind] if name != "last" or cue.ends}
    return CueOptions(cue.kind, **values)


def title(cue: Any) -> str:
    """As 'look at "Door"'."""
    thing = getattr(cue.action if cue.kind == POSE else cue.target, "name", "")
    verb = {
        LOOK: "look at",
        REACH: "carry" if cue.carry else "reach for",
        GESTURE: "gesture",
        STEP: "step on",
        POSE: "pose of",
    }[cue.kind]
    thing = cue.clip if cue.kind == GESTURE else thing
    return f'{verb} "{thing}"' if thing else verb.split()[0]


def label(number: int, cue: Any) -> str:
    """For messages. Cues are numbered from 1."""
    return f"Cue {number}, {title(cue)}"


def fault(number: int, cue: Any) -> str:
    reason = _fault(cue.id_data, options_of(cue)) if cue.enabled else ""
    return reason and f"{label(number, cue)}, {reason}"


def _fault(character: Object, cue: CueOptions) -> str:
    if "target" in USED[cue.kind] and not references.contains(cue.target):
        return "has no object, or it was deleted: choose another, or remove the cue"
    if cue.target == character:
        return "is aimed at the character itself: choose another object"
    if cue.carry and cue.target and cue.target.library:
        return "has a linked object: make a library override of it, or make it local"
    if cue.kind == POSE and cue.action is None:
        return "has no action, or it was deleted: choose another, or remove the cue"
    if cue.kind == GESTURE and not cue.clip.strip():
        return "has no clip: give a clip's name, or tags"
    if cue.last is not None and cue.last < cue.first + cue.carry:
        return f"begins on frame {cue.first} and ends on {cue.last}: end it later"
    return ""


def has_poses(character: Any) -> bool:
    return any(cue.enabled and cue.kind == POSE for cue in character.motion_graphs_cues.cues)


def checked(character: Object) -> list[tuple[str, CueOptions]]:
    """Those in use, with their labels."""
    numbered = [(n, cue) for n, cue in enumerate(of(character).cues, 1) if cue.enabled]
    for number, cue in numbered:
        if reason := fault(number, cue):
            raise RequestError(reason)
    return [(label(number, cue), options_of(cue)) for number, cue in numbered]


ATTACHMENTS = (
    (Object, "motion_graphs_cues", MOTIONGRAPHS_PG_cues),
    (Action, "motion_graphs_carries", CollectionProperty(type=MOTIONGRAPHS_PG_carry)),  # type: ignore[func-returns-value]
)
