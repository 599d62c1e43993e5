"""Ray casts at a mesh. Of a landscape, only the parts that are walked on are put in trees."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.base.arrays import Floats, Ints
from .meshes import Faces

_SIGHT = 1.0  # metres, seen from above, within which a ray is sure to find what it meets
_TREE_SIZE = 20_000  # triangles: a patch with more is halved, once a ray comes to it
_MOST_TREES = 200  # that are kept, at about 4 MB each
_WORTH_HALVING = 0.8  # of the triangles, at most, in either half: those on the cut are in both
_SAMPLE = 500  # triangles from which a cut is chosen


class _Patch:
    """Some of the triangles, or else its two halves on either side of a vertical cut."""

    def __init__(self, corners: Ints) -> None:
        self.corners, self.may_halve = corners, len(corners) > _TREE_SIZE
        self.axis, self.cut, self.halves = 0, 0.0, list[_Patch]()

    def met_by(self, points: Floats, reach: Floats, rays: Ints) -> Iterator[tuple["_Patch", Ints]]:
        """Each undivided patch, with its rays. `reach` (2, rays, 3) has their boxes."""
        if self.may_halve:
            self._halve(points)
        if not self.halves:
            yield self, rays
            return
        low, high = reach[:, rays, self.axis]
        for half, own in zip(self.halves, (low <= self.cut, high > self.cut), strict=True):
            if own.any():
                yield from half.met_by(points, reach, rays[own])

    def _halve(self, points: Floats) -> None:
        corners, self.may_halve = self.corners, False
        middles = points[corners[:: len(corners) // _SAMPLE], :2].mean(axis=1)
        for axis in np.argsort(-middles.std(axis=0)).tolist():
            cut = float(np.median(middles[:, axis]))
            a, b, c = (points[corner, axis] > cut for corner in corners.T)
            sides = ~(a & b & c), a | b | c
            if max(side.mean() for side in sides) <= _WORTH_HALVING:
                self.axis, self.cut, self.corners = axis, cut, corners[:0].copy()
                self.halves = [_Patch(corners[side]) for side in sides]
                return


class Rays:
    def __init__(self, faces: Faces) -> None:
        points = self._points = faces.points
        self._whole, self._middle = _Patch(faces.corners), np.empty(0)

        @lru_cache(_MOST_TREES)
        def tree(patch: _Patch, *middle: float) -> Any:
            used, corners = np.unique(patch.corners, return_inverse=True)
            vertices, polygons = points[used] - middle, corners.reshape(-1, 3)
            return BVHTree.FromPolygons(vertices.tolist(), polygons.tolist(), all_triangles=True)

        self._tree = tree

    def cast(self, origins: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """As the core's `Cast`."""
        if not len(self._middle) and len(origins):
            # A tree is single precision, so a set far from the origin is brought to it.
            self._middle = origins[0] * [1, 1, 0]
        distances, upward = np.full(len(origins), np.inf), np.zeros(len(origins))
        reach = np.sort([origins, origins + _SIGHT * directions], axis=0)
        every = np.arange(len(origins))
        for patch, rays in self._whole.met_by(self._points, reach, every) if len(every) else ():
            starts, ways = (origins[rays] - self._middle).tolist(), directions[rays].tolist()
            hits = map(self._tree(patch, *self._middle.tolist()).ray_cast, starts, ways)
            found = [(far, normal.z) if normal else (np.inf, 0.0) for _, normal, _, far in hits]
            far, rise = np.array(found).T
            nearer = far < distances[rays]
            distances[rays[nearer]], upward[rays[nearer]] = far[nearer], rise[nearer]
        return distances, upward
