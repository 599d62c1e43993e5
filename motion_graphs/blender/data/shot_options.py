"""What a bake is asked for, in the scene's terms.

A new option is one field of `Options`. It gives `api` its keyword, the operators their argument,
a take its stored setting, and the panel its row.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from bpy.types import Action, Collection, Object

from ...core.base.errors import RequestError
from .declarations import declarations_of, declare
from .references import offering

PATH, TARGET, ROUTE, WANDER = "follow_path", "reach_target", "follow_route", "random_walk"
CHASE, STEER, LOCOMOTION = "chase", "steer", "locomotion"
UNDIRECTED = STEER, LOCOMOTION  # such a take has no settings of its own to be baked again from
CLEARANCE = 0.35  # metres: the arms clear a wall, and the hips pass through a doorway of 1 m
MAIN, ENDS, SET = "main", "ends", "set"  # the panel's sections


@dataclass(frozen=True)
class Options:
    """The keyword arguments that every bake takes."""

    seconds: float = declare(
        0.0,
        "Seconds",
        "How long the whole take lasts. 0 keeps the capture's own pace",
        stored={"default": 5.0, "soft_min": 0.1, "soft_max": 120, "step": 10},
    )
    speed: float = declare(
        0.0,
        "Speed",
        "The pace in metres a second: about 1.3 is a walk, and 3 a jog. 0 keeps the capture's own",
        stored={"name": "m/s", "default": 1.3, "soft_min": 0.05, "soft_max": 6, "step": 5},
    )
    tags: str = declare(
        "",
        "Tags",
        'The motion to use, such as "run" or "walk -turn". Empty: a walk, or a run if it must',
    )
    frame_start: int | None = declare(
        None, "Start Frame", "The take's first frame", stored={"name": "First Frame", "default": 1}
    )
    extend: bool = declare(
        False, "Extend", "Continue the playing take, from its last frame", options={"HIDDEN"}
    )
    from_animation: bool = declare(
        False,
        "From Animation",
        "Begin from the place, pose and velocity that the rig's own animation has on the start"
        " frame. That animation plays until then, from the NLA",
        ENDS,
    )
    start_still: bool = declare(False, "Start Still", "Begin standing", ENDS)
    stop: bool = declare(False, "Stop", "End standing", ENDS)
    loop: bool = declare(
        False,
        "Loop",
        "End as it begins, and repeat: along a path, round the route, or on the spot",
        ENDS,
        hidden_for=(TARGET,),
    )
    into_action: Action | None = declare(
        None, "Into Action", "End by blending into this action, which then plays out", ENDS
    )
    seed: int = declare(0, "Seed", "Another number gives another take", MAIN, soft_min=0)
    polish: bool = declare(
        True,
        "Polish",
        "Bend and retime the walk onto its marks, and plant the feet."
        " Off, all but the blends is untouched capture",
        MAIN,
    )
    ground: Object | None = declare(
        None,
        "Ground",
        "The mesh to walk on: slopes, bumps and steps. Without one, the floor is level",
        SET,
        stored={"poll": offering("MESH", "CURVE", "SURFACE", "EMPTY")},
    )
    obstacles: Collection | None = declare(
        None,
        "Obstacles",
        "A collection of things to walk round. A path is only checked against them",
        SET,
    )
    area: Object | None = declare(
        None,
        "Area",
        "Keep within this, seen from above: a mesh, a closed curve, or an empty's box or circle",
        SET,
        hidden_for=(PATH,),
        stored={"poll": offering("MESH", "CURVE", "EMPTY")},
    )
    clearance: float = declare(
        CLEARANCE,
        "Clearance",
        "How far to keep the hips from obstacles and edges, in metres",
        SET,
        hidden_for=(PATH,),
        soft_max=2,
        step=5,
    )


@dataclass(frozen=True)
class Shot:
    goal: str
    options: Options = field(default_factory=Options)
    guide: Any = None  # the curve, sketch, annotation or target
    face: bool = declare(False, "Match Facing", "End facing the way the target's -Y axis points")
    tolerance: float = declare(
        0.0,
        "Tolerance",
        "How far the walk may stray from the line, in metres, to smooth a shaky stroke or round a"
        " sharp corner",
        soft_max=1,
        step=5,
    )


OPTIONS, GOAL_OPTIONS = declarations_of(Options), declarations_of(Shot)
LINKS = {name: own for name, own in OPTIONS.items() if own.is_link}
CHASE_OPTIONS = (
    "seconds",
    "speed",
    "tags",
    "frame_start",
    "seed",
    "ground",
    "obstacles",
    "clearance",
)


def check_amount(name: str, value: float) -> None:
    if not math.isfinite(value) or value < 0:
        raise RequestError(f"{name} is {value:g}: give 0 or more")


def check(shot: Shot, character: Object) -> None:
    options = shot.options
    for name in (name for name, own in OPTIONS.items() if own.kind is float):
        check_amount(name, getattr(options, name))
    check_amount("tolerance", shot.tolerance)
    if not 0 <= options.seed < 2**31:
        raise RequestError(f"seed is {options.seed}: give from 0 to {2**31 - 1}")
    if options.seconds and options.speed and shot.goal != CHASE:
        raise RequestError("Give seconds or speed, not both: one follows from the other")
    if options.extend and options.frame_start is not None:
        raise RequestError("Give extend or frame_start, not both: it goes on where the take ends")
    if options.loop and shot.goal == TARGET:
        raise RequestError("A walk to a target cannot loop: use a path, a route or a wander")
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
