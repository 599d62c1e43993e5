"""What the mouse does in the graph. It finds what was last drawn, which is what the user sees."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.props import EnumProperty

from ....core.base.errors import MotionGraphsError
from ....core.library.library_model import Clip
from ....core.picture import accents, wires
from ....core.picture.distance_map import DistanceMap
from ....core.picture.palette import faded
from ....core.picture.sketch import Sketch
from ...data import memo
from ...data.changes import redraw
from ..common import Command, need
from . import editor, graph_commands, painter, trees
from .editor_picture import Picture
from .overlay import IN_GRAPH, Hover, Pointer, placement_of, redraw_editors, shown_tree

REACH = 7.0  # pixels from a wire, at an interface scale of 1


@dataclass(frozen=True)
class Hit:
    link: int | None = None
    wire: tuple[wires.Wires, int] | None = None
    frames: tuple[int, int] | None = None  # on the distance map, in its clips' own frames
    frame: int | None = None  # of the graph, on a card


def hit_at(picture: Picture, point: complex, reach: float) -> Hit:
    if picture.map:
        found, corner, scale = picture.map
        if values := found.axes.values((point - corner) / scale):
            frames = max(round(values[0]), 0), max(round(values[1]), 0)
            return Hit(found.link_at((point - corner) / scale), frames=frames)
    if (frame := picture.board.frame_at(point)) is not None:
        return Hit(frame=frame)
    for drawn in picture.wires:
        if (wire := drawn.at(point, reach)) is not None:
            return Hit(int(drawn.links[wire]), (drawn, wire))
    return Hit()


def _note(picture: Picture, hit: Hit) -> list[str]:
    deck = picture.board.deck
    atlas = deck.atlas
    if hit.link is not None:
        count = hit.wire[0].counts[hit.wire[1]] if hit.wire else 1
        if count == 1:
            return accents.describe(atlas, hit.link)
        a, b = (deck.cards[cards[hit.link]].title for cards in deck.link_cards)
        between = f"Between {a} and {b}" if a != b else f"Within {a}"
        return [f"{count:,} transitions", between, "Click to see each"]
    if hit.frames:
        leaves, enters = hit.frames
        return [f"Frame {leaves} to frame {enters}", "Click to choose them for a new transition"]
    if hit.frame is not None:
        clip, frame = atlas.clip_at(hit.frame)
        leaving = np.count_nonzero(atlas.links.source == hit.frame)
        state = f"{leaving} transition{' leaves' if leaving == 1 else 's leave'} here"
        if not atlas.usable[hit.frame]:
            state = "No way in, or no way on" if atlas.graph.frames.clean[hit.frame] else "A glitch"
        return [f"{clip.name}, frame {frame}", state]
    return []


class MOTIONGRAPHS_OT_point(Command):
    """Pick the transition under the mouse"""

    bl_label = "Pick in Graph"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012

    action: EnumProperty(
        items=[(name, name.title(), "") for name in ("HOVER", "PICK", "FRAME", "OPEN")]
    )

    needs = (IN_GRAPH,)

    def invoke(self, context: Any, event: Any) -> Any:
        tree, region = shown_tree(context), context.region
        armature = trees.owner_of(tree)
        picture = armature and memo.last(armature, ("drawn", region.as_pointer()))
        if armature is None or not picture or region.type != "WINDOW":
            return {"PASS_THROUGH"}
        pixel, placement = complex(event.mouse_region_x, event.mouse_region_y), placement_of(region)
        reach = REACH * painter.interface_scale() / placement.scale
        hit = hit_at(picture, placement.inverse(pixel), reach)
        if self.action == "HOVER":
            _hover(region, pixel, (event.mouse_x, event.mouse_y), picture, hit)
            return {"PASS_THROUGH"}
        Pointer.hover = None
        try:
            done = self._click(context, armature, tree, picture, hit)
        except MotionGraphsError as error:
            return self.refuse(error)
        redraw()
        return {"FINISHED"} if done else {"PASS_THROUGH"}

    def _click(self, context: Any, armature: Any, tree: Any, picture: Picture, hit: Hit) -> bool:
        deck = picture.board.deck
        if self.action == "OPEN":
            card = None if hit.frame is None else deck.cards[deck.card[hit.frame]]
            if card and card.group:
                editor.open_group(context, armature, tree, card.group if card.closed else "")
            return bool(card and card.group)
        selected = picture.selected.copy()
        if self.action == "FRAME":
            if hit.frame is None:
                return False
            _choose_frame(tree, *deck.atlas.clip_at(hit.frame))
        elif hit.link is not None:
            if hit.wire and hit.wire[0].counts[hit.wire[1]] > 1:
                selected = np.isin(np.arange(len(selected)), [c[hit.link] for c in deck.link_cards])
            graph_commands.pick(armature, tree, deck.atlas, hit.link)
        elif hit.frames and picture.map:
            _choose_frames(tree, picture.map[0], *hit.frames)
        else:
            if hit.frame is None:
                tree.pick.made = tree.drafting = False
            return False
        # The editor's own tool has had the click too, and may have changed the selection.
        chosen = {card.name for card, on in zip(deck.cards, selected, strict=True) if on}
        for name, node in trees.card_nodes(tree).items():
            node.select = name in chosen
        return True


class MOTIONGRAPHS_OT_leave_graph(Command):
    """Take the note away when the mouse has left the graph"""

    bl_options = {"INTERNAL"}  # noqa: RUF012
    needs = (need(lambda _: Pointer.hover, "No note is shown"),)

    def invoke(self, context: Any, event: Any) -> Any:
        # The window hears of a move after the graph does, if the graph does at all.
        if Pointer.hover and Pointer.hover.mouse != (event.mouse_x, event.mouse_y):
            Pointer.hover = None
            redraw_editors()
        return {"PASS_THROUGH"}


def _choose_frame(tree: Any, clip: Clip, frame: int) -> None:
    """Sets the frame to leave on the first click, and the frame to enter on the second."""
    tree.to_clip, tree.to_frame = clip.name, frame
    if not tree.choosing_target:
        tree.from_clip, tree.from_frame, tree.mirrored = clip.name, frame, False
    tree.choosing_target, tree.pick.made = not tree.choosing_target, False


def _choose_frames(tree: Any, found: DistanceMap, leaves: int, enters: int) -> None:
    clips = found.atlas.clips
    tree.from_clip, tree.from_frame = clips[found.source].name, leaves
    tree.to_clip, tree.to_frame = clips[found.target % len(clips)].name, enters
    tree.choosing_target = tree.pick.made = False


def _hover(region: Any, pixel: complex, mouse: tuple[int, int], picture: Picture, hit: Hit) -> None:
    lines, sketch, before = _note(picture, hit), Sketch(), Pointer.hover
    if hit.wire:
        drawn, wire = hit.wire
        sketch.lines(drawn.curves[wire : wire + 1], 2.6, faded(painter.palette().selected, 0.9))
    hover = Hover(region.as_pointer(), pixel, mouse, picture.board, lines, sketch)
    Pointer.hover = hover if lines else None
    if before or lines:
        region.tag_redraw()


MOVE = {"type": "MOUSEMOVE", "value": "ANY", "any": True}
KEYS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("HOVER", MOVE),
    ("PICK", {"type": "LEFTMOUSE", "value": "PRESS"}),
    ("FRAME", {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": True}),
    ("OPEN", {"type": "LEFTMOUSE", "value": "DOUBLE_CLICK"}),
)
