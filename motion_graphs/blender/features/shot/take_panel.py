"""The take that is playing: its report, and the tools to rework it."""

from typing import Any

from bpy.types import Action, Menu

from ....core.report import Report
from ...bake import recasting, takes
from ...data import shot_properties
from ...data.properties import stored
from ...data.shot_options import LINKS, UNDIRECTED
from ...scene import actions, markers
from ...scene.performer import character_of
from .. import current
from ..common import Sidebar, button, fold, need, note
from ..graph.graph_panel import ban_text
from . import auto
from .bake_operators import distance, figures, piece_text

_MOST_PIECES = 40  # rows in the panel; the Info editor has them all


class MOTIONGRAPHS_MT_takes(Menu):
    bl_label = "Takes"
    bl_description = "Every bake is kept: choose which one plays"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        character = character_of(current.require_library())
        for action in takes.in_file():
            if actions.fits(character, action):
                button(layout, "show_take", action.name, translate=False).name = action.name


class MOTIONGRAPHS_PT_take(Sidebar):
    bl_label = "Take"
    bl_order = 6
    needs = (need(lambda _: current.library() and takes.in_file(), "Bake a take first"),)

    def fill(self, context: Any, layout: Any) -> None:
        take = takes.playing(current.require_library())
        name = take.name if take else "Choose a Take"
        layout.menu("MOTIONGRAPHS_MT_takes", text=name, icon="ACTION", translate=False)
        if take is None:
            return
        report = takes.read_report(take)
        _draw_report(layout, context, take, report)
        view, row = context.scene.motion_graphs_view, layout.row(align=True)
        row.prop(view, "strips", toggle=True)
        row.prop(view, "trail", toggle=True)
        names = row.row(align=True)
        names.active = view.trail
        names.prop(view, "names", text="Names", toggle=True)
        button(layout, "ban_transition", ban_text(current.require_library()), "TRASH")
        if body := fold(layout, "Redo a Range"):
            _draw_redo(body, stored(context.scene))
        if body := fold(layout, "Pose Markers"):
            _draw_markers(body, stored(take))
        if body := fold(layout, "Clips Used"):
            _draw_pieces(body, context, take, report)


def draw_outcome(layout: Any, context: Any) -> None:
    """Under the Bake button: the ways to bake the playing take again, and its warnings."""
    take = takes.playing(current.require_library())
    if left := recasting.take_left(current.require_library()):
        button(layout, "rebake", f'Rebake "{left.name}" on This Rig', translate=False)
    if take is None:
        return
    if shot_properties.of_take(take).goal not in UNDIRECTED:
        row = layout.row(align=True)
        button(row, "rebake")
        auto_button = row.row(align=True)
        auto_button.ui_units_x = 2.2
        auto_button.prop(stored(context.scene), "auto", toggle=True)
        button(row, "another_take")
        if stored(context.scene).auto and auto.state.refusal:
            note(layout, context, f"Not rebaked. {auto.state.refusal}", "CANCEL")
    draw_warnings(layout, context, take, takes.read_report(take))


def draw_warnings(layout: Any, context: Any, take: Action, report: Report) -> None:
    for option, name in shot_properties.deleted_links(shot_properties.of_take(take)).items():
        note(layout, context, f'{LINKS[option].label}: "{name}" has been deleted', "ERROR")
        made = button(layout, "do_without")
        made.take, made.option = take.name, option
    for warning in report.warnings:
        note(layout, context, warning, "ERROR")


def _draw_report(layout: Any, context: Any, take: Action, report: Report) -> None:
    column = layout.column(align=True)
    for line in figures(take):
        note(column, context, line[0].upper() + line[1:], "DOT")
    for arrival in report.arrivals[:_MOST_PIECES] if len(report.arrivals) > 1 else ():
        frame = stored(take).frame_start + arrival.take_frame
        text = f"{frame}: {arrival.name or 'End'}, {distance(arrival.miss)} off"
        note(column, context, text, "CHECKMARK" if arrival.met else "ERROR")


def _draw_redo(layout: Any, state: Any) -> None:
    column = layout.column(align=True)
    for name in ("redo_first", "redo_last"):
        row = column.row(align=True)
        row.prop(state, name)
        button(row, "range_from_playhead", "", "TIME").last = name == "redo_last"
    made = button(layout, "redo_range", icon="FILE_REFRESH")
    made.first, made.last = state.redo_first, state.redo_last


def _draw_markers(layout: Any, record: Any) -> None:
    shown = {kind: getattr(record, f"show_{kind}") for kind in markers.KINDS}
    column = layout.column(align=True)
    for kind, on in shown.items():
        made = button(column, "show_markers", kind.title(), depress=on)
        for name, value in (shown | {kind: not on}).items():
            setattr(made, name, value)


def _draw_pieces(layout: Any, context: Any, take: Action, report: Report) -> None:
    column = layout.column(align=True)
    for piece in report.pieces[:_MOST_PIECES]:
        frame = stored(take).frame_start + piece.take_frame
        bridge = ", by a bridge" if piece.bridged else ""
        note(column, context, f"{frame}: {piece_text(piece)}{bridge}", "KEYFRAME")
    if len(report.pieces) > _MOST_PIECES:
        column.label(text=f"and {len(report.pieces) - _MOST_PIECES} more")
