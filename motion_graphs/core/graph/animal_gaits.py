"""What four legs add to a frame's gait: the order of the footfalls, and sitting or lying."""

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.signals import direction, peak, slope, smooth
from .gaits import LEAP_MARGIN, STEP
from .graph_model import GAIT_BITS, RATE, Gait

STRIDE_BLUR = 0.3 * RATE  # frames
# Froude numbers: the pace squared, over gravity times the hip height.
TROTS_FROM, NEVER_WALKS = 0.22, 0.75
GRAVITY = 9.81
# Shares of a stride. A walk has four even beats, or nearly; a trot or a pace has two.
TOGETHER = 0.09  # between a hind foot and a fore foot that land as a pair
UNEVEN = 0.13  # from half a stride, between the two feet of a girdle in a gallop
LEAPING = 1.25  # of the standing height, for the middle of the back
LOW, LYING = 0.62, 0.68  # of the standing height: the hips in a sit, and the shoulders too


def footfall_gaits(gaits: Ints, pace: Floats, feet: Ground, size: float) -> Ints:
    """For one clip, with `gaits` as they would be for two legs. The pace is in m/s."""
    reach = feet.real - smooth(feet.real, STRIDE_BLUR)
    speed = slope(reach)
    cadence = np.sqrt(
        smooth((speed**2).sum(axis=1), STRIDE_BLUR)
        / (smooth((reach**2).sum(axis=1), STRIDE_BLUR) + 1e-9)
    )
    phases = direction(reach - 1j * speed / (cadence[:, None] + 1e-9))

    def lag(legs: list[int], others: list[int]) -> Floats:
        """From 0 to a half, in strides."""
        return np.abs(np.angle(smooth(phases[:, legs] * phases[:, others].conj(), STRIDE_BLUR))) / (
            2 * np.pi
        )

    uneven = 0.5 - lag([0, 2], [1, 3]).mean(axis=1) > UNEVEN
    paired = np.abs(lag([0, 1], [2, 3]).mean(axis=1) - 0.25) > 0.25 - TOGETHER
    paired &= gaits & Gait.BACKWARD == 0  # any animal backs up in pairs
    froude = pace**2 / (GRAVITY * size)
    running = (froude > NEVER_WALKS) | ((froude > TROTS_FROM) & paired)
    running = (smooth(1.0 * running, STEP) > 0.5) & (gaits & Gait.STAND == 0)
    galloping = running & (smooth(1.0 * uneven, STEP / 2) > 0.5)
    own = np.select(
        [galloping, running, gaits & Gait.STAND > 0],
        [Gait.RUN | Gait.GALLOP, Gait.RUN | Gait.TROT, Gait.STAND],
        Gait.WALK,
    )
    return gaits & ~GAIT_BITS(Gait.WALK | Gait.RUN) | own.astype(GAIT_BITS)


def height_gaits(gaits: Ints, hips: Floats, shoulders: Floats) -> Ints:
    """For one clip. The heights are shares of those in a stand. A gallop's bound is no jump."""
    leaps = peak((hips + shoulders) / 2 > LEAPING, LEAP_MARGIN)
    gaits = gaits & ~GAIT_BITS(Gait.JUMP) | leaps * GAIT_BITS(Gait.JUMP)
    low = (hips < LOW) & (gaits & Gait.STAND > 0)
    own = np.select([low & (shoulders < LYING), low], [Gait.LIE, Gait.SIT], 0)
    return gaits | own.astype(GAIT_BITS)
