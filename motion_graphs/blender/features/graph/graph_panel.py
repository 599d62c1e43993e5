"""The Graph panel."""

import math
from typing import Any

from bpy.props import BoolProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Armature, PropertyGroup, UIList

from ....core.base.errors import MotionGraphsError
from ...data import storage
from ...data.properties import stored
from .. import current
from ..common import Sidebar, count, main_button, note, shown_library
from . import picture_sources
from .build_operator import MIRROR_TIP, THRESHOLD_TIP, Background, MOTIONGRAPHS_OT_build_graph

FIRST_CENTIMETRES = 4.0  # the dial before any build: near what is automatic for a person


def _as_built(graph: Any) -> dict[str, Any]:
    return {
        "automatic": not graph.asked_threshold,
        "centimetres": 100 * graph.threshold or FIRST_CENTIMETRES,
        "mirror": graph.mirror or not graph.packed.digest,
    }


def _dial(name: str) -> dict[str, Any]:
    """It shows what the library's graph was built with, until it is turned."""

    def read(dials: Any) -> Any:
        graph = stored(dials.id_data).graph
        turned = dials.turned
        return getattr(turned, name) if turned.is_since(graph) else _as_built(graph)[name]

    def turn(dials: Any, value: Any) -> None:
        graph, turned = stored(dials.id_data).graph, dials.turned
        values = {} if turned.is_since(graph) else _as_built(graph)
        for own, now in (values | {name: value, "graph": _mark(graph)}).items():
            setattr(turned, own, now)

    return {"get": read, "set": turn, "options": set()}


def _mark(graph: Any) -> str:
    return graph.packed.digest or "none"


class MOTIONGRAPHS_PG_turned_dials(PropertyGroup):
    graph: StringProperty()  # the one that was in force when they were turned
    automatic: BoolProperty()
    centimetres: FloatProperty()
    mirror: BoolProperty()

    def is_since(self, graph: Any) -> bool:
        return bool(self.graph == _mark(graph))


class MOTIONGRAPHS_PG_graph_dials(PropertyGroup):
    turned: PointerProperty(type=MOTIONGRAPHS_PG_turned_dials)
    automatic: BoolProperty(
        name="Automatic Threshold",
        description="Choose from the clips themselves how alike two moments must be to be joined",
        **_dial("automatic"),
    )
    centimetres: FloatProperty(
        name="Threshold (cm)",
        description=THRESHOLD_TIP,
        min=0.1,
        soft_max=15,
        precision=1,
        **_dial("centimetres"),
    )
    mirror: BoolProperty(name="Mirror Clips", description=MIRROR_TIP, **_dial("mirror"))


def _dials(data: Any) -> Any:
    return data.id_data.motion_graphs_dials


def ban_text(armature: Any) -> str:
    return "Ban This One" if picture_sources.preview_of(armature) else "Ban at Playhead"


def draw_build(layout: Any, context: Any) -> None:
    """The button, or the build's progress, and whether the graph is up to date."""
    data = shown_library()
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
    if not data:
        return
    dials = _dials(data)
    threshold = 0.0 if dials.automatic else dials.centimetres / 100
    button.threshold, button.mirror = threshold, dials.mirror
    if not storage.has_graph(data):
        return
    graph = data.graph
    summary = f"{count(graph.transitions, 'transition')} at {100 * graph.threshold:.1f} cm"
    built = graph.asked_threshold if dials.automatic else graph.threshold
    same = math.isclose(built, threshold, abs_tol=1e-6)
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
    armature = current.require_library()
    dials, column = _dials(stored(armature.data)), layout.column()
    column.prop(dials, "automatic")
    if dials.automatic:
        return
    column.prop(dials, "centimetres", slider=True)
    try:
        left = picture_sources.remains(armature, dials.centimetres / 100)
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
        if picture_sources.shown_take(current.require_library()):
            view = context.scene.motion_graphs_view
            row.prop(view, "trail", text="", icon="MOD_DYNAMICPAINT")
            names = row.row(align=True)
            names.active = view.trail
            names.prop(view, "names", text="", icon="SORTALPHA")
            text = ban_text(current.require_library())
            layout.operator("motion_graphs.ban_transition", text=text, icon="TRASH")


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
        data, column = shown_library(), layout.column()
        column.prop(_dials(data), "mirror")
        draw_dial(column, context)
        column.prop(data, "window")
        row = layout.row()
        row.label(text="Bone Weights")
        row.operator("motion_graphs.reset_weights", text="", icon="LOOP_BACK")
        layout.template_list("MOTIONGRAPHS_UL_joints", "", data, "joints", data, "active_joint")


CLASSES = (
    MOTIONGRAPHS_PG_turned_dials,
    MOTIONGRAPHS_PG_graph_dials,
    MOTIONGRAPHS_UL_joints,
    MOTIONGRAPHS_PT_graph,
    MOTIONGRAPHS_PT_graph_settings,
)
ATTACHMENTS = ((Armature, "motion_graphs_dials", MOTIONGRAPHS_PG_graph_dials),)
