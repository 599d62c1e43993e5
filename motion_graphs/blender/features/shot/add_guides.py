"""Buttons that add a ready path, target or waypoint in front of the character."""

import cmath
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Vector

from ....core.base.skeleton import at_height
from ....core.library.sampling import facing
from ...data.cue_properties import LOOK, REACH, STEP
from ...scene import scenes, space
from ...scene.performer import character_of, performer_of
from .. import current
from ..common import LibraryButton

# In hip heights, so that they suit a character of any size. The character faces -Y.
_PATH = (0j, -2j, 1.5 - 5j, -8.5j)
_NEXT_WAYPOINT = (0.0, -4.0, 0.0)
_TARGET = (2.0, -4.0, 0.0)
# Ahead, with the left as the imaginary axis, and up.
_CUE_MARKS = {LOOK: (4 + 2j, 1.6), REACH: (0.5 - 0.2j, 1.0), STEP: (0.3 + 0.1j, 0.0)}
# No empty is drawn pointing along -Y, so the target is a wire arrowhead.
_ARROW = ((0.0, -0.5), (0.3, 0.25), (0.0, 0.0), (-0.3, 0.25), (0.0, -0.5))
_RESOLUTION = 32  # points a segment: Blender's 12 shows corners on a curve this long


def hip_height() -> float:
    """The character's, in the world's units."""
    performer = performer_of(current.require_library())
    return performer.library.body.hip_height * performer.size


def shape(data: Any, points: Iterable[complex]) -> None:
    """Makes a curve one smooth spline through these points."""
    places = list(points)
    data.dimensions, data.resolution_u = "3D", _RESOLUTION
    data.splines.clear()
    spline = data.splines.new("BEZIER")
    spline.resolution_u = _RESOLUTION
    spline.bezier_points.add(len(places) - 1)
    for point, place in zip(spline.bezier_points, places, strict=True):
        point.co = (place.real, place.imag, 0)
        point.handle_left_type = point.handle_right_type = "AUTO"


def _add(name: str, data: Any, beside: Object | None = None) -> Object:
    """A new object where the character stands, or another object, and turned as that is."""
    beside = beside or character_of(current.require_library())
    scenes.evaluate(beside)
    guide = bpy.data.objects.new(name, data)
    guide.location = beside.matrix_world.translation
    guide.rotation_euler.z = cmath.phase(space.facing(beside) / -1j)
    scenes.add_object(guide)
    return guide


def _add_arrow(name: str, offset: tuple[float, ...], beside: Object | None = None) -> Object:
    size = hip_height()
    arrow = bpy.data.meshes.new(name)
    corners = [(size * x, size * y, 0) for x, y in _ARROW]
    arrow.from_pydata(corners, [(i - 1, i) for i in range(1, len(corners))], [])
    mark = _add(name, arrow, beside)
    mark.location = mark.matrix_basis @ (size * Vector(offset))
    mark.show_name = mark.hide_render = True
    return mark


def add_waypoint_after(marks: list[Object]) -> Object:
    return _add_arrow("Waypoint", _NEXT_WAYPOINT, marks[-1] if marks else None)


def add_cue_mark(kind: str, frame: int) -> Object:
    """An empty, in front of where the character is on that frame."""
    performer, (ahead, height) = performer_of(current.require_library()), _CUE_MARKS[kind]
    body, heads = performer.body, performer.read([frame]).heads[0]
    offset = at_height(facing(body, heads) * ahead, height - 1) * body.hip_height
    mark = bpy.data.objects.new(kind.title(), None)
    mark.location = performer.to_world(heads[body.hips] + offset).tolist()
    mark.empty_display_type, mark.empty_display_size = "SPHERE", 0.06 * performer.size
    mark.show_name = True
    scenes.add_object(mark)
    return mark


class MOTIONGRAPHS_OT_add_path(LibraryButton):
    """Add a curve that starts at the character. Shape it in Edit Mode"""

    def run(self, context: Any) -> None:
        size = hip_height()
        data = bpy.data.curves.new("Path", "CURVE")
        shape(data, (size * point for point in _PATH))
        context.scene.motion_graphs_bake.curve = _add("Path", data)


class MOTIONGRAPHS_OT_add_target(LibraryButton):
    """Add an arrow to walk to. Move it, and turn it about Z to set the facing"""

    def run(self, context: Any) -> None:
        context.scene.motion_graphs_bake.target = _add_arrow("Target", _TARGET)
