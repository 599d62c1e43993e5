"""How an animal steps round to a near place and facing: its course, and when each paw moves."""

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.signals import ease
from ..base.skeleton import from_above, rest_heads
from ..library.library_model import Library

GRAVITY = 9.81
STRIDE = 2.7  # times the root of the hip height over gravity: the seconds of a slow stride
LONGEST_STEP = 0.8  # hip heights
SWING = 0.38  # the share of a stride for which a paw is in the air
FACES_ITS_WAY = 0.75  # how nearly, halfway to a mark that is a hip height off or more
BACKS_UP = np.radians(125)  # from ahead, beyond which it steps backward to a mark


def detour(gap: complex, turn: float, size: float, done: Floats) -> Floats:
    """Radians added to an even turn, as it would rather face its way than go sideways.

    `gap` is from where it stands, facing +X, and `done` goes from 0 to 1.
    """
    aside = float(np.angle(gap * np.exp(-0.5j * turn)))
    aside -= np.pi * np.sign(aside) * (abs(aside) > BACKS_UP)
    return FACES_ITS_WAY * min(abs(gap) / size, 1) * aside * 4 * done * (1 - done)


def stride_seconds(size: float) -> float:
    return STRIDE * float(np.sqrt(size / GRAVITY))


def stepping_seconds(library: Library, gap: complex, turn: float) -> float:
    body, heads, done = library.body, rest_heads(library.skeleton), ease(np.linspace(0, 1, 17))
    paws = 1j * from_above(heads[[leg.ankle for leg in body.legs]] - heads[body.hips])
    yaws = turn * done + detour(gap, turn, body.hip_height, done)
    ways = gap * done[:, None] + paws * np.exp(1j * yaws)[:, None]
    return strides_for(ways, body.hip_height) * stride_seconds(body.hip_height)


def strides_for(ways: Ground, size: float) -> int:
    """(frames, legs) are where the paws would be if they slid along with the body."""
    fastest = np.abs(np.diff(ways, axis=0)).max() * (len(ways) - 1)
    return int(fastest / (LONGEST_STEP * size)) + 1


def swings(strides: int, leader: int) -> Floats:
    """(legs, strides, 2) when each paw lifts and lands, as shares of the whole time.

    They go in the order of a walk: a fore paw, the far hind, the other fore, and the near hind.
    """
    order = np.argsort([2 + leader, 1 - leader, 3 - leader, leader])
    lifts = order[:, None] / 4 + np.arange(strides)
    return (lifts[..., None] + [0, SWING]) / (lifts.max() + SWING)
