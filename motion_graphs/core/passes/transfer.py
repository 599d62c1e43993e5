"""Poses from one skeleton onto another, frame by frame, with the soles at the same heights."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.skeleton import WorldPoses
from ..library.leg_ik import raise_foot, turn_branch
from ..library.retarget.figure import FORWARD, Figure
from ..library.retarget.posing import repose
from ..library.sampling import foot_points

TOE_LENGTH = 0.08  # hip heights from the ball to the tip of the shoe


@dataclass(frozen=True, eq=False)
class Transfer:
    source: Figure
    target: Figure
    twist: bool = True  # forearms share in their hands' roll

    def forth(self, poses: WorldPoses) -> WorldPoses:
        world = repose(self.source, self.target, poses, self.twist)
        soles, library = sole_heights(self.source, poses), self.target.library
        lifts = soles - sole_heights(self.target, world)
        for side, limb in enumerate(library.body.legs):
            raise_foot(library, world, limb, lifts[:, side])
            if limb.toe != limb.ankle:
                _lift_toe(self.target, world, side, np.minimum(soles[:, side], 0))
        return world

    def back(self, poses: WorldPoses) -> WorldPoses:
        return Transfer(self.target, self.source, twist=False).forth(poses)


def sole_heights(figure: Figure, world: WorldPoses) -> Floats:
    """(frames, side) of the lower of each heel and ball."""
    return (foot_points(figure.library.body, world)[..., 2] - figure.floor).min(axis=2)


def _lift_toe(figure: Figure, world: WorldPoses, side: int, ground: Floats) -> None:
    """Bends the toes up as far as keeps their tip out of the ground, which is this high."""
    body = figure.library.body
    toe = body.legs[side].toe
    room = (world.heads[:, toe, 2] - figure.floor[side, 1] - ground) / TOE_LENGTH / body.hip_height
    own = quat.multiply(world.rotations[:, toe], quat.inverse(figure.ease[toe]))
    dip = np.arcsin(np.clip(-quat.rotate(own, FORWARD)[:, 2], -1, 1))
    excess = np.maximum(dip - np.arcsin(np.clip(room, 0, 1)), 0)
    lift = -quat.rotate(own, np.array([1.0, 0.0, 0.0])) * excess[:, None]
    turn_branch(figure.library, world, toe, quat.from_rotation_vector(lift))
