"""Turns a library's poses into the values of an armature's pose bones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base import quat
from ...core.base.arrays import Flags, Floats, Ints, Quats
from ...core.base.errors import LibraryError
from ...core.base.skeleton import Skeleton, WorldPoses, rest_heads
from ...core.library.library_model import Body
from . import rig, space

_EDITED = 0.01  # skeleton sizes: a rest head that is further off has been moved by hand


@dataclass(frozen=True, eq=False)
class Binding:
    """An armature's bones that are joints of a library, at rest in the armature's space.

    It holds Blender's data, so it lasts for one call only.
    """

    bones: list[Any]
    joints: Ints  # (bones,)
    parents: Ints  # (bones,) the nearest ancestor among them, or -1
    heads: Floats  # (bones, 3)
    axes: Quats  # (bones, 4)
    # Found from the rest pose, so it holds after the object's scale or rotation is applied.
    from_library: space.Similarity
    edited: list[str]  # bones that no longer rest where the library has them


def bind(armature: Object, skeleton: Skeleton, body: Body | None = None) -> Binding:
    """Matches bones to joints. Given a body, only its hips and legs must still have bones."""
    found = rig.find_bones(armature, skeleton)
    needed = list(range(len(found)))
    if body:
        needed = [body.hips, *(j for leg in body.legs for j in (leg.thigh, leg.knee, leg.ankle))]
    if missing := [skeleton.names[joint] for joint in needed if found[joint] is None]:
        raise LibraryError(f'"{armature.name}" has lost bones that its clips need: {_few(missing)}')
    joints = np.flatnonzero([bone is not None for bone in found])
    bones = [bone for bone in found if bone is not None]
    heads, own = np.array([bone.head_local for bone in bones]), rest_heads(skeleton)[joints]

    # Fit again without the worst, so that a few moved bones do not tilt the whole.
    kept = np.ones(len(bones), bool)
    for _ in range(3):
        fitted = space.fit(own[kept], heads[kept])
        off = quat.length(fitted(own) - heads) / (fitted.scale * np.ptp(own, axis=0).max())
        if off.max() < _EDITED / 100:
            break
        kept = off <= np.quantile(off, 0.7)
    edited = [bone.name for bone, miss in zip(bones, off, strict=True) if miss > _EDITED]
    return bind_bones(bones, joints, space.Similarity(fitted.rotation, fitted.scale), edited)


def bind_bones(
    bones: list[Any], joints: Ints, from_library: space.Similarity, edited: list[str] | None = None
) -> Binding:
    index = {bone.name: row for row, bone in enumerate(bones)}
    rest = np.array([bone.matrix_local for bone in bones])
    parents = np.array([_nearest_ancestor(bone, index) for bone in bones])
    axes = quat.from_matrix(rest[:, :3, :3])
    return Binding(bones, joints, parents, rest[:, :3, 3], axes, from_library, edited or [])


def cautions(binding: Binding, held: list[str]) -> list[str]:
    """Why the armature may not show exactly what is keyed."""
    warnings = []
    if binding.edited:
        warnings.append(
            f"The rest pose has changed since the clips were added ({_few(binding.edited)}),"
            " so the motion may look wrong there"
        )
    if held:
        warnings.append(f"Constraints on {_few(held)} act on top of the take: mute them to see it")
    return warnings


def bone_poses(
    binding: Binding, world: WorldPoses, to_armature: space.Similarity, posed: Flags
) -> WorldPoses:
    """Each bone's turn from rest and its head, in the armature's space. Unposed joints rest."""
    from_rest = quat.inverse(binding.from_library.rotation)
    turns = quat.multiply(to_armature.rotation, world.rotations[:, binding.joints])
    turns = quat.multiply(turns, from_rest)
    heads = to_armature(world.heads[:, binding.joints])
    resting = ~posed[binding.joints]
    turns[:, resting], heads[:, resting] = quat.IDENTITY, binding.heads[resting]
    return WorldPoses(turns, heads)


def bone_values(binding: Binding, poses: WorldPoses, hips: int) -> tuple[Quats, Floats]:
    """Rotations (frames, bones, 4) and locations (frames, bones, 3), from `bone_poses`.

    In the armature's space a bone's axes are turn * rest, where turn is its change from rest.
    Blender makes them as (parent's turn) * rest * rotation, and puts the head where the parent
    carries it, plus the location along those same inherited axes.
    """
    bones, parents, turns, heads = binding.bones, binding.parents, poses.rotations, poses.heads
    rooted = (parents < 0)[:, None]
    above = np.where(rooted, quat.IDENTITY, turns[:, parents])
    carried = heads[:, parents] + quat.rotate(above, binding.heads - binding.heads[parents])
    shifts = heads - np.where(rooted, binding.heads, carried)

    # A connected bone ignores its location. For the hips, the bone above must make up for it.
    row = int(np.searchsorted(binding.joints, hips))
    while bones[row].use_connect and parents[row] >= 0:
        shifts[:, parents[row]] += shifts[:, row]
        row = parents[row]
    return local_values(binding, turns, above, shifts)


def local_values(
    binding: Binding, turns: Quats, above: Quats, shifts: Floats
) -> tuple[Quats, Floats]:
    """For bones whose parents turn by `above`, with heads shifted from where that leads."""
    bones = binding.bones
    shifts = np.where(np.array([bone.use_connect for bone in bones])[:, None], 0, shifts)
    inherits = np.array([bone.use_inherit_rotation for bone in bones])[:, None]
    inherited = quat.multiply(np.where(inherits, above, quat.IDENTITY), binding.axes)
    rotations = quat.multiply(quat.inverse(inherited), quat.multiply(turns, binding.axes))
    along = quat.multiply(above, _location_axes(binding))
    return rotations, quat.rotate(quat.inverse(along), shifts)


def _location_axes(binding: Binding) -> Quats:
    """A bone's own, or its parent's where Local Location is off."""
    axes = binding.axes.copy()
    for row, bone in enumerate(binding.bones):
        if not bone.use_local_location:
            axes[row] = bone.parent.matrix_local.to_quaternion() if bone.parent else quat.IDENTITY
    return axes


def _nearest_ancestor(bone: Any, index: dict[str, int]) -> int:
    while bone := bone.parent:
        if bone.name in index:
            return index[bone.name]
    return -1


def _few(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
