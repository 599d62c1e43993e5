"""From a list of steps to footprints, and the course that the body takes over them.

Progress is counted in steps: at k the body is over footprint k, which is the left foot's when
k is even. Standing is a run of steps that go nowhere.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ground
from .key_curves import spline

RUN_UP = 8  # frames of course beyond each end of a clip, for smoothing to see
_MARGIN = 6  # steps repeated beyond each end, so that a clip begins and ends in its stride
_TICKS = 64  # to a step, when adding up time
_STANDING_WIDTH, _MOVING_WIDTH = 0.105, 0.065  # metres from the centre line
_TOE_OUT = np.radians(6)
# Of a step's length, walking and jogging: in mid-stance the hips are ahead of the ankle.
_ANKLE_LAG = (0.115, 0.175)
FULL_STEP = 0.68  # metres: the ordinary walk, for which the sizes of swings and sways are given


@dataclass(frozen=True)
class Step:
    length: float  # metres
    seconds: float
    jog: float = 0.0  # 0 walking, 1 jogging
    turn: float = 0.0  # degrees to the left


@dataclass(frozen=True, eq=False)
class Footprints:
    """Each array has one value to a footprint."""

    centre: Ground  # on the line between the feet
    heading: Floats  # of the body: radians to the left of -Y
    ankle: Ground  # of the flat foot
    yaw: Floats  # of the foot
    length: Floats  # of the step onto it
    jog: Floats
    swing: Floats  # how big a swing leaves it: 0 none, 1 that of the ordinary walk


@dataclass(frozen=True, eq=False)
class Course:
    """The body's way, without its sway. Each array has one value to a frame."""

    seconds: Floats
    progress: Floats
    place: Ground
    heading: Floats
    stride: Floats  # step length, in full steps
    jog: Floats
    stepping: Floats  # 0 standing, 1 when the feet take turns
    # (frames, 7) from about -1 to 1, changing from stride to stride, as nobody's strides are alike.
    habits: Floats


def by_gait(jog: Floats, pair: tuple[Floats | float, Floats | float]) -> Floats:
    """Between the pair's value for walking and its value for jogging."""
    return pair[0] + (pair[1] - pair[0]) * jog


def plan(steps: list[Step], fps: float, seed: int) -> tuple[Footprints, Course]:
    padded = [steps[0]] * _MARGIN + steps + [steps[-1]] * _MARGIN
    prints = _footprints(padded)
    ticks = _MARGIN - 1 + np.arange((len(steps) + 1) * _TICKS + 1) / _TICKS
    pace = spline(np.array([step.seconds for step in padded]), ticks[1:] + (1 - 1 / _TICKS) / 2)
    clock = np.r_[0, np.cumsum(pace) / _TICKS]
    clock -= clock[_TICKS]
    seconds = np.arange(-RUN_UP, round(clock[-1 - _TICKS] * fps) + 1 + RUN_UP) / fps
    progress = np.interp(seconds, clock, ticks)
    habits = np.random.default_rng(seed).uniform(-1.5, 1.5, (7, len(padded)))
    return prints, Course(
        seconds=seconds,
        progress=progress,
        place=spline(prints.centre, progress),
        heading=spline(prints.heading, progress),
        stride=spline(prints.length, progress + 0.5) / FULL_STEP,
        jog=spline(prints.jog, progress),
        stepping=spline(np.minimum(3 * prints.swing, 1), progress - 1),
        habits=np.transpose([spline(keys, progress / 2) for keys in habits]),
    )


def _footprints(steps: list[Step]) -> Footprints:
    length = np.array([step.length for step in steps])
    jog = np.array([step.jog for step in steps])
    turn = np.radians([step.turn for step in steps])
    side = (-1) ** np.arange(len(steps))
    heading = np.cumsum(turn)
    heading -= heading[_MARGIN]
    centre = np.cumsum(length * -1j * np.exp(1j * (heading - turn / 2)))
    centre -= centre[_MARGIN]
    passing = np.minimum(length, np.r_[length[1:], length[-1]])  # 0 where the body comes to rest
    width = np.interp(passing, [0, FULL_STEP], [_STANDING_WIDTH, _MOVING_WIDTH])
    lag = by_gait(jog, _ANKLE_LAG) * passing
    ankle = centre + np.exp(1j * heading) * (side * width + 1j * lag)
    # A foot that turns on the spot swings too: count a radian as a third of a metre.
    travel = np.abs(ankle[2:] - ankle[:-2]) + np.abs(heading[2:] - heading[:-2]) / 3
    swing = np.pad(travel, (0, 2), "edge") / (2 * FULL_STEP)
    return Footprints(centre, heading, ankle, heading + side * _TOE_OUT, length, jog, swing)
