"""The place on the ground that a character carries along: what an engine calls root motion."""

import numpy as np

from ..base.arrays import Floats
from ..base.signals import peak, smooth
from ..base.skeleton import WorldPoses, at_height, from_above
from ..library.library_model import Body
from ..library.sampling import facing, foot_points

SWAY_SECONDS = 0.3  # a blur this wide leaves the sway of each step to the hips
STRIDE_SECONDS = 0.5  # within this of any moment, a foot is on the ground
LEVEL = 0.08  # hip heights: ground that varies by less is a floor


def ground_track(body: Body, motion: WorldPoses, fps: float) -> tuple[Floats, Floats]:
    """Places (frames, 3), and headings (frames,) in radians from -Y.

    Both ends are the hips' own, so that takes which meet there, or a loop, have roots that meet.
    """
    blur = SWAY_SECONDS * fps
    places = smooth(from_above(motion.heads[:, body.hips]), blur, keep_slope=True)
    headings = smooth(np.unwrap(np.angle(1j * facing(body, motion.heads))), blur, keep_slope=True)
    lowest = foot_points(body, motion)[..., 2].min(axis=(1, 2))
    ground = -peak(-lowest, STRIDE_SECONDS * fps)
    ground = smooth(peak(ground, STRIDE_SECONDS * fps), blur)
    level = np.abs(ground).max() < LEVEL * body.hip_height
    return at_height(places, 0.0 if level else ground), headings
