"""Unit quaternions, w first, with any leading batch axes."""

import numpy as np

from .arrays import Floats, Quats

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
_TINY = 1e-12


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def normalize(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), _TINY)[..., None]


def cross(a: Floats, b: Floats) -> Floats:
    """As np.cross, which is several times slower on small arrays."""
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def multiply(a: Quats, b: Quats) -> Quats:
    """The rotation b, then a."""
    aw, ax, ay, az = a[..., 0], a[..., 1], a[..., 2], a[..., 3]
    bw, bx, by, bz = b[..., 0], b[..., 1], b[..., 2], b[..., 3]
    return np.stack(
        [
            aw * bw - ax * bx - ay * by - az * bz,
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
        ],
        axis=-1,
    )


def inverse(q: Quats) -> Quats:
    return q * np.array([1, -1, -1, -1], q.dtype)


def rotate(q: Quats, vectors: Floats) -> Floats:
    twice = 2 * cross(q[..., 1:], vectors)
    return vectors + q[..., :1] * twice + cross(q[..., 1:], twice)


def from_rotation_vector(vectors: Floats) -> Quats:
    """From (..., 3) axes, each as long as its angle in radians."""
    half = length(vectors)[..., None] / 2
    return np.concatenate([np.cos(half), vectors * np.sinc(half / np.pi) / 2], axis=-1)


def to_rotation_vector(q: Quats) -> Floats:
    """The short way round."""
    q = np.where(q[..., :1] < 0, -q, q)
    half = np.arctan2(length(q[..., 1:]), q[..., 0])[..., None]
    return q[..., 1:] * 2 / np.sinc(half / np.pi)


def about_axis(axis: int, angles: Floats | float) -> Quats:
    """Turns about X, Y or Z, given as 0, 1 or 2."""
    half = np.asarray(angles) / 2
    q = np.zeros((*half.shape, 4))
    q[..., 0], q[..., 1 + axis] = np.cos(half), np.sin(half)
    return q


def between(a: Floats, b: Floats) -> Quats:
    """The least rotation that takes the direction a to the direction b."""
    a, b = np.broadcast_arrays(normalize(a), normalize(b))
    q = np.concatenate([1 + dot(a, b)[..., None], cross(a, b)], axis=-1)
    opposite = q[..., 0] < 1e-9
    if opposite.any():
        aside = cross(a, np.eye(3)[np.abs(a).argmin(axis=-1)])
        half_turn = np.concatenate([np.zeros_like(q[..., :1]), aside], axis=-1)
        q = np.where(opposite[..., None], half_turn, q)
    return normalize(q)


def mix(a: Quats, b: Quats, share: Floats) -> Quats:
    """From a at share 0 to b at share 1, the short way. share has no quaternion axis."""
    toward = np.where(dot(a, b) < 0, -share, share)
    return normalize(a * (1 - share)[..., None] + b * toward[..., None])


def mean(q: Quats) -> Quats:
    """Over the first axis."""
    return normalize((q * np.where(dot(q, q[0]) < 0, -1.0, 1.0)[..., None]).mean(axis=0))


def unflip(q: Quats) -> Quats:
    """The same rotations, signed so that each is near the one before it on the first axis."""
    signs = np.cumprod(np.where(dot(q[1:], q[:-1]) < 0, -1, 1), axis=0).astype(q.dtype)
    return np.concatenate([q[:1], q[1:] * signs[..., None]])


def to_matrix(q: Quats) -> Floats:
    return np.swapaxes(rotate(q[..., None, :], np.eye(3)), -1, -2)


def from_matrix(m: Floats) -> Quats:
    """From (..., 3, 3) rotation matrices."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(m, (-2, -1), (0, 1))
    # Each row is the quaternion times four of one component: take the row where that is largest.
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    rows = np.moveaxis(rows, (0, 1), (-2, -1))
    best = np.diagonal(rows, axis1=-2, axis2=-1).argmax(axis=-1)
    return normalize(np.take_along_axis(rows, best[..., None, None], axis=-2)[..., 0, :])
