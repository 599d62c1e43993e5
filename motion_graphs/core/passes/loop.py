"""A loop is laid out several times over for the passes, and one lap from the middle is kept.

That lap then ends as it begins, whatever the passes between have done.
"""

from dataclasses import replace

import numpy as np

from ..base.skeleton import Poses, at_height, to_local, to_world
from ..library.sampling import free_parents, moved
from .context import TakeContext
from .handoff import ease_into
from .motion import Motion

MARGIN = 4.0  # seconds on each side of the lap: further than any pass looks
SWAY = 0.1  # hip heights


def lay_laps(motion: Motion, context: TakeContext) -> Motion:
    if not context.request.loop:
        return motion
    body, parents, fps = motion.rig.body, free_parents(motion.rig), motion.fps
    count, margin, hips = len(motion) - 1, round(MARGIN * fps), motion.hips
    laps, rows = np.divmod(np.arange(-margin, count + margin + 1), count)
    travel = hips[-1] - hips[0]
    if context.request.wanders and abs(travel) < SWAY * body.hip_height:
        travel = 0j  # a stand that has shifted its weight: its feet stay put
    # The warp leaves the body leaning and heading a little differently at the two ends.
    lap = to_local(parents, motion)
    following = to_local(parents, moved(body, motion[:2], at_height(np.full(2, travel))))
    rotations = ease_into(lap, following, fps, in_step=False).rotations
    closed = to_world(parents, Poses(rotations, ease_into(lap, following, fps).offsets))
    return replace(
        motion.posed(moved(body, closed[rows], at_height(laps * travel))),
        stances=motion.stances[rows[:-1]],
        lap=slice(margin, margin + count + 1),
        treadmill=travel / count if context.request.wanders else 0j,
    )


def keep_lap(motion: Motion, context: TakeContext) -> Motion:
    if (lap := motion.lap) is None:
        return motion
    parents, frames = free_parents(motion.rig), np.arange(lap.stop - lap.start)
    poses = moved(motion.rig.body, motion[lap], at_height(-motion.treadmill * frames))
    # A foot that never lifts has no swing in which to give back what it drifted over the lap.
    local = to_local(parents, poses)
    closed = to_world(parents, ease_into(local, local[:2], motion.fps, in_step=False))
    return replace(motion.posed(closed), stances=motion.stances[lap][:-1], lap=None)
