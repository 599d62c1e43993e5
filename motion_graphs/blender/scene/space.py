"""Changes of space: between the library, an armature and the world."""

from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object

from ...core.base import quat
from ...core.base.arrays import Floats, Quats
from ...core.base.errors import RequestError

_UNEVEN = 0.01  # the most by which an object's axes may differ in scale: 1 cm on a leg
_VERTICAL = 0.1  # the least of an axis that must show from above for it to give a heading


@dataclass(frozen=True, eq=False)
class Similarity:
    """Turn, scale, then shift."""

    rotation: Quats
    scale: float
    shift: Floats = field(default_factory=lambda: np.zeros(3))

    def __call__(self, points: Floats) -> Floats:
        return points @ (self.scale * quat.to_matrix(self.rotation).T) + self.shift

    def inverse(self) -> "Similarity":
        undo = Similarity(quat.inverse(self.rotation), 1 / self.scale)
        return Similarity(undo.rotation, undo.scale, -undo(self.shift))

    def after(self, first: "Similarity") -> "Similarity":
        rotation = quat.multiply(self.rotation, first.rotation)
        return Similarity(rotation, self.scale * first.scale, self(first.shift))


def fit(source: Floats, target: Floats) -> Similarity:
    """The similarity that lays (points, 3) of source onto target, by least squares."""
    a, b = source - source.mean(axis=0), target - target.mean(axis=0)
    u, spread, vt = np.linalg.svd(b.T @ a)
    signs = np.array([1, 1, np.sign(np.linalg.det(u @ vt))])  # a turn, never a reflection
    turn = Similarity(quat.from_matrix(u * signs @ vt), float(spread @ signs / (a**2).sum()))
    return Similarity(turn.rotation, turn.scale, (target - turn(source)).mean(axis=0))


def placement(armature: Object, matrix: Floats | None = None) -> Similarity:
    """From an armature's space to the world, as it stands or as a world matrix would put it."""
    matrix = np.array(armature.matrix_world) if matrix is None else matrix
    scales = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    if np.linalg.det(matrix[:3, :3]) <= 0 or np.ptp(scales) > _UNEVEN * scales[0]:
        raise RequestError(
            f'"{armature.name}" is mirrored or unevenly scaled, so its feet cannot stay planted:'
            " give it and its parents one positive scale on all three axes"
        )
    scale = float(scales.mean())
    return Similarity(quat.from_matrix(matrix[:3, :3] / scale), scale, matrix[:3, 3])


def facing(owner: Object) -> complex:
    """Where an object's -Y points, seen from above."""
    return heading(np.array(owner.matrix_world))


def heading(matrix: Floats) -> complex:
    axes = quat.normalize(matrix[:3, :3].T)
    ahead = -complex(*axes[1, :2])
    if abs(ahead) < _VERTICAL:
        # A Y-up rig, stood upright by its object, faces a right angle from its X.
        ahead = -1j * complex(*axes[0, :2])
    return ahead / abs(ahead) if ahead else -1j


def standing(armature: Object, size: float) -> Similarity:
    """From a library's space to the world, upright where the armature stands."""
    yaw = float(np.angle(facing(armature) / -1j))
    return Similarity(quat.about_axis(2, yaw), size, np.array(armature.matrix_world.translation))
