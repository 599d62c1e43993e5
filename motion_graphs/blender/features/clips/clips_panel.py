"""The Clips panel."""

from typing import Any

from bpy.types import Menu

from ....core.base.wording import count
from ...data import storage
from ...data.properties import stored
from .. import current
from ..common import RowList, Sidebar, button, fold, main_button, note, unreadable
from .clip_tools import active_clip, is_playing
from .tag_tools import draw_clip_tags


class MOTIONGRAPHS_UL_clips(RowList):
    def draw_row(self, context: Any, layout: Any, item: Any, index: int) -> None:
        layout = layout.row(align=True)
        tick = "CHECKBOX_HLT" if item.enabled else "CHECKBOX_DEHLT"
        layout.prop(item, "enabled", text="", icon=tick, emboss=False)
        name = layout.row()
        name.active = item.enabled
        name.prop(item, "name", text="", emboss=False)
        if item.enabled and item.usable >= 0:
            share = layout.row()
            share.alignment, share.active = "RIGHT", False
            share.label(text=f"{item.usable:.0%}")
        playing = context.screen.is_animation_playing and is_playing(item)
        icon = "PAUSE" if playing else "PLAY"
        button(layout, "preview_clip", "", icon, emboss=False).index = index


class MOTIONGRAPHS_MT_clips(Menu):
    bl_label = "Clips"
    bl_description = "More for the list of clips"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        button(layout, "switch_clips", "All On", "CHECKBOX_HLT").on = True
        button(layout, "switch_clips", "All Off", "CHECKBOX_DEHLT").on = False
        layout.separator()
        button(layout, "add_actions", icon="ACTION")
        button(layout, "load_sample", icon="ARMATURE_DATA")
        button(layout, "add_mannequin", icon="USER")


class MOTIONGRAPHS_PT_clips(Sidebar):
    bl_label = "Clips"
    bl_order = 1

    def fill(self, context: Any, layout: Any) -> None:
        armature = current.library()
        if armature is None:
            main_button(layout, context, "motion_graphs.browse_clips", "", icon="IMPORT")
            button(layout, "add_actions", icon="ACTION")
            button(layout, "load_sample", icon="ARMATURE_DATA")
            return
        if stored(context.scene).library == armature:
            layout.prop(stored(context.scene), "library", text="", icon="ARMATURE_DATA")
        else:
            layout.label(text=armature.name, icon="ARMATURE_DATA", translate=False)
        if reason := unreadable(armature):
            note(layout, context, reason, "ERROR")
            return

        data = stored(armature.data)
        # Once there is a graph the list folds away, and leaves the room to the shot.
        built = storage.has_graph(data)
        if body := fold(layout, f"clips_{built}", count(len(data.clips), "Clip"), folded=built):
            _draw_list(body, context, data)
        if not any(child.type == "MESH" for child in armature.children):
            button(layout, "add_mannequin", icon="USER")


def _draw_list(layout: Any, context: Any, data: Any) -> None:
    row = layout.row()
    row.template_list("MOTIONGRAPHS_UL_clips", "", data, "clips", data, "active_clip", rows=5)
    side = row.column(align=True)
    button(side, "browse_clips", "", "ADD")
    button(side, "remove_clip", "", "REMOVE")
    side.separator()
    side.menu("MOTIONGRAPHS_MT_clips", text="", icon="DOWNARROW_HLT")
    if item := active_clip(data):
        _draw_clip(layout, context, item)
        if body := fold(layout, "Tags"):
            draw_clip_tags(body, context, item)


def _draw_clip(layout: Any, context: Any, item: Any) -> None:
    row = layout.row(align=True)
    button(row, "trim_clip", "", "TRACKING_CLEAR_BACKWARDS").end = "first"
    row.prop(item, "first")
    row.prop(item, "last")
    button(row, "trim_clip", "", "TRACKING_CLEAR_FORWARDS").end = "last"
    facts = f"{(item.last - item.first) / item.fps:.1f} s at {item.fps:.4g} fps"
    note(layout, context, f"{facts}: {item.gaits}" if item.gaits else facts, "TIME")
    if item.reason:
        note(layout, context, f"{item.usable:.0%} usable: {item.reason}")
