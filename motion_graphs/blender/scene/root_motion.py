"""Moves a take's travel from the hips to a root bone, to the object, or out altogether."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from bpy.types import Action, Object

from ...core.base import quat
from ...core.base.arrays import Floats, Quats
from ...core.base.errors import RequestError
from ...core.base.skeleton import WorldPoses
from ..data import home
from ..data.character_properties import settings
from . import actions, bone_map, scenes, space
from .actions import Channel
from .rotation_modes import to_mode


@dataclass(frozen=True, eq=False)
class Travel:
    """How a space is moved on each frame: turned, then shifted."""

    turns: Quats
    shifts: Floats

    def undo(self, poses: WorldPoses) -> WorldPoses:
        back = quat.inverse(self.turns)[:, None]
        heads = quat.rotate(back, poses.heads - self.shifts[:, None])
        return WorldPoses(quat.multiply(back, poses.rotations), heads)

    def seen_in(self, other: space.Similarity) -> "Travel":
        """The same movement, in the space that `other` leads to."""
        turns = quat.multiply(
            other.rotation, quat.multiply(self.turns, quat.inverse(other.rotation))
        )
        return Travel(turns, other(self.shifts) - quat.rotate(turns, other.shift))


def root_bone(character: Object) -> str:
    if name := bone_map.bone_map(character).get("root"):
        return name
    raise RequestError(
        f'"{character.name}" has no root bone to travel on: add one above its hips and choose it'
        " in the Bone Map, or put the travel on the object, from which Export makes a root bone"
    )


def for_engine(character: Object, travel: str) -> str:
    """That travel, unless it is on the hips, where an engine finds no root motion."""
    if travel != "HIPS":
        return travel
    return "ROOT" if bone_map.bone_map(character).get("root") else "OBJECT"


def suit_skin(character: Object) -> None:
    """Puts the travel on the root bone if skin is weighted to it, which would else stay behind."""
    root = bone_map.bone_map(character).get("root", "")
    for skin in (o for o in scenes.current().objects if o.type == "MESH"):
        group, mesh = skin.vertex_groups.get(root), cast(Any, skin.data)
        if group and skin.find_armature() == character:
            weights = (w for vertex in mesh.vertices for w in vertex.groups)
            if any(w.group == group.index and w.weight > 0 for w in weights):
                settings(character).travel = "ROOT"


def is_carried(character: Any) -> bool:
    """Whether a take that it plays, or has in its NLA, moves its object."""
    return any(map(actions.moves_object, (actions.assigned(character), *_strip_actions(character))))


def _strips_move(character: Any) -> bool:
    """Whether any NLA strip moves the object, which would drag a take that does not key it."""
    return any(
        curve.data_path == "location" or curve.data_path.startswith("rotation_")
        for action in _strip_actions(character)
        for _, curves in actions.channel_sets(action)
        for curve in curves
    )


def _strip_actions(character: Any) -> list[Action]:
    return [strip.action for strip in actions.strips_of(character) if strip.action]


def home_matrix(character: Object) -> Floats:
    """The character's world matrix, without the travel that a take gives its object."""
    if is_carried(character):
        return _parent_matrix(character) @ home.basis(character)
    return np.array(character.matrix_world)


def object_channels(character: Any, travel: Travel | None, count: int) -> list[Channel]:
    """Moves the object from its home by a travel in the world, or else keeps it there."""
    if travel is None and not _strips_move(character):
        if is_carried(character):
            home.go(character)
        return []
    if not is_carried(character):
        home.remember(character)
    moves = np.tile(np.eye(4), (count, 1, 1))
    if travel:
        moves[:, :3, :3], moves[:, :3, 3] = quat.to_matrix(travel.turns), travel.shifts
    own = np.linalg.solve(_parent_matrix(character), moves @ home_matrix(character))
    axes = quat.from_matrix(quat.normalize(own[:, :3, :3].swapaxes(1, 2)).swapaxes(1, 2))
    delta = character.delta_rotation_quaternion
    if character.rotation_mode not in ("QUATERNION", "AXIS_ANGLE"):
        delta = character.delta_rotation_euler.to_quaternion()
    turning = to_mode(character.rotation_mode, quat.multiply(quat.inverse(np.array(delta)), axes))
    places = own[:, :3, 3] - np.array(character.delta_location)
    return [
        Channel(character, "location", places, not travel),
        Channel(character, *turning, not travel),
    ]


def _parent_matrix(character: Object) -> Floats:
    if character.parent is None:
        return np.eye(4)
    return np.array(character.matrix_world) @ np.linalg.inv(np.array(character.matrix_basis))
