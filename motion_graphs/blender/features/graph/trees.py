"""A library's one node tree: finding it, and filling it with a node for each card."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.base.arrays import Ground
from ....core.picture import layout, plots
from ....core.picture.cards import Deck
from ...data import storage
from ...data.graph_nodes import (
    COVERAGE,
    MAP,
    TREE,
    CardNode,
    MOTIONGRAPHS_ND_clip,
    MOTIONGRAPHS_ND_plot,
)
from ...scene import scenes
from .. import current
from . import picture_sources

PLOT_GAP = 40.0  # between the ring and the plots
MOVED = 0.5  # units: a smaller difference from the layout is rounding


def tree_of(armature: Any) -> Any:
    if storage.is_linked(armature.data):
        local = (tree for tree in bpy.data.node_groups if is_graph(tree) and not tree.library)
        return next((tree for tree in local if tree.linked_library == armature.data), None)  # type: ignore[attr-defined]
    tree = armature.data.motion_graphs_tree
    return tree if is_graph(tree) and not tree.library else None


def is_graph(tree: Any) -> bool:
    return tree is not None and tree.bl_idname == TREE


def owner_of(tree: Any) -> Object | None:
    """The library in this scene whose tree it is."""
    first = current.library()
    if first is None or tree_of(first) == tree:
        return first
    libraries = filter(storage.is_library, scenes.current().objects)
    return next((armature for armature in libraries if tree_of(armature) == tree), None)


def ensure_tree(armature: Any) -> Any:
    tree, data = tree_of(armature), armature.data
    others: Any = (other for other in bpy.data.armatures if other != data and other.users)
    if tree is None:
        tree = bpy.data.node_groups.new(armature.name, TREE)  # type: ignore[arg-type]
    elif any(other.motion_graphs_tree == tree for other in others):
        tree = tree.copy()  # the armature is a duplicate, or has one
    if storage.is_linked(data):
        tree.linked_library, tree.use_fake_user = data, True
    elif data.motion_graphs_tree != tree:
        data.motion_graphs_tree, tree.use_fake_user = tree, False
    return tree


def card_nodes(tree: Any) -> dict[str, Any]:
    """The node for each card, by the card's name. Duplicates of a node are ignored."""
    return {node.card: node for node in reversed(tree.nodes) if isinstance(node, CardNode)}


def has_duplicates(tree: Any) -> bool:
    cards = [node.card for node in tree.nodes if isinstance(node, CardNode)]
    return len(cards) > len(set(cards))


def corner_of(node: Any) -> complex:
    """A node's top left corner in the tree. In a frame, its `location` is relative to that."""
    return complex(*node.location) + (corner_of(node.parent) if node.parent else 0)


def wanted_nodes(tree: Any, deck: Deck) -> dict[str, str]:
    """The name of each card, and its title."""
    shown = (MAP, tree.show_map), (COVERAGE, tree.show_coverage)
    return {card.name: card.title for card in deck.cards} | {name: name for name, on in shown if on}


def fill(armature: Object, tree: Any, rearrange: bool = False) -> None:
    """Gives the tree a node for each card. Those that the user moved stay, unless `rearrange`."""
    deck = picture_sources.deck_of(armature, picture_sources.atlas_of(armature), tree.opened)
    nodes, wanted = card_nodes(tree), wanted_nodes(tree, deck)
    if rearrange:
        tree.placings.clear()
    else:
        _note_placings(tree, nodes)
    node: Any
    for node in [node for node in tree.nodes if isinstance(node, CardNode)]:
        if node.card not in wanted or nodes[node.card] != node:
            tree.nodes.remove(node)

    for name, (corner, width) in _plan(deck, tree.placings, wanted, tree.plots_below).items():
        node = nodes.get(name)
        if node is None:
            kind = MOTIONGRAPHS_ND_plot if name in (MAP, COVERAGE) else MOTIONGRAPHS_ND_clip
            node = tree.nodes.new(kind.bl_idname)
            node.card, node.select = name, False
        if node.label != wanted[name]:
            node.name = node.label = wanted[name]
        inside = corner - (corner_of(node.parent) if node.parent else 0)
        node.location, node.width = (inside.real, inside.imag), width
        node.placed = corner.real, corner.imag, node.width
    if not tree.from_clip:
        _choose_first_pair(tree, deck)


def _note_placings(tree: Any, nodes: dict[str, Any]) -> None:
    for name, node in nodes.items():
        corner = corner_of(node)
        if abs(corner - complex(*node.placed[:2])) + abs(node.width - node.placed[2]) > MOVED:
            placing = tree.placings.get(name) or tree.placings.add()
            placing.name, placing.width = name, node.width
            placing.location = corner.real, corner.imag


def plot_places(ring: Ground, below: bool) -> list[tuple[complex, float]]:
    """Their corners and widths: together as tall as the ring, or below it and as wide."""
    if below:
        width = max((np.ptp(ring.real) + layout.WIDTH - layout.GAP) / 2, plots.WIDTH)
        top = ring.imag.min() - layout.HEIGHT - 2 * layout.GAP
        middle = (ring.real.min() + ring.real.max() + layout.WIDTH) / 2
        return [
            (complex(middle + x, top), width) for x in (-width - layout.GAP / 2, layout.GAP / 2)
        ]
    tall = max((np.ptp(ring.imag) + layout.HEIGHT - layout.GAP) / 2, plots.HEIGHT)
    left, width = ring.real.max() + layout.WIDTH + PLOT_GAP, tall * plots.WIDTH / plots.HEIGHT
    return [(complex(left, top), width) for top in (tall + layout.GAP, -layout.GAP)]


def _plan(
    deck: Deck, placings: Any, wanted: dict[str, str], plots_below: bool
) -> dict[str, tuple[complex, float]]:
    moved = {p.name: (complex(*p.location), p.width) for p in placings if p.name in wanted}
    names = [card.name for card in deck.cards]
    fixed = {row: moved[name] for row, name in enumerate(names) if name in moved}
    corners = layout.around(layout.ring(deck.cards), fixed)
    plan = {
        name: (corner, layout.WIDTH) for name, corner in zip(names, corners.tolist(), strict=True)
    }

    free = corners[[row for row in range(len(names)) if row not in fixed] or slice(None)]
    for name, place in zip((MAP, COVERAGE), plot_places(free, plots_below), strict=True):
        if name in wanted:
            plan[name] = place
    return plan | moved


def _choose_first_pair(tree: Any, deck: Deck) -> None:
    """For the distance map: two clips with many transitions between them."""
    atlas = deck.atlas
    links, count = atlas.links, len(atlas.clips)
    source, target = atlas.graph.track[links.source], atlas.graph.track[links.target]
    # For their size, since long clips make a fine-grained map; in motion, since a stand's is blank.
    sizes = np.diff(atlas.bounds)
    weights = atlas.graph.frames.pace[links.source] ** 0.2 / (sizes[source] * sizes[target])
    weights *= ~links.flips * np.where(source == target, 1e-6, 1)
    pair = np.bincount(source * count + target, weights, minlength=1).argmax()
    tree.from_clip, tree.to_clip = atlas.clips[pair // count].name, atlas.clips[pair % count].name
