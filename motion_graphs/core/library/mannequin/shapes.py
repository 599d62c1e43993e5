"""Surfaces of revolution, as made on a lathe, and their joining into one skinned mesh."""

from dataclasses import dataclass

import numpy as np

from ...base import quat
from ...base.arrays import Flags, Floats, Ints

_AROUND = 16  # vertices to a ring
_ROUNDINGS = 2  # times that the corners of an outline are cut

# From one end of a piece to the other: (share of its length, half its width, half its depth).
Outline = tuple[tuple[float, float, float], ...]


@dataclass(frozen=True, eq=False)
class LathedPiece:
    """A closed surface, at rest."""

    rings: Floats  # (rings, around, 3); the first and the last are each one point
    weights: Floats  # (rings, joints)
    is_ball: bool = False


@dataclass(frozen=True, eq=False)
class SkinnedMesh:
    vertices: Floats  # (vertices, 3) in metres, at rest
    faces: list[list[int]]
    weights: Floats  # (vertices, joints); each row adds up to 1
    on_ball: Flags  # (faces,) part of a ball joint


def _rounded(outline: Outline) -> Floats:
    points = np.array([(outline[0][0], 0, 0), *outline, (outline[-1][0], 0, 0)], float)
    for _ in range(_ROUNDINGS):
        a, b = points[:-1], points[1:]
        cut = np.stack([0.75 * a + 0.25 * b, 0.25 * a + 0.75 * b], axis=1).reshape(-1, 3)
        points = np.concatenate([points[:1], cut[1:-1], points[-1:]])
    return points


def turned(start: Floats, end: Floats, deep: Floats, outline: Outline, size: float) -> Floats:
    """Rings from start to end. Depth lies toward `deep`, and girths are in units of `size`."""
    share, width, depth = _rounded(outline).T[..., None, None]
    along = quat.normalize(end - start)
    across = quat.normalize(quat.cross(deep, along))
    angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)[:, None]
    girth = width * np.cos(angles) * across + depth * np.sin(angles) * quat.cross(along, across)
    return start + share * (end - start) + size * girth


def ball(centre: Floats, radius: float) -> Floats:
    up, back = np.array([0, 0, radius]), np.array([0, 1.0, 0])
    outline = ((0, 0.42, 0.42), (0.29, 1.03, 1.03), (0.71, 1.03, 1.03), (1, 0.42, 0.42))
    return turned(centre - up, centre + up, back, outline, radius)


def join(parts: list[LathedPiece]) -> SkinnedMesh:
    vertices, weights, on_ball = [], [], []
    faces: list[list[int]] = []
    first = 0
    for part in parts:
        # Each end ring is one vertex.
        kept = slice(_AROUND - 1, 1 - _AROUND)
        vertices.append(part.rings.reshape(-1, 3)[kept])
        weights.append(np.repeat(part.weights, _AROUND, axis=0)[kept])
        count = len(vertices[-1])
        grid = np.arange(len(part.rings) * _AROUND).reshape(-1, _AROUND) - kept.start
        own = _faces(first + np.clip(grid, 0, count - 1))
        faces += own
        on_ball += [part.is_ball] * len(own)
        first += count
    return SkinnedMesh(np.concatenate(vertices), faces, np.concatenate(weights), np.array(on_ball))


def _faces(grid: Ints) -> list[list[int]]:
    beside = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 4)
    return [list(dict.fromkeys(quad)) for quad in quads.tolist()]
