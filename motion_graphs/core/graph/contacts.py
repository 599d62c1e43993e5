"""When the heel and the ball of each foot are planted."""

from itertools import pairwise

import numpy as np

from ..base.arrays import Flags, Floats
from ..base.signals import slope, smooth
from ..base.skeleton import from_above

# In hip heights, and hip heights a second. Captured feet creep, and more so the faster they land.
CREEP = 0.22
CREEP_PER_PACE = 0.13
PAW_CREEP_PER_PACE = 0.3  # its stance is so brief that a frame's speed takes in some of its swing
# A foot that was keyed on the spot goes back at an uneven pace. A leg can make up so much of that.
KEYED_CREEP_PER_PACE, MOST_KEYED_CREEP = 0.7, 2.5
CLEARANCE = np.array([0.045, 0.06])  # of the ankle and the ball over their flat-footed heights
# A paw may land with its toes up. One that was keyed shows its stance by its height alone.
PAW_CLEARANCE, KEYED_PAW_CLEARANCE = 0.14, 0.065
GROUND_BLUR = 0.45  # seconds
MOST_UNEVEN = 0.1  # past this it is a step or a seat, not a floor out of level


def foot_speeds(points: Floats, fps: float) -> Floats:
    """(frames, side, 2) over the ground, of `foot_points`."""
    return np.abs(slope(from_above(points))) * fps


def floor_heights(points: Floats, speeds: Floats, hip_height: float) -> Floats:
    """(side, 2) how high the ankle and the ball are when the foot is flat on the floor."""
    floor = np.empty(speeds.shape[1:])
    for side in range(len(floor)):
        speed, heights = speeds[:, side].max(axis=1), points[:, side, :, 2]
        resting = speed <= max(CREEP * hip_height, float(np.percentile(speed, 10)))
        floor[side] = np.percentile(heights[resting], 40 if len(floor) == 2 else 15, axis=0)
    # A paw is lowest under a load, and has no flat stance by which one could differ from its twin.
    return floor if len(floor) == 2 else (floor + floor[[1, 0, 3, 2]]) / 2


def find_slow(
    speeds: Floats, pace: Floats, hip_height: float, keyed: Flags | bool = False
) -> Flags:
    """`keyed` flags the frames of cycles that were keyed on the spot."""
    uneven = np.minimum(KEYED_CREEP_PER_PACE * pace, MOST_KEYED_CREEP * hip_height)
    per_pace = PAW_CREEP_PER_PACE if speeds.shape[1] == 4 else CREEP_PER_PACE
    creep = CREEP * hip_height + np.maximum(per_pace * pace, keyed * uneven)
    return speeds < creep[:, None, None]


def ground_heights(clearance: Floats, slow: Flags, fps: float, hip_height: float) -> Floats:
    """The floor's height at each frame of one clip: that of its lowest planted point, smoothed."""
    lowest = np.where(slow, clearance, np.inf).min(axis=(1, 2))
    seen = np.abs(lowest) < MOST_UNEVEN * hip_height
    total = smooth(np.where(seen, lowest, 0), GROUND_BLUR * fps)
    return total / (smooth(seen.astype(float), GROUND_BLUR * fps) + 0.01)


def find_contacts(
    clearance: Floats, slow: Flags, hip_height: float, keyed: Flags | bool = False
) -> Flags:
    """(frames, side, 2) which ankles and balls are planted: slow, and near the floor."""
    most = CLEARANCE
    if clearance.shape[1] == 4:
        most = np.where(keyed, KEYED_PAW_CLEARANCE, PAW_CLEARANCE).reshape(-1, 1, 1)
    return slow & (clearance < most * hip_height)


def without_flight(contacts: Flags) -> Flags:
    """For a keyed walk, which may skim the floor between steps: a foot stays until one lands."""
    contacts, down = contacts.copy(), contacts.any(axis=2)
    for last, first in pairwise(np.flatnonzero(down.any(axis=1))):
        if not (down[last] & down[first]).any():
            change = (last + first + 1) // 2
            leaving, landing = contacts[[last, first]]
            contacts[last : change + 1] |= leaving
            contacts[change:first] |= landing
    return contacts
