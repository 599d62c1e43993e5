"""Sets feet back on the ground, after a retarget or a hand-off has moved them."""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.signals import peak, smooth
from ..base.skeleton import WorldPoses, from_above, subtree
from ..environment.surface import Terrain
from ..library.library_model import Library
from ..library.retarget.figure import FORWARD, Figure
from ..library.sampling import foot_points
from .footholds import SINK, UP, soles
from .leg_ik import raise_foot
from .plant import freedom, settle

TOE = 0.1  # hip heights from the ball to the tip of a shoe
DEEPEST = 0.1  # hip heights: a foot further in is against a riser, and lifting it would not help
LIFT_SECONDS = 0.04  # a lift begins this long before it is needed


def retread(
    figure: Figure, terrain: Terrain, motion: WorldPoses, stances: Flags | None, fps: float
) -> WorldPoses:
    """A swinging foot that is clear of the ground stays as it is."""
    library, size, count = figure.library, terrain.size, len(motion)
    world = WorldPoses(motion.rotations.copy(), motion.heads.copy())
    sole = soles(foot_points(library.body, world), figure.floor, size)[:, :, 1:3]
    clearances = -_depths(terrain, sole).max(axis=2)
    down = np.zeros((count - 1, 2), bool) if stances is None else stances.any(axis=2)
    for side, limb in enumerate(library.body.legs):
        raise_foot(library, world, limb, settle(clearances[:, side], down[:, side], size, fps))
        if limb.toe == limb.ankle:
            continue
        own = quat.multiply(world.rotations[:, limb.toe], quat.inverse(figure.ease[limb.toe]))
        ahead, ball = quat.rotate(own, FORWARD), world.heads[:, [limb.toe]]
        tip = ball[:, 0] - figure.floor[side, 1] * UP + TOE * size * ahead
        angles = _eased(_depths(terrain, tip) / size - SINK, fps) / TOE
        axes = quat.normalize(quat.cross(ahead, quat.rotate(own, UP)))
        turn = quat.from_rotation_vector(axes * angles[:, None])[:, None]
        toes = subtree(figure.skeleton.parents, limb.toe)
        world.heads[:, toes] = ball + quat.rotate(turn, world.heads[:, toes] - ball)
        world.rotations[:, toes] = quat.multiply(turn, world.rotations[:, toes])
    return world


def lift_out(
    library: Library,
    floor: Floats,
    terrain: Terrain,
    world: WorldPoses,
    held: tuple[bool, bool],
    fps: float,
) -> None:
    """Undoes what a hand-off pressed into the ground. A held end stays as it is."""
    sole = soles(foot_points(library.body, world), floor, terrain.size)[:, :, 1:3]
    lifts = _eased((_depths(terrain, sole) - SINK * terrain.size).max(axis=2), fps)
    lifts *= freedom(len(world), held, 2 * LIFT_SECONDS * fps)[:, None]
    for side, limb in enumerate(library.body.legs):
        raise_foot(library, world, limb, lifts[:, side])


def _depths(terrain: Terrain, points: Floats) -> Floats:
    depths = np.nan_to_num(terrain.heights(from_above(points), points[..., 2]) - points[..., 2])
    return np.where(depths < DEEPEST * terrain.size, depths, 0)


def _eased(needs: Floats, fps: float) -> Floats:
    return smooth(peak(np.maximum(needs, 0), LIFT_SECONDS * fps), 0.7 * LIFT_SECONDS * fps)
