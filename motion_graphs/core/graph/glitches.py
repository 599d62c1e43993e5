"""Frames where the capture jumps: a swapped marker, a limb that drops out, an opening T-pose."""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.signals import peak, smooth
from .graph_model import RATE

# A jolt is a glitch when it is this many times what the joint usually peaks at, at such a pace.
TIMES_USUAL = 2.6
USUAL_PERCENTILE = 98
# Hip heights a second squared: no jolt below the first is a glitch, and all above the second are.
HARMLESS, IMPOSSIBLE = 12.0, 160.0
MOMENTUM = RATE // 3  # frames to each side: a start or a stop jolts as its faster part does
PACE_BANDS = (0.3, 1.0, 1.6, 2.3, 3.2)  # hip heights a second


def jolts(points: Floats) -> Floats:
    """(frames, joints) the part of each joint's acceleration that comes and goes in an instant."""
    if len(points) < 3:
        return np.zeros(points.shape[:2])
    acceleration = np.diff(points, 2, axis=0) * RATE**2
    sudden = quat.length(acceleration - smooth(acceleration, 1.5))
    return np.concatenate([sudden[:1], sudden, sudden[-1:]])


def find_clean(jolt: Floats, pace: Floats, twins: Ints) -> Flags:
    """Flags the frames with no glitch, judging each against the library's others of its pace.

    A limb that glitches often would make that look usual, so the other side's limit applies too.
    """
    band = np.digitize(pace, PACE_BANDS)
    bad = np.zeros(len(jolt), bool)
    for rows in (band == which for which in np.unique(band)):
        usual = np.percentile(jolt[rows], USUAL_PERCENTILE, axis=0)
        usual = np.minimum(usual, usual[twins])
        bad[rows] = (jolt[rows] > np.clip(TIMES_USUAL * usual, HARMLESS, IMPOSSIBLE)).any(axis=1)
    return ~peak(bad, 1)
