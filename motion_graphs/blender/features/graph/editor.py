"""Opens a node editor on a tree, and frames the picture in it."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.base.errors import MotionGraphsError
from ...data.graph_nodes import TREE
from .. import screens
from ..common import Command, Sidebar
from . import painter, trees, viewport
from .overlay import IN_GRAPH, free_span, placement_of

SHARE = 0.62  # of the area that is split goes to the graph
MARGINS = 14, 78, 40  # pixels: at the sides, for the legend below, and for the headings above
LARGEST = 1.25  # zoom
SETTLING = 0.05  # seconds for a new area to be laid out

_unframed: set[int] = set()  # the addresses of areas


def open_editor(context: Any, tree: Any) -> None:
    """Shows the tree in an editor that has a graph already, or else in a new one."""
    showing = [area for area in screens.areas() if area.ui_type == TREE]
    area = showing[0] if showing else _new_area(context)
    space = area.spaces.active
    if space.node_tree != tree:
        space.node_tree = tree
    frame_soon(area)


def _new_area(context: Any) -> Any:
    screen, asking = context.screen, context.area
    if screen.show_fullscreen or asking is None or asking.type != "VIEW_3D":
        bpy.ops.wm.window_new()
        area = context.window_manager.windows[-1].screen.areas[0]
    else:
        before = set(screen.areas)
        # The old area keeps the larger part, and the new one is a copy of it.
        bpy.ops.screen.area_split(direction="VERTICAL", factor=SHARE)
        area = asking
        for copy in set(screen.areas) - before:
            frame_soon(copy)  # it is narrower, and has forgotten its sidebar's tab
    area.ui_type = TREE
    space = area.spaces.active
    space.show_region_ui, space.show_region_toolbar = True, False
    space.overlay.show_context_path = False
    return area


def open_group(context: Any, armature: Object, tree: Any, group: str) -> None:
    """Opens a group and closes any other, so that the ring stays readable. "" closes all."""
    tree.opened = group
    trees.fill(armature, tree)
    for node in tree.nodes:
        node.select = False
    if context.area:
        frame_soon(context.area)


def frame_soon(area: Any) -> None:
    _unframed.add(area.as_pointer())
    screens.call_soon(frame_waiting, SETTLING)


def frame_waiting() -> None:
    for window in screens.windows():
        for area in window.screen.areas:
            if area.as_pointer() in _unframed:
                _show_tab(area)
                if area.ui_type == TREE:
                    frame(window, area)
                elif area.type == "VIEW_3D":
                    viewport.keep_in_view(area)
    _unframed.clear()


def _show_tab(area: Any) -> None:
    for region in area.regions:
        if region.type == "UI":
            with suppress(AttributeError, TypeError):  # it has no tabs until it has been drawn
                region.active_panel_category = Sidebar.bl_category
            region.tag_redraw()


def _bounds(nodes: list[Any]) -> tuple[complex, complex]:
    corners = np.array([trees.corner_of(node) for node in nodes])
    far = corners + [complex(node.width, -node.painted_height()) for node in nodes]
    return complex(corners.real.min(), far.imag.min()), complex(far.real.max(), corners.imag.max())


def frame(window: Any, area: Any) -> None:
    """Fits it all in view. View All never zooms in, and ignores the legend and the sidebar."""
    tree, regions = area.spaces.active.edit_tree, {region.type: region for region in area.regions}
    region, scale = regions["WINDOW"], painter.interface_scale()
    side, below, above = (margin * scale for margin in MARGINS)
    left, right = free_span(area)
    room = complex(right - left - 2 * side, region.height - below - above)
    if not (tree and trees.card_nodes(tree)) or min(room.real, room.imag) <= 0:
        return

    def fit(plots_below: bool) -> tuple[float, complex]:
        if (armature := trees.owner_of(tree)) and plots_below != tree.plots_below:
            tree.plots_below = plots_below
            with suppress(MotionGraphsError):  # the editor says why
                trees.fill(armature, tree)
        low, high = _bounds(list(trees.card_nodes(tree).values()))
        zooms = room.real / (high - low).real, room.imag / (high - low).imag, LARGEST * scale
        return min(zooms), (low + high) / 2

    zoom, middle = fit(fit(True)[0] > fit(False)[0])
    origin = middle - (complex(left + side, below) + room / 2) / zoom
    now = placement_of(region)
    a, b = now(origin), now(origin + complex(region.width, region.height) / zoom)
    with bpy.context.temp_override(window=window, area=area, region=region):
        bpy.ops.view2d.zoom_border(
            xmin=round(a.real),
            xmax=round(b.real),
            ymin=round(a.imag),
            ymax=round(b.imag),
            wait_for_input=False,
        )


class MOTIONGRAPHS_OT_frame_graph(Command):
    """Fit the cards and the plots in the editor"""

    bl_label = "Frame All"
    bl_options = {"INTERNAL"}  # noqa: RUF012
    needs = (IN_GRAPH,)

    def run(self, context: Any) -> None:
        frame(context.window, context.area)
