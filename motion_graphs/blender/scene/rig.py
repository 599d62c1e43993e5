"""An armature from a skeleton, a skeleton from an armature, and which bone is which joint."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Armature, Bone, Object

from ...core.base import quat
from ...core.base.arrays import Ints
from ...core.base.skeleton import Skeleton, rest_heads
from ...core.library.library_model import Library
from ..data.properties import JOINT_MARK
from . import scenes, space

_SHORTEST_BONE = 0.02  # hip heights: Blender deletes a bone of no length
_FORWARD, _UP = (0.0, -1.0, 0.0), (0.0, 0.0, 1.0)


def bones_of(armature: Object) -> Any:
    return cast(Armature, armature.data).bones


def add_armature(name: str, library: Library) -> Object:
    """A new armature with the library's skeleton, at the origin, active and selected."""
    data = bpy.data.armatures.new(name)
    armature = bpy.data.objects.new(name, data)
    scenes.add_object(armature)

    skeleton, unit = library.skeleton, scenes.metres_per_unit()
    shortest = _SHORTEST_BONE * library.body.hip_height
    lengths = quat.length(skeleton.tips)[:, None]
    directions = np.where(lengths > 1e-6, quat.normalize(skeleton.tips), _UP)
    heads = rest_heads(skeleton)
    tails = heads + directions * np.maximum(lengths, shortest)
    bpy.ops.object.mode_set(mode="EDIT")
    made: list[Any] = []
    for joint, parent in enumerate(skeleton.parents):
        bone = data.edit_bones.new(skeleton.names[joint])
        bone.head, bone.tail = heads[joint] / unit, tails[joint] / unit
        # Z ahead, or up on a foot: knees, hips and spine then bend about X.
        bone.align_roll(_UP if abs(directions[joint, 1]) > 0.7 else _FORWARD)
        bone.parent = made[parent] if parent >= 0 else None
        made.append(bone)
    names = [bone.name for bone in made]  # Blender may have shortened them
    bpy.ops.object.mode_set(mode="OBJECT")
    mark_joints(armature, names)
    return armature


def mark_joints(armature: Object, names: list[str] | tuple[str, ...]) -> None:
    for joint, name in enumerate(names):
        setattr(bones_of(armature)[name], JOINT_MARK, joint)


def find_bones(armature: Object, skeleton: Skeleton) -> list[Bone | None]:
    """Each joint's bone, or None where it has been deleted."""
    found: dict[int, Bone] = {}
    for bone in bones_of(armature):
        joint = getattr(bone, JOINT_MARK)
        # A duplicated bone has the same mark as its original, and another name.
        if 0 <= joint < len(skeleton.names) and (
            joint not in found or bone.name == skeleton.names[joint]
        ):
            found[joint] = bone
    return [
        found.get(joint) or bones_of(armature).get(name)
        for joint, name in enumerate(skeleton.names)
    ]


def read_skeleton(tree: tuple[list[Any], Ints], to_library: space.Similarity) -> Skeleton:
    """The rest pose of some bones, each with its parent among them."""
    bones, parents = tree
    heads = to_library(np.array([bone.head_local for bone in bones]).reshape(-1, 3))
    tails = to_library(np.array([bone.tail_local for bone in bones]).reshape(-1, 3))
    offsets = heads - np.where(parents[:, None] >= 0, heads[parents], 0)
    return Skeleton(tuple(bone.name for bone in bones), parents, offsets, tails - heads)
