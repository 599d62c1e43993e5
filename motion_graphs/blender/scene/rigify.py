"""A generated Rigify rig: its body is its ORG bones, and its controls are what gets keys."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base import quat
from ...core.base.arrays import Floats, Ints, Quats
from ...core.base.skeleton import WorldPoses
from .binding import Binding
from .rig_controls import Delta

BODY = "ORG-"
_SKIN = "DEF-"


def is_rigify(armature: Any) -> bool:
    bones = armature.data.bones
    return "rig_id" in armature.data and any(bone.name.startswith(BODY) for bone in bones)


def body_tree(armature: Any) -> tuple[list[Any], Ints]:
    """The root and the ORG bones, joined as in the metarig: the DEF bones remember how."""
    bones = armature.data.bones

    def parent(bone: Any) -> str:
        own = bone.name.removeprefix(BODY)
        above = [b.name for b in bones.get(_SKIN + own, bone).parent_recursive]
        twins = [BODY + name[len(BODY) :] for name in above if name.startswith((BODY, _SKIN))]
        return next((name for name in twins if name in bones and name != bone.name), "root")

    children: dict[str, list[Any]] = {}
    for bone in bones:
        if bone.name.startswith(BODY):
            children.setdefault(parent(bone), []).append(bone)
    found: list[Any] = []
    parents = []
    waiting = [(b, -1) for b in ([bones["root"]] if "root" in bones else children.get("root", []))]
    while waiting:
        bone, above = waiting.pop()
        waiting += [(child, len(found)) for child in children.get(bone.name, [])[::-1]]
        found.append(bone)
        parents.append(above)
    return found, np.array(parents, int)


def control(name: str, kind: str) -> str:
    """Of "ORG-thigh.L" and "_fk": "thigh_fk.L"."""
    name = name.removeprefix(BODY)
    cut = name.find(".") if "." in name else len(name)
    if name[-2:] in ("_L", "_R", "-L", "-R"):
        cut = min(cut, len(name) - 2)
    return name[:cut] + kind + name[cut:]


def find_controls(
    armature: Any, bones: list[str], parts: dict[str, str]
) -> dict[str, tuple[str, bool]]:
    """Each control with the body bone that it goes with, and whether its location is keyed too."""
    controls: dict[str, tuple[str, bool]] = {}
    ends = {name for part, name in parts.items() if part.endswith(("_foot", "_hand"))}
    for name in bones:
        controls |= {control(name, kind): (name, False) for kind in ("", "_fk")}
        controls[control(name, "_ik")] = name, name in ends
        controls[control(name, "_ik_target")] = name, True  # the pole
    own = armature.data.bones
    for name in bones:
        # A paw's target lies under its toes, and its heel control turns the bone above them.
        toes = [toe.name for toe in own[name].children_recursive if toe.name in bones][:1]
        if toes and _ends_in_a_paw(armature, name):
            controls[control(name, "_ik")] = toes[0], True
            controls[control(name, "_heel_ik")] = name, False
            controls[control(toes[0], "_ik")] = toes[0], False
            shoulders = (parts[part] for part in parts if part.endswith("_shoulder"))
            controls |= {control(shoulder, ""): (shoulder, True) for shoulder in shoulders}
    controls["root"] = "root", True
    for part in "hips", "chest", "neck", "head":
        if part in parts:
            controls[part] = parts[part], False
    # The back bends both ways from a pivot, where the hips and chest controls are.
    pivot = own.get("hips", own[parts["hips"]]).head_local
    controls["torso"] = min(bones, key=lambda name: (own[name].head_local - pivot).length), True
    return {name: goal for name, goal in controls.items() if name in own}


def _ends_in_a_paw(armature: Any, name: str) -> bool:
    bones = armature.data.bones
    return control(name, "_heel_ik") in bones and control(name, "_spin_ik") not in bones


def paw_switches(armature: Any, bones: list[str]) -> list[Any]:
    """The pose bones that hold the IK/FK switch of each leg with a paw."""
    posed = armature.pose.bones
    paws = [row for row, name in enumerate(bones) if _ends_in_a_paw(armature, name)]
    # A leg's bones come in a row, and its switch is named for the first.
    holders = (posed.get(control(name, "_parent")) for row in paws for name in bones[row - 3 : row])
    return [bone for bone in holders if bone and "IK_FK" in bone]


class Mechanism:
    """Works out what the bones between the controls do, so that no frame need be played.

    Every constraint holds at rest, so one that copies a rotation copies a turn from rest.
    """

    def __init__(self, armature: Object, binding: Binding, poses: WorldPoses) -> None:
        self.in_fk = bool(paw_switches(armature, [bone.name for bone in binding.bones]))
        pose: Any = armature.pose
        self.bones, self.count = pose.bones, len(poses)
        self.known: dict[str, Delta] = {
            bone.name: (poses.rotations[:, row], poses.heads[:, row])
            for row, bone in enumerate(binding.bones)
        }
        self.turns: dict[str, Quats] = {}  # of controls whose heads are left to their parents

    def rest(self, name: str) -> Floats:
        return np.array(self.bones[name].bone.head_local)

    def carried(self, name: str, by: str | None) -> Delta:
        """The pose that a bone would have if it were rigidly attached to `by`."""
        if by is None:
            each_frame = self.count, 1
            return np.tile(quat.IDENTITY, each_frame), np.tile(self.rest(name), each_frame)
        turn, head = self.delta(by)
        return turn, head + quat.rotate(turn, self.rest(name) - self.rest(by))

    def inherited(self, name: str) -> Delta:
        parent = self.bones[name].parent
        return self.carried(name, parent.name if parent else None)

    def delta(self, name: str) -> Delta:
        if name not in self.known:
            self.known[name] = self.carried(name, None)  # ends any cycle
            turn, head = self.inherited(name)
            if name in self.turns:
                turn = self.turns[name]
            else:
                for constraint in self.bones[name].constraints:
                    if constraint.enabled and constraint.influence > 0:
                        turn, head = self._constrained(name, constraint, turn, head)
            self.known[name] = turn, head
        return self.known[name]

    def _constrained(self, name: str, constraint: Any, turn: Quats, head: Floats) -> Delta:
        if constraint.type == "ARMATURE":
            on = [t.subtarget for t in constraint.targets if t.weight > 0.5]
            return self.carried(name, on[0]) if on and on[0] in self.bones else (turn, head)
        target = getattr(constraint, "subtarget", "")
        if target not in self.bones or (self.in_fk and "_ik" in target):
            return turn, head
        if constraint.type == "DAMPED_TRACK":
            along = quat.rotate(turn, self.rest(target) - self.rest(name))
            goal = quat.multiply(quat.between(along, self.delta(target)[1] - head), turn)
        elif constraint.type in ("COPY_ROTATION", "COPY_TRANSFORMS"):
            goal = self.delta(target)[0]
            if constraint.owner_space == "LOCAL":
                own = quat.multiply(quat.inverse(self.inherited(target)[0]), goal)
                change = quat.multiply(self._axes(name), quat.inverse(self._axes(target)))
                goal = quat.multiply(
                    turn, quat.multiply(change, quat.multiply(own, quat.inverse(change)))
                )
        else:
            return turn, head
        return quat.mix(turn, goal, np.full(self.count, constraint.influence)), head

    def _axes(self, name: str) -> Quats:
        return np.array(self.bones[name].bone.matrix_local.to_quaternion())
