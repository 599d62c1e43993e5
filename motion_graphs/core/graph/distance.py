"""D(i, j): how unlike two windows of motion are, once one is laid on the other as best it fits.

Centre a window's weighted points on the ground, and write them as complex numbers g and
heights h, each scaled by the root of its weight. Turning b by a unit complex number u gives

    |g_a - u g_b|² + |h_a - h_b|²  =  |a|² + |b|² - 2 (Re(conj(u) <g_a, g_b>) + h_a·h_b),

which is least where u is the direction of the inner product <g_a, g_b>.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.products import product
from ..base.signals import direction
from ..base.skeleton import from_above

TILE = 1 << 18  # products that fit in the cache
Columns = TypeVar("Columns", bound=Any)


@dataclass(frozen=True, eq=False)
class Clouds:
    """Windows of weighted points, one a row, or their coordinates on some orthonormal axes."""

    ground: Ground  # (windows, points)
    heights: Floats  # (windows, points)
    centre: Ground  # (windows,) what was taken off the ground points

    def __len__(self) -> int:
        return len(self.ground)

    def __getitem__(self, rows: Ints | slice) -> "Clouds":
        parts = self.ground, self.heights, self.centre
        # take is the quicker, but would first copy the whole of an array that has gaps.
        if isinstance(rows, slice) or not self.ground.flags.c_contiguous:
            return Clouds(*(part[rows] for part in parts))
        return Clouds(*(part.take(rows, axis=0) for part in parts))

    @cached_property
    def energy(self) -> Floats:
        return squares(as_real(self.ground)) + squares(self.heights)

    @cached_property
    def padded_heights(self) -> Floats:
        return np.column_stack([self.heights, self.energy, np.ones_like(self.energy)])


def stacked(parts: Sequence[Columns]) -> Columns:
    """Joins instances of a dataclass of arrays, by concatenating each field."""
    columns = ([getattr(part, field.name) for part in parts] for field in fields(parts[0]))
    return type(parts[0])(*map(np.concatenate, columns))


def squares(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)


def clouds(points: Floats, weights: Floats, middles: Ints, half: int, align: bool = True) -> Clouds:
    """The windows around the middle frames of points, which is (frames, joints, 3)."""
    window = points[middles[:, None] + np.arange(-half, half + 1)]
    window = window.reshape(len(middles), (2 * half + 1) * len(weights), 3)
    weights = np.tile(weights, 2 * half + 1).astype(points.dtype)
    ground = from_above(window)
    centre = (ground * weights).sum(axis=1) / weights.sum() * align
    root = np.sqrt(weights)
    return Clouds((ground - centre[:, None]) * root, window[..., 2] * root, centre)


def best_turn(a: Clouds, b: Clouds) -> Ground:
    """The turn about the vertical that lays each window of b onto the same row of a."""
    return direction(np.einsum("ij,ij->i", a.ground, b.ground.conj()))


def distance(a: Clouds, b: Clouds, turn: Ground | None = None) -> Floats:
    """D for each row of a and the same row of b, in m², after this turn or else the best."""
    turn = best_turn(a, b) if turn is None else turn
    return Clouds(a.ground - turn[:, None] * b.ground, a.heights - b.heights, a.centre).energy


def all_distances(a: Clouds, b: Clouds) -> Floats:
    """D for every row of a with every row of b, by real matrix products."""
    flat = as_real(b.ground).T
    along, across = product(as_real(2 * a.ground), flat), product(as_real(2j * a.ground), flat)
    along *= along
    across *= across
    along += across
    np.sqrt(along, out=along)
    # The energies go through the product too, which saves three passes over the result.
    own = np.column_stack([-2 * a.heights, np.ones_like(a.energy), a.energy])
    del across  # so that the result gets its memory, which is in the cache
    result = product(own, b.padded_heights.T)
    result -= along
    return result


def as_real(ground: Ground) -> Floats:
    """A view of complex numbers as real and imaginary parts, side by side."""
    return np.ascontiguousarray(ground).view(ground.real.dtype)


def limit(threshold: float, weights: Floats, half: int) -> float:
    """τ: the largest D that an RMS distance of threshold allows."""
    return threshold**2 * float(weights.sum()) * (2 * half + 1)
