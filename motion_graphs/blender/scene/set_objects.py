"""Which objects make up a shot's set."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ..data import route_properties
from ..data.shot_options import Options
from ..data.storage import column
from . import scenes
from .sketches import transformed


def obstacles_of(options: Options, character: Object | None = None) -> list[Object]:
    """The obstacle collection's objects, but for the ground, the area and the character's own."""
    members: Any = options.obstacles.all_objects if options.obstacles else ()
    others = {options.ground, options.area, *_tools()} if members else set()
    return [own for own in members if own not in others and not _belongs_to(own, character)]


def ground_of(options: Options, character: Object | None = None) -> list[Object]:
    """The object, and those parented to it that are no obstacles: a floor with its stairs."""
    if not options.ground or not scenes.contains(options.ground):
        return []
    parts = [own for own in options.ground.children_recursive if scenes.contains(own)]
    others = (
        {options.area, *obstacles_of(options), *seats_of(character), *_tools()} if parts else set()
    )
    still = (own for own in parts if not (_belongs_to(own, character) or own.find_armature()))
    return [options.ground, *(own for own in still if own not in others)]


def seat_parts(seat: Any) -> list[Object]:
    """The object with its children, and the mesh that an empty was parented to as its seat."""
    chair = [seat.parent] if seat.type == "EMPTY" and seat.parent else []
    return [own for own in (seat, *seat.children_recursive, *chair) if scenes.contains(own)]


def seats_of(character: Object | None) -> list[Object]:
    """The seats of its route, with their children: they are walked round, and never on."""
    waypoints = route_properties.of(character).waypoints if character else ()
    seats = (own.target for own in waypoints if own.sit and scenes.contains(own.target))
    parts = (own for seat in seats for own in (seat, *seat.children_recursive))
    return [own for own in parts if scenes.contains(own) and not _belongs_to(own, character)]


def furniture_near(points: Floats, character: Object, prop: Object) -> list[Object]:
    """The meshes that may lie under these points, but for characters and the prop itself."""
    low, high, found = points.min(axis=0), points.max(axis=0), []
    objects: Any = scenes.current().objects
    for own in (own for own in objects if own.type == "MESH" and not own.find_armature()):
        box = transformed(np.array(own.bound_box), np.array(own.matrix_world))
        under = (box.min(axis=0) <= high).all() and (box.max(axis=0) >= low)[:2].all()
        if under and not (_belongs_to(own, character) or _belongs_to(own, prop)):
            found.append(own)
    tools = _tools() if found else set()
    return [own for own in found if own not in tools]


def _tools() -> set[Object]:
    """Meshes that are no part of a set: the shapes of bones, and what Booleans cut with."""
    tools: set[Any] = set()
    objects: Any = scenes.current().objects
    for own in objects:
        tools.update(bone.custom_shape for bone in (own.pose.bones if own.pose else ()))
        for modifier in (m for m in own.modifiers if m.type == "BOOLEAN"):
            by_collection = modifier.operand_type == "COLLECTION" and modifier.collection
            tools.update(modifier.collection.all_objects if by_collection else [modifier.object])
    return tools


def pieces_of(options: Options, character: Object | None = None) -> list[Object]:
    area = [options.area] if options.area and scenes.contains(options.area) else []
    return ground_of(options, character) + area + obstacles_of(options, character)


def shape_digest(piece: Any) -> bytes:
    """Bytes that change when its mesh is edited, or a modifier changes its size."""
    points = column(piece.data.vertices, "co", np.float32, 3) if piece.type == "MESH" else ()
    return np.array(points).tobytes() + np.array(piece.bound_box).tobytes()


def _belongs_to(piece: Any, character: Object | None) -> bool:
    if character is None or piece is None:
        return False
    rigs = (modifier.object for modifier in piece.modifiers if modifier.type == "ARMATURE")
    return piece == character or character in rigs or _belongs_to(piece.parent, character)
