"""Leg IK that keeps the capture's knee: it bends about its own hinge, and never snaps straight."""

from itertools import pairwise

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.signals import ease, smooth
from ..base.skeleton import WorldPoses, from_above, subtree
from .library_model import Library, Limb

# A leg's slack is how much shorter it is than when straight. The knee's speed grows without
# bound as slack runs out, so a share of the capture's own is kept, and always a little.
KEPT_SLACK = 0.4
LEAST_SLACK = 0.0025  # of the leg's length: a knee bent by 8 degrees
LEAST_ANIMAL_SLACK = 0.007  # more, as its short top bone swings far for a small change of length
FOLDED = np.radians(30)  # at a hock or a wrist, from which it gives as freely as the knee
BUCKLES = -0.05, 0.16  # shares of a leg's length, over which a straight wrist comes to give too
MOST_SOCKET = np.radians(16)  # that a shoulder blade or a pelvis adds to its own swing


class _TwoBones:
    """About the hinge, only what is square to it opens or closes."""

    def __init__(self, upper: Floats, lower: Floats, hinge: Floats) -> None:
        along = quat.dot(upper, hinge) * quat.dot(lower, hinge)
        cosine: Floats = quat.dot(upper, lower) - along
        sine = quat.dot(quat.cross(upper, lower), hinge)
        # Their length squared is fixed + swing * cos(flex).
        self.fixed = quat.dot(upper, upper) + quat.dot(lower, lower) + 2 * along
        self.swing, self.flex = 2 * np.hypot(cosine, sine), np.arctan2(sine, cosine)

    def length(self, flex: float) -> Floats:
        return np.sqrt(self.fixed + self.swing * np.cos(flex))

    def bend_for(self, length: Floats) -> Floats:
        return np.arccos(np.clip((length**2 - self.fixed) / self.swing, -1, 1)) - self.flex


class LegIK:
    """One leg on every frame.

    An animal's hock folds against its stifle, so that the third long bone keeps its angle to the
    thigh: the two then count as one bone, and the solution is that of two. A wrist that is straight
    gives little under a small load, and its third bone goes with the second.
    """

    def __init__(self, library: Library, world: WorldPoses, limb: Limb, freedom: Floats) -> None:
        """With no freedom, a frame's knee may stay as straight as it is."""
        self.parents, self.limb = library.skeleton.parents, limb
        self.thigh, self.shin, *third = np.diff(world.heads[:, limb.long_bones], axis=1).swapaxes(
            0, 1
        )
        self.hinge = quat.rotate(world.rotations[:, self.parents[limb.knee]], limb.hinge)
        self.cannon, self.folding = np.zeros_like(self.shin), np.zeros(len(world))
        if third:
            self.cannon = third[0]
            sine = quat.dot(quat.cross(self.cannon, self.shin), self.hinge)
            self.folding = ease(np.arctan2(sine, quat.dot(self.cannon, self.shin)) / FOLDED)
        self.bones, self.span = (
            self._bones(self.folding),
            quat.length(self.thigh + self.shin + self.cannon),
        )
        straight = self.bones.length(0)
        least = LEAST_ANIMAL_SLACK if third else LEAST_SLACK
        self.kept = np.hypot(KEPT_SLACK * (straight - self.span), least * straight * freedom)
        self.longest = straight - self.kept

    def _bones(self, folding: Floats) -> _TwoBones:
        with_thigh = folding[:, None] * self.cannon
        return _TwoBones(self.thigh + with_thigh, self.shin + self.cannon - with_thigh, self.hinge)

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
        bends, ends = self._folded(wanted - over + give * np.tanh(over / give))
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

    def _folded(self, length: Floats) -> tuple[list[Quats], list[Floats]]:
        """The turns of the bones under the thigh, and where each long bone then ends."""
        if self.limb.hock < 0:
            bend = quat.from_rotation_vector(self.hinge * self.bones.bend_for(length)[:, None])
            return [bend], [self.thigh, self.thigh + quat.rotate(bend, self.shin)]
        buckled = ease((1 - length / self.span - BUCKLES[0]) / (BUCKLES[1] - BUCKLES[0]))
        folding = self.folding + (1 - self.folding) * buckled
        bones, asked = self._bones(folding), length
        for _ in range(2):  # a bone that turns halfway is a little longer than its two halves
            angles = self.hinge * bones.bend_for(asked)[:, None]
            bends = [
                quat.from_rotation_vector(own) for own in (angles, angles * (1 - folding[:, None]))
            ]
            hock = self.thigh + quat.rotate(bends[0], self.shin)
            ankle = hock + quat.rotate(bends[1], self.cannon)
            asked = asked + length - quat.length(ankle)
        return bends, [self.thigh, hock, ankle]

    def too_far(self, world: WorldPoses, goal: Floats) -> Floats:
        return quat.length(goal - world.heads[:, self.limb.thigh]) - self.longest

    def swing_socket(self, world: WorldPoses, goal: Floats, lack: Floats, blur: float = 0) -> None:
        """Carries the top of an animal's leg toward the goal, by about so much."""
        limb, heads = self.limb, world.heads
        if limb.socket < 0:
            return
        hip, pivot = heads[:, limb.thigh].copy(), heads[:, limb.socket].copy()
        toward, arm = quat.normalize(goal - hip), hip - pivot
        gain = quat.dot(quat.cross(self.hinge, arm), toward)  # metres a radian
        # Damped, as a bone in line with the leg gains nothing by any turn.
        angle = smooth(lack * gain / (gain**2 + 0.1 * quat.dot(arm, arm) + 1e-9), blur)
        angle = MOST_SOCKET * np.tanh(angle / MOST_SOCKET)
        turn = quat.from_rotation_vector(self.hinge * angle[:, None])
        leg = subtree(self.parents, limb.thigh)
        rest = subtree(self.parents, limb.socket) & ~leg
        heads[:, leg] += (quat.rotate(turn, arm) - arm)[:, None]
        heads[:, rest] = pivot[:, None] + quat.rotate(
            turn[:, None], heads[:, rest] - pivot[:, None]
        )
        world.rotations[:, rest] = quat.multiply(turn[:, None], world.rotations[:, rest])

    def allow(self, bend: float, share: Floats) -> None:
        """Lets the knee straighten to this angle, whatever the capture's, by a share of the way."""
        longest = np.maximum(self.bones.length(bend), self.longest)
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
