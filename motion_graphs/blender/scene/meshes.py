"""Objects as triangles in the world, as Blender shows them: with modifiers and instances."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ..data.storage import column
from . import scenes
from .sketches import transformed

_NEAR = 0.1  # of an object's size: a plan's cells are coarser than it is


def triangles_of(objects: Iterable[Object]) -> Floats:
    """(n, 3, 3). Hidden objects count too: a stand-in for a set is often hidden."""
    wanted = set(objects)
    parts, shapes = [np.empty((0, 3, 3))], {}
    with scenes.evaluated(*wanted):
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            shown: Any = instance.object
            source: Any = instance.parent if instance.is_instance else shown
            # A curve's or a text's surface comes as an instance of a mesh.
            if source.original in wanted and shown.type == "MESH":
                key = shown.data.as_pointer()
                if key not in shapes:
                    shapes[key] = _own_triangles(shown)
                parts.append(_placed(shapes[key], np.array(instance.matrix_world)))
    triangles = np.concatenate(parts)
    return triangles[np.isfinite(triangles).all(axis=(1, 2))]


def object_at(objects: list[Object], place: complex) -> Object | None:
    """The smallest object with some height that is at a place in the world, seen from above."""
    scenes.evaluate(*objects)
    at, sizes = np.array([place.real, place.imag]), {}
    for own in objects:
        box = transformed(np.array(own.bound_box), np.array(own.matrix_world))
        if own.type != "MESH" or own.instance_type != "NONE":
            box = triangles_of([own]).reshape(-1, 3)
        if len(box):
            low, high = box.min(axis=0), box.max(axis=0)
            beside = np.maximum(low[:2] - at, at - high[:2]).max()
            if beside < _NEAR * (high - low).max() and high[2] > low[2]:
                sizes[own] = (beside > 0, np.prod((high - low)[:2]))
    return min(sizes, key=sizes.__getitem__, default=None)


def _own_triangles(evaluated: Any) -> Floats:
    mesh = evaluated.to_mesh()
    points = column(mesh.vertices, "co", np.float32, 3)
    corners = column(mesh.loop_triangles, "vertices", np.int32, 3)
    evaluated.to_mesh_clear()
    return points[corners]


def _placed(triangles: Floats, matrix: Floats) -> Floats:
    mirrored = np.linalg.det(matrix[:3, :3]) < 0
    return transformed(triangles[:, ::-1] if mirrored else triangles, matrix)
