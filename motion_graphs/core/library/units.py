"""Which way is up in a capture, how long its unit is, and what its frame rate means."""

import numpy as np

from ..base import quat
from ..base.arrays import Quats
from ..base.errors import LibraryError
from ..base.skeleton import subtree
from .four_legs import postures
from .limbs import Limbs
from .survey import Survey

UP_AXES = {
    "Y": (0, 1, 0),
    "Z": (0, 0, 1),
    "X": (1, 0, 0),
    "-Y": (0, -1, 0),
    "-Z": (0, 0, -1),
    "-X": (-1, 0, 0),
}
REAL_UNITS = (1.0, 0.1, 0.01, 0.001, 0.0254)  # metres: m, dm, cm, mm, inch
HUMAN_LEGS = (0.6, 1.2)  # metres from hip to ankle, from a child of eight to a very tall man
USUAL_LEG = 0.85  # metres, for someone 1.75 m tall
ON_THE_FLOOR = (-0.05, 0.15)  # leg lengths: where the lowest joint is, over a floor at 0
ANKLE_HEIGHT = 0.1  # leg lengths: the lowest joint of someone standing may be this far up
LYING = 0.06  # leg lengths from the floor up to the hips, at the least
PLAINLY_STANDING = 0.95  # the cosine between an axis and the legs' mean direction
# Frames a second; 24, 30 and 60 also come a thousandth slower, from television.
USUAL_RATES = (24000 / 1001, 30000 / 1001, 60000 / 1001, 120000 / 1001)
EXACT_RATE = 3e-4  # relative: well under the thousandth between 29.97 and 30
ROUNDED_RATES = (15, 24, 30, 48, 60, 72, 90, 120, 240)  # their frame times never end


def find_up(survey: Survey, limbs: Limbs) -> str:
    """The up axis, from the motion alone: a file's rest pose may have another."""
    heads, (left, right) = survey.world.heads, limbs.legs[:2]
    if limbs.four_legged and (frames := postures(heads, limbs.legs)[0]).any():
        rising = np.sum(
            [heads[frames, leg.top] - heads[frames, leg.end] for leg in limbs.legs], (0, 1)
        )
        return max(UP_AXES, key=lambda axis: rising @ UP_AXES[axis])
    legs = heads[:, [left.top, right.top]] - heads[:, [left.end, right.end]]
    rising = quat.normalize(legs.mean(axis=1)).mean(axis=0)
    standing = max(UP_AXES, key=lambda axis: rising @ UP_AXES[axis])

    # Someone who lies or crawls shows no up, but rests on a floor, which is mostly at 0.
    body = heads[:, subtree(survey.skeleton.parents, limbs.hips)] / limbs.leg_length
    gaps = {}
    for axis in "Y", "Z":
        heights = body @ UP_AXES[axis]
        low, high = np.percentile(heights.min(axis=1), [10, 75])
        if ON_THE_FLOOR[0] < low and high < ON_THE_FLOOR[1] and np.median(heights[:, 0]) > LYING:
            gaps[axis] = max(-low, high)
    if standing in gaps and rising @ UP_AXES[standing] > PLAINLY_STANDING:
        gaps[standing] -= ANKLE_HEIGHT
    return min(gaps, key=gaps.__getitem__, default=standing)


def turn_upright(up: str) -> Quats:
    if up not in UP_AXES:
        raise LibraryError(
            f'The up axis is AUTO or one of {", ".join(sorted(UP_AXES))}, not "{up}"'
        )
    return quat.between(np.array(UP_AXES[up], float), np.array([0.0, 0.0, 1.0]))


def real_unit(leg_length: float, claimed: float) -> float:
    """The metres in the unit that gives a human's legs, or 0 if none does."""
    shortest, longest = HUMAN_LEGS
    return next((u for u in (claimed, *REAL_UNITS) if shortest <= leg_length * u <= longest), 0.0)


def true_rate(fps: float) -> float:
    """The rate that a rounded frame time stands for: 0.033333 and 0.0333 both mean 30."""
    for rate in (round(fps), *USUAL_RATES):
        if abs(rate - fps) < EXACT_RATE * fps:
            return float(rate)
    for rate in ROUNDED_RATES:
        # Three digits, rounded or cut. With fewer, 0.008 could as well be 125 as 120.
        for digits in range(3 if rate < 40 else 4, 7):
            written = round(1 / rate, digits), int(10**digits / rate) / 10**digits
            if any(abs(seconds * fps - 1) < 1e-9 for seconds in written):
                return float(rate)
    return fps
