"""Writing and assigning actions, with slots (Blender 4.4 on) and without."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ...core.base.arrays import Flags, Floats
from ...core.base.capacity import require_memory
from ...core.base.errors import RequestError
from ..data import home
from ..data.properties import stored
from ..data.storage import column

_SLOTTED = bpy.app.version >= (4, 4, 0)
LINEAR = 1  # as foreach_set takes it. Unlike a Bézier it cannot overshoot a planted foot
_KEY_BYTES = 72
_CONSTANT = 1e-6  # a channel that changes by less needs one key


@dataclass(frozen=True, eq=False)
class Channel:
    """One property of a pose bone, or of the object itself."""

    owner: Any
    prop: str
    values: Floats  # (frames, 3 or 4)
    sparse: bool = False  # a value that never changes gets one key
    kept: Flags | None = None  # (frames,) those that get keys, if not all


def write(armature: Object, name: str, frames: Floats, channels: Iterable[Channel]) -> Action:
    channels = list(channels)
    require_memory(_KEY_BYTES * sum(channel.values.size for channel in channels))
    action: Any = bpy.data.actions.new(name)
    action.use_fake_user = True
    if _SLOTTED:
        action.slots.new("OBJECT", armature.name)
    else:
        action.id_root = "OBJECT"
    rewrite(action, frames, channels)
    return action


def rewrite(action: Action, frames: Floats, channels: Iterable[Channel]) -> None:
    """Replaces the keys of an action that `write` made."""
    curves, groups = channel_bag(action).fcurves, channel_bag(action).groups
    curves.clear()
    for channel in channels:
        title = "Object Transforms" if isinstance(channel.owner, Object) else channel.owner.name
        group = groups.get(title) or groups.new(title)
        path = channel.owner.path_from_id(channel.prop)
        rows = slice(None) if channel.kept is None else channel.kept
        constant = channel.sparse & (np.ptp(channel.values, axis=0) < _CONSTANT)
        for index, keys in enumerate(channel.values[rows].T):
            curve = curves.new(path, index=index)
            curve.group = group
            fill(curve, frames[rows], keys[:1] if constant[index] else keys)
    action.update_tag()


def channel_bag(action: Any) -> Any:
    """What holds the `fcurves` and `groups` of its first slot, which is made if there is none."""
    if not _SLOTTED:
        return action
    slot = action.slots[0] if action.slots else action.slots.new("OBJECT", action.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def fill(curve: FCurve, frames: Floats, keys: Floats) -> None:
    points = np.empty((len(keys), 2), np.float32)
    points[:, 0], points[:, 1] = frames[: len(keys)], keys
    curve.keyframe_points.add(len(keys))
    curve.keyframe_points.foreach_set("co", points.ravel())
    curve.keyframe_points.foreach_set("interpolation", np.full(len(keys), LINEAR, np.int32))
    curve.update()


def channel_sets(action: Any) -> Iterator[tuple[Any, Any]]:
    """Each slot (None before Blender 4.4) with its F-curves."""
    if not _SLOTTED:
        yield None, action.fcurves
        return
    for layer in action.layers:
        for strip in layer.strips:
            for bag in strip.channelbags:
                yield bag.slot, bag.fcurves


def curves_of(action: Action) -> list[Any]:
    return [curve for _, curves in channel_sets(action) for curve in curves]


def _best_slot(armature: Object, action: Action) -> tuple[Any, set[str]]:
    """The slot that animates most of the armature's bones, and the paths of all its bones."""
    own = _bone_paths(armature)
    options = [
        (slot, {c.data_path.rpartition(".")[0] for c in curves if c.data_path.startswith("pose.")})
        for slot, curves in channel_sets(action)
    ]

    def fitness(option: tuple[Any, set[str]]) -> tuple[int, bool]:
        slot, paths = option
        return len(paths & own), slot is not None and slot.name_display == armature.name

    return max(options, key=fitness, default=(None, set()))


def fits(armature: Object, action: Action) -> bool:
    """Whether most of the bones that the action animates are this armature's."""
    paths = _best_slot(armature, action)[1]
    return 2 * len(paths & _bone_paths(armature)) > len(paths)


def moves_object(action: Any) -> bool:
    """Whether it is a take whose travel is on the object."""
    is_take = action is not None and action.motion_graphs.version
    return bool(is_take) and any(curves.find("location") for _, curves in channel_sets(action))


def _bone_paths(armature: Object) -> set[str]:
    pose: Any = armature.pose
    return {bone.path_from_id() for bone in pose.bones}


def stretch(action: Action, start: float, factor: float) -> None:
    """Scales the action in time, about a frame."""
    for curve in curves_of(action):
        for prop in ("co", "handle_left", "handle_right"):
            points = column(curve.keyframe_points, prop, np.float32, 2)
            points[:, 0] = start + (points[:, 0].astype(float) - start) * factor
            curve.keyframe_points.foreach_set(prop, points.ravel())
    action.update_tag()


def assigned(owner: Any) -> Any:
    """The object's active action, if it has one."""
    return owner.animation_data.action if owner.animation_data else None


def take_of(owner: Object) -> Any:
    """The object's active action, if that is a take."""
    action = assigned(owner)
    return action if action and stored(action).version else None


def strips_of(owner: Any) -> list[Any]:
    """The strips on the object's unmuted NLA tracks, with those inside meta strips."""
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    strips = [strip for track in tracks if not track.mute for strip in track.strips]
    for strip in strips:
        strips.extend(strip.strips)
    return strips


def check_assignable(armature: Object) -> None:
    if armature.library:
        raise RequestError(f'"{armature.name}" is linked: make a library override to animate it')
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise RequestError(f'"{armature.name}" has an NLA strip in tweak mode: leave that first')


def play(armature: Object, action: Action) -> None:
    """Makes the action the armature's whole pose. The one it replaces is kept in the file."""
    animation: Any = armature.animation_data_create()
    if animation.action and not animation.action.library:
        animation.action.use_fake_user = True
    assign(armature, action)
    data: Any = armature.data
    if data.pose_position != "POSE":
        data.pose_position = "POSE"


def put_on(owner: Object, action: Action) -> None:
    animation: Any = owner.animation_data_create()
    animation.action = action
    if _SLOTTED:
        slots = list(action.slots)
        animation.action_slot = slots[0] if len(slots) == 1 else _best_slot(owner, action)[0]
    animation.action_blend_type, animation.action_influence = "REPLACE", 1.0


def assign(armature: Object, action: Action) -> None:
    if moves_object(assigned(armature)):
        home.go(armature)
    put_on(armature, action)
    # What the action does not key would stay as the last one left it.
    pose: Any = armature.pose
    pose.bones.foreach_set("matrix_basis", np.tile(np.eye(4, dtype="f").ravel(), len(pose.bones)))
    armature.update_tag(refresh={"OBJECT", "DATA", "TIME"})
