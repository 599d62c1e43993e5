"""Steps get shorter on steep ground, so that stairs are taken one at a time."""

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.signals import direction, running_sum, slope
from ..environment.steepness import GENTLE, Grades
from .room import resampled

# At these grades, these shares of the captured stride: on stairs, about one tread.
GRADES, STRIDES = (GENTLE, 0.5, 0.6, 0.8), (1.0, 0.48, 0.42, 0.34)
RUNNING, FLYING = 2.0, 2.4  # hip heights a second
SPACING = 0.05  # metres


def stride_at(grades: Floats, pace: Floats | float = 0.0) -> Floats:
    """`pace` is in hip heights a second. A run keeps enough of it to carry its flight."""
    least = np.where(np.greater(pace, RUNNING), np.minimum(1, FLYING / np.maximum(pace, 1)), 0)
    return np.maximum(np.interp(np.abs(grades), GRADES, STRIDES), least)


def climbing(
    grades: Grades | None, line: Ground, progress: float = 0.0, pace: float = 0.0
) -> tuple[Floats, Floats]:
    """A table from the metres left along a line to the extra metres that short steps amount to."""
    if grades is None or not np.diff(line).any():
        return np.zeros(1), np.zeros(1)
    line = resampled(line, SPACING)
    steps = np.abs(np.diff(line))
    strides = stride_at(grades(line, direction(slope(line)), progress + running_sum(steps)), pace)
    return running_sum(steps[::-1]), running_sum((steps * (1 / strides[1:] - 1))[::-1])
