"""Takes an armature's own actions as clips, by playing them as Blender does."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core import quat
from ..core.errors import LibraryError
from ..core.library.assemble import adopt
from ..core.library.capture import Capture
from ..core.skeleton import Skeleton, WorldPoses, to_local
from . import actions, rig, scene, space, storage
from .binding import Binding, bind
from .clips import ImportReport
from .properties import stored

_MOST_FRAMES = 1_000_000  # nine hours at 30 fps: past that, a stray key has stretched the range
_TRANSFORM = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")


def add_actions(armature: Object, pattern: str) -> ImportReport:
    data = storage.writable(armature)
    actions.check_assignable(armature)
    scene.finish_editing(armature)
    scene.evaluate(armature)
    chosen = _choose(armature, pattern)
    onto = storage.load_library(armature) if data.version else None
    skeleton = onto.skeleton if onto else rig.read_skeleton(armature)
    if not onto:
        rig.mark_joints(armature, skeleton.names)
    binding = bind(armature, skeleton)
    size = space.placement(armature).scale * binding.from_library.scale
    to_library = space.standing(armature, size).inverse()
    with _borrowed(armature) as reset:
        captures = []
        for action in chosen:
            reset()
            captures.append(_record(armature, action, skeleton, binding, to_library))

    result = adopt(captures, onto)
    new = result.library.clips[len(result.library.clips) - result.new_clips :]
    if not onto:
        data.keyed_fps = scene.frame_rate()
    for item, action in zip(storage.add_clips(armature, result.library, new), chosen, strict=True):
        item.action, item.adopted, item.action_start = action, True, _frames(action).start
    return ImportReport(armature, tuple(clip.name for clip in new), tuple(result.warnings))


def _choose(armature: Object, pattern: str) -> list[Action]:
    known = {item.action for item in stored(armature.data).clips}
    named = [a for a in bpy.data.actions if a.name == pattern or fnmatchcase(a.name, pattern)]
    fitting = [a for a in named if actions.fits(armature, a) and len(_frames(a)) > 1]
    # A take is made of clips, so it becomes one only when asked for by name.
    new = [a for a in fitting if a not in known and not (stored(a).version and pattern == "*")]
    if not named and pattern != "*":
        raise LibraryError(f'No action\'s name matches "{pattern}"')
    if not fitting:
        raise LibraryError(f'No action matching "{pattern}" moves the bones of "{armature.name}"')
    if not new:
        raise LibraryError(f'The actions of "{armature.name}" are all clips or takes already')
    for action in new:
        if len(_frames(action)) > _MOST_FRAMES:
            raise LibraryError(
                f'"{action.name}" is over {_MOST_FRAMES:,} frames long: look for a stray key'
            )
    return new


def _frames(action: Action) -> range:
    first, last = action.frame_range[:]
    return range(math.ceil(first - 1e-3), math.floor(last + 1e-3) + 1)


def _record(
    armature: Object,
    action: Action,
    skeleton: Skeleton,
    binding: Binding,
    to_library: space.Similarity,
) -> Capture:
    actions.assign(armature, action)
    pose: Any = armature.pose
    rows = [pose.bones.find(bone.name) for bone in binding.bones]
    flat = np.empty(16 * len(pose.bones), np.float32)
    recorded = []
    for frame in _frames(action):
        scene.current().frame_set(frame)
        pose.bones.foreach_get("matrix", flat)
        bones = flat.reshape(-1, 4, 4)[rows].swapaxes(1, 2)  # Blender stores columns
        recorded.append(np.array(armature.matrix_world) @ bones)
    matrices = np.array(recorded)
    axes = quat.from_matrix(quat.normalize(matrices[..., :3, :3].swapaxes(2, 3)).swapaxes(2, 3))
    # A joint's rotation is its change from rest, in the library's space.
    from_rest = quat.multiply(quat.inverse(binding.axes), binding.from_library.rotation)
    rotations = quat.multiply(to_library.rotation, quat.multiply(axes, from_rest))
    world = WorldPoses(rotations, to_library(matrices[..., :3, 3]))
    return Capture(action.name, scene.frame_rate(), skeleton, to_local(skeleton.parents, world))


@contextmanager
def _borrowed(armature: Any) -> Iterator[Any]:
    """Lets any action play alone, then puts all back. Yields a reset of the object's transform."""
    had_animation = armature.animation_data is not None
    animation = armature.animation_data_create()
    names = ("action", "action_slot", "action_blend_type", "action_influence", "use_nla")
    settings = [(animation, name) for name in names if hasattr(animation, name)]
    settings += [(armature.data, "pose_position"), (armature, "hide_viewport")]
    before = [(owner, name, getattr(owner, name)) for owner, name in settings]
    transforms = [
        (owner, name, tuple(getattr(owner, name)))
        for owner in (armature, *armature.pose.bones)
        for name in _TRANSFORM
    ]
    frame, subframe = scene.current().frame_current, scene.current().frame_subframe

    def restore(values: list[tuple[Any, str, Any]]) -> None:
        for owner, name, value in values:
            if getattr(owner, name) != value:
                setattr(owner, name, value)

    animation.use_nla, armature.data.pose_position, armature.hide_viewport = False, "POSE", False
    try:
        yield lambda: restore(transforms[: len(_TRANSFORM)])
    finally:
        restore(before + transforms)
        if not had_animation:
            armature.animation_data_clear()
        scene.current().frame_set(frame, subframe=subframe)
