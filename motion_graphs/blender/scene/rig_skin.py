"""The skin of a rig's feet, at rest."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.base import quat
from ...core.base.arrays import Floats
from ...core.library.soles import Skin
from ..data import storage
from . import scenes, space

_SAME_PLACE = 0.02  # of the shin's length, between a joint and a bone that deforms for it

Leg = tuple[int, int, int]  # the joints of its knee, its ankle, and its toe or its ankle again


def feet_skin(
    armature: Object, bones: list[Any], legs: Sequence[Leg], to_library: space.Similarity
) -> Skin:
    """By ankle and by toe. `bones` has each joint's bone."""
    meshes, skin = list(_meshes(armature)), {}
    for knee, ankle, toe in legs:
        top, *ends = (np.array(bones[joint].head_local) for joint in (knee, ankle, toe))
        shin, heads = ends[0] - top, dict(zip((ankle, toe), ends, strict=True))
        joints = _joints_by_bone(armature, heads, _SAME_PLACE * float(quat.length(shin)))
        found: dict[int, list[Floats]] = {}
        for mesh, points, mirrored in meshes:
            # Weights are slow to read, so only those from halfway down the shin are.
            for index in np.flatnonzero((points - top) @ shin > shin @ shin / 2).tolist():
                name = _main_bone(mesh, index)
                name = bpy.utils.flip_name(name) if mirrored else name
                if (joint := joints.get(name)) is not None:
                    found.setdefault(joint, []).append(points[index])
        for joint, own in found.items():
            skin[joint] = to_library(np.array(own)) - to_library(heads[joint])
    return skin


def _joints_by_bone(armature: Any, heads: dict[int, Floats], near: float) -> dict[str, int]:
    """A bone goes with a joint if it starts there, as a deform bone does, or if its parent does."""
    joints: dict[str, int] = {}
    for bone in armature.data.bones:
        head = np.array(bone.head_local)
        if there := [joint for joint, own in heads.items() if quat.length(head - own) < near]:
            joints[bone.name] = there[0]
        elif bone.parent and bone.parent.name in joints:
            joints[bone.name] = joints[bone.parent.name]
    return joints


def _meshes(armature: Any) -> Iterator[tuple[Any, Floats, bool]]:
    """Each mesh that the armature deforms or carries, with its vertices in the armature's space.

    One with a Mirror modifier comes a second time, mirrored.
    """
    objects: Any = scenes.current().objects
    for mesh in (own for own in objects if own.type == "MESH" and not own.hide_render):
        if mesh.parent == armature and (bone := armature.data.bones.get(_carrier(mesh))):
            tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
            matrix = np.array(tail @ mesh.matrix_parent_inverse @ mesh.matrix_basis)
        elif mesh.find_armature() != armature:
            continue
        elif mesh.parent == armature:
            matrix = np.array(mesh.matrix_parent_inverse @ mesh.matrix_basis)
        else:
            matrix = np.array(armature.matrix_world.inverted_safe() @ mesh.matrix_world)
        points = storage.column(mesh.data.vertices, "co", np.float32, 3)
        yield mesh, points @ matrix[:3, :3].T + matrix[:3, 3], False
        if any(own.type == "MIRROR" and own.use_axis[0] for own in mesh.modifiers):
            yield mesh, (points * [-1, 1, 1]) @ matrix[:3, :3].T + matrix[:3, 3], True


def _carrier(mesh: Any) -> str:
    return str(mesh.parent_bone) if mesh.parent_type == "BONE" else ""


def _main_bone(mesh: Any, vertex: int) -> str:
    if carrier := _carrier(mesh):
        return carrier
    groups, bones = mesh.vertex_groups, mesh.find_armature().data.bones
    weights = [
        (own.weight, name)
        for own in mesh.data.vertices[vertex].groups
        if own.group < len(groups) and (name := groups[own.group].name) in bones
    ]
    return str(max(weights)[1]) if weights else ""
