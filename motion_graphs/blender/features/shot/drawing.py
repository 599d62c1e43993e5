"""Drawing a path on the ground with the mouse."""

from typing import Any

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Vector, geometry

from ....core.base.signals import distance_along, evenly_along
from ...scene import scenes
from ...scene.performer import character_of
from .. import current
from ..common import IN_VIEWPORT, LibraryButton
from . import add_guides

_SPACING = 1.0  # hip heights between the curve's points: few enough to edit, and no shake is left
_HORIZON = 200.0  # hip heights from the last point: further, the pointer has slid up to the horizon
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}
NAVIGATION |= {"NDOF_MOTION", "NUMPAD_PERIOD", *(f"NUMPAD_{digit}" for digit in range(10))}


def viewport(context: Any) -> Any:
    """The 3D view's main region: a button's context has the sidebar."""
    return next(region for region in reversed(context.area.regions) if region.type == "WINDOW")


def on_floor(region: Any, event: Any, height: float) -> complex | None:
    """Where the pointer is on a level floor, if it is on it."""
    at = event.mouse_x - region.x, event.mouse_y - region.y
    origin = view3d_utils.region_2d_to_origin_3d(region, region.data, at)
    ahead = view3d_utils.region_2d_to_vector_3d(region, region.data, at)
    hit = geometry.intersect_line_plane(origin, origin + ahead, Vector((0, 0, height)), (0, 0, 1))
    if hit is None or (region.data.is_perspective and (hit - origin).dot(ahead) < 0):
        return None
    return complex(hit.x, hit.y)


class MOTIONGRAPHS_OT_draw_path(LibraryButton):
    """Drag in the viewport to draw a new path on the character's floor"""

    needs = (*LibraryButton.needs, IN_VIEWPORT)

    def invoke(self, context: Any, event: Any) -> Any:
        return self.attempt(lambda: self._begin(context), "RUNNING_MODAL")

    def _begin(self, context: Any) -> None:
        self._size = add_guides.hip_height()
        self._floor = character_of(current.require_library()).matrix_world.translation.z
        self._points: list[complex] = []
        self._curve: Any = None
        self._pressed = False
        context.window.cursor_modal_set("PAINT_BRUSH")
        context.area.header_text_set("Drag along the ground to draw the path. Esc cancels")
        context.window_manager.modal_handler_add(self)

    def modal(self, context: Any, event: Any) -> Any:
        if event.type in NAVIGATION and not self._pressed:
            return {"PASS_THROUGH"}
        if event.type in {"ESC", "RIGHTMOUSE"}:
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE":
            self._pressed = event.value == "PRESS"
            if not self._pressed and self._curve:
                context.scene.motion_graphs_bake.curve = self._curve
                self._restore(context)
                return {"FINISHED"}
            self._points = []
        if self._pressed and event.type in {"LEFTMOUSE", "MOUSEMOVE", "INBETWEEN_MOUSEMOVE"}:
            self._extend(on_floor(viewport(context), event, self._floor))
        return {"RUNNING_MODAL"}

    def _extend(self, point: complex | None) -> None:
        points = self._points
        if point is None or (points and not 0 < abs(point - points[-1]) < _HORIZON * self._size):
            return
        points.append(point)
        if len(points) < 2:
            return
        if self._curve is None:
            self._curve = bpy.data.objects.new("Path", bpy.data.curves.new("Path", "CURVE"))
            self._curve.location = points[0].real, points[0].imag, self._floor
            scenes.add_object(self._curve)
        line = np.array(points) - points[0]
        count = max(2, round(distance_along(line)[-1] / (_SPACING * self._size)) + 1)
        add_guides.shape(self._curve.data, evenly_along(line, count))

    def cancel(self, context: Any) -> None:
        if self._curve:
            bpy.data.batch_remove([self._curve, self._curve.data])
        self._restore(context)

    def _restore(self, context: Any) -> None:
        context.window.cursor_modal_restore()
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()
