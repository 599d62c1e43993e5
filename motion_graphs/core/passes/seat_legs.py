"""Keeps the legs out of a seat: over its edge as they sit, and round its corners as they step.

Lengths are in leg lengths.
"""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground
from ..base.signals import direction, ease, peak, smooth, spans
from ..base.skeleton import WorldPoses, at_height, from_above
from ..library.leg_ik import LegIK, set_rotation, turn_branch
from ..library.library_model import Library, Limb
from ..request import Seat
from .motion import Motion
from .stances import planted_frames

THIGH, CALF = 0.085, 0.12  # from a seat's edge to the middle of a thigh on it, and to an ankle
TIPTOE = np.radians(32)  # the most that a heel rises before its foot leaves the floor
AIRBORNE = 0.1  # the height over which a lifted foot becomes free to move
HANGING = 0.06  # a hanging foot is so far behind its knee
LEAVES = 0.004  # a foot that is lifted by more is no longer planted
STRAIGHTEST = np.radians(10)
UNSPLAYED = 0.75  # the share of its splay that a hanging knee loses
BLUR = 0.07  # seconds


def step_round(motion: Motion, seat: Seat, leg: float, stepping: Flags) -> Motion:
    """On these frames, a foot that would cut the seat's corner goes round it, or lands clear."""
    world, feet, blur = motion[np.arange(len(motion))], motion.feet, BLUR * motion.fps
    for side, limb in enumerate(motion.rig.body.legs):
        own = (from_above(feet[:, side]) - seat.place) / seat.facing
        # A seat may be solid as far back as a foot can be.
        beyond = own.real - seat.front + 1j * (np.abs(own.imag) - seat.half_width)
        outside = beyond.real.clip(0) + 1j * beyond.imag.clip(0)
        gap = np.abs(outside) + np.maximum(beyond.real, beyond.imag).clip(max=0)
        lack = (CALF * leg - gap).clip(0).max(axis=1) * (own.real.max(axis=1) > -seat.front)
        planted = planted_frames(motion.stances[:, side].any(axis=1))
        needs, ways = smooth(peak(lack * stepping, blur), blur), direction(own[:, 0]) * seat.facing
        stood = np.zeros(len(world), complex)
        for first, stop in zip(*spans(planted), strict=True):
            worst = first + int(lack[first:stop].argmax())
            stood[first:stop] = lack[worst] * ways[worst] * stepping[first:stop].all()
        if planted.any():
            stood = np.interp(np.arange(len(world)), np.flatnonzero(planted), stood[planted])
        swinging = smooth(1.0 * ~peak(planted, blur / 2), blur / 2) * ~planted
        more = swinging * ways * np.maximum(needs - np.abs(stood), 0)
        goal = world.heads[:, limb.ankle] + at_height(stood + more)
        unturned = np.tile(quat.IDENTITY, (len(world), 1))
        LegIK(motion.rig, world, limb, np.zeros(len(world))).reach(world, goal, unturned)
    return motion.posed(world)


