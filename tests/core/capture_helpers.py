"""A small walker, a writer of BVH text, and plain matrix readers to check the real ones against."""

from dataclasses import replace

import numpy as np

from motion_graphs.core.base import quat
from motion_graphs.core.base.skeleton import Poses, Skeleton, to_local, to_world
from motion_graphs.core.library.capture import Capture

PLACE = ["Xposition", "Yposition", "Zposition"]
TURN = ["Zrotation", "Xrotation", "Yrotation"]
NAMES = ("Hips", "Knee", "Ankle")

# name, parent, offset in metres; Z up, facing -Y
CENTRE = [
    ("Hips", None, (0, 0, 0.97)),
    ("Spine", "Hips", (0, 0.01, 0.12)),
    ("Chest", "Spine", (0, 0, 0.2)),
    ("Head", "Chest", (0, -0.01, 0.28)),
]
SIDE = [
    ("Thigh", "Hips", (0.09, 0, -0.05)),
    ("Shin", "Thigh", (0, 0, -0.43)),
    ("Foot", "Shin", (0, 0, -0.41)),
    ("Toe", "Foot", (0, -0.13, -0.06)),
    ("Arm", "Chest", (0.18, 0, 0.15)),
    ("ForeArm", "Arm", (0.29, 0, 0)),
    ("Hand", "ForeArm", (0.25, 0, 0)),
    ("Finger", "Hand", (0.09, 0, 0)),
]


