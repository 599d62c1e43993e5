"""The pass that takes planted motion from a level floor onto the ground."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.signals import peak, smooth
from ..base.skeleton import WorldPoses, at_height, from_above, joined
from ..environment.level import trace
from ..environment.surface import Terrain
from ..library.leg_ik import LegIK, raise_foot
from ..library.library_model import Library
from ..library.sampling import moved
from .context import HeldEnd, TakeContext
from .footfalls import SWING_SECONDS
from .footholds import SINK, soles
from .ground_fit import apply, fit_of_poses
from .handoff import meet
from .motion import Motion
from .paw_fit import fit_paws
from .plant import freedom
from .sit import footing
from .walk_fit import fit_walk

STANDING = 0.06  # hip heights from the ground to a sole that stands on it
LONGEST_FLIGHT = 0.25  # seconds in which a runner comes down
GRIP_SECONDS = 0.1  # before and after a stance, over which a hand-off lets go of the foot
DEEPEST = 0.1  # hip heights: a foot further in is against a riser, and lifting it would not help
LIFT_SECONDS = 0.04  # a lift out of the ground begins this long before it is needed


def follow_ground(motion: Motion, context: TakeContext) -> Motion:
    terrain, before, scale = context.terrain, context.before, context.request.scale
    if terrain is None:
        return motion
    if motion.lap and context.request.wanders:
        level = trace(terrain, motion.hips[[motion.lap.start] * 2], scale)
        lift = at_height(np.zeros(len(motion)), level.heights[0])
        return replace(motion.posed(moved(motion.rig.body, motion, lift)), level=level)

    # An ending that was animated in its place on the ground is kept as it is.
    after = context.after if context.after and context.after.fit and context.ends_in_place else None
    count = len(motion) - (motion.held[1] - 1 if after else 0)
    walked = replace(motion.posed(motion[:count]), stances=motion.stances[: count - 1])
    level = trace(terrain, footing(walked, context)[motion.lap or slice(None)], scale)
    heights = level.at_points
    if motion.lap:
        heights = heights[(np.arange(count) - motion.lap.start) % (len(heights) - 1)]
    opening = before.fit.at(-1) if before and before.fit else None
    closing = after.fit.at(0) if after and after.fit else None
    find_fit = fit_paws if motion.rig.body.four_legged else fit_walk
    fit, stances = find_fit(walked, terrain, heights, (opening, closing), _marks(walked, context))
    poses = apply(motion.rig, walked, fit)
    if before or after:
        poses = _rejoined(walked.posed(poses), terrain, before, after)
    stances = np.concatenate([stances, motion.stances[count - 1 :]])
    return replace(motion.posed(poses), stances=stances, level=level)


def _marks(motion: Motion, context: TakeContext) -> Ints:
    """The frames on which the hips must stay where they are, seen from above."""
    last, lap = len(motion) - 1, motion.lap
    # One of a crowd, which brings its own slopes, is timed to pass the others.
    if context.request.slopes is not None or not context.request.polish:
        return np.arange(last + 1)
    opens = lap.start if lap else context.request.delay
    frames = [opens + round(mark.seconds * motion.fps) for mark in context.walk.marks]
    return np.minimum([0, opens, *frames, last], last)


def held_end(
    rig: Library, floor: Floats, terrain: Terrain | None, poses: WorldPoses, frame: int, fps: float
) -> HeldEnd:
    """`frame` is the one that the take shares with the poses: their last (-1) or their first."""
    if terrain is None:
        return HeldEnd(poses, poses)
    first = poses[: 1 + round(LONGEST_FLIGHT * fps)]
    sole = soles(rig.body, first, floor, terrain.size)[:, :, 1:3]
    gaps = np.nan_to_num(sole[..., 2] - terrain.heights(from_above(sole), sole[..., 2]), nan=np.inf)
    # An ending that is not on the ground was made on a level floor; a lead-in may be in mid-stride.
    if frame == 0 and np.abs(gaps.min(axis=(1, 2))).min() > STANDING * terrain.size:
        return HeldEnd(poses, poses)
    fit = fit_of_poses(rig, floor, terrain, poses, frame)
    return HeldEnd(poses, apply(rig, poses, fit.undone()) if fit else poses, fit)


def _rejoined(
    motion: Motion, terrain: Terrain, before: HeldEnd | None, after: HeldEnd | None
) -> WorldPoses:
    """Meets the held ends exactly, where the fit came only close, with planted feet kept put."""
    rig, fps = motion.rig, motion.fps
    eased = meet(motion, before.poses if before else None, after.poses if after else None)
    down: Flags = np.pad(motion.stances.any(axis=2), ((0, 1), (0, 0)), "edge")
    planted = smooth(1.0 * peak(down, GRIP_SECONDS * fps), GRIP_SECONDS * fps / 2)
    # A swing soon takes the way that was planned for it, which clears the ground.
    held = bool(before), bool(after)
    planted = np.maximum(planted, freedom(len(eased), held, SWING_SECONDS * fps)[:, None])
    ankles = [limb.ankle for limb in rig.body.legs]
    goals = eased.heads[:, ankles] + planted[..., None] * (motion.heads - eased.heads)[:, ankles]
    legs = [LegIK(rig, eased, limb, np.zeros(len(eased))) for limb in rig.body.legs]
    # Hips that carry on a climb would pull a planted foot off its tread.
    short = down.T * [leg.too_high(eased, goals[:, side]) for side, leg in enumerate(legs)]
    drop = smooth(peak(short.max(axis=0).clip(0), LIFT_SECONDS * fps), LIFT_SECONDS * fps)
    drop *= freedom(len(eased), held, 3 * LIFT_SECONDS * fps)
    eased.heads[:, rig.body.travels, 2] -= drop[:, None]
    for side, (leg, ankle) in enumerate(zip(legs, ankles, strict=True)):
        turn = eased.rotations[:, ankle]
        wanted = quat.mix(turn, motion.rotations[:, ankle], planted[:, side])
        leg.reach(eased, goals[:, side], quat.multiply(wanted, quat.inverse(turn)))

    sole = soles(rig.body, eased, motion.floor, terrain.size)[:, :, 1:3]
    depths = np.nan_to_num(terrain.heights(from_above(sole), sole[..., 2]) - sole[..., 2])
    depths = np.where(depths < DEEPEST * terrain.size, depths - SINK * terrain.size, 0)
    lifts = smooth(peak(depths.max(axis=2).clip(0), LIFT_SECONDS * fps), 0.7 * LIFT_SECONDS * fps)
    lifts *= freedom(len(eased), held, 2 * LIFT_SECONDS * fps)[:, None]
    for side, limb in enumerate(rig.body.legs):
        raise_foot(rig, eased, limb, lifts[:, side])
    eased = joined(before.poses[-1:], eased[1:]) if before else eased
    return joined(eased[:-1], after.poses) if after else eased
