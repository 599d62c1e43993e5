"""Puts each clip's feet on the floor, by one shift a clip."""

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.skeleton import Poses, Skeleton, WorldPoses, rest_heads, subtree, to_world
from .library_model import Body
from .sampling import foot_points
from .soles import lowest_skin
from .survey import lineage

BALL_HEIGHT = 0.025  # leg lengths from the sole up to the joint at the ball of the foot
PAD_HEIGHT = 0.012  # and up to that of a paw
DEEPEST_PAD = 0.06  # and the most that the tip of its last bone is under the floor
HIGHEST_BALL = 0.1  # leg lengths: a rest pose with its balls higher is not standing on the floor
LOOK_RATE = 30  # frames a second
MOST_LOOKS = 3000  # pairs of frames in one clip
PLANTED_SPEED = 0.3  # leg lengths a second
ON_THE_FEET = 0.3  # leg lengths from the feet up to the hips: less is lying or sitting
SAME_LEVEL = 0.12  # leg lengths: less than a stair, more than a capture floor's slope
BEARING = 0.06  # leg lengths above the lowest joint, for a foot that may carry weight
DEEPEST_FOOT = 0.02  # leg lengths that one foot may be left too low, for the sake of the other
FEWEST_PLANTED = 0.1  # of the frames; a loop that runs on the spot has fewer


def leg_length(skeleton: Skeleton, body: Body) -> float:
    heads = rest_heads(skeleton)
    bones = [np.diff(heads[leg.long_bones], axis=0) for leg in body.legs[:2]]
    return float(quat.length(np.concatenate(bones)).sum() / 2)


def ball_height(skeleton: Skeleton, body: Body) -> float:
    """The ball of the foot's height over the floor: the rest pose's, if that stands on it."""
    heads, leg = rest_heads(skeleton), leg_length(skeleton, body)
    at_rest = float(np.mean([heads[limb.ankle, 2] + limb.ball[2] for limb in body.legs[:2]]))
    lowest = DEEPEST_PAD if body.four_legged else 1e-3
    return at_rest if -lowest * leg < at_rest < HIGHEST_BALL * leg else BALL_HEIGHT * leg


def levelled(skeleton: Skeleton, body: Body, poses: Poses, fps: float) -> Poses:
    parents = skeleton.parents
    lift = ball_height(skeleton, body) - _planted_height(skeleton, body, poses, fps)
    offsets = poses.offsets.copy()
    # A dummy root stays where it is: what it carries is lifted, in its frame.
    for top in np.flatnonzero(body.travels & ((parents < 0) | ~body.travels[parents])):
        shift, above = np.array([0.0, 0.0, lift]), lineage(parents, parents[top])
        if not body.travels[above].any():
            for joint in above:
                shift = quat.rotate(quat.inverse(poses.rotations[:, joint]), shift)
            offsets[:, top] += shift
    return Poses(poses.rotations, offsets)


def _planted_height(skeleton: Skeleton, body: Body, poses: Poses, fps: float) -> float:
    """How high the ball of a planted foot is."""
    leg, step = leg_length(skeleton, body), max(1, round(fps / LOOK_RATE))
    step = max(step, min(len(poses) // MOST_LOOKS, 3 * step))
    world = to_world(skeleton.parents, poses[::step])
    ankles, reach = [limb.ankle for limb in body.legs], np.array([limb.ball for limb in body.legs])
    balls = world.heads[:, ankles] + quat.rotate(world.rotations[:, ankles], reach)
    heights = balls[..., 2].copy()
    if body.four_legged:
        heights = _paw_heights(skeleton, body, world)
    for side, limb in enumerate(body.legs):
        if limb.sole is not None:  # then it is the skin that must come to rest on the floor
            heights[:, side] = lowest_skin(limb, world) + ball_height(skeleton, body)
    parts = subtree(skeleton.parents, body.hips) & body.travels
    if body.four_legged:  # it keeps its paws on the floor as it lies, and a tail may go through
        parts = np.arange(len(parts)) == body.hips
    lowest = np.minimum(world.heads[:, parts, 2].min(axis=1), heights.min(axis=1))
    bearing = (heights < lowest[:, None] + BEARING * leg) & (
        world.heads[:, [body.hips], 2] - heights > ON_THE_FEET * leg
    )
    if bearing.any(axis=1).mean() < FEWEST_PLANTED:
        return float(np.median(lowest))
    speed = quat.length(np.diff(balls, axis=0, prepend=balls[[1 % len(balls)]])) * fps / step
    planted = bearing & (speed < PLANTED_SPEED * leg)
    if planted.sum() < FEWEST_PLANTED * len(heights):
        planted = bearing & (heights <= np.median(heights[bearing]))
    planted &= heights <= np.percentile(heights[planted], 10) + SAME_LEVEL * leg
    # One foot is often captured a little higher: it must not matter which of them stands more.
    sides = [side[down] for side, down in zip(heights.T, planted.T, strict=True) if down.any()]
    levels = [float(np.median(side)) for side in sides]
    if body.four_legged:  # a paw has only its pad to give
        return min(levels)
    return min(sum(levels) / len(levels), min(levels) + DEEPEST_FOOT * leg)


def _paw_heights(skeleton: Skeleton, body: Body, world: WorldPoses) -> Floats:
    """(frames, legs), less how much higher than a hind paw's each one's joint is at rest."""
    heads = rest_heads(skeleton)
    rest = np.array([heads[leg.ankle, 2] + leg.ball[2] for leg in body.legs])
    return foot_points(body, world)[:, :, 1, 2] - rest + rest[:2].mean()
