"""The same motion with left and right exchanged."""

import numpy as np

from ..base import quat
from ..base.arrays import Quats
from ..base.skeleton import WorldPoses
from .library_model import Body


def mirror(body: Body, world: WorldPoses) -> Quats:
    """(frames, joints, 4) the world rotations of the poses, mirrored in X."""
    fix = body.mirror_fix.astype(world.rotations.dtype)
    return quat.multiply(reflect(world.rotations[:, body.twins]), fix)


def reflect(rotations: Quats) -> Quats:
    """Each rotation as a mirror across X shows it."""
    return rotations * np.array([1, 1, -1, -1], rotations.dtype)
