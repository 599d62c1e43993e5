"""The node editor's sidebar."""

from contextlib import suppress
from typing import Any, ClassVar

import bpy
import numpy as np

from ....core.base.errors import MotionGraphsError
from ....core.graph.edits import LEAST_HALF
from ....core.graph.graph_model import RATE
from ....core.picture import accents
from ....core.picture.atlas import Atlas, Kind
from ...data import storage
from ...data.changes import redraw
from ...data.declarations import setting
from ...data.graph_edits import entries
from ...data.graph_nodes import MOTIONGRAPHS_NT_graph
from ...data.properties import stored
from .. import current
from ..common import Need, RowList, Sidebar, button, need, note
from . import graph_commands, picture_sources, transition_preview, trees
from .editor_picture import picked_link
from .graph_operators import GraphCommand, library_in, selected_group
from .graph_panel import ban_text, draw_build, draw_threshold
from .overlay import IN_GRAPH, shown_tree


def _picked() -> tuple[Any, Atlas, int] | None:
    armature = library_in(bpy.context)
    with suppress(MotionGraphsError):
        if tree := armature and trees.tree_of(armature):
            atlas = picture_sources.shown_atlas(armature)
            if (link := picked_link(armature, tree, atlas)) is not None:
                return armature, atlas, link
    return None


def _get_blend(_: Any) -> float:
    found = _picked()
    return accents.blend_seconds(*found[1:]) if found else 0.0


def _set_blend(_: Any, seconds: float) -> None:
    found = _picked()
    if found and not storage.is_linked(found[0].data) and abs(seconds - _get_blend(_)) > 1 / RATE:
        armature, atlas, link = found
        graph_commands.revise(armature, atlas.cut(link), blend=seconds)
        if picture_sources.preview_of(armature):
            transition_preview.start(armature, atlas.cut(link))
        redraw()


class GraphPanel(Sidebar):
    bl_space_type = "NODE_EDITOR"
    needs: ClassVar[tuple[Need, ...]] = (IN_GRAPH, *GraphCommand.needs)

    def fill(self, context: Any, layout: Any) -> None:
        armature = library_in(context)
        atlas = picture_sources.shown_atlas(armature)
        self.show(context, layout, armature, shown_tree(context), atlas)

    def show(self, context: Any, layout: Any, armature: Any, tree: Any, atlas: Atlas) -> None:
        raise NotImplementedError


class MOTIONGRAPHS_PT_transition(GraphPanel):
    bl_label = "Transition"
    bl_order = 1

    def show(self, context: Any, layout: Any, armature: Any, tree: Any, atlas: Atlas) -> None:
        row = layout.row(align=True)
        button(row, "step_pick", "", "TRIA_LEFT").step = -1
        button(row, "pick_at_playhead", "At Playhead")
        button(row, "step_pick", "", "TRIA_RIGHT").step = 1
        link, playing = picked_link(armature, tree, atlas), picture_sources.preview_of(armature)
        if link is None:
            note(layout, context, "Click an arrow to pick it, or a clip to see its own")
        else:
            box, icons = layout.box().column(), ("IPO_EASE_IN_OUT", "EXPORT", "IMPORT")
            for line, icon in zip(accents.describe(atlas, link), icons, strict=True):
                note(box, context, line, icon)
        row = layout.row(align=True)
        if link is not None or playing:
            text, icon = ("Stop", "PAUSE") if playing else ("Loop", "PLAY")
            button(row, "play_transition", text, icon, depress=bool(playing))
        if link is not None:
            disabled = bool(atlas.links.kind[link] == Kind.DISABLED)
            text, icon = ("Enable", "CHECKMARK") if disabled else ("Disable", "CANCEL")
            button(row, "switch_transition", text, icon).disabled = not disabled
            row = layout.row()
            row.enabled = not storage.is_linked(armature.data)
            row.prop(tree, "blend")
        column = layout.column(align=True)
        button(column, "ban_transition", ban_text(armature), "TRASH")
        if playing:
            button(column, "stop_and_rebake", icon="FILE_REFRESH")
        elif armature == current.library():
            button(column, "rebake", icon="FILE_REFRESH")
        if picture_sources.uses_disabled(armature):
            note(layout, context, "The take still has a disabled transition: rebake", "ERROR")


