"""The route's operators, and its list in the Bake panel."""

from typing import Any

from bpy.props import IntProperty
from bpy.types import UIList

from ....core.base.errors import RequestError
from ...data import blobs, changes, route_properties
from ...data.declarations import values_of, with_arguments
from ...data.route_properties import FIELDS, WaypointOptions
from ...scene import scenes
from ...scene.performer import character_of
from .. import current
from ..clips.clip_tools import LibraryTool
from ..clips.tag_tools import draw_rows
from ..common import ARGUMENT, form, note
from . import add_guides


def _character() -> Any:
    return character_of(current.require_library())


@with_arguments(FIELDS)
class MOTIONGRAPHS_OT_add_waypoint(LibraryTool):
    """Add an object to the end of the character's route"""

    bl_idname = "motion_graphs.add_waypoint"
    bl_label = "Add Waypoint"
    bl_options = {"UNDO"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        values = values_of(self, FIELDS)
        if "target" not in values:
            raise RequestError("No waypoint object was given: choose one")
        route_properties.add(_character(), WaypointOptions(**values))


class MOTIONGRAPHS_OT_clear_route(LibraryTool):
    """Empty the character's route. Its objects stay in the scene"""

    bl_idname = "motion_graphs.clear_route"
    bl_label = "Clear Route"
    bl_options = {"UNDO"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        route_properties.clear(_character())


class MOTIONGRAPHS_OT_new_waypoint(LibraryTool):
    """Add the selected empties to the route, or else a new one, a few steps further on"""

    bl_idname = "motion_graphs.new_waypoint"
    bl_label = "New Waypoint"

    def run(self, context: Any) -> None:
        character = _character()
        marks = [
            w.target
            for w in route_properties.editable(character).waypoints
            if scenes.contains(w.target)
        ]
        chosen = [o for o in context.selected_objects if o.type == "EMPTY" and o not in marks]
        chosen.sort(key=lambda o: o.name)
        for target in chosen or [add_guides.add_waypoint_after(marks)]:
            route_properties.add(character, WaypointOptions(target))


class MOTIONGRAPHS_OT_move_waypoint(LibraryTool):
    bl_idname = "motion_graphs.move_waypoint"
    bl_label = "Move Waypoint"

    step: IntProperty(options=ARGUMENT)  # 0 removes it

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if not properties.step:
            return "Take this waypoint out of the route. Its object stays in the scene"
        return f"Visit this waypoint {'later' if properties.step > 0 else 'sooner'}"

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if reason := super().obstacle(context):
            return reason
        own = _character().motion_graphs_route
        return "" if own.active < len(own.waypoints) else "Select a waypoint in the list"

    def run(self, context: Any) -> None:
        own = route_properties.editable(_character())
        if not self.step:
            own.waypoints.remove(own.active)
        to = max(0, min(own.active + self.step, len(own.waypoints) - 1))
        if self.step:
            own.waypoints.move(own.active, to)
        own.active = to
        changes.note()


class MOTIONGRAPHS_UL_waypoints(UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any = 0,
        flt_flag: Any = 0,
    ) -> None:
        row = layout.row()
        row.alert = bool(route_properties.fault(index + 1, item))
        name = item.target.name if item.target else "No object"
        row.label(
            text=f"{index + 1}  {name}", icon="ERROR" if row.alert else "NONE", translate=False
        )
        if summary := route_properties.summary(item):
            side = row.row()
            side.alignment, side.active = "RIGHT", False
            side.label(text=summary, translate=False)

    def draw_filter(self, context: Any, layout: Any) -> None:
        """The order is the route, so there is nothing to sort by."""


def draw_route(layout: Any, context: Any) -> None:
    if current.library() is None:
        return
    own = _character().motion_graphs_route
    if own.version > blobs.FORMAT_VERSION:
        note(layout, context, "The route was saved by a newer Motion Graphs", "ERROR")
        return
    row = layout.row()
    row.template_list("MOTIONGRAPHS_UL_waypoints", "", own, "waypoints", own, "active", rows=4)
    side = row.column(align=True)
    side.operator("motion_graphs.new_waypoint", text="", icon="ADD")
    for step, icon in ((0, "REMOVE"), (-1, "TRIA_UP"), (1, "TRIA_DOWN")):
        side.operator("motion_graphs.move_waypoint", text="", icon=icon).step = step
    side.operator("motion_graphs.clear_route", text="", icon="TRASH")
    if own.active < len(own.waypoints):
        draw_rows(form(layout.box()), own.waypoints[own.active], FIELDS)


CLASSES = (
    MOTIONGRAPHS_OT_add_waypoint,
    MOTIONGRAPHS_OT_clear_route,
    MOTIONGRAPHS_OT_new_waypoint,
    MOTIONGRAPHS_OT_move_waypoint,
    MOTIONGRAPHS_UL_waypoints,
)
