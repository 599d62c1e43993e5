"""The node tree's types. Its nodes are handles to select and drag: the overlay paints them."""

from functools import partial
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Armature, Context, Node, NodeTree, PropertyGroup

from ...core.picture import layout, plots
from .changes import redraw
from .declarations import setting
from .graph_edits import MOTIONGRAPHS_PG_moment
from .properties import clip_frame

TREE = "MOTIONGRAPHS_NT_graph"
MAP, COVERAGE = "Distance Map", "Coverage"
_ROW, _TRIM = 20.0, 39.0  # the height of a row of buttons, and of the rest of a node


def _on_draft(tree: Any, _: Context) -> None:
    tree.drafting = True
    redraw()


class MOTIONGRAPHS_PG_placing(PropertyGroup):
    """Where the user has put a card. It outlasts the node, whose group may be closed."""

    location: FloatVectorProperty(size=2)
    width: FloatProperty()


class MOTIONGRAPHS_PG_pick(PropertyGroup):
    made: BoolProperty()
    source: PointerProperty(type=MOTIONGRAPHS_PG_moment)
    target: PointerProperty(type=MOTIONGRAPHS_PG_moment)


_shown = partial(setting, update=redraw)


class MOTIONGRAPHS_NT_graph(NodeTree):
    """The clips of a Motion Graphs library, and the transitions between them"""

    bl_idname = TREE
    bl_label = "Motion Graph"
    bl_icon = "ARMATURE_DATA"

    # A library points to its tree, so that the tree goes with it. A linked one cannot.
    linked_library: PointerProperty(type=Armature)
    opened: StringProperty()  # the group whose clips are shown
    plots_below: BoolProperty()  # the ring, and not beside it: for a narrow editor
    placings: CollectionProperty(type=MOTIONGRAPHS_PG_placing)
    pick: PointerProperty(type=MOTIONGRAPHS_PG_pick)

    from_clip: _shown("", "From", "The clip to leave")
    from_frame: clip_frame("Leave On", "The frame to leave", _on_draft)
    to_clip: _shown("", "To", "The clip to enter")
    to_frame: clip_frame("Enter On", "The frame to enter", _on_draft)
    mirrored: _shown(False, "Into Its Mirror Image", "Enter the clip with left and right swapped")
    active_edit: setting(0, "Edit")
    drafting: BoolProperty()  # those frames have been chosen, and are shown
    choosing_target: BoolProperty()  # the next Ctrl-click is the frame to enter

    show_route: _shown(True, "Take", "Show the way that the current take goes through the graph")
    show_map: _shown(
        True, MAP, "Show how alike every moment of one clip is to every moment of another"
    )
    show_coverage: _shown(True, COVERAGE, "Show which speeds and turns the usable frames cover")


class CardNode(Node):
    card: StringProperty()  # which one it stands for
    placed: FloatVectorProperty(size=3)  # the location and the width that the layout gave it

    @classmethod
    def poll(cls, node_tree: Any) -> bool:
        return bool(node_tree.bl_idname == TREE)

    def painted_height(self) -> float:
        return layout.HEIGHT

    def draw_buttons(self, context: Any, layout: Any) -> None:
        """An empty row makes the node as tall as its picture, so that all of it can be dragged."""
        row = layout.row()
        row.scale_y = max((self.painted_height() - _TRIM) / _ROW, 0.05)
        row.label(text="")


class MOTIONGRAPHS_ND_clip(CardNode):
    """A clip, or a group of clips"""

    bl_idname = "MOTIONGRAPHS_ND_clip"
    bl_label = "Clip"
    bl_width_min, bl_width_max = 100, 2000


class MOTIONGRAPHS_ND_plot(CardNode):
    """The distance map, or the coverage"""

    bl_idname = "MOTIONGRAPHS_ND_plot"
    bl_label = "Plot"
    bl_width_min, bl_width_max = 200, 4000

    def painted_height(self) -> float:
        return self.width * plots.HEIGHT / plots.WIDTH


ATTACHMENTS = ((Armature, "motion_graphs_tree", NodeTree),)
