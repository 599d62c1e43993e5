"""The bones that a body's constraints follow, such as IK targets and poles, and where they go.

Each is put where its constraint already holds for the wanted pose, and so changes nothing.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...core.base import quat
from ...core.base.arrays import Floats, Quats

Delta = tuple[Quats, Floats]  # a bone's turn from rest and its head, on each frame

_TURNS = {"COPY_ROTATION", "COPY_TRANSFORMS"}
_PLACES = {"COPY_LOCATION", "COPY_TRANSFORMS"}
_AIMS = {"DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO"}
_NEAREST_POLE = 0.5  # of the chain's length, from its line


@dataclass(frozen=True, eq=False)
class Goal:
    """A control, which goes with `leader` as if fixed to it."""

    control: Any
    leader: Any
    place: tuple[Any, float] | None = None  # its head is on this bone, this far along it
    axes: Any = None  # it has this bone's axes
    pole: tuple[Any, Any, float] | None = None  # the chain's first bone, its last, the pole angle


@dataclass
class Controls:
    goals: dict[str, Goal] = field(default_factory=dict)  # by control, leaders first
    handles: dict[str, str] = field(default_factory=dict)  # an ancestor that moves with a control
    held: set[tuple[str, str]] = field(default_factory=set)  # constraints: the bone, and its name

    @property
    def names(self) -> list[str]:
        return [*self.goals, *self.handles]

    def deltas(self, known: Mapping[str, Delta], bones: Any) -> dict[str, Delta]:
        """The pose of each control, from those of the body's bones."""
        known = dict(known)
        for name, goal in self.goals.items():
            known[name] = _met(goal, known)
        for name, control in self.handles.items():
            known[name] = carried(bones[name], bones[control], known[control])
        return {name: known[name] for name in self.names}


def find_controls(armature: Any, body: Mapping[str, str]) -> Controls:
    """`body` has the trunk's and the limbs' bones, each with the one above it, or ""."""
    found = Controls()
    served = {name: name for name in body}  # each posed bone, with the body's bone that it serves

    def in_one_limb(names: Iterable[str]) -> bool:
        own = {served[name] for name in names}
        return any(own <= _way_up(body, name) for name in own)

    def add(goal: Goal) -> bool:
        name, leader = goal.control.name, goal.leader.name
        if name in body:  # a foot that is its leg's IK target, or that is pinned to the shin
            return name == leader or (name == body.get(leader) and not goal.axes)
        if name not in served:
            found.goals[name], served[name] = goal, served[leader]
        order, shared = list(served), in_one_limb([name, leader])
        if shared and goal.axes and order.index(leader) < order.index(name):
            found.goals[name] = replace(found.goals[name], axes=goal.axes)
        return shared

    # IK goes first: a foot may also copy its target's turn, but it is the IK that places that.
    # One at no influence counts, so that it may be switched on later.
    waiting = [
        (bone.bone, c) for bone in armature.pose.bones for c in bone.constraints if c.enabled
    ]
    waiting.sort(key=lambda own: own[1].type != "IK")
    while ready := [own for own in waiting if _last_moved(*own).name in served]:
        waiting = [own for own in waiting if own not in ready]
        for bone, constraint in ready:
            goals = _goals(armature, bone, constraint, body)
            met = [goal.leader.name in served and add(goal) for goal in goals]
            if met and all(met):
                found.held.add((bone.name, constraint.name))

    # What carries the controls of one limb alone is that limb's handle, as in a foot roll.
    for name, goal in found.goals.items():
        for above in goal.control.parent_recursive:
            below = (bone.name for bone in above.children_recursive if bone.name in served)
            if above.name in served or not in_one_limb(below):
                break
            found.handles.setdefault(above.name, name)
    return found


def carried(bone: Any, by: Any, delta: Delta, along: float = 0.0) -> Delta:
    """The pose of a bone that is fixed to another, with the point that far along it as its head."""
    point = bone.head_local.lerp(bone.tail_local, along)
    return delta[0], delta[1] + quat.rotate(delta[0], np.array(point - by.head_local))


def _last_moved(bone: Any, constraint: Any) -> Any:
    short = constraint.type == "IK" and not constraint.use_tail and bone.parent
    return bone.parent if short else bone


def _way_up(body: Mapping[str, str], name: str) -> set[str]:
    return {name} | _way_up(body, body[name]) if name else set()


def _goals(armature: Any, bone: Any, constraint: Any, body: Mapping[str, str]) -> list[Goal]:
    """None unless keys on the armature's own bones can satisfy the constraint."""
    bones, kind = armature.data.bones, constraint.type

    def own_bone(target: Any, name: str) -> Any:
        return bones.get(name) if target == armature else None

    target = own_bone(getattr(constraint, "target", None), getattr(constraint, "subtarget", ""))
    if target is None:
        return []
    if kind == "IK":
        last = _last_moved(bone, constraint)
        chain = [last, *last.parent_recursive][: constraint.chain_count or None]
        end = next((bones[name] for name, above in body.items() if above == last.name), last)
        goals = [Goal(target, end, (last, 1.0), last if constraint.use_rotation else None)]
        if constraint.pole_target is None:
            return goals
        pole = own_bone(constraint.pole_target, constraint.pole_subtarget)
        plane = chain[-1], last, constraint.pole_angle
        return [*goals, Goal(pole, chain[-1], pole=plane)] if pole else []
    if kind in _AIMS:
        return [Goal(target, bone)]
    if kind in _TURNS | _PLACES:
        # In the bones' own spaces, a copy holds as it does at rest.
        plain = {constraint.owner_space, constraint.target_space} <= {"WORLD", "POSE"}
        place = (bone, 0.0) if kind in _PLACES and plain and not constraint.head_tail else None
        adds = getattr(constraint, "use_offset", False)
        adds |= getattr(constraint, "mix_mode", "REPLACE") != "REPLACE"
        return (
            [] if adds else [Goal(target, bone, place, bone if kind in _TURNS and plain else None)]
        )
    return []


def _met(goal: Goal, known: Mapping[str, Delta]) -> Delta:
    turn, head = carried(goal.control, goal.leader, known[goal.leader.name])
    if goal.place:
        bone, along = goal.place
        head = carried(bone, bone, known[bone.name], along)[1]
    if goal.axes:
        change = goal.axes.matrix_local @ goal.control.matrix_local.inverted()
        turn = quat.multiply(known[goal.axes.name][0], np.array(change.to_quaternion()))
    return (turn, _pole(goal.control, *goal.pole, known)) if goal.pole else (turn, head)


def _pole(pole: Any, first: Any, last: Any, angle: float, known: Mapping[str, Delta]) -> Floats:
    """Blender rolls a chain about its line until its first bone's X axis, turned toward Z by the
    pole angle, points at the pole."""
    turn, start = known[first.name]
    line = carried(last, last, known[last.name], 1.0)[1] - start
    axes = np.array(first.matrix_local)[:3, :3]
    toward, along = (
        quat.rotate(turn, axes @ [math.cos(angle), 0, math.sin(angle)]),
        quat.normalize(line),
    )
    toward = quat.normalize(toward - along * quat.dot(toward, along)[:, None])
    middle = first.head_local.lerp(last.tail_local, 0.5)
    length = (last.tail_local - first.head_local).length
    return (
        start + line / 2 + toward * max((pole.head_local - middle).length, _NEAREST_POLE * length)
    )
