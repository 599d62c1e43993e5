"""Meet the rig's own animation at either end of a take, in pose and in velocity."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.signals import slope
from ..base.skeleton import Poses, WorldPoses, at_height, from_above, joined, to_local, to_world
from ..graph.contacts import find_contacts, find_slow, foot_speeds
from ..library.library_model import Body
from ..library.sampling import contact_points, facing, free_parents, moved
from .context import TakeContext
from .motion import Motion
from .stances import find_stances

FADE_SECONDS = 0.5


def hand_off(motion: Motion, context: TakeContext) -> Motion:
    """Begins on the last frame of `before`, and goes on into all of `after`."""
    before, after = (end.levelled if end else None for end in (context.before, context.after))
    if before is None and after is None:
        return motion
    if after is not None and not context.ends_in_place:
        after = _brought_to(motion.rig.body, after, motion.heads[-1], context.request.direct)
    poses, stances = meet(motion, before, after), motion.stances
    if before is not None:
        poses = joined(before[-1:], poses[1:])
    if after is not None:
        poses = joined(poses[:-1], after)
        stances = np.concatenate([stances, _stances_of(motion, after)])
    held = int(before is not None), 0 if after is None else len(after)
    return replace(motion.posed(poses), stances=stances, held=held)


def meet(motion: Motion, before: WorldPoses | None, after: WorldPoses | None) -> WorldPoses:
    parents = free_parents(motion.rig)
    poses = to_local(parents, motion)
    if after is not None:
        poses = ease_into(poses, to_local(parents, after[:2]), motion.fps)
    if before is not None:
        poses = ease_from(poses, to_local(parents, before[-2:]), motion.fps)
    return to_world(parents, poses)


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


def _brought_to(body: Body, action: WorldPoses, heads: Floats, straight: bool) -> WorldPoses:
    """An action, moved as a whole so that it begins where a pose stands.

    It faces that pose's way, unless it goes `straight` on as it did.
    """
    turn = 1 + 0j if straight else facing(body, heads) / facing(body, action.heads[0])
    own = from_above(action.heads[:, body.hips])
    hips = from_above(heads[body.hips]) + turn * (own - own[0])
    yaw = quat.about_axis(2, np.full(len(own), np.angle(turn)))
    return moved(body, action, at_height(hips - own), yaw)


def _stances_of(motion: Motion, action: WorldPoses) -> Flags:
    """An action's contacts are measured as a clip's are."""
    body, fps = motion.rig.body, motion.fps
    feet, size = contact_points(body, action), body.hip_height
    pace = np.abs(slope(from_above(action.heads[:, body.hips]))) * fps
    slow = find_slow(foot_speeds(feet, fps), pace, size)
    contacts = find_contacts(feet[..., 2] - motion.floor, slow, size)
    return find_stances(1.0 * contacts, np.zeros(len(action), bool), feet, fps)
