"""Leg IK that keeps the capture's knee: it bends about its own hinge, and never snaps straight."""

from itertools import pairwise

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.signals import ease
from ..base.skeleton import WorldPoses, from_above, subtree
from .library_model import Library, Limb

# A leg's slack is how much shorter it is than when straight. The knee's speed grows without
# bound as slack runs out, so a share of the capture's own is kept, and always a little.
KEPT_SLACK = 0.4
LEAST_SLACK = 0.0025  # of the leg's length: a knee bent by 8 degrees
FOLDED = np.radians(30)  # at a hock or a wrist, from which it gives as freely as the knee


class LegIK:
    """One leg on every frame. About the hinge, only what is square to it opens or closes.

    An animal's hock folds against its stifle, so that the third long bone keeps its angle to the
    thigh: the two then count as one bone, and the solution is that of two. A wrist that is straight
    stays so, and its third bone goes with the second.
    """

    def __init__(self, library: Library, world: WorldPoses, limb: Limb, freedom: Floats) -> None:
        """With no freedom, a frame's knee may stay as straight as it is."""
        self.parents, self.limb = library.skeleton.parents, limb
        hip, knee, ankle = (world.heads[:, joint] for joint in (limb.thigh, limb.knee, limb.ankle))
        self.thigh, self.shin = thigh, shin = knee - hip, ankle - knee
        self.hinge = hinge = quat.rotate(world.rotations[:, self.parents[limb.knee]], limb.hinge)
        if limb.hock >= 0:
            self.cannon = ankle - world.heads[:, limb.hock]
            self.shin = shin - self.cannon
            upper, lower = quat.normalize(self.shin), quat.normalize(self.cannon)
            fold = np.arctan2(quat.dot(quat.cross(lower, upper), hinge), quat.dot(lower, upper))
            self.folding = ease(fold / FOLDED)[:, None]
            thigh, shin = thigh + self.folding * self.cannon, shin - self.folding * self.cannon
        along = quat.dot(thigh, hinge) * quat.dot(shin, hinge)
        cosine: Floats = quat.dot(thigh, shin) - along
        sine = quat.dot(quat.cross(thigh, shin), hinge)
        # The leg's length squared is fixed + swing * cos(flex).
        self.fixed = quat.dot(thigh, thigh) + quat.dot(shin, shin) + 2 * along
        self.swing, self.flex = 2 * np.hypot(cosine, sine), np.arctan2(sine, cosine)
        straight = np.sqrt(self.fixed + self.swing)
        slack = straight - quat.length(ankle - hip)
        self.kept = np.hypot(KEPT_SLACK * slack, LEAST_SLACK * straight * freedom)
        self.longest = straight - self.kept

    def too_high(self, world: WorldPoses, goal: Floats) -> Floats:
        """How far the hip must sink for the ankle to reach its goal; negative if it may rise."""
        span = world.heads[:, self.limb.thigh] - goal
        aside = np.minimum(np.abs(from_above(span)), 0.9 * self.longest)
        return span[:, 2] - np.sqrt(self.longest**2 - aside**2)

    def reach(self, world: WorldPoses, goal: Floats, foot_turn: Quats) -> None:
        """Put the ankle at goal, or softly short of it, with the foot turned by so much."""
        limb, parents, heads, rotations = self.limb, self.parents, world.heads, world.rotations
        hip = heads[:, limb.thigh].copy()
        wanted, give = quat.length(goal - hip), self.kept / 2 + 1e-9
        over = np.maximum(wanted - self.longest, 0)
        length = wanted - over + give * np.tanh(over / give)
        flex = np.arccos(np.clip((length**2 - self.fixed) / self.swing, -1, 1))
        angles = self.hinge * (flex - self.flex)[:, None]
        bends = [quat.from_rotation_vector(angles)]
        ends = [self.thigh, self.thigh + quat.rotate(bends[0], self.shin)]
        if limb.hock >= 0:
            bends.append(quat.from_rotation_vector(angles * (1 - self.folding)))
            ends.append(ends[1] + quat.rotate(bends[1], self.cannon))
        aim = quat.between(ends[-1], goal - hip)

        below = [subtree(parents, joint) for joint in limb.long_bones]
        for joints, turn, pivot, moved in zip(
            [*(own & ~lower for own, lower in pairwise(below)), below[-1]],
            [aim, *(quat.multiply(aim, bend) for bend in bends), foot_turn],
            heads[:, limb.long_bones].swapaxes(0, 1),
            [hip, *(hip + quat.rotate(aim, end) for end in ends)],
            strict=True,
        ):
            around = quat.rotate(turn[:, None], heads[:, joints] - pivot[:, None])
            heads[:, joints] = moved[:, None] + around
            rotations[:, joints] = quat.multiply(turn[:, None], rotations[:, joints])

    def allow(self, bend: float, share: Floats) -> None:
        """Lets the knee straighten to this angle, whatever the capture's, by a share of the way."""
        longest = np.maximum(np.sqrt(self.fixed + self.swing * np.cos(bend)), self.longest)
        gain = share * (longest - self.longest)
        self.kept, self.longest = self.kept - gain, self.longest + gain


def turn_branch(library: Library, world: WorldPoses, joint: int, turns: Quats) -> None:
    """Turns a joint about its head, with all that hangs from it, in place."""
    below, pivot = subtree(library.skeleton.parents, joint), world.heads[:, [joint]]
    world.heads[:, below] = pivot + quat.rotate(turns[:, None], world.heads[:, below] - pivot)
    world.rotations[:, below] = quat.multiply(turns[:, None], world.rotations[:, below])


def set_rotation(library: Library, world: WorldPoses, joint: int, rotations: Quats) -> None:
    turn_branch(
        library, world, joint, quat.multiply(rotations, quat.inverse(world.rotations[:, joint]))
    )


def raise_foot(library: Library, world: WorldPoses, limb: Limb, lifts: Floats) -> None:
    """Straight up by so much on each frame, unturned."""
    goal = world.heads[:, limb.ankle] + lifts[:, None] * np.array([0.0, 0.0, 1.0])
    unturned = np.tile(quat.IDENTITY, (len(world), 1))
    LegIK(library, world, limb, np.zeros(len(world))).reach(world, goal, unturned)
