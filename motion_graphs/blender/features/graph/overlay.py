"""Paints the graph over its node tree, wherever the editor is panned and zoomed."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object

from ....core.base.errors import MotionGraphsError
from ....core.picture.legend import PADDING, draw_legend, draw_note
from ....core.picture.sketch import Sketch
from ....core.picture.walk_overlay import draw_playhead, playhead
from ...bake import takes
from ...data.changes import redraw
from ...data.memo import called, last, remembered
from ...data.properties import stored
from ...scene import scenes
from .. import screens
from ..common import need
from . import painter, trees
from .canvas import Canvas
from .dragging import drag_of, is_dragging
from .editor_picture import Picture, picture_of
from .painter import Placement

NO_LIBRARY = "This tree has no library in the scene. Press Show Graph in the viewport's sidebar"
SHARPEN_AFTER = 0.1  # seconds, from a zoom
RETRY_AFTER = 0.2  # seconds
NOTE_OFFSET = 16 - 14j  # from the pointer


@dataclass(frozen=True)
class Hover:
    region: int  # its address, to tell it from others
    pixel: complex
    mouse: tuple[int, int]  # in the window
    board: Any  # what it was found on
    lines: list[str]
    sketch: Sketch


class Pointer:
    hover: Hover | None = None


def shown_tree(context: Any) -> Any:
    tree = getattr(context.space_data, "edit_tree", None)
    return tree if trees.is_graph(tree) else None


IN_GRAPH = need(shown_tree, "Use it in the graph's editor")


def placement_of(region: Any) -> Placement:
    """From the tree's units to the region's pixels."""
    low, high = (complex(*region.view2d.region_to_view(x, 0)) for x in (0, 1000))
    zoom = 1000 / (high - low).real
    return Placement(-low * zoom, zoom * painter.interface_scale())


def free_span(area: Any) -> tuple[int, int]:
    """The pixels of the main region that the toolbar and the sidebar leave uncovered."""
    regions = {region.type: region for region in area.regions}
    main = regions["WINDOW"]
    left, right = 0, main.width
    for side in (regions["TOOLS"], regions["UI"]):
        start = side.x - main.x
        if side.width > 1 and 0 <= start < main.width - 1:
            if side.alignment == "LEFT":
                left = max(left, start + side.width)
            else:
                right = min(right, start)
    return left, right


def draw() -> None:
    context: Any = bpy.context
    tree = shown_tree(context)
    if tree is None:
        return
    armature = trees.owner_of(tree)
    try:
        if armature is None:
            raise MotionGraphsError(NO_LIBRARY)
        _draw_graph(context, armature, tree)
    except MotionGraphsError as error:
        scale = painter.interface_scale()
        corner = complex(free_span(context.area)[0] + PADDING * scale, 4 * PADDING * scale)
        text = draw_note([str(error)], painter.palette(), painter.measure)
        painter.draw(text, Placement(corner, scale))


def _draw_graph(context: Any, armature: Object, tree: Any) -> None:
    palette, scale = painter.palette(), painter.interface_scale()
    placement, drawn = placement_of(context.region), ("drawn", context.region.as_pointer())
    picture = last(armature, drawn)
    drag = drag_of(armature, tree, picture, palette)
    if drag is None:
        picture = picture_of(armature, tree, palette, placement.scale / scale)
        # Nothing in the file may change during a draw.
        if picture is None or trees.has_duplicates(tree):
            screens.call_soon(refill)
        if picture is None:
            return
        remembered(armature, drawn, picture, lambda: picture)
    region = context.region
    canvas = called(armature, ("canvas", region.as_pointer()), Canvas, region.width, region.height)
    if not canvas.show(drag.still if drag else picture.layers, placement):
        screens.call_soon(redraw_editors, SHARPEN_AFTER)
    if drag:
        for sketch, corner, stretch in drag.moving:
            painter.draw(sketch, placement.within(corner, stretch))
        Pointer.hover = None
    elif (point := _playhead(armature, picture)) is not None:
        dot = called(armature, "dot", draw_playhead, palette)
        painter.draw(dot, Placement(placement(point), max(placement.scale, 0.8 * scale)))

    left, right = free_span(context.area)
    threshold = picture.board.deck.atlas.graph.threshold
    inputs = picture.caption, threshold, (right - left) / scale - 2 * PADDING, palette
    for sketch in called(armature, "legend", draw_legend, *inputs, painter.measure):
        painter.draw(sketch, Placement(left + PADDING * scale * (1 + 1j), scale))

    hover = Pointer.hover
    if hover and hover.region == context.region.as_pointer() and hover.board is picture.board:
        painter.draw(hover.sketch, placement)
        width = scale * (max(painter.measure(line, 11) for line in hover.lines) + 3 * PADDING)
        at = hover.pixel + scale * NOTE_OFFSET
        at = complex(max(min(at.real, right - width), left), max(at.imag, 70 * scale))
        painter.draw(draw_note(hover.lines, palette, painter.measure), Placement(at, scale))


def _playhead(armature: Object, picture: Picture) -> complex | None:
    take = takes.playing(armature)
    if take is None or picture.route is None:
        return None
    frame = scenes.current().frame_current_final - stored(take).frame_start
    return playhead(picture.board, picture.route, frame)


def _editors() -> list[Any]:
    areas = (area for area in screens.areas() if area.type == "NODE_EDITOR")
    return [area for area in areas if trees.is_graph(area.spaces.active.edit_tree)]


def refill() -> float | None:
    """Gives each tree its nodes again: after a build, or a node's deletion or duplication."""
    if is_dragging():
        return RETRY_AFTER  # the drag holds on to its nodes
    for area in _editors():
        tree = area.spaces.active.edit_tree
        if (armature := trees.owner_of(tree)) is not None:
            try:
                trees.fill(armature, tree)
            except MotionGraphsError:
                continue  # the next draw says why
    redraw()
    return None


def redraw_editors(*_: Any) -> None:
    """Blender itself redraws a node editor for neither a new frame nor a new take."""
    # A render changes frames on a thread of its own, which must leave the interface alone.
    app: Any = bpy.app
    if not (app.background or app.is_job_running("RENDER")):
        for area in _editors():
            area.tag_redraw()