@dataclass(frozen=True, eq=False)
class SeatedLeg:
    rig: Library
    own: WorldPoses  # before the hips were moved
    fps: float
    limb: Limb
    seat: Seat
    leg: float  # metres
    floor: float  # the height of its ankle, when the foot is flat
    loose: Floats  # from 0 with the foot on the floor to 1 with it well clear

    def fit(self, world: WorldPoses, near: Floats, hanging: Floats) -> Flags:
        """Poses it in `world`, and gives (frames, 2) where the heel, and the ball, is lifted.

        Both shares are of how much it applies: the seat's edge at all, and hanging from it.
        """
        limb, own, seat, leg, loose = self.limb, self.own, self.seat, self.leg, self.loose
        blur, ankle, hangs = BLUR * self.fps, own.heads[:, limb.ankle], hanging * loose
        hip, foot = self._side(world.heads[:, limb.thigh]), self._side(ankle)
        joints = own.heads[0, [limb.thigh, limb.knee, limb.ankle]]
        thigh, shin = quat.length(np.diff(joints, axis=0))

        knee = hip + thigh * self._lowest_thigh(hip)
        # It hangs still, whatever the hips do on the seat.
        still = hanging / max(hanging.sum(), 1e-9)
        out = foot.real + hanging * (knee.real @ still - HANGING * leg - foot.real)
        out = (
            smooth((np.maximum(out, seat.front + CALF * leg) - foot.real) * near, blur / 4) * loose
        )
        span = np.abs(foot.real + out - knee.real).clip(max=0.9 * shin)
        lowest = knee.imag - np.sqrt(shin**2 - span**2)
        # A knee that is not over the seat's edge, as in a stand, has nothing to clear.
        over = ease((seat.front + THIGH * leg - hip.real) / (THIGH * leg))
        lack = np.maximum(lowest - foot.imag, 0) * over * near
        lift: Floats = smooth(peak(lack, blur), blur)
        lift += hangs * (np.maximum(lowest, self.floor) - foot.imag - lift)

        rolling = np.maximum(lift, 0) * (1 - loose)
        goal, turn, rest = self._rolled(ankle, rolling)
        rest += lift - rolling
        aside = (from_above(still @ world.heads[:, limb.thigh] - ankle) / seat.facing).imag
        goal += at_height((out + 1j * aside * hangs) * seat.facing, rest)
        turn = quat.multiply(turn, own.rotations[:, limb.ankle])
        if hangs.any():
            turn = quat.mix(turn, turn[[hangs.argmax()]], hangs)
        ik = LegIK(self.rig, world, limb, np.zeros(len(world)))
        ik.allow(STRAIGHTEST, near)
        ik.reach(world, goal, np.tile(quat.IDENTITY, (len(world), 1)))
        self._knee_ahead(world, hangs)
        set_rotation(self.rig, world, limb.ankle, turn)
        if limb.toe != limb.ankle:
            bent = (1 - ease(rest / (AIRBORNE * leg))) * (1 - hangs)
            toes = quat.mix(world.rotations[:, limb.toe], own.rotations[:, limb.toe], bent)
            set_rotation(self.rig, world, limb.toe, toes)
        return (np.c_[lift, rest] > LEAVES * leg) | (loose * near > 0.5)[:, None]

    def _side(self, points: Floats) -> Ground:
        """Seen from the side: x runs out from the seat's middle, and y is up."""
        ahead = ((from_above(points) - self.seat.place) / self.seat.facing).real
        return ahead + 1j * points[:, 2]

    def _lowest_thigh(self, hip: Ground) -> Ground:
        """The direction of a thigh that rests on the seat's edge."""
        edge = self.seat.front + 1j * self.seat.height - hip
        over = np.arcsin(np.minimum(THIGH * self.leg / np.abs(edge), 1))
        return -1j * np.exp(1j * np.clip(np.angle(edge * 1j) + over, 0, np.pi / 2))

    def _rolled(self, ankle: Floats, lift: Floats) -> tuple[Floats, Floats, Floats]:
        """The ankle with the foot rolled onto its ball, that turn, and the lift still to make."""
        lever = -quat.rotate(self.own.rotations[:, self.limb.ankle], self.limb.ball)
        reach = quat.length(lever)
        pitch = np.arcsin(lever[:, 2] / reach)
        rise = np.minimum(lift, reach * np.sin(np.minimum(pitch + TIPTOE, np.pi / 2)) - lever[:, 2])
        more = np.arcsin(((lever[:, 2] + rise) / reach).clip(-1, 1)) - pitch
        turn = quat.from_rotation_vector(at_height(-1j * direction(from_above(lever)) * more))
        return ankle - lever + quat.rotate(turn, lever), turn, lift - rise

    def _knee_ahead(self, world: WorldPoses, share: Floats) -> None:
        """Swivels a knee that was splayed over a rung, about the line from the hip to the ankle."""
        limb = self.limb
        hip, knee, ankle = (world.heads[:, j] for j in (limb.thigh, limb.knee, limb.ankle))
        axis, ahead = quat.normalize(ankle - hip), at_height(np.array(self.seat.facing), 1.0)
        now, wanted = quat.cross(axis, knee - hip), quat.cross(axis, ahead)
        angle = np.arctan2(quat.dot(quat.cross(now, wanted), axis), quat.dot(now, wanted))
        turns = quat.from_rotation_vector(axis * (UNSPLAYED * angle * share)[:, None])
        turn_branch(self.rig, world, limb.thigh, turns)
