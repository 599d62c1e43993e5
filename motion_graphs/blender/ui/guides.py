"""Buttons that add a ready path or target in front of the character."""

import cmath
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Vector

from .. import current, scene, space, storage
from ..binding import bind
from .clip_tools import LibraryTool

# In hip heights, so that they suit a character of any size. The character faces -Y.
_PATH = ((0.0, 0.0), (0.0, -2.0), (1.5, -5.0), (0.0, -8.5))
_TARGET = (2.0, -4.0, 0.0)
# No empty is drawn pointing along -Y, so the target is a wire arrowhead.
_ARROW = ((0.0, -0.5), (0.3, 0.25), (0.0, 0.0), (-0.3, 0.25), (0.0, -0.5))
_RESOLUTION = 32  # points a segment: Blender's 12 shows corners on a curve this long


def _hip_height() -> float:
    """The character's, in the world's units."""
    armature = current.require_library()
    library = storage.load_library(armature)
    scale = bind(armature, library.skeleton, library.body).from_library.scale
    return library.body.hip_height * scale * armature.matrix_world.median_scale


def _add(name: str, data: Any) -> Object:
    """A new object where the character stands, turned as it is."""
    armature = current.require_library()
    guide = bpy.data.objects.new(name, data)
    guide.location = armature.matrix_world.translation
    guide.rotation_euler.z = cmath.phase(space.facing(armature) / -1j)
    scene.add_object(guide)
    return guide


class MOTIONGRAPHS_OT_add_path(LibraryTool):
    """Add a curve that starts at the character. Shape it in Edit Mode"""

    bl_idname = "motion_graphs.add_path"
    bl_label = "Add Path"

    def run(self, context: Any) -> None:
        size = _hip_height()
        data = bpy.data.curves.new("Path", "CURVE")
        data.dimensions, data.resolution_u = "3D", _RESOLUTION
        spline = data.splines.new("BEZIER")
        spline.resolution_u = _RESOLUTION
        spline.bezier_points.add(len(_PATH) - 1)
        for point, (x, y) in zip(spline.bezier_points, _PATH, strict=True):
            point.co = (size * x, size * y, 0)
            point.handle_left_type = point.handle_right_type = "AUTO"
        context.scene.motion_graphs_bake.curve = _add("Path", data)


class MOTIONGRAPHS_OT_add_target(LibraryTool):
    """Add an arrow to walk to. Move it, and turn it about Z to set the facing"""

    bl_idname = "motion_graphs.add_target"
    bl_label = "Add Target"

    def run(self, context: Any) -> None:
        size = _hip_height()
        arrow = bpy.data.meshes.new("Target")
        corners = [(size * x, size * y, 0) for x, y in _ARROW]
        arrow.from_pydata(corners, [(i - 1, i) for i in range(1, len(corners))], [])
        target = _add("Target", arrow)
        target.location = target.matrix_basis @ (size * Vector(_TARGET))
        target.show_name = target.hide_render = True
        context.scene.motion_graphs_bake.target = target


CLASSES = (MOTIONGRAPHS_OT_add_path, MOTIONGRAPHS_OT_add_target)