class MOTIONGRAPHS_PT_two_clips(GraphPanel):
    bl_label = "Compare and Join"
    bl_order = 2

    def show(self, context: Any, layout: Any, armature: Any, tree: Any, atlas: Atlas) -> None:
        data = stored(armature.data)
        for end, icon in (("from", "EXPORT"), ("to", "IMPORT")):
            column = layout.column(align=True)
            column.prop_search(tree, f"{end}_clip", data, "clips", text="", icon=icon)
            column.prop(tree, f"{end}_frame")
        if atlas.graph.settings.mirror or tree.mirrored:
            layout.prop(tree, "mirrored")
        button(layout, "add_transition", icon="ADD")
        if tree.choosing_target:
            note(layout, context, "Now Ctrl-click the frame to enter")
        else:
            note(layout, context, "Or Ctrl-click two frames, or click the map")


class MOTIONGRAPHS_UL_edits(RowList):
    def draw_row(self, context: Any, layout: Any, item: Any, index: int) -> None:
        clips = stored(item.id_data).clips
        keys = storage.column(clips, "key", np.int32).tolist()
        ends = [(clips[keys.index(e.key)], e) for e in (item.source, item.target) if e.key in keys]
        text = " → ".join(f"{clip.name} {end.seconds * clip.fps:.0f}" for clip, end in ends)
        text += " mirrored" if item.source.mirrored != item.target.mirrored else ""
        icon = "CANCEL" if item.disabled else "ADD" if item.added else "IPO_EASE_IN_OUT"
        text = text if len(ends) == 2 else "Of a removed clip"
        button(layout, "pick_edit", text, icon, emboss=False, translate=False).index = index
        button(layout, "remove_edit", "", "X", emboss=False).index = index


class MOTIONGRAPHS_PT_edits(GraphPanel):
    bl_label = "Edits"
    bl_order = 3
    needs = (*GraphPanel.needs, need(lambda c: len(entries(library_in(c))), "There are no edits"))

    def show(self, context: Any, layout: Any, armature: Any, tree: Any, atlas: Atlas) -> None:
        edits = armature.data.motion_graphs_edits
        layout.template_list(
            "MOTIONGRAPHS_UL_edits", "", edits, "entries", tree, "active_edit", rows=2
        )
        button(layout, "remove_edit", "Remove All", "LOOP_BACK").index = -1


class MOTIONGRAPHS_PT_threshold(GraphPanel):
    bl_label = "Threshold"
    bl_order = 4
    needs = (*GraphPanel.needs, need(lambda c: library_in(c) == current.library(), "Not current"))

    def fill(self, context: Any, layout: Any) -> None:
        draw_threshold(layout, context)
        draw_build(layout, context)


class MOTIONGRAPHS_PT_graph_view(GraphPanel):
    bl_label = "View"
    bl_order = 5

    def show(self, context: Any, layout: Any, armature: Any, tree: Any, atlas: Atlas) -> None:
        row = layout.row(align=True)
        row.prop(tree, "show_route", toggle=True)
        row.prop(tree, "show_map", text="Map", toggle=True)
        row.prop(tree, "show_coverage", toggle=True)
        take = picture_sources.shown_take(armature)
        if made := dict.fromkeys(p.clip for p in (take[1].pieces if take else ()) if p.made):
            note(layout, context, f"Not captured, in this take: {'; '.join(made)}", "INFO")
        row = layout.row(align=True)
        button(row, "frame_graph", icon="ZOOM_ALL")
        button(row, "arrange_graph", icon="SNAP_GRID")
        if selected_group(armature, tree):
            button(layout, "open_group", icon="FULLSCREEN_ENTER")
        elif tree.opened:
            button(layout, "open_group", "Close Group", "FULLSCREEN_EXIT")


class MOTIONGRAPHS_PT_coverage(GraphPanel):
    bl_label = "Coverage"
    bl_order = 6
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def show(self, context: Any, layout: Any, armature: Any, tree: Any, atlas: Atlas) -> None:
        for advice in picture_sources.shown_coverage(armature).advice:
            note(layout, context, advice, "DOT")


# Not stored: it reads and writes the edit of the picked transition.
_BLEND = setting(
    0.0,
    "Blend",
    "Seconds over which one clip fades into the other, as far as both have room",
    min=2 * LEAST_HALF / RATE,
    max=2.0,
    step=round(200 / RATE),
    subtype="TIME_ABSOLUTE",
    get=_get_blend,
    set=_set_blend,
)


ATTACHMENTS = ((MOTIONGRAPHS_NT_graph, "blend", _BLEND),)
