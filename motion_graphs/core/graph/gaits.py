"""Each frame's gait, measured from how one clip moves. Lengths are in hip heights."""

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import peak, slope, smooth
from .graph_model import GAIT_BITS, OF_ANIMALS, RATE, Gait

STEP = 0.25 * RATE  # frames: a blur this wide hides the rhythm of the steps
WALK_FROM = 0.28  # a second
RUN_FROM = 2.25  # a second: a Froude number of a half, past which nobody walks
JOG_FROM = 1.3  # a second: from here a bouncing gait is a run too
TURN_FROM = np.radians(30)  # a second
SIDESTEP_FROM, BACKWARD_FROM = np.radians([55, 125])  # between the facing and the travel
LEAP_FROM = 0.95  # a second, upward, at no pace; a run bounces harder the faster it goes
LEAP_PER_PACE = 0.08
LEAP_MARGIN = 0.45 * RATE  # frames: the crouch before a jump, and the landing, belong to it
CROUCH_BELOW = 0.8  # of the standing height, for the hips and for the top of the body
RUN_CROUCH_BELOW = 0.68  # a runner sinks and leans into a turn
WALK_CONTACT = 0.8  # of the frames: a runner's feet are planted for fewer
STILL_BELOW = 0.12  # a second, for the hips


def measure_gaits(
    velocity: Ground, facing: Ground, feet: Ground, hips: Floats, top: Floats
) -> Ints:
    """hips and top are heights, as shares of what they are standing."""
    pace = np.abs(velocity)
    moving = pace > WALK_FROM
    running = (pace > RUN_FROM) | ((pace > JOG_FROM) & _bounces(feet, hips))
    running = smooth(running.astype(float), STEP / 2) > 0.5
    gaits = np.select([running, moving], [Gait.RUN, Gait.WALK], Gait.STAND)

    heading = smooth(np.unwrap(np.angle(facing)), STEP)
    astray = np.abs(np.angle(velocity * np.exp(-1j * heading)))
    height = smooth(np.minimum(hips, top), STEP / 2)
    rise = np.abs(slope(hips)) * RATE
    for gait, holds in (
        (Gait.TURN, np.abs(slope(heading)) * RATE > TURN_FROM),
        (Gait.BACKWARD, moving & (astray >= BACKWARD_FROM)),
        (Gait.SIDESTEP, moving & (astray > SIDESTEP_FROM) & (astray < BACKWARD_FROM)),
        (Gait.JUMP, peak((rise > LEAP_FROM + LEAP_PER_PACE * pace) & (hips > 0.95), LEAP_MARGIN)),
        (Gait.CROUCH, peak(height < np.where(running, RUN_CROUCH_BELOW, CROUCH_BELOW), STEP)),
    ):
        gaits[holds] |= gait
    return gaits.astype(GAIT_BITS)


def cycle_gait(gaits: Ints, contacts: Flags) -> int:
    """The one gait of a keyed cycle. Its bounce is no jump, and the swing of its hips no turn.

    A cartoon's pace says little, so it walks if it never leaves the ground.
    """
    gait = int(np.bincount(gaits & ~GAIT_BITS(Gait.JUMP | Gait.TURN)).argmax())
    if (
        gait & Gait.RUN
        and not gait & OF_ANIMALS
        and contacts.any(axis=(1, 2)).mean() > WALK_CONTACT
    ):
        return gait ^ (Gait.RUN | Gait.WALK)
    return gait


def _bounces(feet: Ground, hips: Floats) -> Flags:
    """A walker is highest as the feet pass each other, and a runner lowest."""
    apart = np.abs((feet[:, 0] - feet[:, 1]).real)
    return smooth((apart - smooth(apart, STEP)) * (hips - smooth(hips, STEP)), STEP) > 0


def find_still(place: Ground, gaits: Ints, contacts: Flags) -> Flags:
    resting = smooth(np.abs(slope(place)), 1.5) * RATE < STILL_BELOW
    return resting & (gaits & Gait.STAND > 0) & contacts.any(axis=2).all(axis=1)


def stride_phase(feet: Ground) -> Ground:
    """Where in its stride each frame is, as a complex number that goes round once a stride."""
    lead = (feet[:, 0] - feet[:, 1]).real
    return lead - 1j * slope(lead) * RATE / (2 * np.pi)  # a stride takes about a second
