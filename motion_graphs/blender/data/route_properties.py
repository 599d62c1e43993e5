"""The route: a list of waypoints, kept on the character's object."""

from dataclasses import dataclass
from typing import Any, cast

from bpy.props import CollectionProperty, IntProperty
from bpy.types import Object, PropertyGroup

from ...core.base.errors import RequestError
from . import blobs, changes, references
from .declarations import (
    declarations_of,
    declare,
    setting,
    stored_properties,
    with_properties,
)
from .shot_options import check_amount


def _is_mark(waypoint: Any, candidate: Object) -> bool:
    return references.contains(candidate) and candidate != waypoint.id_data


@dataclass(frozen=True)
class WaypointOptions:
    """Each field is a stored property, an argument of `add_waypoint` and a row of the panel."""

    target: Object | None = declare(None, "Object", "Where to go", stored={"poll": _is_mark})
    tags: str = declare(
        "", "Tags", 'How to get here, such as "run". Empty: as the rest of the take'
    )
    seconds: float = declare(
        0.0, "Arrive At", "When to arrive, in seconds from the take's start. 0: whenever", step=10
    )
    wait: float = declare(
        0.0, "Wait", "Stand, sit or repeat a loop here for this many seconds", step=10
    )
    perform: str = declare("", "Perform", "Play a clip here, chosen by its name or by tags")
    face: bool = declare(False, "Match Facing", "Arrive facing the way the object's -Y axis points")
    sit: bool = declare(
        False,
        "Sit",
        "Sit on the object, facing its -Y: on a mesh's top over its origin, or where an empty is",
    )


FIELDS = declarations_of(WaypointOptions)


@with_properties(stored_properties(FIELDS, update=changes.note))
class MOTIONGRAPHS_PG_waypoint(PropertyGroup):
    pass


class MOTIONGRAPHS_PG_route(PropertyGroup):
    version: IntProperty()
    waypoints: CollectionProperty(type=MOTIONGRAPHS_PG_waypoint)
    active: setting(0, "Waypoint", min=0)


def of(character: Any) -> Any:
    blobs.check_version(character.motion_graphs_route.version, character.name)
    return character.motion_graphs_route


def editable(character: Object) -> Any:
    if character.library:
        raise RequestError(f'"{character.name}" is linked: make a library override to direct it')
    return of(character)


def add(character: Object, waypoint: WaypointOptions) -> None:
    route, target = editable(character), cast(Object, waypoint.target)
    references.require(target, "waypoint")
    label, values = f'Waypoint "{target.name}"', vars(waypoint)
    if target == character:
        raise RequestError(f"{label} is the character itself: choose another object")
    for name, own in FIELDS.items():
        if own.kind is float:
            check_amount(f"{label}: {name}", values[name])
        elif own.kind is str and not isinstance(values[name], str):
            raise RequestError(f'{label}: give {name} as text, such as "walk -turn"')
    route.version = blobs.FORMAT_VERSION
    new = route.waypoints.add()
    for name, value in values.items():
        setattr(new, name, bool(value) if FIELDS[name].kind is bool else value)
    route.active = len(route.waypoints) - 1


def clear(character: Object) -> None:
    editable(character).waypoints.clear()
    changes.note()


def fault(number: int, waypoint: Any) -> str:
    """What is wrong with a waypoint's object, if anything. They are numbered from 1."""
    if waypoint.target is None:
        return f"Waypoint {number} has no object: choose one, or remove it from the route"
    if not references.contains(waypoint.target):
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


ATTACHMENTS = ((Object, "motion_graphs_route", MOTIONGRAPHS_PG_route),)
