"""What a take may ask for. An entry of OPTIONS is both a flag and a key of a shot file."""

from dataclasses import dataclass, field
from pathlib import Path

Value = bool | int | float | str
Point = tuple[float, float]  # metres, on the ground


@dataclass(frozen=True)
class Option:
    kind: type
    shown_as: str  # what the help calls its value
    help: str
    names: str = ""  # the collection of bpy.data in which its value is a name


OPTIONS = {
    "seconds": Option(float, "S", "the whole take's duration"),
    "speed": Option(float, "M/S", "its pace, in place of a duration"),
    "tags": Option(str, "WORDS", 'the motion to use, such as "run" or "walk -turn"'),
    "frame_start": Option(int, "N", "the take's first frame (the scene's)"),
    "start_still": Option(bool, "", "begin standing"),
    "stop": Option(bool, "", "end standing"),
    "loop": Option(bool, "", "end as it begins"),
    "from_animation": Option(bool, "", "begin from the rig's own animation on the first frame"),
    "into_action": Option(str, "NAME", "end by blending into this action", "actions"),
    "extend": Option(bool, "", "go on from the end of the take that the .blend is playing"),
    "seed": Option(int, "N", "another number gives another take (0)"),
    "polish": Option(bool, "", "bend onto the marks, and plant the feet (on)"),
    "ground": Option(str, "NAME", "a mesh object to walk on", "objects"),
    "obstacles": Option(str, "NAME", "a collection to walk round", "collections"),
    "clearance": Option(float, "M", "how far to keep the hips from obstacles (0.35)"),
    "area": Option(str, "NAME", "a mesh, closed curve or empty to keep within", "objects"),
    "tolerance": Option(float, "M", "how far the walk may stray from a path"),
    "face": Option(bool, "", "end facing the target's -Y"),
    "character": Option(str, "RIG", "an armature's name, or a .glb, .gltf or .fbx file with one"),
    "travel": Option(str, "BY", "what carries the character: hips, root, object or none"),
    "thin": Option(float, "M", "leave out keys, moving no joint by more than this"),
}
# For each kind of cue, the keys that it needs, and those that it may have.
CUES = {
    "look": (("target", "first"), ("last",)),
    "reach": (("target", "first"), ("last", "hand", "carry")),
    "gesture": (("clip", "first"), ("last", "part")),
    "step": (("target",), ("foot",)),
    "pose": (("action", "frame"), ()),
}
CUE_CHOICES = {
    "hand": ("LEFT", "RIGHT"),
    "foot": ("LEFT", "RIGHT"),
    "part": ("UPPER", "LEFT_ARM", "RIGHT_ARM"),
}


@dataclass(frozen=True)
class MarkSpec:
    """A place to go to."""

    place: Point | str  # or an object's name
    options: dict[str, Value] = field(default_factory=dict)  # as a waypoint of a route


@dataclass(frozen=True)
class CueSpec:
    kind: str  # a key of CUES
    target: tuple[float, ...] | str | None  # X, Y and Z in metres, or an object's name
    options: dict[str, Value]


@dataclass(frozen=True)
class TakeSpec:
    """One take. With no path, target or route it wanders."""

    name: str = ""
    path: tuple[Point, ...] | Path | str | None = None  # or their file, or a curve's name
    target: MarkSpec | None = None
    route: tuple[MarkSpec, ...] | None = None  # empty for the character's own
    options: dict[str, Value] = field(default_factory=dict)
    cues: tuple[CueSpec, ...] | None = None  # in place of the character's own


def layered(under: dict[str, Value], over: dict[str, Value]) -> dict[str, Value]:
    """Merges options. `seconds` and `speed` exclude each other, so either overrides both."""
    timing = {"seconds", "speed"}
    replaced = timing if timing & over.keys() else set()
    return {name: value for name, value in under.items() if name not in replaced} | over


def is_rig_file(character: Value) -> bool:
    return Path(str(character)).suffix.lower() in (".glb", ".gltf", ".fbx")
