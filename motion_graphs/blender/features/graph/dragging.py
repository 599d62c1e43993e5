"""The picture during a drag: what stays is painted once, and only what moves is drawn again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from bpy.types import Object

from ....core.base.arrays import Flags
from ....core.picture import strips, wires
from ....core.picture.layout import Board
from ....core.picture.palette import Palette
from ....core.picture.sketch import Sketch
from ...data.memo import remembered
from .. import screens
from . import painter, picture_sources, trees
from .editor_picture import Layer, Picture, place_of_plot

T = TypeVar("T")

_DRAGS = "TRANSFORM_OT_", "NODE_OT_"  # how the names of Blender's own drags begin


@dataclass(frozen=True)
class Drag:
    still: list[Layer]
    moving: list[Layer]


def is_dragging() -> bool:
    return screens.is_running(_DRAGS)


def drag_of(armature: Object, tree: Any, rest: Picture | None, palette: Palette) -> Drag | None:
    """The drag, if a node has been moved from where the last whole picture has it."""
    if rest is None or not is_dragging():
        return None
    deck, nodes = rest.board.deck, trees.card_nodes(tree)
    names = [card.name for card in deck.cards]
    same_nodes = nodes.keys() == {*names, *rest.plots}
    if deck.atlas is not picture_sources.shown_atlas(armature) or not same_nodes:
        return None
    board = Board(
        deck,
        np.array([trees.corner_of(nodes[name]) for name in names]),
        np.array([nodes[name].width for name in names]),
    )
    moved = (board.corners != rest.board.corners) | (board.widths != rest.board.widths)
    still, moving = _cards(armature, rest, board, moved, palette) if moved.any() else ([], [])
    plots: list[Layer] = []
    for name, layers in rest.plots.items():
        now = [(sketch, *place_of_plot(nodes[name])) for sketch, _, _ in layers]
        (plots if now == layers else moving).extend(now)
    if not moved.any():
        still = rest.layers[: len(rest.layers) - sum(map(len, rest.plots.values()))]
    return Drag(still + plots, moving) if moving else None


def _cards(
    armature: Object, rest: Picture, board: Board, moved: Flags, palette: Palette
) -> tuple[list[Layer], list[Layer]]:
    """Until the drop, the take is left out, and the wires between two cards are one line."""
    deck = board.deck

    def kept(step: str, make: Callable[[], T], *inputs: Any) -> T:
        return remembered(armature, ("drag", step), (rest, moved.tolist(), *inputs), make)

    def cards(on: Board, only: Flags) -> Sketch:
        marks = picture_sources.strips_of(armature, deck)
        return strips.draw_cards(
            on, marks, rest.selected, palette, painter.measure, rest.enlarged, only
        )

    a, b, colours = kept("pairs", lambda: wires.tethers_of(deck, rest.wires[-1], palette))
    pulled = moved[a] | moved[b]

    def lines(on: Board, rows: Flags) -> Sketch:
        return wires.draw_tethers(on, a[rows], b[rows], colours[rows])

    still = kept("still", lambda: [lines(rest.board, ~pulled), cards(rest.board, ~moved)])
    # Cards that move as one are drawn once, and carried.
    lead = complex(board.corners[moved][0])
    shape = np.round(board.corners[moved] - lead, 1).tolist(), board.widths.tolist()
    carried, start = kept("carried", lambda: (cards(board, moved), lead), shape)
    moving = [(lines(board, pulled), 0j, 1.0), (carried, lead - start, 1.0)]
    return [(sketch, 0j, 1.0) for sketch in still], moving
