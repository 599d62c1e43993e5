"""Gives steps to an animal's stand that the warp has slid or turned."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ground, Quats
from ..base.signals import ease, peak, smooth
from ..base.skeleton import WorldPoses, at_height, from_above, joined
from ..footwork.paw_steps import strides_for, swings
from ..library.leg_ik import LegIK, turn_branch
from ..library.sampling import facing, lifted
from .motion import Motion

LIFT = 0.07  # hip heights, for a paw that goes a long way
CURL = np.radians([25, 70])  # of a hind paw in the air, and of a fore paw
WRIST = 0.7  # of that curl, which is made at a wrist that stood straight
FULL_STEP = 0.3  # hip heights: a shorter one is lifted less
DIP_SECONDS = 0.1


def step_paws(motion: Motion, first: int, last: int) -> Motion:
    """Between these frames the motion stands, and is moved as a whole."""
    body, size = motion.rig.body, motion.rig.body.hip_height
    own = motion.posed(motion[np.arange(first, last + 1)])
    feet, faces, frames = own.feet, facing(body, own.heads), np.arange(len(own))
    ways, heading = from_above(feet[:, :, 1]), np.unwrap(np.angle(faces))
    # The fore paw on the side that it goes to leads.
    aside = (ways[len(own) // 3, 2:] - ways[0, 2:]).mean() / faces[0]
    strides = strides_for(smooth(ways, motion.fps / 10), size)
    times = swings(strides, int(aside.imag < 0)) * frames[-1]
    stances, goals, paws = motion.stances.copy(), [], []
    for side, (limb, (lifts, lands)) in enumerate(
        zip(body.legs, times.swapaxes(1, 2), strict=True)
    ):
        # Each lands where it will be under the body in the middle of its stance.
        moments = np.r_[0, (lands[:-1] + lifts[1:]) / 2, frames[-1]]
        places, yaws = (np.interp(moments, frames, values) for values in (ways[:, side], heading))
        shares = np.clip((frames[:, None] - lifts) / (lands - lifts), 0, 1)
        lengths = np.sqrt(np.minimum(np.abs(np.diff(places)) / (FULL_STEP * size), 1))
        aloft, gone = np.sin(np.pi * shares) ** 2 @ lengths, ease(shares)
        curl = CURL[side // 2] * aloft
        yaw = quat.about_axis(2, yaws[0] + gone @ np.diff(yaws) - heading)
        turn, ball = quat.multiply(yaw, _pitched(faces, curl)), feet[:, side, 1]
        goal = at_height(places[0] + gone @ np.diff(places), ball[:, 2] + LIFT * size * aloft)
        goals.append(goal - quat.rotate(turn, ball - feet[:, side, 0]))
        paws.append(quat.multiply(turn, own.rotations[:, limb.ankle]))
        if side >= 2 and limb.hock >= 0:
            turn_branch(own.rig, own, limb.hock, _pitched(faces, WRIST * CURL[1] * np.sqrt(aloft)))
        stances[first:last, side] = (np.diff(shares, axis=0) == 0).all(axis=1)[:, None]
    poses = joined(motion[:first], _standing_on(own, goals, paws), motion[last + 1 :])
    return replace(motion.posed(poses), stances=stances)


def _pitched(faces: Ground, angles: Floats) -> Quats:
    return quat.from_rotation_vector(at_height(1j * faces * angles))


def _standing_on(motion: Motion, ankles: list[Floats], paws: list[Quats]) -> WorldPoses:
    """With each girdle as low as its legs need, but at the two ends."""
    rig, frames, blur = motion.rig, np.arange(len(motion)), DIP_SECONDS * motion.fps
    free = ease(np.minimum(frames, frames[::-1]) / (3 * blur))
    legs = list(zip(rig.body.legs, ankles, paws, strict=True))
    excess = [LegIK(rig, motion, limb, free).too_high(motion, goal) for limb, goal, _ in legs]
    drops = smooth(peak(np.maximum(excess[::2], excess[1::2]).T.clip(0), blur), blur)
    world = lifted(rig.body, motion, -drops * free[:, None])[0]
    for limb, goal, paw in legs:
        turn = quat.multiply(paw, quat.inverse(world.rotations[:, limb.ankle]))
        LegIK(rig, world, limb, 0 * free).reach(world, goal, turn)
    return world
