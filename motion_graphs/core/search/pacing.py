"""How a speed that no clip has is met: by the length of the steps, and by their rate."""

from dataclasses import dataclass

import numpy as np

from ..graph.graph_model import Gait
from .style import Style

STRIDES = 0.6, 1.18  # the bounds of a step's length, as shares of the capture's
# A walker takes half of a change of pace in the stride, and a runner most of it.
WALKERS_SHARE, RUNNERS_SHARE = 0.5, 0.75
RETIMING = 0.15  # the share by which any playback may be quicker or slower
QUICKEST_WALK = 1.22  # times the capture's cadence
JOG = 2.5, 3.1  # m/s, for an adult
ADULT = 0.85, 1.15  # hip heights in metres


@dataclass(frozen=True)
class Pacing:
    speed: float = 0.0  # m/s to keep to; 0 for whatever the clips have
    stride: float = 1.0  # the share of the capture's
    stretch: tuple[float, float] = (1 / (1 + RETIMING), 1 + RETIMING)  # the bounds, in time


def natural_pace(style: Style, speed: float) -> float:
    """m/s of the capture to play. Its very slowest steps are few, and lead into something else."""
    slow, usual, fast = style.paces
    return min(speed, fast) if speed >= slow else (slow + usual) / 2


def pacing_for(style: Style, speed: float) -> Pacing:
    if not speed or not style.paces[0]:
        return Pacing(speed)
    runs = (style.graph.frames.gaits[style.home] & Gait.RUN > 0).mean() > 0.5
    ratio = speed / natural_pace(style, speed)
    stride = float(np.clip(ratio ** (RUNNERS_SHARE if runs else WALKERS_SHARE), *STRIDES))
    if runs:  # a slowed flight floats
        return Pacing(speed, stride)
    return Pacing(speed, stride, (1 / QUICKEST_WALK, (1 + RETIMING) / min(stride, 1)))


def jogging_pace(style: Style) -> float:
    """m/s: the style's usual pace, brought within a jog's. That goes by the root of one's size."""
    scale = np.sqrt(style.hip_height / np.clip(style.hip_height, *ADULT))
    return float(np.clip(style.paces[1], *np.multiply(JOG, scale)))
