"""Ray casts at a mesh. Of a landscape, only the part that is walked on is put in a tree."""

from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.base.arrays import Floats

_SIGHT = 1.0  # metres, seen from above, within which a ray is sure to find what it meets
_SPARE = 6.0  # metres more are taken in at a time, and more again as the part grows


class Rays:
    def __init__(self, triangles: Floats) -> None:
        a, b, c = triangles[..., :2].swapaxes(0, 1)
        self._triangles = triangles
        self._lows, self._highs = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        self._low, self._high = np.full(2, np.inf), np.full(2, -np.inf)
        self._middle = np.zeros(3)
        self._tree: Any = None

    def cast(self, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """As the core's `Cast`."""
        places = origins[:, :2]
        if (places < self._low).any() or (places > self._high).any():
            self._take_in(places)
        hits = (
            self._tree.ray_cast(origin, direction)
            for origin, direction in zip(
                (origins - self._middle).tolist(), directions.tolist(), strict=True
            )
        )
        found = [(far, normal.z) if normal else (np.inf, 0.0) for _, normal, _, far in hits]
        distances, upward = np.array(found).reshape(-1, 2).T
        return distances, upward

    def _take_in(self, places: Floats) -> None:
        low = np.minimum(self._low, places.min(axis=0))
        high = np.maximum(self._high, places.max(axis=0))
        spare = _SPARE + (high - low) / 2
        self._low = np.where(low < self._low, low - spare, low)
        self._high = np.where(high > self._high, high + spare, high)
        near = (self._highs >= self._low - _SIGHT) & (self._lows <= self._high + _SIGHT)
        # The tree is single precision, so a set far from the origin is brought to it.
        self._middle = np.r_[(low + high) / 2, 0]
        points = (self._triangles[near.all(axis=1)] - self._middle).reshape(-1, 3)
        corners = np.arange(len(points)).reshape(-1, 3)
        self._tree = BVHTree.FromPolygons(points.tolist(), corners.tolist(), all_triangles=True)
