"""A loop is laid out several times over for the passes, and one lap from the middle is kept.

That lap then ends as it begins, whatever the passes between have done. On an open path it ends so
at the path's other end, turned as the path is.
"""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Ints
from ..base.laps import Lap, laps_and_rows
from ..base.skeleton import Poses, WorldPoses, at_height, from_above, to_local, to_world
from ..library.library_model import Body
from ..library.sampling import free_parents, moved
from .context import TakeContext
from .handoff import ease_into
from .motion import Motion
from .stances import SHORTEST_SWING

MARGIN = 4.0  # seconds on each side of the lap: further than any pass looks
SWAY = 0.1  # hip heights


def lay_laps(motion: Motion, context: TakeContext) -> Motion:
    if not context.request.loop:
        return motion
    body, parents, fps = motion.rig.body, free_parents(motion.rig), motion.fps
    margin, lap = round(MARGIN * fps), context.lap or Lap.of(motion.hips)
    if context.request.wanders and abs(lap.shift) < SWAY * body.hip_height:
        lap = Lap()  # a stand that has shifted its weight: its feet stay put
    laps, rows = laps_and_rows(len(motion), margin)
    # The warp leaves the body leaning and heading a little differently at the two ends.
    own = to_local(parents, motion)
    following = to_local(parents, laps_on(body, motion[:2], lap, np.ones(2, int)))
    # A limb in mid-stride changes its speed on any frame, but in a stand that would show.
    stands = bool(motion.stances.any(axis=2).all())
    rotations = ease_into(own, following, fps, in_step=stands).rotations
    closed = to_world(parents, Poses(rotations, ease_into(own, following, fps).offsets))
    # A landing on the last frame looked like a stance too brief to see, and was drawn out.
    stances = motion.stances.copy()
    stances[-1] &= stances[-2:].any(axis=2).all(axis=0)[:, None] | (context.lap is None)
    return replace(
        motion.posed(laps_on(body, closed[rows], lap, laps)),
        stances=_joined_up(stances, fps)[rows[:-1]],
        lap=slice(margin, margin + len(motion)),
        treadmill=lap.shift / (len(motion) - 1) if context.request.wanders else 0j,
    )


def _joined_up(stances: Flags, fps: float) -> Flags:
    """With each stance that breaks off only for a moment at the seam made one, of one footfall."""
    whole = stances.copy()
    for foot, down in enumerate(stances.any(axis=2).T):
        opening, closing = int(down.argmax()), int(down[::-1].argmax())
        if opening + closing < SHORTEST_SWING * fps:
            whole[:opening, foot] = stances[opening, foot]
            whole[len(down) - closing :, foot] = stances[-1 - closing, foot]
    return whole


def keep_lap(motion: Motion, context: TakeContext) -> Motion:
    if (lap := motion.lap) is None:
        return motion
    parents, frames = free_parents(motion.rig), np.arange(lap.stop - lap.start)
    kept = motion.posed(moved(motion.rig.body, motion[lap], at_height(-motion.treadmill * frames)))
    # A foot that never lifts has no swing in which to give back what it drifted over the lap.
    ending = to_local(parents, last_pose(kept, context))
    closed = to_world(parents, ease_into(to_local(parents, kept), ending, kept.fps, in_step=False))
    return replace(motion.posed(closed), stances=motion.stances[lap][:-1], lap=None)


def last_pose(motion: Motion, context: TakeContext) -> WorldPoses:
    """The one that a loop must end in."""
    return laps_on(motion.rig.body, motion[:1], context.lap or Lap(), np.ones(1, int))


def laps_on(body: Body, poses: WorldPoses, lap: Lap, laps: Ints) -> WorldPoses:
    """Each pose as it is so many laps later."""
    hips = from_above(poses.heads[:, body.hips])
    turns = quat.about_axis(2, laps * np.angle(lap.turn))
    return moved(body, poses, at_height(lap.after(laps, hips) - hips), turns)
