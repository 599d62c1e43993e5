"""The Graph panel."""

import math
from typing import Any

from ....core.base.errors import MotionGraphsError
from ....core.base.wording import count
from ...data import storage
from ...data.properties import stored
from .. import background, current
from ..common import (
    LibraryCommand,
    RowList,
    Sidebar,
    button,
    fold,
    main_button,
    note,
    shown_library,
)
from . import picture_sources
from .building import MOTIONGRAPHS_OT_build_graph


def _settings(data: Any) -> Any:
    return data.id_data.motion_graphs_dials


def ban_text(armature: Any) -> str:
    return "Ban This One" if picture_sources.preview_of(armature) else "Ban at Playhead"


def draw_build(layout: Any, context: Any) -> None:
    """The Build button, or the build's progress, and whether the graph is up to date."""
    data = shown_library()
    if background.is_running("Build"):
        background.draw_progress(layout, "Build")
        note(layout, context, "Esc cancels")
        return
    reason = MOTIONGRAPHS_OT_build_graph.unavailable(context)
    if data and storage.has_graph(data) and not reason:
        row = layout.row(align=True)
        made = button(row, "build_graph", icon="NODETREE")
        if context.area.type == "VIEW_3D":
            button(row, "show_graph", icon="HIDE_OFF")
    else:
        made = main_button(layout, context, "motion_graphs.build_graph", reason, icon="NODETREE")
    if not data:
        return
    settings = _settings(data)
    threshold = 0.0 if settings.automatic else settings.centimetres / 100
    made.threshold, made.mirror = threshold, settings.mirror
    if not storage.has_graph(data):
        return
    graph = data.graph
    summary = f"{count(graph.transitions, 'transition')} at {100 * graph.threshold:.1f} cm"
    built = graph.asked_threshold if settings.automatic else graph.threshold
    same = math.isclose(built, threshold, abs_tol=1e-6)
    if storage.is_out_of_date(data):
        note(layout, context, "Out of date: clips or weights have changed", "ERROR")
    elif not same or graph.mirror != settings.mirror:
        note(layout, context, "Out of date: built with other settings", "ERROR")
    else:
        note(layout, context, summary, "CHECKMARK")
    warnings = graph.warnings.splitlines()
    if warnings and (
        body := fold(layout, "graph_notes", f"{count(len(warnings), 'Note')} on the Clips")
    ):
        for warning in warnings:
            note(body, context, warning)


def draw_threshold(layout: Any, context: Any) -> None:
    """The threshold, and what a build with it would leave, found from the last build's matches."""
    armature = current.require_library()
    settings, column = _settings(stored(armature.data)), layout.column()
    column.prop(settings, "automatic")
    if settings.automatic:
        return
    column.prop(settings, "centimetres", slider=True)
    try:
        left = picture_sources.remains(armature, settings.centimetres / 100)
    except MotionGraphsError:
        return  # there is no graph to try it on
    text = f"{count(left.transitions, 'transition')}, and {left.share:.0%} of the library usable"
    note(column, context, f"At least {text}" if left.at_least else text)


class MOTIONGRAPHS_PT_graph(Sidebar):
    bl_label = "Graph"
    bl_order = 2

    def fill(self, context: Any, layout: Any) -> None:
        draw_build(layout, context)


class MOTIONGRAPHS_UL_joints(RowList):
    def draw_row(self, context: Any, layout: Any, item: Any, index: int) -> None:
        split = layout.split(factor=0.6)
        split.label(text=item.name, icon="BONE_DATA", translate=False)
        split.prop(item, "weight", text="", slider=True)


class MOTIONGRAPHS_PT_graph_settings(Sidebar):
    bl_label = "Settings"
    bl_parent_id = "MOTIONGRAPHS_PT_graph"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012
    needs = LibraryCommand.needs

    def fill(self, context: Any, layout: Any) -> None:
        data, column = shown_library(), layout.column()
        column.prop(_settings(data), "mirror")
        draw_threshold(column, context)
        column.prop(data, "window")
        row = layout.row()
        row.label(text="Bone Weights")
        button(row, "reset_weights", "", "LOOP_BACK")
        layout.template_list("MOTIONGRAPHS_UL_joints", "", data, "joints", data, "active_joint")
