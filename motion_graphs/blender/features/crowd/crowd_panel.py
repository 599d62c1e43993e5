"""The Crowd panel."""

from typing import Any

from bpy.types import Object

from ....core.base.wording import count
from ...bake import crowds, takes
from ...data import member_properties, shot_properties
from ...scene import actions, curves, scenes
from .. import background
from ..common import Sidebar, button, main_button, note
from ..shot.bake_operators import figures, set_arguments
from ..shot.bake_panel import draw_options
from ..shot.take_panel import draw_warnings
from .crowd_operators import MOTIONGRAPHS_OT_bake_crowd


class MOTIONGRAPHS_PT_crowd(Sidebar):
    bl_label = "Crowd"
    bl_order = 8
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, context: Any, layout: Any) -> None:
        own = context.scene.motion_graphs_crowd
        layout.prop(own, "curves", text="", placeholder="A collection of curves")
        draw_options(layout, own.dials, "crowd")
        if background.is_running("Crowd"):
            background.draw_progress(layout, "Crowd")
            return
        _draw_bake(layout, context, own)
        if member := member_properties.owner_of(scenes.active()):
            _draw_member(layout.box(), context, member)


def _draw_bake(layout: Any, context: Any, own: Any) -> None:
    found = sum(o.type in curves.TYPES for o in own.curves.all_objects) if own.curves else 0
    reason = MOTIONGRAPHS_OT_bake_crowd.unavailable(context)
    if not (reason or found):
        reason = "Choose a collection with a curve for each member"
    text = f"Bake {count(found, 'Member')}" if found else "Bake Crowd"
    operator = "motion_graphs.bake_crowd"
    made = main_button(layout, context, operator, reason, text=text, icon="COMMUNITY")
    set_arguments(made, shot_properties.as_shown(own.dials), curves=own.curves)


def _draw_member(layout: Any, context: Any, member: Object) -> None:
    layout.label(text=member.name, icon="USER", translate=False)
    if (take := actions.take_of(member)) is None:
        note(layout, context, "It is not playing a take")
        return
    row = layout.row(align=True)
    button(row, "rebake_member", "Rebake", "FILE_REFRESH")
    button(row, "rebake_member", "New Seed").seed = crowds.next_seed(member)
    draw_warnings(layout, context, take, takes.read_report(take))
    note(layout, context, figures(take)[0].capitalize(), "DOT")
