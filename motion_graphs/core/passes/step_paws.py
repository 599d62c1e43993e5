"""Gives steps to an animal's stand that the warp has slid or turned."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.signals import ease, peak, smooth
from ..base.skeleton import at_height, from_above, joined
from ..footwork.paw_steps import strides_for, swings
from ..library.leg_ik import LegIK
from ..library.sampling import facing, lifted
from .motion import Motion

LIFT = 0.1  # hip heights, for a paw that goes a long way
CURL = np.radians([25, 70])  # of a hind paw in the air, and of a fore paw
FULL_STEP = 0.3  # hip heights: a shorter one is lifted less
DIP_SECONDS = 0.1


def step_paws(motion: Motion, first: int, last: int) -> Motion:
    """Between these frames the motion stands, and is moved as a whole."""
    rig, body, size = motion.rig, motion.rig.body, motion.rig.body.hip_height
    own = motion.posed(motion[first : last + 1])
    feet, faces, frames = own.feet, facing(body, own.heads), np.arange(len(own))
    ways, heading = from_above(feet[:, :, 1]), np.unwrap(np.angle(faces))
    # The fore paw on the side that it goes to leads.
    aside = (ways[len(own) // 3, 2:] - ways[0, 2:]).mean() / faces[0]
    times = (
        swings(strides_for(smooth(ways, motion.fps / 10), size), int(aside.imag < 0)) * frames[-1]
    )
    stances, goals, turns = motion.stances.copy(), [], []
    for side, (lifts, lands) in enumerate(times.swapaxes(1, 2)):
        # Each lands where it will be under the body in the middle of its stance.
        moments = np.r_[0, (lands[:-1] + lifts[1:]) / 2, frames[-1]]
        places, yaws = (np.interp(moments, frames, values) for values in (ways[:, side], heading))
        shares = np.clip((frames[:, None] - lifts) / (lands - lifts), 0, 1)
        lengths = np.sqrt(np.minimum(np.abs(np.diff(places)) / (FULL_STEP * size), 1))
        aloft = np.sin(np.pi * shares) ** 2 @ lengths
        ball = at_height(
            places[0] + ease(shares) @ np.diff(places), feet[:, side, 1, 2] + LIFT * size * aloft
        )
        curl = quat.from_rotation_vector(at_height(1j * faces * CURL[side // 2] * aloft))
        turns.append(
            quat.multiply(
                quat.about_axis(2, yaws[0] + ease(shares) @ np.diff(yaws) - heading), curl
            )
        )
        goals.append(ball - quat.rotate(turns[-1], feet[:, side, 1] - feet[:, side, 0]))
        stances[first:last, side] = (np.diff(shares, axis=0) == 0).all(axis=1)[:, None]

    free, blur = np.ones(len(own)), DIP_SECONDS * motion.fps
    excess = np.transpose(
        [
            LegIK(rig, own, limb, free).too_high(own, goal)
            for limb, goal in zip(body.legs, goals, strict=True)
        ]
    )
    drops = smooth(peak(excess.reshape(-1, 2, 2).max(axis=2).clip(0), blur), blur)
    world, pitch = lifted(
        body, own, -drops * ease(np.minimum(frames, frames[::-1]) / (3 * blur))[:, None]
    )
    for limb, goal, turn in zip(body.legs, goals, turns, strict=True):
        LegIK(rig, world, limb, 0 * free).reach(
            world, goal, quat.multiply(turn, quat.inverse(pitch))
        )
    return replace(motion.posed(joined(motion[:first], world, motion[last + 1 :])), stances=stances)
