"""Makes props go with the hands that carry them, and touches none of their own animation.

A prop gets one Child Of constraint, on an empty. That empty is at rest until the prop is taken,
is then a child of the hand, and afterwards holds the prop where it was left. It has all the keys.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from ...core.base.arrays import Floats
from . import actions, keys, playback, scenes
from .actions import Channel
from .influences import may_move

NAME = "Motion Graphs Carry"
OUT_OF_REACH = 1.0  # forearms from the wrist: a prop that the hand has missed by more stays put


def is_carried(prop: Object) -> bool:
    return any(own.name.startswith(NAME) for own in prop.constraints)


def _carried_by(character: Object) -> list[tuple[Any, Any]]:
    """Each prop that has one of this character's constraints, with that."""
    objects: Any = scenes.current().objects
    return [
        (prop, own)
        for prop in objects
        for own in prop.constraints
        if own.name.startswith(NAME) and own.type == "CHILD_OF" and own.target
        if any(getattr(link, "target", None) == character for link in own.target.constraints)
    ]


@contextmanager
def put_back(character: Object) -> Iterator[None]:
    """The props are where they would be if this character had never taken them."""
    with ExitStack() as undo:
        for prop, own in _carried_by(character):
            constraints = list(prop.constraints)
            # Another character that takes it later does so from where this one left it.
            for later in constraints[constraints.index(own) :]:
                if later.name.startswith(NAME):
                    scenes.set_for_now(undo, later, "target", None)
        yield


def follow(character: Any, take: Any) -> None:
    """Keys the props that the playing take carries, and frees those that it does not."""
    before, carries = dict(_carried_by(character)), dict[Object, list[Any]]()
    for carry in sorted(take.motion_graphs_carries, key=lambda carry: carry.first):
        is_played = carry.first <= take.frame_range[1] and carry.bone in character.pose.bones
        if is_played and scenes.contains(carry.prop):
            carries.setdefault(carry.prop, []).append(carry)
    # A duplicate of a prop comes with its constraint, and so shares its empty.
    spare = {constraint.target for constraint in before.values()}
    for prop in before.keys() - carries.keys():
        prop.constraints.remove(before[prop])
    for prop, own in carries.items():
        with put_back(character):
            frames, offsets, held = _offsets(character, take, prop, own)
        constraint = before.get(prop) or _child_of(prop, None, NAME)
        if constraint.target not in spare:
            constraint.target = _add_holder(prop)
        spare.discard(constraint.target)
        _key(constraint.target, character, frames, offsets, held)
    if spare:
        bpy.data.batch_remove([*spare, *filter(None, map(actions.assigned, spare))])


def _add_holder(prop: Object) -> Object:
    holder = bpy.data.objects.new(f"{prop.name} Carry", None)
    scenes.current().collection.objects.link(holder)
    holder.rotation_mode, holder.hide_select, holder.empty_display_size = "QUATERNION", True, 1e-4
    return holder


def _child_of(child: Any, parent: Object | None, name: str) -> Any:
    constraint = child.constraints.new("CHILD_OF")
    constraint.name, constraint.target = name, parent
    constraint.inverse_matrix, constraint.set_inverse_pending = Matrix.Identity(4), False
    return constraint


def _offsets(
    character: Any, take: Action, prop: Object, carries: list[Any]
) -> tuple[Floats, Floats, dict[str, Floats]]:
    """The frames that need keys, the empty's own matrix on each, and when each bone has it."""
    end = round(take.frame_range[1])
    events = [frame for own in carries for frame in (own.first, min(own.last, end))]
    frames = np.unique([events[0] - 1, *events, *np.add(events[1::2], 1)])
    if may_move(prop):  # its own motion must be undone on every frame
        frames = np.arange(events[0] - 1, max(end + 1, scenes.current().frame_end) + 1)
    own = playback.transforms(prop, frames.tolist())[:, 0]
    own[:, :3, :3] /= np.maximum(np.linalg.norm(own[:, :3, :3], axis=1, keepdims=True), 1e-9)
    # A hand keeps a prop until another has it, or it would hang for a frame as they walk on.
    events[1::2] = [last + (last + 1 in events[::2]) for last in events[1::2]]
    bones, undone = playback.record(character, events), np.linalg.pinv(own)
    offsets, left = np.tile(np.eye(4), (len(frames), 1, 1)), None
    held = {carry.bone: np.zeros(len(frames)) for carry in carries}
    for carry, shown in zip(carries, bones.reshape(len(carries), 2, -1, 4, 4), strict=True):
        pose: Any = character.pose
        taken, released = shown[:, pose.bones.find(carry.bone)]
        place = own[frames == carry.first][0] if left is None else left
        if np.linalg.norm(place[:3, 3] - taken[:3, 3]) > OUT_OF_REACH * _forearm(character, carry):
            continue
        grip = np.linalg.inv(taken) @ place
        left, during = released @ grip, (carry.first <= frames) & (frames <= carry.last)
        offsets[during] = grip @ undone[during]
        offsets[frames > carry.last] = left @ undone[frames > carry.last]
        held[carry.bone][during] = 1
    return frames, offsets, held


def _forearm(character: Any, carry: Any) -> float:
    """About, in the world. Twist bones may divide it."""
    hand = character.data.bones[carry.bone]
    above = [(hand.head_local - bone.head_local).length for bone in hand.parent_recursive[:2]]
    return float(max(above, default=np.inf) * character.matrix_world.median_scale)


def _key(
    holder: Any, character: Object, frames: Floats, offsets: Floats, held: dict[str, Floats]
) -> None:
    holder.constraints.clear()
    parts = zip(*(Matrix(own.tolist()).decompose() for own in offsets), strict=True)
    names = "location", "rotation_quaternion", "scale"
    channels = [Channel(holder, n, np.array(own)) for n, own in zip(names, parts, strict=True)]
    action = actions.assigned(holder) or actions.write(holder, holder.name, frames, [])
    actions.rewrite(action, frames, channels)
    for bone, influence in held.items():
        link = _child_of(holder, character, bone)
        link.subtarget = bone
        actions.fill(
            keys.new_curve(action, link.path_from_id("influence"), 0, ""), frames, influence
        )
    for curve in actions.curves_of(action):
        points = curve.keyframe_points
        points.foreach_set("interpolation", np.zeros(len(points), np.int32))  # constant
    action.use_fake_user = False
    actions.put_on(holder, action)
