"""Moves footfalls of a planted walk, so that a foot is just so on some frames.

A stance moves as a whole, and the swings on each side make up the difference.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground, Ints, Quats
from ..base.signals import ease, peak, smooth, spans
from ..base.skeleton import WorldPoses, at_height, from_above
from ..library.leg_ik import LegIK
from ..passes.motion import Motion
from ..passes.plant import DROP_SECONDS
from ..passes.stances import planted_frames
from .easing import envelope

OFF_THE_GROUND, ELSEWHERE, LIFT = 0.05, 0.008, 0.05  # hip heights; the last is a made step's
STEP_SECONDS, TILT_SECONDS = 0.42, 0.3
TURNED = np.radians(12)  # more of a difference between two pins in one stance needs a step
LEVEL = 0.4  # the product of two feet's lengths from above, as shares, at which yaw counts fully
SHARED = 0.45  # seconds of swinging, over which a pin's shift carries on to other stances
MOST_DROP = 0.12  # hip heights


@dataclass(frozen=True, eq=False)
class FootPin:
    frame: int
    ball: Floats  # (3,)
    rotation: Quats  # of the ankle
    whole_stance: bool = False  # its height holds for the stance too, and not for a moment


def pin_feet(
    walked: Motion, posed: WorldPoses, pins: list[list[FootPin]], exact: list[int]
) -> Motion:
    """`posed` is the walk with the body moved, and is kept on the `exact` frames.

    The pins of each side are in the order of their frames.
    """
    rig, fps, frames = walked.rig, walked.fps, np.arange(len(walked))
    poses, stances = WorldPoses(posed.rotations.copy(), posed.heads.copy()), walked.stances.copy()
    moved = walked.posed(poses).hips - walked.hips
    goals = [_foot(walked, side, own, moved, stances[:, side]) for side, own in enumerate(pins)]
    free = np.ones(len(walked))
    for frame in exact:
        free = np.minimum(free, ease(np.abs(frames - frame) / (2 * DROP_SECONDS * fps)))
    legs, drop = [LegIK(rig, poses, limb, 0 * free) for limb in rig.body.legs], 0 * free
    for side, (leg, (ankle, _)) in enumerate(zip(legs, goals, strict=True)):
        own = LegIK(rig, walked, leg.limb, 0 * free)
        leg.longest = np.maximum(leg.longest, own.longest)
        leg.kept = np.minimum(leg.kept, own.kept)
        down = planted_frames(stances[:, side].any(axis=1))
        drop = np.maximum(drop, leg.too_high(poses, ankle) * down)
    drop = np.minimum(drop, MOST_DROP * rig.body.hip_height)
    drop = smooth(peak(drop, DROP_SECONDS * fps), 0.55 * DROP_SECONDS * fps) * free
    poses.heads[:, rig.body.travels, 2] -= drop[:, None]
    for leg, (ankle, rotation) in zip(legs, goals, strict=True):
        turn = quat.multiply(rotation, quat.inverse(poses.rotations[:, leg.limb.ankle]))
        leg.reach(poses, ankle, turn)
    return replace(walked.posed(poses), stances=stances)


def _foot(
    walked: Motion, side: int, pins: list[FootPin], moved: Ground, stance: Flags
) -> tuple[Floats, Quats]:
    """The ankle's place and rotation on each frame. `stance` loses the frames where it lifts."""
    size, fps, frames = walked.rig.body.hip_height, walked.fps, np.arange(len(walked))
    ankle, ball = walked.feet[:, side].swapaxes(0, 1)
    own = walked.rotations[:, walked.rig.body.legs[side].ankle]
    at = np.array([pin.frame for pin in pins], int)
    shifts = np.array([pin.ball for pin in pins]).reshape(-1, 3) - ball[at]
    turns = quat.multiply(
        np.array([p.rotation for p in pins]).reshape(-1, 4), quat.inverse(own[at])
    )
    # A foot that points straight down has no facing.
    soles = [quat.normalize(ball - ankle)[at], quat.rotate(turns, quat.normalize(ball - ankle)[at])]
    turned = from_above(soles[1]) * from_above(soles[0]).conj()
    yaws = np.angle(turned) * ease(np.abs(turned) / LEVEL)
    tilts = quat.to_rotation_vector(quat.multiply(turns, quat.about_axis(2, -yaws)))
    lasting = np.c_[shifts[:, :2], shifts[:, 2] * [pin.whole_stance for pin in pins], yaws]

    lift, half = np.zeros(len(walked)), STEP_SECONDS * fps / 2
    heels = shifts[:, 2] + quat.rotate(turns, (ankle - ball)[at])[:, 2] - (ankle - ball)[at, 2]
    for frame in at[np.minimum(shifts[:, 2], heels) - lasting[:, 2] > OFF_THE_GROUND * size]:
        stance[max(round(frame - 2 * half), 0) : round(frame + 2 * half)] = False
    for (first, one), (last, other) in pairwise(zip(at, lasting, strict=True)):
        gap = np.hypot(*(other - one)[:2]) / (ELSEWHERE * size) + abs(other[3] - one[3]) / TURNED
        swings = first + np.flatnonzero(~stance[first:last].any(axis=1))
        reach = min(half, (last - first) / 4)
        if gap > 1 + len(swings) ** 2 and len(swings) < 1.5 * reach:
            # One foot goes in the first half of the time, and the other in the second.
            middle = swings.mean() if len(swings) else (first + last) / 2 + (2 * side - 1) * reach
            middle = np.clip(middle, first + reach, last - reach)
            stance[round(middle - reach) : round(middle + reach)] = False
            lift += LIFT * size * min(gap / 10, 1) * envelope(frames, middle, middle, reach, reach)

    down = planted_frames(stance.any(axis=1))
    offset = _by_stance(down, at, lasting, moved, SHARED * fps)
    brief = np.zeros((len(walked), 4))
    for row, frame in enumerate(at):
        gaps = np.r_[np.inf, np.diff(at), np.inf][row : row + 2]
        if not down[frame]:  # it keeps out of the stances on each side, as far as it can
            runs = [np.r_[side, True].argmax() for side in (down[frame::-1], down[frame:])]
            gaps = np.minimum(gaps, np.maximum(runs, 0.7 * TILT_SECONDS * fps))
        seconds = TILT_SECONDS * (1 + 3 * min(abs(shifts[row, 2] - lasting[row, 2]) / size, 0.3))
        share = envelope(frames, frame, frame, *np.minimum(gaps, seconds * fps))
        brief += share[:, None] * np.r_[tilts[row], shifts[row, 2] - lasting[row, 2]]
    turn = quat.multiply(quat.from_rotation_vector(brief[:, :3]), quat.about_axis(2, offset[:, 3]))
    ball_goal = ball + offset[:, :3] + at_height(0j * lift, lift + brief[:, 3])
    return ball_goal + quat.rotate(turn, ankle - ball), quat.multiply(turn, own)


