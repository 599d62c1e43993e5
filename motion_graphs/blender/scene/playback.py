"""An armature's poses as Blender plays them, with constraints, drivers and the NLA."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.base import quat
from ...core.base.arrays import Floats
from ...core.base.skeleton import WorldPoses
from . import actions, scenes, space
from .binding import Binding

_TRANSFORM = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def frames_of(action: Action) -> range:
    first, last = action.frame_range[:]
    return range(math.ceil(first - 1e-3), math.floor(last + 1e-3) + 1)


def record(armature: Object, frames: Iterable[float]) -> Floats:
    """(frames, bones, 4, 4) every pose bone in the world."""
    pose: Any = armature.pose
    flat, recorded = np.empty(16 * len(pose.bones), np.float32), []
    with _alone(armature) as scene:
        for frame in frames:
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            shown: Any = armature.evaluated_get(scene.view_layers[0].depsgraph)
            shown.pose.bones.foreach_get("matrix", flat)
            bones = flat.reshape(-1, 4, 4).swapaxes(1, 2)  # Blender stores columns
            recorded.append(np.array(shown.matrix_world) @ bones)
    return np.array(recorded)


def record_action(armature: Object, action: Action, frames: Iterable[float]) -> Floats:
    """As `record`, with the action playing alone. All is put back."""
    with _borrowed(armature):
        actions.assign(armature, action)
        return record(armature, frames)


def joint_poses(
    armature: Object, matrices: Floats, binding: Binding, to_library: space.Similarity
) -> WorldPoses:
    """The part of a recording that has the bound bones' names, as changes from their rest."""
    pose: Any = armature.pose
    matrices = matrices[:, [pose.bones.find(bone.name) for bone in binding.bones]]
    axes = quat.from_matrix(quat.normalize(matrices[..., :3, :3].swapaxes(2, 3)).swapaxes(2, 3))
    from_rest = quat.multiply(quat.inverse(binding.axes), binding.from_library.rotation)
    rotations = quat.multiply(to_library.rotation, quat.multiply(axes, from_rest))
    return WorldPoses(quat.normalize(rotations), to_library(matrices[..., :3, 3]))


@contextmanager
def _alone(armature: Any) -> Iterator[Any]:
    """A passing scene, in which Blender evaluates the armature, hidden or not, and what moves it.

    No skin is deformed there, and the animator's scene keeps its frame and its unkeyed changes.
    """
    scene, child = bpy.data.scenes.new(armature.name), bpy.data.objects.new(armature.name, None)
    child.parent = armature
    scene.collection.objects.link(child)
    before = _values([(armature.data, "pose_position")])
    try:
        _restore([(armature.data, "pose_position", "POSE")])
        yield scene
    finally:
        _restore(before)
        bpy.data.batch_remove([scene, child])


@contextmanager
def _borrowed(armature: Any) -> Iterator[None]:
    had_animation = armature.animation_data is not None
    animation = armature.animation_data_create()
    names = ("action", "action_slot", "action_blend_type", "action_influence", "use_nla")
    before = _values([(animation, name) for name in names if hasattr(animation, name)])
    before += [
        (owner, name, tuple(getattr(owner, name)))
        for owner in (armature, *armature.pose.bones)
        for name in _TRANSFORM
    ]
    animation.use_nla = False
    try:
        yield
    finally:
        _restore(before)
        if not had_animation:
            armature.animation_data_clear()
        scenes.view_layer().update()


def _values(settings: list[tuple[Any, str]]) -> list[tuple[Any, str, Any]]:
    return [(owner, name, getattr(owner, name)) for owner, name in settings]


def _restore(values: list[tuple[Any, str, Any]]) -> None:
    for owner, name, value in values:
        if getattr(owner, name) != value:
            setattr(owner, name, value)
