"""Objects as triangles in the world, as Blender shows them: with modifiers and instances."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats, Ints
from ...core.base.capacity import MOST_OBSTACLE_VERTICES, require_memory
from ...core.base.errors import RequestError
from ..data.storage import column
from . import scenes
from .sketches import transformed

_NEAR = 0.1  # of an object's size: a plan's cells are coarser than it is
_BATCH = 50_000  # vertices that are placed at a time, which bounds the memory
_BYTES_A_VERTEX = 100  # at least, while a mesh is read


@dataclass(frozen=True, eq=False)
class Faces:
    points: Floats  # (vertices, 3)
    corners: Ints  # (faces, 3 or 4)

    @classmethod
    def apart(cls, faces: Floats) -> "Faces":
        """From (faces, corners, 3), sharing no vertex."""
        return cls(faces.reshape(-1, 3), np.arange(faces.size // 3).reshape(faces.shape[:2]))


def triangles_of(objects: Iterable[Object], what: str = "The set") -> Floats:
    """(n, 3, 3), of no more than obstacles may have."""
    faces = faces_of(objects, what, MOST_OBSTACLE_VERTICES)
    return faces.points[faces.corners]


def faces_of(objects: Iterable[Object], what: str, most: int) -> Faces:
    """Triangles, or a refusal of `what` if it has over `most` vertices.

    Hidden objects count too: a stand-in for a set is often hidden.
    """
    wanted = set(objects)
    with scenes.evaluated(*wanted):
        count = sum(len(shown.data.vertices) for shown, _ in _instances(wanted))
        if count > most:
            raise RequestError(
                f"{what} has {count:,} vertices, where the limit is {most:,}: use a simpler"
                " stand-in, which may be hidden"
            )
        require_memory(count * _BYTES_A_VERTEX)
        shapes: dict[int, Faces] = {}
        placed = []
        for shown, matrix in _instances(wanted):
            if (key := shown.data.as_pointer()) not in shapes:
                shapes[key] = _own_faces(shown)
            placed.append((shapes[key], np.array(matrix)))
    return _joined(placed)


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


def _instances(wanted: set[Object]) -> Iterator[tuple[Any, Any]]:
    """Each evaluated mesh object and its matrix, which last only until the next."""
    for instance in bpy.context.evaluated_depsgraph_get().object_instances if wanted else ():
        shown: Any = instance.object
        source: Any = instance.parent if instance.is_instance else shown
        # A curve's or a text's surface comes as an instance of a mesh.
        if source.original in wanted and shown.type == "MESH":
            yield shown, instance.matrix_world


def _own_faces(evaluated: Any) -> Faces:
    mesh = evaluated.to_mesh()
    points = column(mesh.vertices, "co", np.float32, 3)
    # By way of the loops, which Blender copies in one go, as it does not a triangle's vertices.
    loops = column(mesh.loop_triangles, "loops", np.uint32, 3)
    corners = column(mesh.loops, "vertex_index", np.uint32)[loops]
    evaluated.to_mesh_clear()
    return Faces(points, corners)


def _joined(placed: list[tuple[Faces, Floats]]) -> Faces:
    points = np.empty((sum(len(own.points) for own, _ in placed), 3))
    corners = np.empty((sum(len(own.corners) for own, _ in placed), 3), np.int32)
    vertex = face = 0
    for own, matrix in placed:
        for at in range(0, len(own.points), _BATCH):
            batch = transformed(own.points[at : at + _BATCH], matrix)
            points[vertex + at : vertex + at + len(batch)] = batch
        rows = corners[face : face + len(own.corners)]
        rows[:] = own.corners[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else own.corners
        rows += vertex
        vertex, face = vertex + len(own.points), face + len(rows)
    if not np.isfinite(points.sum()):
        lost = ~np.isfinite(points).all(axis=1)
        points[lost], corners = 0, corners[~lost[corners].any(axis=1)]
    return Faces(points, corners)
