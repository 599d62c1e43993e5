"""A curve object as a line on the ground."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Ground
from ..core.errors import RequestError
from ..core.skeleton import from_above
from . import scene

_SHORTEST = 0.001  # metres: a shorter line is a point
# Modifiers that move a line and leave it a line.
_DEFORMERS = {"ARMATURE", "CAST", "CURVE", "HOOK", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"}
_DEFORMERS |= {"SIMPLE_DEFORM", "SMOOTH", "WARP", "WAVE"}


def ground_line(curve: Object) -> tuple[Ground, list[str]]:
    """The line that Blender draws, seen from above in the world's units, and any warnings."""
    if curve.type != "CURVE":
        raise RequestError(f'"{curve.name}" is not a curve: choose a Bézier, poly or NURBS curve')
    if curve.mode == "EDIT":
        curve.update_from_editmode()
    matrix = np.array(curve.matrix_world)
    lines = [from_above(points @ matrix[:3, :3].T + matrix[:3, 3]) for points in _splines(curve)]
    if not all(np.isfinite(line).all() for line in lines):
        raise RequestError(f'"{curve.name}" has a point that is not a number: redraw it')
    lines = [line for line in lines if _length(line) * scene.metres_per_unit() >= _SHORTEST]
    if not lines:
        raise RequestError(f'"{curve.name}" has no length, seen from above: draw it on the ground')
    warnings = [f'"{curve.name}" has {len(lines)} splines: the take follows the longest']
    return max(lines, key=_length), warnings if len(lines) > 1 else []


def _length(line: Ground) -> float:
    return float(np.abs(np.diff(line)).sum())


def _splines(curve: Object) -> list[Any]:
    """Each spline's points (points, 3) in order. A closed one repeats its first."""
    # A copy can lose its bevel with no harm done, and keeps its hooks and shape keys.
    bare: Any = curve.copy()
    data = bare.data = bare.data.copy()
    try:
        for modifier in [m for m in bare.modifiers if m.type not in _DEFORMERS]:
            bare.modifiers.remove(modifier)
        bare.hide_viewport = False
        scene.current().collection.objects.link(bare)
        data.dimensions = "3D"
        data.bevel_mode, data.bevel_object, data.taper_object = "ROUND", None, None
        data.bevel_depth = data.extrude = data.offset = 0
        mesh: Any = bare.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
        if mesh is None or not mesh.edges:
            return []
        points = np.empty((len(mesh.vertices), 3), np.float32)
        edges = np.empty((len(mesh.edges), 2), np.int32)
        mesh.vertices.foreach_get("co", points.ravel())
        mesh.edges.foreach_get("vertices", edges.ravel())
    finally:
        bpy.data.batch_remove([bare, data])
    chains = np.split(edges, np.flatnonzero(edges[1:, 0] != edges[:-1, 1]) + 1)
    return [points[np.r_[chain[0, 0], chain[:, 1]]].astype(float) for chain in chains]
