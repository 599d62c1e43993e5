"""A synthetic dog, with a stand and a walk on the spot: for the manual's picture, and for tests."""

from pathlib import Path

import numpy as np

from motion_graphs.core.base import quat
from motion_graphs.core.base.arrays import Floats
from motion_graphs.core.base.signals import ease
from motion_graphs.core.base.skeleton import Poses, Skeleton, to_local, to_world
from motion_graphs.core.formats.bvh_writer import bvh_text
from motion_graphs.core.library.leg_ik import LegIK
from motion_graphs.core.library.library_model import Body, Library, Limb

FPS, STRIDE_FRAMES = 30, 24
STEP, LIFT, DOWN = 0.42, 0.07, 0.62  # metres, and the share of a stride that a paw is down
LANDINGS = 0, 0.5, 0.2, 0.7  # shares of a stride
# Each joint's parent, and its place: to the side, behind the hips, and over the floor.
BACK: dict[str, tuple[str, float, float, float]] = {
    "hips": ("", 0, 0, 0.54),
    "loin": ("hips", 0, -0.16, 0.55),
    "ribs": ("loin", 0, -0.32, 0.54),
    "chest": ("ribs", 0, -0.46, 0.55),
    "neck": ("chest", 0, -0.56, 0.61),
    "head": ("neck", 0, -0.66, 0.72),
    "nose": ("head", 0, -0.86, 0.67),
    "tail": ("hips", 0, 0.08, 0.57),
    "tail.1": ("tail", 0, 0.19, 0.62),
    "tail.2": ("tail.1", 0, 0.28, 0.7),
    "tail.3": ("tail.2", 0, 0.32, 0.8),
}
LEGS = {
    "thigh": ("hips", 0.07, 0, 0.52),
    "shin": ("thigh", 0.07, -0.09, 0.33),
    "hock": ("shin", 0.07, 0.06, 0.17),
    "hind_paw": ("hock", 0.07, 0.03, 0.03),
    "upper_arm": ("chest", 0.07, -0.53, 0.5),
    "forearm": ("upper_arm", 0.07, -0.42, 0.31),
    "fore_paw": ("forearm", 0.07, -0.51, 0.03),
}


def write_dog(folder: Path) -> Path:
    dog, beat = _dog(), np.arange(STRIDE_FRAMES + 1) / STRIDE_FRAMES
    for name, poses in (
        ("idle", _posed(dog, np.linspace(0, 1, 3 * FPS), 0)),
        ("walk", _posed(dog, beat, 1)),
    ):
        (folder / f"{name}.bvh").write_text(bvh_text(dog.skeleton, poses, FPS))
    return folder


def _dog() -> Library:
    joints = dict(BACK)
    for side, sign in (".L", 1), (".R", -1):
        for name, (parent, x, y, z) in LEGS.items():
            joints[name + side] = parent + side * (parent in LEGS), sign * x, y, z
    names, heads = tuple(joints), np.array([own[1:] for own in joints.values()], float)
    parents = np.array([names.index(own[0]) if own[0] else -1 for own in joints.values()])
    offsets = heads - np.where(parents[:, None] < 0, 0, heads[parents])
    pad, across = np.array([0, -0.02, -0.02]), np.array([1.0, 0, 0])
    hind, fore = ([names.index(f"{top}.{side}") for side in "LR"] for top in ("thigh", "upper_arm"))
    legs = [Limb(top, top + 1, top + 3, top + 3, pad, across, hock=top + 2) for top in hind]
    legs += [Limb(top, top + 1, top + 2, top + 2, pad, -across) for top in fore]
    rest, every = np.tile(quat.IDENTITY, (len(names), 1)), np.arange(len(names))
    skeleton = Skeleton(names, parents, offsets, np.tile(pad, (len(names), 1)))
    return Library(
        skeleton, Body(0, tuple(legs), 0.54, every >= 0, every, rest), (), 0 * every, rest
    )


def _posed(dog: Library, beat: Floats, walks: float) -> Poses:
    skeleton, wave = dog.skeleton, np.sin(2 * np.pi * beat)
    rotations = np.tile(quat.IDENTITY, (len(beat), len(skeleton.names), 1))
    for name in "tail", "tail.1", "tail.2":
        rotations[:, skeleton.names.index(name)] = quat.about_axis(2, 0.08 * wave)
    rotations[:, skeleton.names.index("neck")] = quat.about_axis(0, 0.25 * walks + 0.03 * wave)
    offsets = np.tile(skeleton.offsets, (len(beat), 1, 1))
    world = to_world(skeleton.parents, Poses(rotations, offsets))
    standing = world.heads.copy()
    world.heads[..., 2] -= walks * (0.025 + 0.005 * np.cos(4 * np.pi * beat))[:, None]
    for leg, lands in zip(dog.body.legs, LANDINGS, strict=True):
        phase = (beat - lands) % 1
        swung = np.clip((phase - DOWN) / (1 - DOWN), 0, 1)
        behind, aloft = STEP * ((phase - ease(swung)) / DOWN - 0.5), np.sin(np.pi * swung) ** 2
        goal = standing[:, leg.ankle] + walks * np.c_[0 * beat, behind, LIFT * aloft]
        LegIK(dog, world, leg, 0 * beat).reach(world, goal, quat.about_axis(0, walks * aloft))
    return to_local(skeleton.parents, world)
