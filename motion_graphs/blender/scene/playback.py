"""An armature's poses as Blender plays them, with constraints, drivers and the NLA."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.base import quat
from ...core.base.arrays import Floats
from ...core.base.skeleton import WorldPoses
from ..data import storage
from . import actions, scenes, space
from .binding import Binding

_BRIEF = 8  # frames
_TRANSFORM = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def frames_of(action: Action) -> range:
    first, last = action.frame_range[:]
    return range(math.ceil(first - 1e-3), math.floor(last + 1e-3) + 1)


def record(armature: Object, frames: Iterable[float]) -> Floats:
    """(frames, bones, 4, 4) every pose bone in the world."""
    return record_all([armature], list(frames))[0]


def record_all(armatures: Sequence[Any], frames: Sequence[float]) -> list[Floats]:
    recorded = [np.empty((len(frames), len(own.pose.bones), 4, 4)) for own in armatures]
    posed = _values([(own.data, "pose_position") for own in armatures])
    _restore([(*setting[:2], "POSE") for setting in posed])
    try:
        with _scene_for(armatures, len(frames)) as (scene, layer):
            for row, frame in enumerate(frames):
                scene.frame_set(math.floor(frame), subframe=frame % 1)
                for armature, matrices in zip(armatures, recorded, strict=True):
                    shown = armature.evaluated_get(layer.depsgraph)
                    bones = np.empty(matrices.shape[1:], np.float32)
                    shown.pose.bones.foreach_get("matrix", bones.ravel())
                    # Blender stores columns.
                    matrices[row] = np.array(shown.matrix_world) @ bones.swapaxes(1, 2)
    finally:
        _restore(posed)
    return recorded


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
def _scene_for(armatures: Sequence[Object], frames: int) -> Iterator[tuple[Any, Any]]:
    """A passing scene and its view layer, which evaluate the armatures, even hidden ones.

    No skin is deformed there, and the animator's scene keeps its unkeyed changes. But it copies
    all of a library's clip actions, so a brief look at a lone library is had in its own scene.
    """
    own, first = scenes.current(), armatures[0]
    brief = frames <= _BRIEF and storage.is_library(first) and first.visible_get()
    if brief and not any(other.animation_data for other in own.objects if other != first):
        with scenes.at_frame(own.frame_current):
            yield own, scenes.view_layer()
        return
    scene = bpy.data.scenes.new(first.name)
    children = [bpy.data.objects.new(armature.name, None) for armature in armatures]
    try:
        for child, armature in zip(children, armatures, strict=True):
            child.parent = armature
            scene.collection.objects.link(child)
        yield scene, scene.view_layers[0]
    finally:
        bpy.data.batch_remove([scene, *children])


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
