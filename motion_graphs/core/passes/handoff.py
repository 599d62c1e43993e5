"""Meet the rig's own animation at either end of a take, in pose and in velocity."""

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.skeleton import Poses, WorldPoses, from_above, to_local, to_world
from ..library.library_model import Library
from ..library.sampling import facing, free_parents, move

FADE_SECONDS = 0.5


def ease_from(poses: Poses, before: Poses, fps: float, in_step: bool = True) -> Poses:
    """Begin on the last of `before`, if in_step moving as it does, and let the gap die away."""
    count = min(round(FADE_SECONDS * fps), len(poses) - 1)
    if count < 1:
        return poses
    along = np.linspace(0, 1, count + 1)[:, None, None]

    def fading(gap: Floats, drift: Floats) -> Floats:
        return (1 - along) ** 2 * (gap * (1 + 2 * along) + in_step * drift * count * along)

    def turn(to: Floats, start: Floats) -> Floats:
        return quat.to_rotation_vector(quat.multiply(to, quat.inverse(start)))

    last, earlier = before[np.array([-1])], before[np.array([max(len(before) - 2, 0)])]
    rotations, offsets = poses.rotations.copy(), poses.offsets.copy()
    spin = turn(last.rotations, earlier.rotations) - turn(rotations[1], rotations[0])
    extra = quat.from_rotation_vector(fading(turn(last.rotations, rotations[0]), spin))
    rotations[: count + 1] = quat.multiply(extra, rotations[: count + 1])
    drift = last.offsets - earlier.offsets - (offsets[1] - offsets[0])
    offsets[: count + 1] += fading(last.offsets - offsets[0], drift)
    return Poses(rotations, offsets)


def ease_into(poses: Poses, after: Poses, fps: float, in_step: bool = True) -> Poses:
    """End on the first of `after`."""
    return ease_from(poses[::-1], after[::-1], fps, in_step)[::-1]


def brought_to(library: Library, action: WorldPoses, heads: Floats) -> WorldPoses:
    """An action, moved as a whole so that it begins where a pose stands, and facing its way."""
    body, parents = library.body, free_parents(library)
    turn = facing(body, heads) / facing(body, action.heads[0])
    own = from_above(action.heads[:, body.hips])
    hips = from_above(heads[body.hips]) + turn * (own - own[0])
    return to_world(
        parents, move(library, to_local(parents, action), np.full(len(own), turn), hips)
    )
