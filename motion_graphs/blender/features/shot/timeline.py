"""Draws the take's strips over the Timeline, and lets them be dragged there."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy

from ....core.base.errors import MotionGraphsError, RequestError
from ....core.picture import timeline_strips as strips
from ....core.picture.timeline_strips import (
    ARRIVAL,
    CUE,
    FIRST,
    LAST,
    WHOLE,
    StripLanes,
    TimeStrip,
    TimeView,
)
from ...bake import takes
from ...data import changes, memo
from ...data.declarations import argument
from .. import current
from ..common import Command, button, unreadable
from ..graph import painter
from . import auto, take_strips
from .take_tools import TakeCommand
from .timeline_room import (
    KEYS,
    MARKERS,
    SCROLL_BAR,
    SCRUBBING,
    enlarge_soon,
    is_timeline,
    neighbours,
)


@dataclass(frozen=True)
class Shown:
    armature: Any
    lanes: StripLanes
    view: TimeView
    placement: painter.Placement
    cramped: bool


@dataclass
class _Drag:
    held: tuple[TimeStrip, str] | None = None
    frames: int = 0


drag = _Drag()


def shown_in(area: Any) -> Shown | None:
    scene: Any = bpy.context.scene
    armature = current.library() if is_timeline(area) and scene.motion_graphs_view.strips else None
    take = None if armature is None or unreadable(armature) else takes.playing(armature)
    if armature is None or take is None:
        return None
    try:
        found = take_strips.strips_of(armature, take)
    except MotionGraphsError:
        return None  # the sidebar says why
    region, scale = next(r for r in area.regions if r.type == "WINDOW"), painter.interface_scale()
    first, last = (region.view2d.region_to_view(x, 0)[0] for x in (0, 1000))
    per_frame, top = 1000 / (last - first) / scale, region.height / scale - SCRUBBING
    view = TimeView(-first * per_frame, per_frame, region.width / scale, top - SCROLL_BAR)
    lanes = memo.called(armature, ("lanes", area.as_pointer()), strips.in_lanes, found, view)
    spare = view.height - lanes.wanted * strips.LANE - MARKERS * bool(scene.timeline_markers)
    # Where there is room, Blender's own row of keys stays in view.
    placement = painter.Placement(1j * scale * (top - KEYS * (spare >= KEYS)), scale)
    return Shown(armature, lanes, view, placement, view.height < lanes.wanted * strips.LOW_LANE)


def _draw() -> None:
    area: Any = bpy.context.area
    if shown := shown_in(area):
        step, inputs = ("strips", area.as_pointer()), (shown.lanes, shown.view)
        sketch = memo.called(shown.armature, step, strips.draw_strips, *inputs, painter.measure)
        painter.draw(sketch, shown.placement)
        if drag.held:
            painter.draw(strips.draw_drag(*inputs, *drag.held, drag.frames), shown.placement)


class MOTIONGRAPHS_OT_drag_strip(TakeCommand):
    """Move an arrival, the end of a wait or an end of a cue, and rebake"""

    bl_label = "Retime"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}  # noqa: RUF012

    kind: argument(ARRIVAL, items=[(kind, kind.title(), "") for kind in (ARRIVAL, CUE)])
    index: argument(0)
    grip: argument(FIRST, items=[(grip, grip.title(), "") for grip in (FIRST, LAST, WHOLE)])
    frames: argument(0)

    def invoke(self, context: Any, event: Any) -> Any:
        shown = shown_in(context.area) if context.region.type == "WINDOW" else None
        if shown is None:
            return {"PASS_THROUGH"}
        point = shown.placement.inverse(complex(event.mouse_region_x, event.mouse_region_y))
        drag.held, drag.frames = strips.grip_at(shown.lanes, shown.view, point), 0
        if drag.held is None:
            return {"PASS_THROUGH"}
        self.kind, self.index, self.grip = drag.held[0].kind, drag.held[0].index, drag.held[1]
        self._from, self._per_frame = event.mouse_x, shown.view.per_frame * shown.placement.scale
        context.window.cursor_modal_set("MOVE_X")
        context.workspace.status_text_set("Drag to retime, and let go to rebake. Esc cancels")
        context.window_manager.modal_handler_add(self)
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        context.area.tag_redraw()
        self.frames = drag.frames = round((event.mouse_x - self._from) / self._per_frame)
        dropped = event.type == "LEFTMOUSE" and event.value == "RELEASE"
        if not (dropped or event.type in {"ESC", "RIGHTMOUSE"}):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return self.execute(context) if dropped and self.frames else {"CANCELLED"}

    def cancel(self, context: Any) -> None:
        drag.held = None
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)

    def run(self, context: Any) -> None:
        armature = current.require_library()
        found = take_strips.strips_of(armature, takes.require_playing(armature))
        strip = next((s for s in found if (s.kind, s.index) == (self.kind, self.index)), None)
        if strip is None or self.grip not in strip.grips:
            raise RequestError("The take has no such strip to drag")
        moved = strips.dragged(strip, self.grip, self.frames)
        self.tell_of(armature, take_strips.retime(armature, strip, moved))
        auto.forget()


class MOTIONGRAPHS_OT_enlarge_timeline(Command):
    """Make the Timeline tall enough for all of the take's strips"""

    bl_options = {"INTERNAL"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        pair = neighbours(context.screen)
        if pair is None:
            raise RequestError("Drag the Timeline's upper edge up, to make room for the strips")
        shown = shown_in(pair[0])
        enlarge_soon(context.screen, shown.lanes.wanted if shown else 0)


def _draw_header(header: Any, context: Any) -> None:
    armature = current.library() if is_timeline(context.area) else None
    if armature and not unreadable(armature) and takes.playing(armature):
        row = header.layout.row(align=True)
        row.prop(context.scene.motion_graphs_view, "strips", text="", icon="NLA")
        if (shown := shown_in(context.area)) and shown.cramped:
            button(row, "enlarge_timeline", "", "FULLSCREEN_ENTER")


def _redraw(*_: Any) -> None:
    """Blender does not know that a Timeline shows the cues and the route."""
    screen = bpy.context.screen
    for area in filter(is_timeline, screen.areas if screen else ()):
        area.tag_redraw()


def set_up(undo: ExitStack) -> None:
    if bpy.app.background:
        return
    types: Any = bpy.types
    handle = types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
    undo.callback(types.SpaceDopeSheetEditor.draw_handler_remove, handle, "WINDOW")
    types.DOPESHEET_HT_header.append(_draw_header)
    undo.callback(types.DOPESHEET_HT_header.remove, _draw_header)
    changes.listeners.append(_redraw)
    undo.callback(changes.listeners.remove, _redraw)
    manager: Any = bpy.context.window_manager
    keymap = manager.keyconfigs.addon.keymaps.new("Dopesheet", space_type="DOPESHEET_EDITOR")
    item = keymap.keymap_items.new("motion_graphs.drag_strip", "LEFTMOUSE", "PRESS")
    undo.callback(keymap.keymap_items.remove, item)
