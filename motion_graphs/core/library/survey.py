"""A fixed-size sample of a skeleton's poses, from which its anatomy is found; and tree helpers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints, Quats
from ..base.skeleton import Poses, Skeleton, WorldPoses, to_world
from .capture import Capture

SURVEY_FRAMES = 1200  # more changes no finding by a visible amount
SURVEY_CLIPS = 100  # so that each has a dozen frames, to tell a planted foot from a lifted one
RIGID = 0.3  # of a bone's length, that its end may wander: sensor suits stretch shins by a fifth
OUTLIER_ANGLE = 0.3  # radians from the mean, at which a pose counts half as much


@dataclass(frozen=True, eq=False)
class Survey:
    skeleton: Skeleton  # with the offsets that the motion really has
    world: WorldPoses
    clips: Ints  # (frames,) which capture each pose is from
    rigid: Flags  # (joints,) keeps its place in its parent's frame

    def turned(self, turn: Quats, scale: float) -> "Survey":
        """The world turned and scaled. Each joint's own axes stay as they are."""
        bones = self.skeleton
        world = WorldPoses(
            quat.multiply(turn, self.world.rotations), quat.rotate(turn, self.world.heads) * scale
        )
        skeleton = replace(bones, offsets=bones.offsets * scale, tips=bones.tips * scale)
        return replace(self, skeleton=skeleton, world=world)

    def seen_from(self, joint: int, vectors: Floats) -> Floats:
        """World vectors, one a frame, in the joint's own frame."""
        return quat.rotate(quat.inverse(self.world.rotations[:, joint]), vectors)


def survey(captures: Sequence[Capture]) -> Survey:
    chosen = [captures[index].poses for index in spread(len(captures), SURVEY_CLIPS)]
    parts = [poses[spread(len(poses), SURVEY_FRAMES // len(chosen))] for poses in chosen]
    poses = Poses(
        np.concatenate([part.rotations for part in parts], dtype=float),
        np.concatenate([part.offsets for part in parts], dtype=float),
    )
    offsets = np.median(poses.offsets, axis=0)
    wander = np.percentile(quat.length(poses.offsets - offsets), 90, axis=0)
    skeleton = replace(captures[0].skeleton, offsets=offsets)
    lengths = quat.length(offsets)
    rigid = (skeleton.parents >= 0) & (wander <= RIGID * np.maximum(lengths, np.median(lengths)))
    clips = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return Survey(skeleton, to_world(skeleton.parents, poses), clips, rigid)


def spread(count: int, most: int) -> Ints:
    """Up to that many indices, evenly spaced, and clear of a T-pose on the first frame."""
    taken = min(count, most)
    return ((np.arange(taken) + 0.5) * count / taken).astype(int)


def usual_rotation(rotations: Quats) -> Quats:
    """The mean over the first axis of (frames, joints, 4), with odd poses counting less."""
    weights = np.ones(rotations.shape[:2])
    for _ in range(3):
        weighted = (rotations * weights[..., None]).transpose(1, 2, 0)
        mean = np.linalg.eigh(weighted @ rotations.transpose(1, 0, 2))[1][..., -1]
        angles = 2 * np.arccos(np.minimum(np.abs(quat.dot(rotations, mean)), 1))
        weights = 1 / (1 + (angles / OUTLIER_ANGLE) ** 2)
    return mean


def lineage(parents: Ints, joint: int) -> list[int]:
    """The joint's ancestors from the root down, and then the joint itself."""
    chain = []
    while joint >= 0:
        chain.append(joint)
        joint = int(parents[joint])
    return chain[::-1]


def fork(parents: Ints, one: int, other: int) -> int:
    """The last joint that both hang from."""
    above = lineage(parents, other)
    return [joint for joint in lineage(parents, one) if joint in above][-1]


def socket_of(parents: Ints, top: int, twin: int) -> int:
    """The joint that carries one limb and not its twin, or -1."""
    return -1 if parents[top] == fork(parents, top, twin) else int(parents[top])


def children_of(parents: Ints) -> list[list[int]]:
    """Each joint's children. One more list at the end, at index -1, holds the roots."""
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for joint, parent in enumerate(parents):
        children[parent].append(joint)
    return children


def reaches(skeleton: Skeleton) -> Floats:
    """(joints,) the longest way along the bones from each joint's parent, through it, to a tip."""
    lengths, below = quat.length(skeleton.offsets), np.zeros(len(skeleton.parents) + 1)
    leaves = np.setdiff1d(np.arange(len(lengths)), skeleton.parents)
    below[leaves] = quat.length(skeleton.tips[leaves])
    for joint in reversed(range(len(lengths))):
        parent = skeleton.parents[joint]
        below[parent] = max(below[parent], below[joint] + lengths[joint])
    return below[:-1] + lengths


def frame_of(left: Floats, up: Floats) -> Quats:
    """The rotation that takes Z to up, and X as near to left as it can."""
    up = quat.normalize(up)
    back = quat.normalize(quat.cross(up, left))
    return quat.from_matrix(np.stack(np.broadcast_arrays(quat.cross(back, up), back, up), axis=-1))
