"""Rest poses of the usual kinds of rig, made from one plain body."""

import numpy as np

from motion_graphs.core.base import quat
from motion_graphs.core.base.skeleton import Skeleton

# Each bone's parent and head, in a T-pose. Those with a side are the left ones.
TRUNK = {
    "hips": ("", (0, 0.03, 1.0)),
    "spine": ("hips", (0, 0.02, 1.1)),
    "chest": ("spine", (0, 0.01, 1.3)),
    "neck": ("chest", (0, 0.03, 1.5)),
    "head": ("neck", (0, 0.01, 1.6)),
}
SIDE = {
    "shoulder": ("chest", (0.04, 0.02, 1.45)),
    "upper_arm": ("shoulder", (0.18, 0.04, 1.44)),
    "forearm": ("upper_arm", (0.46, 0.04, 1.44)),
    "hand": ("forearm", (0.72, 0.04, 1.44)),
    "thigh": ("hips", (0.11, 0, 0.95)),
    "shin": ("thigh", (0.11, -0.01, 0.52)),
    "foot": ("shin", (0.11, 0.02, 0.09)),
    "toe": ("foot", (0.11, -0.12, 0.02)),
}
# The trunk's names; the limbs'; how a limb's name is written; the two sides.
STYLES = {
    "mixamo": (
        "mixamorig9:Hips mixamorig9:Spine mixamorig9:Spine2 mixamorig9:Neck mixamorig9:Head",
        "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase",
        "mixamorig9:{side}{name}",
        ("Left", "Right"),
    ),
    "unreal": (
        "pelvis spine_01 spine_05 neck_01 head",
        "clavicle upperarm lowerarm hand thigh calf foot ball",
        "{name}_{side}",
        "lr",
    ),
    "vrm": (
        "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_UpperChest J_Bip_C_Neck J_Bip_C_Head",
        "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase",
        "J_Bip_{side}_{name}",
        "LR",
    ),
    "daz": (
        "pelvis abdomenLower chestUpper neckLower head",
        "Collar ShldrBend ForearmBend Hand ThighBend Shin Foot Toe",
        "{side}{name}",
        "lr",
    ),
    "biped": (
        "Bip01-Pelvis Bip01-Spine Bip01-Spine2 Bip01-Neck Bip01-Head",
        "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0",
        "Bip01 {side} {name}",
        "LR",
    ),
    "unnamed": ("b1 b2 b3 b4 b5", "n1 n2 n3 n4 n5 n6 n7 n8", "{name}{side}", "01"),
}


def rest_pose(style="mixamo", droop=0.0, without=()):
    """{name: (parent, head)}, and each part's name. droop: radians that the arms hang."""
    trunk, limbs, form, sides = STYLES[style]
    names = dict(zip(TRUNK, trunk.split(), strict=True))
    parts = dict(TRUNK)
    shoulder = np.array(SIDE["upper_arm"][1])
    for side, letter, flip in zip(("left", "right"), sides, (1, -1), strict=True):
        for (part, (parent, head)), name in zip(SIDE.items(), limbs.split(), strict=True):
            if part in ("forearm", "hand"):
                head = shoulder + quat.rotate(quat.about_axis(1, droop), head - shoulder)
            above = parent if parent in TRUNK else f"{side}_{parent}"
            parts[f"{side}_{part}"] = above, np.multiply(head, (flip, 1, 1))
            names[f"{side}_{part}"] = form.format(side=letter, name=name)
    bones = {
        names[part]: (names.get(parent, ""), np.array(head, float))
        for part, (parent, head) in parts.items()
        if not part.endswith(without)
    }
    _add_quirks(style, bones, names)
    return bones, {p: name for p, name in names.items() if p != "spine" and name in bones}


def _add_quirks(style, bones, names):
    def hang(part, parent):
        bones[names[part]] = parent, bones[names[part]][1]

    def twist(name, upper, lower):
        bones[name] = names[upper], (bones[names[upper]][1] + bones[names[lower]][1]) / 2

    if style == "unreal":
        bones["root"] = "", np.zeros(3)
        names["root"] = "root"
        hang("hips", "root")
        for side in "left", "right":
            twist(f"lowerarm_twist_01_{side[0]}", f"{side}_forearm", f"{side}_hand")
            bones[f"ik_foot_{side[0]}"] = "root", bones[names[f"{side}_foot"]][1]
    if style == "daz":
        bones["hip"] = "", np.array([0, 0.03, 1.03])
        hang("hips", "hip")
        hang("spine", "hip")
        for side in "left", "right":
            for name, upper, lower in ("Forearm", "forearm", "hand"), ("Thigh", "thigh", "shin"):
                twist(f"{side[0]}{name}Twist", f"{side}_{upper}", f"{side}_{lower}")
                hang(f"{side}_{lower}", f"{side[0]}{name}Twist")
    if style == "biped":
        bones["Bip01"] = "", bones[names["hips"]][1]
        hang("hips", "Bip01")
        hang("left_shoulder", names["neck"])
        hang("right_shoulder", names["neck"])


def skeleton_of(bones):
    order = [name for name, (parent, _) in bones.items() if not parent]
    for name in order:
        order += [child for child, (parent, _) in bones.items() if parent == name]
    parents = np.array([order.index(bones[name][0]) if bones[name][0] else -1 for name in order])
    heads = np.array([bones[name][1] for name in order])
    offsets = heads - np.where(parents[:, None] < 0, 0, heads[parents])
    return Skeleton(tuple(order), parents, offsets, np.tile([0, 0, 0.05], (len(order), 1)))
