"""What the search left between the walk and each key pose is spread over both sides of it."""

import numpy as np

from ..base import quat
from ..base.skeleton import Poses, from_above, joined, to_local, to_world
from ..cues import KeyPose
from ..library.sampling import foot_points, free_parents
from ..passes.motion import Motion
from .easing import envelope
from .foot_pins import FootPin, pin_feet

FURTHEST_POSE = 0.6  # hip heights from the walk: to go further would be to slide there
LINKED = 1.5  # seconds: from one pose to a next that is this near, it does not go back to the walk
HELD = 0.12  # hip heights: nor if no joint of the two is further apart, as they are a hold
FADE = 0.5, 1.1  # seconds otherwise, for a pose like the walk's, and for one a hip height off


def gap_to(motion: Motion, pose: KeyPose) -> float:
    """From the walk's hips to the pose's, seen from above, in hip heights."""
    body = motion.rig.body
    gap = from_above(pose.pose.heads[0, body.hips] - motion.heads[pose.frame, body.hips])
    return float(abs(gap) / body.hip_height)


def meet_poses(motion: Motion, poses: list[KeyPose]) -> Motion:
    if not poses:
        return motion
    body, parents, fps = motion.rig.body, free_parents(motion.rig), motion.fps
    at, keys = np.array([pose.frame for pose in poses]), joined(*(pose.pose for pose in poses))
    own, wanted = to_local(parents, motion), to_local(parents, keys)
    turns = quat.to_rotation_vector(
        quat.multiply(wanted.rotations, quat.inverse(own.rotations[at]))
    )
    shifts = wanted.offsets - own.offsets[at]

    off = quat.length(keys.heads - motion.heads[at])[:, body.travels].max(axis=1) / body.hip_height
    apart = quat.length(np.diff(keys.heads, axis=0))[:, body.travels].max(axis=1, initial=0)
    gaps, fades = np.diff(at), np.interp(off, (0.1, 1), FADE) * fps
    linked = (gaps <= LINKED * fps) | (apart < HELD * body.hip_height)
    before = np.r_[fades[0], np.where(linked, gaps, fades[1:])]
    after = np.r_[np.where(linked, gaps, fades[:-1]), fades[-1]]
    turn, shift, frames = np.zeros_like(own.offsets), own.offsets.copy(), np.arange(len(motion))
    for row, frame in enumerate(at):
        rows = slice(max(int(frame - before[row]), 0), int(frame + after[row]) + 1)
        share = envelope(frames[rows], frame, frame, before[row], after[row])[:, None, None]
        turn[rows] += share * turns[row]
        shift[rows] += share * shifts[row]
    rotations = quat.multiply(quat.from_rotation_vector(turn), own.rotations)
    balls = foot_points(body, keys)[:, :, 1]
    pins = [
        [FootPin(int(f), balls[n, side], keys.rotations[n, leg.ankle]) for n, f in enumerate(at)]
        for side, leg in enumerate(body.legs)
    ]
    return pin_feet(motion, to_world(parents, Poses(rotations, shift)), pins, at.tolist())
