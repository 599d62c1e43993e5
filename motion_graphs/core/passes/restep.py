"""Gives an animal's paw a step where a blend would drag it, as between a walk and a stand."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Flags, Ground
from ..base.signals import running_sum, spans
from ..base.skeleton import from_above
from ..footwork.paw_steps import SWING, stride_seconds
from ..library.leg_ik import raise_foot
from ..library.sampling import clearances
from .context import TakeContext
from .motion import Motion

MOST_DRAG = 0.3  # hip heights in one stance, that a leg can make up
QUICKEST = 0.55  # of a slow step's time
LIFT, LIFT_PER_LENGTH = 0.06, 0.2  # hip heights, and of its length, that a step rises at least


def restep(motion: Motion, context: TakeContext) -> Motion:
    body, size = motion.rig.body, motion.rig.body.hip_height
    if not (body.four_legged and context.request.polish):
        return motion
    swing = max(round(SWING * stride_seconds(size) * motion.fps), 2)
    count = len(motion) - max(motion.held[1], 1)
    places, clear = from_above(motion.feet[:, :, 1]), clearances(body, motion, motion.floor)
    world, stances = motion[np.arange(len(motion))], motion.stances.copy()
    for side, limb in enumerate(body.legs):
        was = stances[:count, side].any(axis=1)
        down = _with_swings(was, np.diff(places[: count + 1, side]) / size, swing)
        stances[:count, side] &= down[:, None]
        lifts = np.zeros(len(motion))
        for first, stop in zip(*spans(~down), strict=True):
            if was[first:stop].any():
                length = abs(places[stop, side] - places[first, side])
                lack = min(LIFT * size, LIFT_PER_LENGTH * length) - clear[first:stop, side].max()
                lifts[first:stop] = (
                    max(lack, 0) * np.sin(np.linspace(0, np.pi, stop - first, False)) ** 2
                )
        if lifts.any():
            raise_foot(motion.rig, world, limb, lifts)
    return replace(motion.posed(world), stances=stances)


def _with_swings(down: Flags, moves: Ground, swing: int) -> Flags:
    """With time for a swing wherever one is too brief, or a stance goes too far."""
    down = down.copy()

    def lift_around(middle: int) -> None:
        first = max(min(middle - swing // 2, len(down) - 1 - swing), 1)
        down[first : min(first + swing, len(down) - 1)] = False

    for first, stop in zip(*spans(~down), strict=True):
        if first > 0 and stop < len(down) and stop - first < QUICKEST * swing:
            lift_around((first + stop) // 2)
    for first, stop in zip(*spans(down), strict=True):
        dragged = np.abs(running_sum(moves[first:stop]))
        if dragged.max() > MOST_DRAG and stop - first > 2 * swing:
            lift_around(first + int(np.argmax(dragged > dragged.max() / 2)))
    return down
