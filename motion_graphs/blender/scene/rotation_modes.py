"""A run of rotations in each of Blender's modes, with no flip from one key to the next."""

import numpy as np

from ...core.base import quat
from ...core.base.arrays import Floats, Quats


def to_mode(mode: str, rotations: Quats) -> tuple[str, Floats]:
    """The pose bone's property, and its values (frames, 3 or 4), from (frames, 4)."""
    rotations = quat.unflip(rotations if rotations[0, 0] >= 0 else -rotations)
    if mode == "QUATERNION":
        return "rotation_quaternion", rotations
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", _to_axis_angle(rotations)
    return "rotation_euler", _to_euler(rotations, mode)


def _to_euler(q: Quats, order: str) -> Floats:
    """With angles a, b, c in the order applied, and the quaternion's axes named to match:

        w + y = (cos b/2 + sin b/2) cos (a-c)/2      x - z = (cos b/2 + sin b/2) sin (a-c)/2
        w - y = (cos b/2 - sin b/2) cos (a+c)/2      x + z = (cos b/2 - sin b/2) sin (a+c)/2

    In gimbal lock one pair vanishes, and the other still gives the exact rotation.
    """
    axes = ["XYZ".index(letter) for letter in order]
    handed = 1 if order in "XYZXY" else -1
    w, x, y, z = q[:, 0], q[:, 1 + axes[0]], handed * q[:, 1 + axes[1]], q[:, 1 + axes[2]]
    apart, together = (w + y) + 1j * (x - z), (w - y) + 1j * (x + z)
    a, c = np.angle(together * apart), np.angle(together * apart.conj())
    locked = np.minimum(abs(apart), abs(together)) < 1e-9
    a[locked] = np.angle(np.where(abs(apart) > abs(together), apart, together)[locked] ** 2)
    c[locked] = 0
    b = 2 * np.arctan2(abs(apart), abs(together)) - np.pi / 2

    # Every rotation has a second set of angles. Change sets wherever that is the shorter step.
    usual = np.stack([a, b, c], axis=-1)
    other = np.stack([a + np.pi, np.pi - b, c + np.pi], axis=-1)
    changes = _gap(other[1:], usual[:-1]) < _gap(usual[1:], usual[:-1])
    swapped = np.cumsum(np.r_[False, changes]) % 2 == 1
    angles = np.unwrap(np.where(swapped[:, None], other, usual), axis=0) * [1, handed, 1]
    return angles[:, np.argsort(axes)]


def _gap(a: Floats, b: Floats) -> Floats:
    return np.abs((a - b + np.pi) % (2 * np.pi) - np.pi).sum(axis=-1)


def _to_axis_angle(q: Quats) -> Floats:
    turning = quat.length(q[:, 1:]) > 1e-7
    if not turning.any():
        return np.tile([0.0, 0.0, 1.0, 0.0], (len(q), 1))
    # With no turn there is no axis: keep the last one.
    known = np.maximum.accumulate(np.where(turning, np.arange(len(q)), turning.argmax()))
    axes = quat.normalize(q[known, 1:])
    # Past 120 degrees, reversing the angle strays less between keys than swinging the axis round.
    reverses = quat.dot(axes[1:], axes[:-1]) < -0.5
    axes[np.cumsum(np.r_[False, reverses]) % 2 == 1] *= -1
    angles = np.unwrap(2 * np.arctan2(quat.dot(q[:, 1:], axes), q[:, 0]))
    return np.column_stack([angles, axes])


def from_mode(mode: str, values: Floats) -> Quats:
    """The rotations that Blender makes of a pose bone's values."""
    if mode == "QUATERNION":
        return quat.normalize(values)
    if mode == "AXIS_ANGLE":
        return quat.from_rotation_vector(quat.normalize(values[:, 1:]) * values[:, :1])
    a, b, c = (quat.about_axis(axis, values[:, axis]) for axis in map("XYZ".index, mode))
    return quat.multiply(c, quat.multiply(b, a))
