"""A curve or a sketch as one line on the ground."""

from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Floats, Ground
from ...core.base.errors import RequestError
from ...core.base.signals import distance_along
from ...core.base.skeleton import from_above
from ..data import references
from . import scenes, sketches

TYPES = references.CURVE_TYPES

_SHORTEST = 0.001  # metres: a shorter line is a point
_LIFTED_PEN = 1.5  # metres: a stroke that begins this near the last one's end goes on from it
# Modifiers that move a line and leave it a line.
_DEFORMERS = {"ARMATURE", "CAST", "CURVE", "HOOK", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"}
_DEFORMERS |= {"SIMPLE_DEFORM", "SMOOTH", "WARP", "WAVE"}


def require(curve: Any) -> None:
    if not isinstance(curve, references.ANNOTATION):
        scenes.require(curve, "curve")
    elif curve not in references.annotations()[:]:
        raise RequestError("The annotation has been deleted: choose another")


def ground_line(curve: Any, closing: bool = False) -> tuple[Ground, list[str]]:
    """The line that Blender draws, seen from above in the world's units, and any warnings.

    If `closing`, a line that ends near its start is closed.
    """
    strokes = [from_above(points) for points in strokes_of(curve)]
    if not all(np.isfinite(stroke).all() for stroke in strokes):
        raise RequestError(f'"{curve.name}" has a point that is not a number: redraw it')
    metre = 1 / scenes.metres_per_unit()
    strokes = [stroke for stroke in strokes if _length(stroke) >= _SHORTEST * metre]
    if not strokes:
        raise RequestError(f'"{curve.name}" has no length, seen from above: draw it on the ground')
    # A curve's splines are put where they are meant, but a hand lifts the pen.
    exact = getattr(curve, "type", "") == "CURVE"
    lines = strokes if exact else _joined(strokes, _LIFTED_PEN * metre)
    line = max(lines, key=_length)
    if closing and line[0] != line[-1]:
        line = _closed(line, _LIFTED_PEN * metre)
    warning = f'"{curve.name}" has {len(lines)} separate lines: the take follows the longest'
    return line, [warning] if len(lines) > 1 else []


def _length(line: Ground) -> float:
    return float(np.abs(np.diff(line)).sum())


def _joined(strokes: list[Ground], reach: float) -> list[Ground]:
    """Joins strokes whose ends are within reach. A line runs the way of its earliest stroke."""
    lines, left = [], list(strokes)
    while left:
        line = left.pop(0)
        for _ in range(2):  # grow its end, then its start
            while left and line[0] != line[-1]:
                gaps = np.abs(np.array([stroke[[0, -1]] for stroke in left]) - line[-1])
                index, backwards = divmod(int(gaps.argmin()), 2)
                if gaps.min() > reach:
                    break
                stroke = left.pop(index)[:: -1 if backwards else 1]
                line = np.r_[line, _past(line[-1], stroke, reach)]
            line = line[::-1]
        lines.append(line)
    return lines


def _past(end: complex, stroke: Ground, reach: float) -> Ground:
    """The stroke without the start of it that goes over the line again."""
    along = distance_along(stroke)
    early = along <= min(reach, along[-1] / 2)
    nearest = int(np.abs(stroke[early] - end).argmin())
    behind = ((stroke[nearest] - end) * (stroke[nearest + 1] - stroke[nearest]).conjugate()).real
    return stroke[nearest + int(behind < 0) :]


def _closed(line: Ground, reach: float) -> Ground:
    reach = min(reach, _length(line) / 4)
    if abs(line[-1] - line[0]) > reach:
        return line
    return np.r_[_past(line[0], line[::-1], reach)[::-1], line[0]]


def strokes_of(curve: Any) -> list[Floats]:
    if isinstance(curve, references.ANNOTATION):
        return sketches.annotation_strokes(curve)
    if curve.type not in TYPES:
        raise RequestError(
            f'"{curve.name}" is not a curve: choose a curve, Grease Pencil or hair curves'
        )
    with scenes.evaluated(curve):
        if curve.type == "GPENCIL":
            return sketches.old_pencil_strokes(curve)
        return _splines(curve) if curve.type == "CURVE" else sketches.evaluated_strokes(curve)


def _splines(curve: Any) -> list[Floats]:
    if curve.mode == "EDIT":
        curve.update_from_editmode()
    data, matrix = curve.data, np.array(curve.matrix_world)
    shaped = data.bevel_depth or data.bevel_object or data.extrude or data.offset or data.shape_keys
    filled = data.dimensions == "2D" and any(spline.use_cyclic_u for spline in data.splines)
    if not (shaped or filled or curve.modifiers):
        # A copy makes Blender take in the whole scene again, which a crowd cannot afford.
        splines = sketches.edge_runs(curve.to_mesh())
        curve.to_mesh_clear()
        return [sketches.transformed(points, matrix) for points in splines]
    # A copy can lose its bevel with no harm done, and keeps its hooks and shape keys.
    bare: Any = curve.copy()
    data = bare.data = bare.data.copy()
    try:
        for modifier in [m for m in bare.modifiers if m.type not in _DEFORMERS]:
            bare.modifiers.remove(modifier)
        data.dimensions = "3D"
        data.bevel_mode, data.bevel_object, data.taper_object = "ROUND", None, None
        data.bevel_depth = data.extrude = data.offset = 0
        splines = sketches.chains(bare)
    finally:
        bpy.data.batch_remove([bare, data])
    return [sketches.transformed(points, matrix) for points in splines]
