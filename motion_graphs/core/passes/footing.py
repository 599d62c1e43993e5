"""Stands a retargeted figure on its own soles, wherever the source's are, and plants them."""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.signals import smooth
from ..base.skeleton import WorldPoses, from_above, subtree
from ..graph.contacts import find_slow
from ..library.retarget.figure import FORWARD, Figure
from ..library.sampling import foot_points
from .leg_ik import raise_foot
from .plant import plant

TOE_LENGTH = 0.08  # hip heights from the ball to the tip of the shoe
STILL = 0.01  # hip heights a second: a foot this slow has been planted
PLANTED_SHARE = 0.5  # of the frames, for a motion to count as planted already
BEARING = 0.05  # hip heights above the lower foot, for a slow foot to be on the ground too


def sole_heights(figure: Figure, world: WorldPoses) -> Floats:
    """(frames, side) of the lower of each heel and ball."""
    return (foot_points(figure.library.body, world)[..., 2] - figure.floor).min(axis=2)


def guess_stances(figure: Figure, world: WorldPoses, fps: float) -> Flags:
    """(frames - 1, side, 2), for motion that does not come with them."""
    body = figure.library.body
    points = foot_points(body, world)
    speeds = np.abs(np.diff(from_above(points), axis=0)) * fps
    still = speeds < STILL * body.hip_height
    if not len(speeds) or still.any(axis=(1, 2)).mean() > PLANTED_SHARE:
        return still
    pace = smooth(np.abs(np.diff(from_above(world.heads[:, body.hips]))) * fps, fps / 5)
    heights = (points[..., 2] - figure.floor)[1:]
    low = heights < heights.min(axis=(1, 2), keepdims=True) + BEARING * body.hip_height
    return find_slow(speeds, pace, body.hip_height) & low


def ground_under(soles: Floats, stances: Flags) -> Floats:
    """(frames, side) the ground's height, known where a foot stands and joined up between."""
    ground, frames = np.zeros_like(soles), np.arange(len(soles))
    for side in range(2):
        if len(down := np.flatnonzero(stances[:, side].any(axis=1))):
            ground[:, side] = np.interp(frames, down, soles[down, side])
    return np.minimum(ground, soles)


def stand(figure: Figure, world: WorldPoses, soles: Floats, ground: Floats) -> None:
    """Bends the legs to put the soles at these heights, and the toes to keep out of the ground."""
    library = figure.library
    lifts = soles - sole_heights(figure, world)
    for side, limb in enumerate(library.body.legs):
        raise_foot(library, world, limb, lifts[:, side])
        if limb.toe != limb.ankle:
            room = world.heads[:, limb.toe, 2] - figure.floor[side, 1] - ground[:, side]
            _lift_toe(figure, world, limb.toe, room / (TOE_LENGTH * library.body.hip_height))


def planted(
    figure: Figure,
    world: WorldPoses,
    stances: Flags,
    soles: Floats,
    fps: float,
    held: tuple[bool, bool] = (False, False),
) -> WorldPoses:
    floor = figure.floor[:, None] + soles.T[..., None]
    return plant(figure.library, world, stances, floor, fps, held)


def _lift_toe(figure: Figure, world: WorldPoses, toe: int, room: Floats) -> None:
    """room: how far the tip may dip, in toe lengths."""
    ahead = quat.rotate(quat.inverse(figure.ease[toe]), FORWARD)
    left = quat.rotate(quat.inverse(figure.ease[toe]), np.array([1.0, 0.0, 0.0]))
    rotations = world.rotations[:, toe]
    dip = np.arcsin(np.clip(-quat.rotate(rotations, ahead)[:, 2], -1, 1))
    excess = np.maximum(dip - np.arcsin(np.clip(room, 0, 1)), 0)
    lift = quat.from_rotation_vector(-quat.rotate(rotations, left) * excess[:, None])[:, None]
    below, ball = subtree(figure.skeleton.parents, toe), world.heads[:, [toe]]
    world.heads[:, below] = ball + quat.rotate(lift, world.heads[:, below] - ball)
    world.rotations[:, below] = quat.multiply(lift, world.rotations[:, below])
