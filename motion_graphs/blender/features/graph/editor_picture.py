"""All that the node editor shows of a tree just now. Each part is remade only when it changes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np
from bpy.types import Object

from ....core.base.arrays import Flags
from ....core.graph.edits import Cut, Moment, frame_of
from ....core.picture import accents, plots, strips, wires
from ....core.picture.atlas import Atlas
from ....core.picture.cards import Deck
from ....core.picture.coverage import draw_coverage
from ....core.picture.distance_map import DistanceMap, distance_map, draw_map
from ....core.picture.layout import Board
from ....core.picture.palette import Palette
from ....core.picture.sketch import Sketch
from ....core.picture.walk_overlay import Route, draw_route
from ....core.picture.wires import Wires
from ...data import memo
from ...data.graph_edits import read_cut
from ...data.graph_nodes import COVERAGE, MAP
from ...data.memo import remembered
from . import painter, picture_sources, trees

T = TypeVar("T")
Layer = tuple[Sketch, complex, float]  # with its place in the tree, and its scale


@dataclass(eq=False)
class Picture:
    board: Board
    selected: Flags
    enlarged: float  # the scale of its text
    plots: dict[str, list[Layer]] = field(default_factory=dict)  # the layers of each, by its name
    layers: list[Layer] = field(default_factory=list)
    wires: list[Wires] = field(default_factory=list)  # the topmost first
    caption: str = ""
    route: Route | None = None
    map: tuple[DistanceMap, complex, float] | None = None

    def add(self, *sketches: Sketch) -> None:
        self.layers += [(sketch, 0j, 1.0) for sketch in sketches]

    def add_plot(self, node: Any, *sketches: Sketch) -> None:
        self.plots[node.card] = [(sketch, *place_of_plot(node)) for sketch in sketches]
        self.layers += self.plots[node.card]


def place_of_plot(node: Any) -> tuple[complex, float]:
    return trees.corner_of(node), node.width / plots.WIDTH


def picked_link(armature: Object, tree: Any, atlas: Atlas) -> int | None:
    if not tree.pick.made:
        return None
    return memo.called(armature, "pick", Atlas.find, atlas, read_cut(tree.pick))


def drafted_cut(tree: Any, atlas: Atlas) -> Cut | None:
    source, target = (atlas.track_named.get(name) for name in (tree.from_clip, tree.to_clip))
    if source is None or target is None:
        return None
    a, b = atlas.clips[source], atlas.clips[target]
    return Cut(
        Moment(a.key, False, tree.from_frame / a.fps),
        Moment(b.key, tree.mirrored, tree.to_frame / b.fps),
    )


def picture_of(armature: Object, tree: Any, palette: Palette, zoom: float) -> Picture | None:
    """The picture, or None until the tree has been refilled with a node for each card."""
    atlas = picture_sources.shown_atlas(armature)
    deck = picture_sources.deck_of(armature, atlas, tree.opened)
    nodes = trees.card_nodes(tree)
    if nodes.keys() != trees.wanted_nodes(tree, deck).keys():
        return None

    def kept(step: Hashable, make: Callable[[], T], *inputs: Any) -> T:
        return remembered(armature, step, inputs, make)

    call = partial(memo.called, armature)
    own = [nodes[card.name] for card in deck.cards]
    corners, widths = [trees.corner_of(node) for node in own], [node.width for node in own]
    chosen = [node.select for node in own]
    board = call("board", _board, deck, corners, widths)
    enlarged = strips.lettering(zoom)
    picture = Picture(board, np.array(chosen), enlarged)
    selected, looks = picture.selected, (board, palette)

    marks = picture_sources.strips_of(armature, deck)
    draw_cards = partial(strips.draw_cards, board, marks, selected, palette, painter.measure)
    cards = kept(("cards", enlarged), lambda: draw_cards(enlarged), *looks, chosen)
    # With every card selected, as after Select All, no card's own arrows could be told apart.
    focused = any(chosen) and (len(chosen) <= 2 or not all(chosen))
    if focused:
        rows = kept("selection", lambda: wires.links_of(deck, selected), deck, chosen)
        draw = partial(wires.draw_arrows, board, rows, palette)
        arrows, drawn = kept("arrows", draw, *looks, chosen)
        picture.add(cards, arrows)
    else:
        bundles = call("bundles", wires.bundles_of, deck)
        lines, drawn = kept("lines", lambda: wires.draw_bundles(board, bundles, palette), *looks)
        picture.add(lines, cards)
    picture.wires, picture.caption = [drawn], drawn.caption

    numbers: list[Sketch] = []
    if tree.show_route and (route := picture_sources.shown_route(armature)):
        picture.route = route
        inputs = board, route, palette, not focused, enlarged
        sketches, steps = call(("steps", enlarged), draw_route, *inputs)
        picture.add(sketches[0])
        numbers = sketches[1:]
        picture.wires.insert(0, steps)

    link, draft = picked_link(armature, tree, atlas), _drafted_frames(tree, atlas)
    picture.add(*call("accents", accents.on_board, board, link, draft, palette))
    picture.add(*numbers)  # over the picked arrow, which may be one of theirs
    if COVERAGE in nodes:
        coverage = picture_sources.shown_coverage(armature)
        picture.add_plot(nodes[COVERAGE], *call("coverage plot", draw_coverage, coverage, palette))
    if MAP in nodes:
        found = call("map", distance_map, atlas, *_mapped_tracks(tree, picture))
        sketches = call("map plot", draw_map, found, palette)
        rings = call("map accents", accents.on_map, found, link, draft, palette)
        picture.map = found, *place_of_plot(nodes[MAP])
        picture.add_plot(nodes[MAP], *sketches, rings)
    return picture


def _board(deck: Deck, corners: list[complex], widths: list[float]) -> Board:
    return Board(deck, np.array(corners), np.array(widths))


def _drafted_frames(tree: Any, atlas: Atlas) -> tuple[int, int] | None:
    cut = drafted_cut(tree, atlas) if tree.drafting else None
    if cut is None:
        return None
    source, target = frame_of(atlas.graph, cut.source), frame_of(atlas.graph, cut.target)
    return None if source is None or target is None else (round(source), round(target))


def _mapped_tracks(tree: Any, picture: Picture) -> tuple[int, int]:
    """Two selected clips, or else those named in the sidebar."""
    deck = picture.board.deck
    tracks_by_name = deck.atlas.track_named
    source, target = tracks_by_name.get(tree.from_clip, 0), tracks_by_name.get(tree.to_clip, 0)
    chosen = [deck.cards[row] for row in np.flatnonzero(picture.selected)]
    tracks = [track for card in chosen for track in card.tracks]
    if len(tracks) == 2 and {source, target} != set(tracks):
        source, target = tracks
    mirrored = tree.mirrored and deck.atlas.graph.settings.mirror
    return source, target + mirrored * len(deck.atlas.clips)
