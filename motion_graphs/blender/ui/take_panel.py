"""The take that is playing, with its report."""

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Action, Menu

from ...core.errors import MotionGraphsError
from .. import actions, current, scene, takes
from ..properties import stored
from .bake import figures, piece_text
from .base import Sidebar, note
from .clip_tools import LibraryTool

_MOST_PIECES = 40  # rows in the panel; the Info editor has them all


class MOTIONGRAPHS_OT_show_take(LibraryTool):
    """Put this take back on the armature"""

    bl_idname = "motion_graphs.show_take"
    bl_label = "Show Take"

    name: StringProperty()

    def run(self, context: Any) -> None:
        armature = current.require_library()
        actions.check_assignable(armature)
        scene.finish_editing(armature)
        takes.show(armature, bpy.data.actions[self.name])


class MOTIONGRAPHS_MT_takes(Menu):
    bl_label = "Takes"
    bl_description = "Every bake is kept: choose which one plays"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        armature = current.require_library()
        for action in bpy.data.actions:
            if stored(action).version and actions.fits(armature, action):
                entry = layout.operator(
                    "motion_graphs.show_take", text=action.name, translate=False
                )
                entry.name = action.name


class MOTIONGRAPHS_PT_take(Sidebar):
    bl_label = "Take"
    bl_parent_id = "MOTIONGRAPHS_PT_bake"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return current.library() is not None and any(stored(a).version for a in bpy.data.actions)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        animation = current.require_library().animation_data
        action = animation.action if animation else None
        if action is None or not stored(action).version:
            layout.menu("MOTIONGRAPHS_MT_takes", text="Choose a Take", icon="ACTION")
            return
        layout.menu("MOTIONGRAPHS_MT_takes", text=action.name, icon="ACTION", translate=False)
        try:
            _draw_report(layout, context, action)
        except MotionGraphsError as error:
            note(layout, context, str(error), "ERROR")


def _draw_report(layout: Any, context: Any, take: Action) -> None:
    report = takes.read_report(take)
    for warning in report.warnings:
        note(layout, context, warning, "ERROR")
    column = layout.column(align=True)
    for line in figures(take):
        note(column, context, line[0].upper() + line[1:], "DOT")

    header, body = layout.panel("motion_graphs_pieces", default_closed=True)
    header.label(text="Clips Used")
    if body:
        column = body.column(align=True)
        for piece in report.pieces[:_MOST_PIECES]:
            frame = stored(take).frame_start + piece.take_frame
            note(column, context, f"{frame}: {piece_text(piece)}", "KEYFRAME")
        if len(report.pieces) > _MOST_PIECES:
            column.label(text=f"and {len(report.pieces) - _MOST_PIECES} more")


CLASSES = (MOTIONGRAPHS_OT_show_take, MOTIONGRAPHS_MT_takes, MOTIONGRAPHS_PT_take)
