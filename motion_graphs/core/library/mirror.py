"""The same motion with left and right exchanged."""

import numpy as np

from .. import quat
from ..arrays import Quats
from ..skeleton import WorldPoses
from .model import Body


def mirror(body: Body, world: WorldPoses) -> Quats:
    """(frames, joints, 4) the world rotations of the poses, mirrored in X."""
    fix = body.mirror_fix.astype(world.rotations.dtype)
    return quat.multiply(reflect(world.rotations[:, body.twins]), fix)


def reflect(rotations: Quats) -> Quats:
    """Each rotation as a mirror across X shows it."""
    return rotations * np.array([1, 1, -1, -1], rotations.dtype)
