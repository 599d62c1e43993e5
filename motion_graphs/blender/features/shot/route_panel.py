"""The route's operators, and its list in the Bake panel."""

from typing import Any

from ....core.base.errors import RequestError
from ...data import blobs, changes, route_properties
from ...data.declarations import argument, values_of, with_arguments
from ...data.route_properties import FIELDS, WaypointOptions
from ...scene import scenes
from ...scene.performer import character_of
from .. import current
from ..clips.tag_tools import draw_tags
from ..common import LibraryButton, LibraryCommand, RowList, button, form, need, note
from . import add_guides
from .clip_picker import draw_clip_field
from .frame_fields import waypoint_text


def _character() -> Any:
    return character_of(current.require_library())


def _has_active_waypoint(_: Any) -> bool:
    route = _character().motion_graphs_route
    return bool(route.active < len(route.waypoints))


@with_arguments(FIELDS)
class MOTIONGRAPHS_OT_add_waypoint(LibraryCommand):
    """Add an object to the end of the character's route"""

    def run(self, context: Any) -> None:
        values = values_of(self, FIELDS)
        if "target" not in values:
            raise RequestError("No waypoint object was given: choose one")
        route_properties.add(_character(), WaypointOptions(**values))


class MOTIONGRAPHS_OT_clear_route(LibraryCommand):
    """Empty the character's route. Its objects stay in the scene"""

    def run(self, context: Any) -> None:
        route_properties.clear(_character())


class MOTIONGRAPHS_OT_new_waypoint(LibraryButton):
    """Add the selected empties to the route, or else a new one, a few steps further on"""

    def run(self, context: Any) -> None:
        character = _character()
        waypoints = route_properties.editable(character).waypoints
        marks = [waypoint.target for waypoint in waypoints if scenes.contains(waypoint.target)]
        chosen = [o for o in context.selected_objects if o.type == "EMPTY" and o not in marks]
        chosen.sort(key=lambda o: o.name)
        for target in chosen or [add_guides.add_waypoint_after(marks)]:
            route_properties.add(character, WaypointOptions(target))


class MOTIONGRAPHS_OT_move_waypoint(LibraryButton):
    step: argument(0)  # 0 removes it

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if not properties.step:
            return "Take this waypoint out of the route. Its object stays in the scene"
        return f"Visit this waypoint {'later' if properties.step > 0 else 'sooner'}"

    needs = (*LibraryButton.needs, need(_has_active_waypoint, "Select a waypoint in the list"))

    def run(self, context: Any) -> None:
        own = route_properties.editable(_character())
        if not self.step:
            own.waypoints.remove(own.active)
        to = max(0, min(own.active + self.step, len(own.waypoints) - 1))
        if self.step:
            own.waypoints.move(own.active, to)
        own.active = to
        changes.note()


class MOTIONGRAPHS_UL_waypoints(RowList):
    def draw_row(self, context: Any, layout: Any, item: Any, index: int) -> None:
        row = layout.row()
        row.alert = bool(route_properties.fault(index + 1, item))
        name = item.target.name if item.target else "No object"
        icon = "ERROR" if row.alert else "NONE"
        row.label(text=f"{index + 1}  {name}", icon=icon, translate=False)
        if summary := waypoint_text(item):
            side = row.row()
            side.alignment, side.active = "RIGHT", False
            side.label(text=summary, translate=False)

    def draw_filter(self, context: Any, layout: Any) -> None:
        """No filter: sorting the list would hide the route's order."""


def draw_route(layout: Any, context: Any) -> None:
    if current.library() is None:
        return
    own = _character().motion_graphs_route
    if own.version > blobs.FORMAT_VERSION:
        note(layout, context, "The route was saved by a newer Motion Graphs", "ERROR")
        return
    row = layout.row()
    row.template_list("MOTIONGRAPHS_UL_waypoints", "", own, "waypoints", own, "active", rows=3)
    side = row.column(align=True)
    button(side, "new_waypoint", "", "ADD")
    for step, icon in ((0, "REMOVE"), (-1, "TRIA_UP"), (1, "TRIA_DOWN")):
        button(side, "move_waypoint", "", icon).step = step
    button(side, "clear_route", "", "TRASH")
    if own.active < len(own.waypoints):
        _draw_waypoint(
            form(layout.box()), context.scene.motion_graphs_view, own.waypoints[own.active]
        )


def _draw_waypoint(column: Any, view: Any, waypoint: Any) -> None:
    column.prop(waypoint, "target")
    draw_tags(column, waypoint, "Tags to Here")
    row = column.row(align=True, heading="Arrive On")
    row.prop(view, "timed", text="")
    frame = row.row(align=True)
    frame.active = view.timed
    frame.prop(view, "arrival", text="")
    column.prop(view, "wait")
    draw_clip_field(column, waypoint, "perform")
    row = column.row(align=True)
    row.use_property_split = False
    for name in ("face", "sit"):
        row.prop(waypoint, name)
