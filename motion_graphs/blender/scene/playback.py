"""An armature's poses as Blender plays them, with constraints, drivers and the NLA."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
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
_PLAYING = ("action", "action_slot", "action_blend_type", "action_influence", "use_nla")
_TRANSFORM = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def frames_of(action: Action) -> range:
    first, last = action.frame_range[:]
    return range(math.ceil(first - 1e-3), math.floor(last + 1e-3) + 1)


def record(armature: Object, frames: Iterable[float]) -> Floats:
    """(frames, bones, 4, 4) every pose bone in the world."""
    return record_all([armature], list(frames))[0]


def record_all(
    armatures: Sequence[Any], frames: Sequence[float], placed: Floats | None = None
) -> list[Floats]:
    """`placed` stands in for their world matrix."""
    recorded = [np.empty((len(frames), len(own.pose.bones), 4, 4)) for own in armatures]
    with ExitStack() as undo:
        for armature in armatures:
            scenes.set_for_now(undo, armature.data, "pose_position", "POSE")
        scene, layer = undo.enter_context(_scene_for(armatures, len(frames)))
        for row, frame in enumerate(frames):
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            for armature, matrices in zip(armatures, recorded, strict=True):
                shown = armature.evaluated_get(layer.depsgraph)
                bones = storage.column(shown.pose.bones, "matrix", np.float32, 4, 4)
                world = np.array(shown.matrix_world) if placed is None else placed
                matrices[row] = world @ bones.swapaxes(1, 2)  # Blender stores columns
    return recorded


def transforms(own: Object, frames: Sequence[int]) -> Floats:
    """(frames, 2, 4, 4) any object's world matrix, and then its own part of that."""
    found = np.empty((len(frames), 2, 4, 4))
    with _scene_for([own], len(frames)) as (scene, layer):
        for row, frame in enumerate(frames):
            scene.frame_set(frame)
            shown = own.evaluated_get(layer.depsgraph)
            found[row] = np.array(shown.matrix_world), np.array(shown.matrix_basis)
    return found


def record_objects(objects: Sequence[Object], frames: Iterable[float]) -> Floats:
    """(frames, objects, 4, 4) in the world."""
    times, found = list(frames), []
    with _scene_for(objects, len(times)) as (scene, layer):
        for frame in times:
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            found.append([np.array(o.evaluated_get(layer.depsgraph).matrix_world) for o in objects])
    return np.array(found, float)


def record_action(
    armature: Any, action: Action, frames: Iterable[float], placed: Floats | None = None
) -> Floats:
    """As `record`, with the action playing alone."""
    with playing_alone(armature, action):
        return record_all([armature], list(frames), placed)[0]


@contextmanager
def playing_alone(armature: Any, action: Action) -> Iterator[None]:
    """With no NLA. All is put back afterwards."""
    with ExitStack() as undo:
        undo.callback(scenes.view_layer().update)
        if armature.animation_data is None:
            undo.callback(armature.animation_data_clear)
        for owner in (armature, *armature.pose.bones):
            for name in _TRANSFORM:
                undo.callback(setattr, owner, name, tuple(getattr(owner, name)))
        animation = armature.animation_data_create()
        scenes.restore_later(undo, animation, *_PLAYING)
        animation.use_nla = False
        actions.assign(armature, action)
        yield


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
    """A temporary scene and its view layer, which evaluate the armatures, even hidden ones.

    No skin is deformed there, and the animator's scene keeps its unkeyed changes. But it copies
    all of a library's clip actions, so a few frames of a lone library are read in its own scene.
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
