"""The route: a list of waypoints, kept on the character's object."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from ...core.base.errors import RequestError
from ..scene import scenes
from . import blobs, changes
from .shot_options import as_typed, check_amount

SECONDS_TIP = "When to arrive, in seconds from the take's start. 0: whenever"
TAGS_TIP = 'How to get here, such as "run". Empty: as the rest of the take'
FACE_TIP = "Arrive facing the way that the object's -Y axis points"
WAIT_TIP = "Stand here for this many seconds"
PERFORM_TIP = "Play a clip here, chosen by its name or by tags"

# A character is often a library override, whose properties are locked unless they say so.
_OVERRIDE: Any = {"LIBRARY_OVERRIDABLE"}
_FIELD: Any = {"options": set(), "override": _OVERRIDE, "update": changes.note}


def _is_mark(waypoint: Any, candidate: Object) -> bool:
    return scenes.contains(candidate) and candidate != waypoint.id_data


class MOTIONGRAPHS_PG_waypoint(PropertyGroup):
    target: PointerProperty(
        name="Object", description="Where to go", type=Object, poll=_is_mark, **_FIELD
    )
    seconds: FloatProperty(name="Arrive At", description=SECONDS_TIP, min=0, step=10, **_FIELD)
    tags: StringProperty(name="Tags", description=TAGS_TIP, **_FIELD)
    face: BoolProperty(name="Match Facing", description=FACE_TIP, **_FIELD)
    wait: FloatProperty(name="Wait", description=WAIT_TIP, min=0, step=10, **_FIELD)
    perform: StringProperty(name="Perform", description=PERFORM_TIP, **_FIELD)


class MOTIONGRAPHS_PG_route(PropertyGroup):
    version: IntProperty(override=_OVERRIDE)
    waypoints: CollectionProperty(
        type=MOTIONGRAPHS_PG_waypoint, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    )
    active: IntProperty(name="Waypoint", min=0, options=set(), override=_OVERRIDE)


def of(character: Any) -> Any:
    blobs.check_version(character.motion_graphs_route.version, character.name)
    return character.motion_graphs_route


def editable(character: Object) -> Any:
    if character.library:
        raise RequestError(f'"{character.name}" is linked: make a library override to direct it')
    return of(character)


def add(
    character: Object,
    target: Object,
    seconds: float = 0.0,
    tags: str = "",
    face: bool = False,
    wait: float = 0.0,
    perform: str = "",
) -> None:
    route = editable(character)
    scenes.require(target, "waypoint")
    label = f'Waypoint "{target.name}"'
    if target == character:
        raise RequestError(f"{label} is the character itself: choose another object")
    check_amount(f"{label}: seconds", seconds)
    check_amount(f"{label}: wait", wait)
    if not isinstance(tags, str) or not isinstance(perform, str):
        raise RequestError(f'{label}: give tags and perform as text, such as "walk -turn"')
    route.version = blobs.FORMAT_VERSION
    new = route.waypoints.add()
    new.target, new.seconds, new.tags = target, seconds, tags
    new.face, new.wait, new.perform = bool(face), wait, perform
    route.active = len(route.waypoints) - 1


def clear(character: Object) -> None:
    editable(character).waypoints.clear()
    changes.note()


def fault(number: int, waypoint: Any) -> str:
    """What is wrong with a waypoint's object, if anything. They are numbered from 1."""
    if waypoint.target is None:
        return f"Waypoint {number} has no object: choose one, or remove it from the route"
    if not scenes.contains(waypoint.target):
        return (
            f'Waypoint {number}, "{waypoint.target.name}", has been deleted or is not in this'
            " scene: choose another object, or remove it from the route"
        )
    return ""


def checked(character: Object) -> list[Any]:
    waypoints = list(of(character).waypoints)
    for number, waypoint in enumerate(waypoints, 1):
        if reason := fault(number, waypoint):
            raise RequestError(reason)
    return waypoints


def summary(waypoint: Any) -> str:
    """As "run, at 3 s, wait 2 s, wave"."""
    parts = (
        waypoint.tags,
        waypoint.seconds and f"at {as_typed(waypoint.seconds):g} s",
        waypoint.wait and f"wait {as_typed(waypoint.wait):g} s",
        waypoint.perform,
    )
    return ", ".join(filter(None, parts))


CLASSES = (MOTIONGRAPHS_PG_waypoint, MOTIONGRAPHS_PG_route)
ATTACHMENTS = ((Object, "motion_graphs_route", MOTIONGRAPHS_PG_route),)
