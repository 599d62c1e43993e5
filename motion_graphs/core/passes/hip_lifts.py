"""How high the hips ride over uneven ground: smoothly, and within the legs' reach."""

import numpy as np

from ..base.arrays import Floats
from ..base.signals import peak, smooth
from .ground_fit import Fit, too_high
from .motion import Motion

RIDE_SECONDS = 0.2  # the hips follow the feet's heights through a blur this wide
DIP_SECONDS = 0.1  # the hips begin to give way this long before a leg needs it
# A straight knee snaps, so it keeps this much more slack for each length that the feet differ in
# height, up to a limit in hip heights.
SLACK, MOST_SLACK = 0.12, 0.03
STAND_SECONDS = 0.5  # on steep ground, a leg comes nearly straight at least once in twice this
RISE_SECONDS = 0.35  # the blur on how far the hips rise for that
GIVE = 0.015  # hip heights: on stairs, the knees give this much as a foot leaves its tread
BOB_SECONDS, PRESSES = 0.05, 8  # the blur on the hips' height on stairs, and how many times over


def hip_lifts(motion: Motion, fit: Fit, uneven: Floats, size: float) -> Floats:
    """The fit's own, brought within the legs' reach. On stairs, as high as that allows.

    `uneven` is by how much the ground under the two feet differs in height, about each frame.
    """
    library, fps, lifts = motion.rig, motion.fps, fit.lifts
    slack = smooth(np.minimum(SLACK * uneven, MOST_SLACK * size), RIDE_SECONDS * fps)
    excess = too_high(library, motion, fit)[:, 0] + slack * (1 - fit.stairs)
    spare = np.maximum(-peak(excess, STAND_SECONDS * fps), 0)
    rise = smooth(np.minimum(spare, uneven), RISE_SECONDS * fps)
    lifts, excess = lifts + rise, excess + rise
    if fit.stairs.any():
        heights = motion.heads[:, library.body.hips, 2] + lifts
        # A runner's hips are in flight, and keep their own arc.
        flying = ~motion.stances.any(axis=(1, 2))
        walks = 1 - smooth(
            1.0 * peak(np.r_[flying, False], STAND_SECONDS * fps), RIDE_SECONDS * fps
        )
        ceiling = heights - excess - GIVE * size * _lift_offs(motion)
        rise = fit.stairs * walks * (_under(ceiling, fps) - heights)
        lifts, excess = lifts + rise, excess + rise
    for _ in range(2):  # a blur falls a little short of a sharp peak
        dip = smooth(peak(np.maximum(excess, 0), DIP_SECONDS * fps), DIP_SECONDS * fps * 0.8)
        lifts, excess = lifts - dip, excess - dip
    return lifts


def _lift_offs(motion: Motion) -> Floats:
    """(frames,) 1 as a foot leaves the ground, and 0 away from that."""
    down = np.pad(motion.stances.any(axis=2), ((1, 1), (0, 0)), "edge")
    leaves = (down[:-1] & ~down[1:]).any(axis=1)
    return smooth(1.0 * peak(leaves, BOB_SECONDS * motion.fps), BOB_SECONDS * motion.fps / 2)


def _under(ceiling: Floats, fps: float) -> Floats:
    """A smooth curve that keeps just under the ceiling, and comes up to each of its low points."""
    curve = smooth(ceiling, RIDE_SECONDS * fps, keep_slope=True)
    for _ in range(PRESSES):
        curve = smooth(np.minimum(curve, ceiling), BOB_SECONDS * fps, keep_slope=True)
    return curve
