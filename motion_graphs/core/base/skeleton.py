"""A tree of joints, and its poses.

At rest every joint's rotation is the identity, as in a BVH file: a rotation here is always
the change from rest, whatever way a Blender bone's own axes point.
"""

from dataclasses import dataclass

import numpy as np

from . import quat
from .arrays import Flags, Floats, Ground, Ints, Quats


@dataclass(frozen=True, eq=False)
class Skeleton:
    names: tuple[str, ...]
    parents: Ints  # (joints,) -1 for a root; a parent comes before its children
    offsets: Floats  # (joints, 3) each head from its parent's head, at rest
    tips: Floats  # (joints, 3) each tail from its own head, at rest


@dataclass(frozen=True, eq=False)
class Poses:
    """Each joint in its parent's frame."""

    rotations: Quats  # (frames, joints, 4)
    offsets: Floats  # (frames, joints, 3) in place of the skeleton's, not added to them

    def __len__(self) -> int:
        return len(self.rotations)

    def __getitem__(self, frames: slice | Ints) -> "Poses":
        return Poses(self.rotations[frames], self.offsets[frames])


@dataclass(frozen=True, eq=False)
class WorldPoses:
    """Each joint in the world."""

    rotations: Quats  # (frames, joints, 4)
    heads: Floats  # (frames, joints, 3)

    def __len__(self) -> int:
        return len(self.rotations)

    def __getitem__(self, frames: slice | Ints) -> "WorldPoses":
        return WorldPoses(self.rotations[frames], self.heads[frames])


def joined(*parts: WorldPoses) -> WorldPoses:
    rotations = np.concatenate([part.rotations for part in parts])
    return WorldPoses(rotations, np.concatenate([part.heads for part in parts]))


def depths(parents: Ints) -> Ints:
    """How many ancestors each joint has."""
    depth = np.zeros(len(parents), int)
    for joint, parent in enumerate(parents):
        depth[joint] = 0 if parent < 0 else depth[parent] + 1
    return depth


def subtree(parents: Ints, top: int) -> Flags:
    """The joint and all that hangs from it."""
    inside = np.arange(len(parents)) == top
    for joint in range(top + 1, len(parents)):
        inside[joint] = parents[joint] >= 0 and inside[parents[joint]]
    return inside


def to_world(parents: Ints, poses: Poses) -> WorldPoses:
    """Forward kinematics."""
    # A rotation is held as two complex numbers, a = w + iz and b = y - ix: a third of the steps.
    w, x, y, z = poses.rotations.T  # (joints, frames) each
    a, b = np.empty((2, *w.shape), np.result_type(w, np.complex64))
    a.real, a.imag, b.real, b.imag = w, z, y, -x
    ground = np.empty(w.shape, np.result_type(poses.offsets, np.complex64))
    ground.real, ground.imag, height = *poses.offsets.T[:2], poses.offsets.T[2].copy()
    depth = depths(parents)
    for level in range(1, depth.max() + 1):
        joints = np.flatnonzero(depth == level)
        above = parents[joints]
        pa, pb, own_a, own_b = a[above], b[above], a[joints], b[joints]
        g, h = ground[joints], height[joints]
        upper, lower = pa * g + pb * h, pa * h - pb * g.conj()
        ground[joints] = ground[above] + pa * upper + pb * lower
        height[joints] = height[above] + (pa.conj() * lower - pb.conj() * upper).real
        a[joints], b[joints] = pa * own_a - pb * own_b.conj(), pa * own_b + pb * own_a.conj()
    rotations, heads = poses.rotations.copy(), poses.offsets.copy()
    rotations.T[0], rotations.T[1], rotations.T[2], rotations.T[3] = a.real, -b.imag, b.real, a.imag
    heads.T[0], heads.T[1], heads.T[2] = ground.real, ground.imag, height
    return WorldPoses(rotations, heads)


def to_local(parents: Ints, world: WorldPoses) -> Poses:
    rotations, offsets = world.rotations.copy(), world.heads.copy()
    joints = np.flatnonzero(parents >= 0)
    undo = quat.inverse(world.rotations[:, parents[joints]])
    rotations[:, joints] = quat.multiply(undo, world.rotations[:, joints])
    offsets[:, joints] = quat.rotate(undo, world.heads[:, joints] - world.heads[:, parents[joints]])
    return Poses(rotations, offsets)


def rest_heads(skeleton: Skeleton) -> Floats:
    """(joints, 3) in the world."""
    heads = np.array(skeleton.offsets, float)
    for joint, parent in enumerate(skeleton.parents):
        if parent >= 0:
            heads[joint] += heads[parent]
    return heads


def from_above(points: Floats) -> Ground:
    return points[..., 0] + 1j * points[..., 1]


def at_height(ground: Ground, height: Floats | float = 0.0) -> Floats:
    return np.stack(np.broadcast_arrays(ground.real, ground.imag, height), axis=-1)
