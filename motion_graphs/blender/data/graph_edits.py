"""The edits to a library's graph, kept on its armature's data beside the graph as built."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Object, PropertyGroup

from ...core.graph.edits import Cut, Edit, Moment, apply_edits
from ...core.graph.graph_model import Graph
from . import storage
from .memo import called, note_change


class MOTIONGRAPHS_PG_moment(PropertyGroup):
    key: IntProperty()
    mirrored: BoolProperty()
    seconds: FloatProperty()


class MOTIONGRAPHS_PG_edit(PropertyGroup):
    source: PointerProperty(type=MOTIONGRAPHS_PG_moment)
    target: PointerProperty(type=MOTIONGRAPHS_PG_moment)
    disabled: BoolProperty()
    blend: FloatProperty()
    added: BoolProperty()


class MOTIONGRAPHS_PG_edits(PropertyGroup):
    """They have no format version of their own: the library's applies."""

    entries: CollectionProperty(type=MOTIONGRAPHS_PG_edit)


class MOTIONGRAPHS_PG_preview(PropertyGroup):
    """On the preview's action: its transition, and what it has interrupted."""

    is_preview: BoolProperty()
    source: PointerProperty(type=MOTIONGRAPHS_PG_moment)
    target: PointerProperty(type=MOTIONGRAPHS_PG_moment)
    before: PointerProperty(type=bpy.types.Action)
    frame: IntProperty()
    had_range: BoolProperty()
    range_start: IntProperty()
    range_end: IntProperty()


def read_cut(item: Any) -> Cut:
    return Cut(*(Moment(end.key, end.mirrored, end.seconds) for end in (item.source, item.target)))


def write_cut(item: Any, cut: Cut) -> None:
    for end, moment in ((item.source, cut.source), (item.target, cut.target)):
        end.key, end.mirrored, end.seconds = moment.key, moment.mirrored, moment.seconds


def entries(armature: Any) -> Any:
    return armature.data.motion_graphs_edits.entries


def load_edits(armature: Object) -> tuple[Edit, ...]:
    return tuple(Edit(read_cut(e), e.disabled, e.blend, e.added) for e in entries(armature))


def store_edits(armature: Object, edits: tuple[Edit, ...]) -> None:
    storage.writable(armature)
    items = entries(armature)
    items.clear()
    for edit in edits:
        item = items.add()
        write_cut(item, edit.cut)
        item.disabled, item.blend, item.added = edit.disabled, edit.blend, edit.added
    note_change()


def edited_graph(armature: Object) -> Graph:
    """The graph that bakes search: the same object for as long as nothing in it changes."""
    graph, edits = storage.load_graph(armature), load_edits(armature)
    if not edits:
        return graph
    return called(armature, "graph", apply_edits, storage.load_library(armature), graph, edits)


ATTACHMENTS = (
    (bpy.types.Armature, "motion_graphs_edits", MOTIONGRAPHS_PG_edits),
    (bpy.types.Action, "motion_graphs_preview", MOTIONGRAPHS_PG_preview),
)
