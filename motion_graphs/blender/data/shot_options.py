"""What a bake is asked for, in the scene's terms.

A new option is a line in each of `BakeOptions`, `Options` and `PROPERTIES` (or `LINKS`), and one
in the panel. Operators, the panel's dials and what a take remembers all follow from these.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypedDict

import numpy as np
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Action, Collection, Object

from ...core.base.errors import RequestError
from ..scene import scenes

PATH, TARGET, ROUTE, WANDER = "follow_path", "reach_target", "follow_route", "random_walk"
CHASE, STEER = "chase", "steer"
CLEARANCE = 0.35  # metres: the arms clear a wall, and the hips pass through a doorway of 1 m


class BakeOptions(TypedDict, total=False):
    """The keyword arguments that every bake takes."""

    seconds: float
    speed: float
    tags: str
    frame_start: int | None
    start_still: bool
    stop: bool
    loop: bool
    from_animation: bool
    into_action: Action | None
    extend: bool
    seed: int
    polish: bool
    ground: Object | None
    obstacles: Collection | None
    clearance: float
    area: Object | None


@dataclass(frozen=True)
class Options:
    seconds: float = 0.0
    speed: float = 0.0
    tags: str = ""
    frame_start: int | None = None
    start_still: bool = False
    stop: bool = False
    loop: bool = False
    from_animation: bool = False
    into_action: Action | None = None
    extend: bool = False
    seed: int = 0
    polish: bool = True
    ground: Object | None = None
    obstacles: Collection | None = None
    clearance: float = CLEARANCE
    area: Object | None = None


@dataclass(frozen=True)
class Shot:
    goal: str
    options: Options = field(default_factory=Options)
    guide: Any = None  # the curve, sketch, annotation or target
    face: bool = False
    tolerance: float = 0.0  # metres


FACE_TIP = "End facing the way that the target's -Y axis points"
TOLERANCE_TIP = (
    "How far the walk may stray from the line, in metres, to smooth a shaky stroke or round a"
    " sharp corner"
)
TAGS_TIP = 'The motion to use, such as "run" or "walk -turn". Empty: a walk, or a run if it must'


def _flag(name: str, description: str, default: bool = False) -> tuple[Any, dict[str, Any]]:
    return BoolProperty, {"name": name, "description": description, "default": default}


# The options that look the same as an operator's argument and as a dial.
PROPERTIES: dict[str, tuple[Any, dict[str, Any]]] = {
    "tags": (StringProperty, {"name": "Tags", "description": TAGS_TIP}),
    "start_still": _flag("Start Still", "Begin standing"),
    "stop": _flag("Stop", "End standing"),
    "loop": _flag(
        "Loop", "End as it begins, and repeat: round a closed path or the route, or on the spot"
    ),
    "from_animation": _flag(
        "From Animation",
        "Begin from the place, pose and velocity that the rig's own animation has on the start"
        " frame. That animation plays until then, from the NLA",
    ),
    "seed": (
        IntProperty,
        {"name": "Seed", "description": "Another number gives another take", "soft_min": 0},
    ),
    "polish": _flag(
        "Polish",
        "Bend and retime the walk onto its marks, and plant the feet."
        " Off, all but the blends is untouched capture",
        default=True,
    ),
    "clearance": (
        FloatProperty,
        {
            "name": "Clearance",
            "description": "How far to keep the hips from obstacles and edges, in metres",
            "default": CLEARANCE,
            "soft_min": 0,
            "soft_max": 2,
            "step": 5,
        },
    ),
}


@dataclass(frozen=True)
class Link:
    """An option that is a data-block: a pointer in the panel, and a name to an operator."""

    kind: type
    collection: str  # of bpy.data
    label: str
    description: str
    poll: Callable[[Any, Any], bool] = lambda _dials, _candidate: True  # what the panel offers


def _in_scene(*types: str) -> Callable[[Any, Any], bool]:
    return lambda _dials, candidate: candidate.type in types and scenes.contains(candidate)


LINKS = {
    "into_action": Link(
        Action, "actions", "Into Action", "End by blending into this action, which then plays out"
    ),
    "ground": Link(
        Object,
        "objects",
        "Ground",
        "The mesh to walk on: slopes, bumps and steps. Without one, the floor is level",
        _in_scene("MESH", "CURVE", "SURFACE", "EMPTY"),
    ),
    "obstacles": Link(
        Collection,
        "collections",
        "Obstacles",
        "A collection of things to walk round. A path is only checked against them",
    ),
    "area": Link(
        Object,
        "objects",
        "Area",
        "Keep within this, seen from above: a mesh, a closed curve, or an empty's box or circle",
        _in_scene("MESH", "CURVE", "EMPTY"),
    ),
}


def as_typed(value: float) -> float:
    """Blender's properties are single precision: this gives back 3.3 for their 3.2999999."""
    return float(str(np.float32(value)))


def check_amount(name: str, value: float) -> None:
    if not math.isfinite(value) or value < 0:
        raise RequestError(f"{name} is {value:g}: give 0 or more")


def check(shot: Shot, character: Object) -> None:
    options = shot.options
    check_amount("seconds", options.seconds)
    check_amount("speed", options.speed)
    check_amount("clearance", options.clearance)
    check_amount("tolerance", shot.tolerance)
    if not 0 <= options.seed < 2**31:
        raise RequestError(f"seed is {options.seed}: give from 0 to {2**31 - 1}")
    if options.seconds and options.speed and shot.goal != CHASE:
        raise RequestError("Give seconds or speed, not both: one follows from the other")
    if options.extend and options.frame_start is not None:
        raise RequestError("Give extend or frame_start, not both: it goes on where the take ends")
    if options.loop and shot.goal == TARGET:
        raise RequestError("A walk to a target cannot loop: use a closed path, a route or a wander")
    if shot.guide == character:
        raise RequestError(f'"{character.name}" cannot be its own target: choose another object')
    for name, link in LINKS.items():
        linked = getattr(options, name)
        if linked is not None and not isinstance(linked, link.kind):
            kinds = link.kind.__name__, type(linked).__name__
            raise RequestError(f"{name} must be of type {kinds[0]}, not {kinds[1]}")
        try:
            embedded = getattr(linked, "is_embedded_data", False)
        except ReferenceError:
            raise RequestError(f"{name} has been deleted: choose another") from None
        if embedded:
            raise RequestError(f"{name} cannot be the scene's own collection: choose one inside it")
