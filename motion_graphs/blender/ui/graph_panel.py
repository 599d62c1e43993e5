"""The Graph panel."""

import math
from typing import Any

from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context, PropertyGroup, Scene, UIList

from ...core.errors import MotionGraphsError
from .. import current, storage
from ..view import sources
from .base import Sidebar, count, main_button, note, shown_library
from .graph import MIRROR_TIP, THRESHOLD_TIP, Background, MOTIONGRAPHS_OT_build_graph


def _start_dial_at_automatic(dials: Any, _: Context) -> None:
    data = shown_library()
    if not dials.automatic and data and data.graph.threshold:
        dials.centimetres = 100 * data.graph.threshold


class MOTIONGRAPHS_PG_graph_dials(PropertyGroup):
    automatic: BoolProperty(
        name="Automatic Threshold",
        description="Choose from the clips themselves how alike two moments must be to be joined",
        default=True,
        options=set(),
        update=_start_dial_at_automatic,
    )
    centimetres: FloatProperty(
        name="Threshold (cm)",
        description=THRESHOLD_TIP,
        default=4,
        min=0.1,
        soft_max=15,
        precision=1,
        options=set(),
    )
    mirror: BoolProperty(name="Mirror Clips", description=MIRROR_TIP, default=True, options=set())


def draw_build(layout: Any, context: Any) -> None:
    """The button, or the build's progress, and whether the graph is up to date."""
    dials, data = context.scene.motion_graphs_graph, shown_library()
    threshold = 0.0 if dials.automatic else dials.centimetres / 100
    if Background.build:
        share, stage = Background.progress
        row = layout.row(align=True)
        row.scale_y = 1.5
        row.progress(factor=share, text=f"{stage} {share:.0%}")
        row.operator("motion_graphs.cancel_build", text="", icon="X")
        note(layout, context, "Esc cancels")
        return
    reason = MOTIONGRAPHS_OT_build_graph.obstacle(context)
    button = main_button(layout, context, "motion_graphs.build_graph", reason, icon="NODETREE")
    button.threshold, button.mirror = threshold, dials.mirror
    if not data or not storage.has_graph(data):
        return
    graph = data.graph
    summary = f"{count(graph.transitions, 'transition')} at {100 * graph.threshold:.1f} cm"
    same = math.isclose(graph.asked_threshold, threshold, abs_tol=1e-6)
    if storage.is_out_of_date(data):
        note(layout, context, "Out of date: clips or weights have changed", "ERROR")
    elif not same or graph.mirror != dials.mirror:
        note(layout, context, "Out of date: built with other settings", "ERROR")
    else:
        note(layout, context, summary, "CHECKMARK")
    for warning in graph.warnings.splitlines():
        note(layout, context, warning)


def draw_dial(layout: Any, context: Any) -> None:
    """The threshold, and what a build with it would leave, found from the last build's matches."""
    dials, armature = context.scene.motion_graphs_graph, current.library()
    column = layout.column()
    column.prop(dials, "automatic")
    if dials.automatic:
        return
    column.prop(dials, "centimetres", slider=True)
    if armature is None:
        return
    try:
        left = sources.remains(armature, dials.centimetres / 100)
    except MotionGraphsError:
        return  # there is no graph to try it on
    text = f"{count(left.transitions, 'transition')}, and {left.share:.0%} of the library usable"
    note(column, context, f"At least {text}" if left.at_least else text)


class MOTIONGRAPHS_PT_graph(Sidebar):
    bl_label = "Graph"
    bl_order = 2

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        draw_build(layout, context)
        data = shown_library()
        if not data or not storage.has_graph(data):
            return
        row = layout.row(align=True)
        row.operator("motion_graphs.show_graph", icon="HIDE_OFF")
        if sources.shown_take(current.require_library()):
            view = context.scene.motion_graphs_view
            row.prop(view, "trail", text="", icon="MOD_DYNAMICPAINT")
            names = row.row(align=True)
            names.active = view.trail
            names.prop(view, "names", text="", icon="SORTALPHA")
            layout.operator("motion_graphs.ban_transition", text="Ban at Playhead", icon="TRASH")


class MOTIONGRAPHS_UL_joints(UIList):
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
        split = layout.split(factor=0.6)
        split.label(text=item.name, icon="BONE_DATA", translate=False)
        split.prop(item, "weight", text="", slider=True)


class MOTIONGRAPHS_PT_graph_settings(Sidebar):
    bl_label = "Settings"
    bl_parent_id = "MOTIONGRAPHS_PT_graph"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return shown_library() is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        dials, data = context.scene.motion_graphs_graph, shown_library()
        column = layout.column()
        column.prop(dials, "mirror")
        draw_dial(column, context)
        column.prop(data, "window")
        row = layout.row()
        row.label(text="Bone Weights")
        row.operator("motion_graphs.reset_weights", text="", icon="LOOP_BACK")
        layout.template_list("MOTIONGRAPHS_UL_joints", "", data, "joints", data, "active_joint")


CLASSES = (
    MOTIONGRAPHS_PG_graph_dials,
    MOTIONGRAPHS_UL_joints,
    MOTIONGRAPHS_PT_graph,
    MOTIONGRAPHS_PT_graph_settings,
)
ATTACHMENTS = ((Scene, "motion_graphs_graph", MOTIONGRAPHS_PG_graph_dials),)
