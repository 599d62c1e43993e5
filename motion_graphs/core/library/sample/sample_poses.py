"""From a list of steps to the poses of the whole figure."""

import numpy as np

from ...base import quat
from ...base.arrays import Quats
from ...base.skeleton import Poses
from . import torso
from .footsteps import RUN_UP, Step, plan
from .key_curves import smooth_cover
from .sample_legs import move_foot, overreach, solve_leg
from .sample_skeleton import HIP_SOCKET, SIDES, SKELETON

FPS = 30.0
_DIP_FRAMES = 3  # the hips start down this early for a foot that would be out of reach


def perform(steps: list[Step], seed: int = 0, wave: bool = False) -> Poses:
    prints, course = plan(steps, FPS, seed)
    hips, world = torso.hips_place(course), torso.trunk(course)
    feet = {side: move_foot(prints, course.progress, odd) for odd, side in enumerate(SIDES)}
    sockets = {s: quat.rotate(world["hips"], HIP_SOCKET * (x, 1, 1)) for s, x in SIDES.items()}
    too_high = np.max([overreach(hips + sockets[side], feet[side]) for side in SIDES], axis=0)
    hips[:, 2] -= smooth_cover(np.maximum(too_high, 0), _DIP_FRAMES)

    local: dict[str, Quats] = {}
    for side in SIDES:
        leg = solve_leg(hips + sockets[side], course.heading, feet[side])
        arm = torso.arm(course, side, torso.waving(course) if wave and side == "R" else 0.0)
        world |= {f"{name}.{side}": rotation for name, rotation in leg.items()}
        local |= {f"{name}.{side}": rotation for name, rotation in arm.items()}
    for name, rotation in world.items():
        parent = SKELETON.parents[SKELETON.names.index(name)]
        above = quat.IDENTITY if parent < 0 else world[SKELETON.names[parent]]
        local[name] = quat.multiply(quat.inverse(above), rotation)

    offsets = np.tile(SKELETON.offsets, (len(hips), 1, 1))
    offsets[:, 0] = hips
    rotations = quat.unflip(np.stack([local[name] for name in SKELETON.names], axis=1))
    return Poses(rotations, offsets)[RUN_UP:-RUN_UP]