def _by_stance(down: Flags, at: Ints, values: Floats, moved: Ground, reach: float) -> Floats:
    """(frames, 4) a shift and a yaw that change only in swings: the hips', but for the pins."""
    rate, follows = np.full(len(down), 1e-5), moved.copy()
    for first, stop in zip(*spans(~down), strict=True):
        rate[first:stop] += (
            np.pi / 2 * np.sin(np.pi * (np.arange(stop - first) + 0.5) / (stop - first))
        )
    swung = np.cumsum(rate) - rate / 2  # a clock that runs only in swings, and starts gently
    for first, stop in zip(*spans(down), strict=True):
        follows[first:stop] = moved[first:stop].mean()
    known = down | (np.arange(len(down)) % max(len(down) - 1, 1) == 0)
    follows = np.interp(swung, swung[known], follows[known])
    offset = np.c_[follows.real, follows.imag, np.zeros((len(down), 2))]
    gaps = np.minimum(np.r_[np.inf, np.diff(swung[at]), np.inf], reach)
    for row, rest in enumerate(values - offset[at]):
        offset += (
            envelope(swung, swung[at[row]], swung[at[row]], *gaps[row : row + 2])[:, None] * rest
        )
    return offset


def planted_balls(motion: Motion, side: int) -> tuple[Floats, Ground]:
    """For each stance of that foot, a frame on which its ball is down, and where."""
    stance, frames = motion.stances[:, side], []
    for first, stop in zip(*spans(stance.any(axis=1)), strict=True):
        down = first + np.flatnonzero(stance[first:stop, 1])
        frames.append(down[len(down) // 2] if len(down) else stop)
    return np.array(frames, int), from_above(motion.feet[frames, side, 1])