def walker(name="walk", frames=60, fps=30.0, without=()):
    """Stands for a third of the clip, then swings its limbs along -Y."""
    rows = list(CENTRE)
    for side, sign in ("Left", 1), ("Right", -1):
        for joint, parent, (x, y, z) in SIDE:
            above = parent if parent in ("Hips", "Chest") else side + parent
            rows.append((side + joint, above, (sign * x, y, z)))
    rows = [row for row in rows if not any(word in row[0] for word in without)]
    names = tuple(row[0] for row in rows)
    parents = np.array([names.index(row[1]) if row[1] else -1 for row in rows])
    skeleton = Skeleton(names, parents, np.array([r[2] for r in rows]), np.zeros((len(rows), 3)))

    seconds = np.maximum(np.arange(frames) - frames // 3, 0) / fps
    turns = np.zeros((frames, len(names), 3))
    for side, sign in ("Left", 1), ("Right", -1):
        swing = sign * np.sin(2 * np.pi * seconds)
        bends = {"Thigh": -0.4 * swing, "Shin": 0.7 * np.maximum(swing, 0), "Arm": 0.2 * swing}
        for joint, angles in bends.items():
            if side + joint in names:
                turns[:, names.index(side + joint), 0] = angles
        if side + "Arm" in names:
            turns[:, names.index(side + "Arm"), 1] = sign * 1.3
    offsets = np.tile(skeleton.offsets, (frames, 1, 1))
    offsets[:, 0, 1] = -1.2 * seconds
    return Capture(name, fps, skeleton, Poses(quat.from_rotation_vector(turns), offsets))


def heads(clip, skeleton=None):
    return to_world((skeleton or clip.skeleton).parents, clip.poses).heads


def moved(capture, by):
    offsets = capture.poses.offsets.copy()
    offsets[:, 0] += by
    return replace(capture, poses=Poses(capture.poses.rotations, offsets))


def with_axes(capture, axes, turn=quat.IDENTITY, scale=1.0):
    """The same motion on joints with other axes (joints, 4), in a turned and scaled world."""
    parents = capture.skeleton.parents
    world = to_world(parents, capture.poses)
    world = replace(
        world,
        rotations=quat.multiply(turn, quat.multiply(world.rotations, axes)),
        heads=quat.rotate(turn, world.heads) * scale,
    )
    poses = to_local(parents, world)
    return replace(
        capture, skeleton=replace(capture.skeleton, offsets=poses.offsets[0]), poses=poses
    )


def in_other_space(capture, turn, scale=1.0):
    return with_axes(capture, quat.inverse(turn), turn, scale)


def renamed(capture, rename):
    names = tuple(rename(index, name) for index, name in enumerate(capture.skeleton.names))
    return replace(capture, skeleton=replace(capture.skeleton, names=names))


def bvh_text(names, parents, offsets, channels, rows, frame_time="0.033333"):
    """Joints in depth-first order, each with a list of channel names."""

    def block(joint):
        below = [child for child, parent in enumerate(parents) if parent == joint]
        end = ["End Site", "{", "OFFSET 0 1 0", "}"]
        return [
            f"{'ROOT' if parents[joint] < 0 else 'JOINT'} {names[joint]}",
            "{",
            "OFFSET " + " ".join(f"{value:.4f}" for value in offsets[joint]),
            " ".join(["CHANNELS", str(len(channels[joint])), *channels[joint]]),
            *([line for child in below for line in block(child)] if below else end),
            "}",
        ]

    roots = [line for joint, parent in enumerate(parents) if parent < 0 for line in block(joint)]
    table = [" ".join(f"{value:.4f}" for value in row) for row in rows]
    motion = ["MOTION", f"Frames: {len(rows)}", f"Frame Time: {frame_time}"]
    return "\n".join(["HIERARCHY", *roots, *motion, *table, ""])


def small(names=NAMES, frames=40):
    """A BVH file of one leg."""
    rows = np.linspace(-30, 30, frames)[:, None] + np.arange(12)
    offsets = [(0, 9, 0), (1.5, -4, 0), (0, -4, -0.25)]
    return bvh_text(names, [-1, 0, 1], offsets, [PLACE + TURN, TURN, TURN], rows)


def turn_matrix(axis, degrees):
    a, b = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(3)
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = cos, -sin, sin, cos
    return matrix


def plain_bvh_heads(text, frame):
    """One frame's joint positions, word by word, from a clean file."""
    header, motion = text.split("MOTION")
    values = iter(map(float, motion.strip().splitlines()[2 + frame].split()))
    stack, found, is_joint = [np.eye(4)], [], True
    for key, *words in filter(None, map(str.split, header.splitlines())):
        if key in ("ROOT", "JOINT", "End"):
            is_joint = key != "End"
        elif key == "OFFSET":
            local = np.eye(4)
            local[:3, 3] = [float(word) for word in words]
            if not is_joint:
                stack.append(None)
        elif key == "CHANNELS":
            for channel in words[1:]:
                axis = "XYZ".index(channel[0])
                if "position" in channel:
                    local[axis, 3] = next(values)
                else:
                    local[:3, :3] = local[:3, :3] @ turn_matrix(axis, next(values))
            stack.append(stack[-1] @ local)
            found.append(stack[-1][:3, 3])
        elif key == "}":
            stack.pop()
    return np.array(found)


def plain_amc_heads(asf, amc, frame):
    """One frame's joint positions by name, from clean files in degrees with XYZ orders."""

    def matrix(x, y, z):
        return turn_matrix(2, z) @ turn_matrix(1, y) @ turn_matrix(0, x)

    bones = {}
    bonedata, hierarchy = asf.split(":bonedata")[1].split(":hierarchy")
    for block in bonedata.split("begin")[1:]:
        bone = {words[0]: words[1:] for words in map(str.split, block.splitlines()) if words}
        bones[bone["name"][0]] = bone
    lines = amc.split(f"\n{frame + 1}\n")[1].split(f"\n{frame + 2}\n")[0].splitlines()
    values = {words[0]: [float(word) for word in words[1:]] for words in map(str.split, lines)}
    found = {"root": np.array(values["root"][:3])}
    tails, turns = dict(found), {"root": matrix(*values["root"][3:])}
    for parent, *children in map(str.split, hierarchy.strip().splitlines()[1:-1]):
        for name in children:
            bone = bones[name]
            axes = matrix(*map(float, bone["axis"][:3]))
            angles = dict(zip(bone.get("dof", []), values.get(name, []), strict=True))
            own = matrix(*(angles.get(f"r{axis}", 0) for axis in "xyz"))
            turns[name], found[name] = turns[parent] @ axes @ own @ axes.T, tails[parent]
            along = np.array(bone["direction"], float) * float(bone["length"][0])
            tails[name] = found[name] + turns[name] @ along
    return found
