"""Opens a node editor on a tree, and frames the picture in it."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..ui.base import Sidebar
from . import painter, trees
from .nodes import TREE
from .overlay import free_span, placement_of

SHARE = 0.62  # of the area that is split goes to the graph
MARGINS = 14, 78, 48  # pixels: at the sides, for the legend below, and for the tree's name above
LARGEST = 1.25  # zoom
SETTLING = 0.05  # seconds for a new area to be laid out

_unframed: set[int] = set()  # the addresses of areas


def open_editor(context: Any, tree: Any) -> None:
    """In an editor that shows a graph already, or else beside the area that asked."""
    areas = [area for window in context.window_manager.windows for area in window.screen.areas]
    area = next((area for area in areas if area.ui_type == TREE), None) or _new_area(context)
    space = area.spaces.active
    if space.node_tree != tree:
        space.node_tree = tree
    frame_soon(area)


def _new_area(context: Any) -> Any:
    screen, asking = context.screen, context.area
    if screen.show_fullscreen or asking is None:
        bpy.ops.wm.window_new()
        area = context.window_manager.windows[-1].screen.areas[0]
    else:
        before = set(screen.areas)
        # The old area keeps the larger part, and the new one is a copy of it.
        bpy.ops.screen.area_split(direction="VERTICAL", factor=SHARE)
        area = next(iter(set(screen.areas) - before), asking)
        area = asking if asking.type == "VIEW_3D" and area != asking else area
    area.ui_type = TREE
    space = area.spaces.active
    space.show_region_ui, space.show_region_toolbar = True, False
    space.overlay.show_context_path = False
    return area


def open_group(context: Any, armature: Object, tree: Any, group: str) -> None:
    """One group is open at a time, so that the ring stays readable. No name closes it."""
    tree.opened = group
    trees.fill(armature, tree)
    for node in tree.nodes:
        node.select = False
    if context.area:
        frame_soon(context.area)


def frame_soon(area: Any) -> None:
    _unframed.add(area.as_pointer())
    if not bpy.app.timers.is_registered(frame_waiting):
        bpy.app.timers.register(frame_waiting, first_interval=SETTLING)


def frame_waiting() -> None:
    manager: Any = bpy.context.window_manager
    for window in manager.windows:
        for area in window.screen.areas:
            if area.as_pointer() in _unframed and area.ui_type == TREE:
                frame(window, area)
    _unframed.clear()


def frame(window: Any, area: Any) -> None:
    """Blender's View All knows nothing of the legend, nor of what the sidebar covers."""
    tree, regions = area.spaces.active.edit_tree, {region.type: region for region in area.regions}
    with suppress(AttributeError, TypeError):  # it has no tabs until it has been drawn
        regions["UI"].active_panel_category = Sidebar.bl_category
    nodes = list(trees.card_nodes(tree).values()) if tree else []
    region, scale = regions["WINDOW"], painter.interface_scale()
    side, below, above = (margin * scale for margin in MARGINS)
    left, right = free_span(area)
    room = complex(right - left - 2 * side, region.height - below - above)
    if not nodes or min(room.real, room.imag) <= 0:
        return
    corners = np.array([trees.corner_of(node) for node in nodes])
    far = corners + [complex(node.width, -node.painted_height()) for node in nodes]
    low, high = (
        complex(corners.real.min(), far.imag.min()),
        complex(far.real.max(), corners.imag.max()),
    )
    zoom = min(room.real / (high - low).real, room.imag / (high - low).imag, LARGEST * scale)
    origin = (low + high) / 2 - (complex(left + side, below) + room / 2) / zoom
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
