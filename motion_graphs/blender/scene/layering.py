"""A take that begins from the rig's own animation lies over it, in the NLA.

The animator's action is pushed down unchanged, and the take holds forward only: so the earlier
frames play as they did, and so does whatever the take does not key.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.base.errors import RequestError
from . import actions, keys, scenes

Channels = dict[tuple[str, int], float]

_AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
_POSED = 1e-6  # a value that is further from rest was put there


def check(character: Object) -> None:
    animation = character.animation_data
    if animation is None:
        return
    if any(track.is_solo for track in animation.nla_tracks):
        raise RequestError(
            f'"{character.name}" has a solo NLA track, which would hide the take: unstar it'
        )
    if not animation.use_nla and any(not track.mute for track in animation.nla_tracks):
        raise RequestError(
            f'The NLA of "{character.name}" is switched off, and a hand-off needs it: switch it'
            " on, and mute the tracks that should not play"
        )


@contextmanager
def without_take(character: Any) -> Iterator[None]:
    """Unassigns the active action meanwhile, so that the NLA under it plays."""
    animation = character.animation_data
    take = animation.action
    actions.assign(character, take)  # for its reset of the pose
    animation.action = None
    try:
        yield
    finally:
        actions.assign(character, take)


def object_transform(character: Any) -> Channels:
    """The current values of the object's animated transform channels, for a take to hold."""
    return {
        (path, index): getattr(character, path)[index]
        for path, index in animated(character)
        if path.removeprefix("delta_") in _AT_REST
    }


def hold(action: Action, channels: Channels, frame: int) -> None:
    for (path, index), value in sorted(channels.items()):
        if actions.channel_bag(action).fcurves.find(path, index=index) is None:
            group = "" if path.startswith("pose.") else "Object Transforms"
            keys.new_curve(action, path, index, group).keyframe_points.insert(frame, value)


def push_down(character: Any, frame: int) -> None:
    """Moves all that shapes the rig up to this frame into the NLA, where it plays the same."""
    animation = character.animation_data_create()
    animation.use_nla = True
    if posed := _unkeyed_pose(character):
        # The NLA would put these at rest on every frame before the take.
        pose = bpy.data.actions.new(f"{character.name} Pose")
        hold(pose, posed, frame)
        _add_strip(animation, pose, frame)
    if animation.action is None:
        return
    strip = _add_strip(animation, animation.action, frame)
    if getattr(animation, "action_slot", None):
        strip.action_slot = animation.action_slot
    strip.blend_type = animation.action_blend_type
    strip.extrapolation = animation.action_extrapolation
    if animation.action_influence < 1:
        strip.influence = animation.action_influence
        strip.use_animated_influence = True
    if not animation.action.library:
        animation.action.use_fake_user = True
    animation.action = None


def _add_strip(animation: Any, action: Action, frame: int) -> Any:
    first, last = action.frame_range[:]
    # A strip stops at its ends, where an active action plays on through cycles and stray keys.
    if animation.action_extrapolation != "NOTHING":
        last = max(last, frame)
    if animation.action_extrapolation == "HOLD":
        first = min(first, scenes.current().frame_start, frame - 1)
    track = animation.nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, int(first), action)
    strip.use_sync_length = False
    strip.action_frame_end, strip.action_frame_start = last, first
    strip.frame_start_ui = first
    return strip


def animated(character: Any) -> set[tuple[str, int]]:
    animation = character.animation_data
    if animation is None:
        return set()
    return {
        (curve.data_path, curve.array_index)
        for user in (animation, *actions.strips_of(character))
        if user.action and not getattr(user, "mute", False)
        for slot, curves in actions.channel_sets(user.action)
        if slot == getattr(user, "action_slot", None)
        for curve in curves
    }


def _unkeyed_pose(character: Any) -> Channels:
    drivers = {(curve.data_path, curve.array_index) for curve in character.animation_data.drivers}
    taken = animated(character) | drivers
    posed: Channels = {}
    for bone in character.pose.bones:
        for name, rest in _AT_REST.items():
            path, values = bone.path_from_id(name), getattr(bone, name)
            if not np.allclose(values, rest, rtol=0, atol=_POSED):
                posed |= {(path, i): v for i, v in enumerate(values) if (path, i) not in taken}
    return posed
