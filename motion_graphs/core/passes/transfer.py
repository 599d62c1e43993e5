"""Poses from one skeleton onto another, frame by frame, with the soles at the same heights."""

from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.skeleton import WorldPoses, rest_heads, subtree
from ..library.foot_shape import UP
from ..library.leg_ik import raise_foot, turn_branch
from ..library.retarget.body_parts import ARM, limbs_of
from ..library.retarget.figure import FORWARD, Figure
from ..library.retarget.posing import repose
from ..library.sampling import clearances
from ..library.soles import lowest_skin
from .paw_transfer import onto_paws

TOE_LENGTH = (
    0.08  # hip heights from the ball to the tip of the shoe, where there is no skin to go by
)
LOWEST_HAND = 0.3  # hip heights, standing: room for the hips to dip, and for the skin


@dataclass(frozen=True, eq=False)
class Transfer:
    source: Figure
    target: Figure
    twist: bool = True  # forearms share in their hands' roll

    def forth(self, poses: WorldPoses) -> WorldPoses:
        world = repose(self.source, self.target, poses, self.twist)
        if self.target.library.body.four_legged:
            return onto_paws(self.source, self.target, poses, world)
        soles, library = sole_heights(self.source, poses), self.target.library
        for side, limb in enumerate(library.body.legs):
            if limb.toe != limb.ankle:
                _lift_toe(self.target, world, side, np.maximum(soles[:, side], 0))
        for side, limb in enumerate(library.body.legs):
            raise_foot(library, world, limb, _lifts(self.target, world, side, soles[:, side]))
        for part, arm in limbs_of(self.target.parts).items():
            if part.endswith(ARM[0]):
                _fold_long_arm(self.target, world, arm, self.target.hinges[part])
        return world

    def back(self, poses: WorldPoses) -> WorldPoses:
        return Transfer(self.target, self.source, twist=False).forth(poses)


def sole_heights(figure: Figure, world: WorldPoses) -> Floats:
    """(frames, side) over the floor."""
    return clearances(figure.library.body, world, figure.floor)


def _lifts(figure: Figure, world: WorldPoses, side: int, wanted: Floats) -> Floats:
    """What puts a sole at these heights. Toes may still reach down from there to the floor."""
    limb, lowest = figure.library.body.legs[side], sole_heights(figure, world)[:, side]
    if limb.toe_sole is None:
        return wanted - lowest
    ball = world.heads[:, limb.toe, 2] - figure.floor[side, 1]
    foot = np.minimum(lowest_skin(replace(limb, toe_sole=None), world), ball)
    return np.maximum(wanted - foot, np.minimum(wanted, 0) - lowest)


def _fold_long_arm(figure: Figure, world: WorldPoses, arm: list[int], hinge: Floats) -> None:
    """Keeps an elbow bent by enough that the fingers of a hanging arm clear the floor."""
    body, heads = figure.library.body, rest_heads(figure.skeleton)
    top, elbow, hand = arm
    rise = quat.rotate(figure.ease[body.hips], heads[top] - heads[body.hips])[2]
    room = rise + (1 - LOWEST_HAND) * body.hip_height - quat.length(heads[elbow] - heads[top])
    forearm = quat.length(heads[subtree(figure.skeleton.parents, hand)] - heads[elbow]).max()
    forearm = min(forearm, 2 * quat.length(heads[hand] - heads[elbow]))  # any further is a prop
    if room < forearm:
        upper, lower = quat.normalize(np.diff(world.heads[:, arm], axis=1)).swapaxes(0, 1)
        fold = np.arccos(np.clip(quat.dot(upper, lower), -1, 1))
        more = np.arccos(max(room / forearm, 0)) * (1 - fold / np.pi)
        axes = quat.rotate(world.rotations[:, top], hinge)
        turn_branch(figure.library, world, elbow, quat.from_rotation_vector(axes * more[:, None]))


def _lift_toe(figure: Figure, world: WorldPoses, side: int, clear: Floats) -> None:
    """Bends the toes up as far as keeps their tip out of the ground, which is `clear` below."""
    body = figure.library.body
    limb, length = body.legs[side], TOE_LENGTH * body.hip_height
    toe = limb.toe
    if limb.toe_sole is not None:
        length = max(length, (quat.rotate(figure.ease[toe], limb.toe_sole) @ FORWARD).max())
    heel, ball = (world.heads[:, [limb.ankle, toe], 2] - figure.floor[side]).T
    room = (clear + np.maximum(ball - heel, 0)) / length
    own = quat.multiply(world.rotations[:, toe], quat.inverse(figure.ease[toe]))
    # Toes may be past the vertical as they leave the floor.
    dip = np.arctan2(-quat.rotate(own, FORWARD)[:, 2], quat.rotate(own, UP)[:, 2])
    excess = np.maximum(dip - np.arcsin(np.clip(room, 0, 1)), 0)
    lift = -quat.rotate(own, np.array([1.0, 0.0, 0.0])) * excess[:, None]
    turn_branch(figure.library, world, toe, quat.from_rotation_vector(lift))
