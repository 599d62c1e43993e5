"""Transitions as arrows: one bundle for each pair of cards, or one arrow from frame to frame."""

from dataclasses import dataclass

import numpy as np

from ..base import wording
from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import rank_in_group
from .atlas import Kind
from .cards import SECTIONS, Deck
from .layout import Board
from .palette import Palette, faded, ramp
from .sketch import Sketch, distances_to
from .wire_curves import FINE_SEGMENTS, SEGMENTS, arrow_curves, bundle_curves

MOST_BUNDLES = 240  # more cannot be told apart: each card keeps its thickest
MOST_BRIDGES = 40  # of those bundles
MOST_ARROWS = 200  # of a selection, likewise: each pair of cards keeps its best
FEW_ARROWS = 40  # up to this many are all drawn boldly
WIDTHS = (1.0, 1.7, 2.8)  # of the bundles, from the thinnest half to the thickest eighth
SHY = 3.0  # units of distance by which a click prefers a bold arrow to a faint one


@dataclass(frozen=True, eq=False)
class Bundles:
    """The transitions of one kind between two cards, in both directions."""

    a: Ints
    b: Ints
    kind: Ints
    count: Ints
    cost: Floats  # the mean
    onward: Ints  # how many of them lead from a to b
    best: Ints  # the link of least cost
    left_out: int


@dataclass(frozen=True, eq=False)
class Wires:
    """What is drawn, for the pointer to find."""

    curves: Ground  # (wires, points)
    links: Ints  # the link that each shows, or the best of its bundle
    bold: Flags
    counts: Ints  # the links that each stands for
    caption: str

    def at(self, point: complex, reach: float) -> int | None:
        gaps = distances_to(self.curves, point)
        gaps = np.where(gaps <= reach, gaps + SHY * ~self.bold, np.inf)
        return int(gaps.argmin()) if np.isfinite(gaps).any() else None


def bundles_of(deck: Deck) -> Bundles:
    links, (source, target), cards = deck.atlas.links, deck.link_cards, len(deck.cards)
    a, b = np.minimum(source, target), np.maximum(source, target)
    names = (links.kind * cards + a) * cards + b
    counts = np.bincount(names)
    found = np.flatnonzero(counts)
    count = counts[found]
    cost, onward = (np.bincount(names, values)[found] for values in (links.cost, source == a))
    least = np.full(len(counts), np.inf, links.cost.dtype)
    np.minimum.at(least, names, links.cost)
    best, winners = np.zeros(len(counts), int), np.flatnonzero(links.cost == least[names])
    best[names[winners]] = winners
    kind, a, b = found // cards**2, found // cards % cards, found % cards

    ranks = rank_in_group(np.r_[a, b], -np.r_[count, count]).reshape(2, -1).min(axis=0)
    # Every edit stays, however thin, and so do the main bridges between each two gaits.
    ranks = np.where(kind >= Kind.ADDED, -1, ranks)
    bridges = kind == Kind.BRIDGE
    sections = np.array([card.section for card in deck.cards])
    gaits = (sections[a] * len(SECTIONS) + sections[b])[bridges]
    ranks[bridges] = rank_in_group(gaits, -count[bridges])
    ranks[bridges] += MOST_BUNDLES * (rank_in_group(0 * a[bridges], ranks[bridges]) >= MOST_BRIDGES)
    kept = np.lexsort((-count, ranks))[:MOST_BUNDLES]
    kept = np.sort(kept[ranks[kept] < MOST_BUNDLES])
    mean, best = cost[kept] / count[kept], best[found[kept]]
    onward, left_out = onward[kept].astype(int), len(found) - len(kept)
    return Bundles(a[kept], b[kept], kind[kept], count[kept], mean, onward, best, left_out)


def link_colours(kinds: Ints, costs: Floats, palette: Palette) -> Floats:
    special = np.array([palette.bridge, palette.bridge, palette.added, palette.fault])
    return np.where((kinds == Kind.ORDINARY)[:, None], ramp(palette.costs, costs), special[kinds])


def _is_dashed(kinds: Ints) -> Flags:
    return (kinds == Kind.BRIDGE) | (kinds == Kind.DISABLED)


def draw_bundles(board: Board, bundles: Bundles, palette: Palette) -> tuple[Sketch, Wires]:
    sketch, a, b = Sketch(), bundles.a, bundles.b
    curves = bundle_curves(board, a, b, SEGMENTS)
    colours = link_colours(bundles.kind, bundles.cost, palette)
    plain = bundles.kind == Kind.ORDINARY
    if plain.any():
        weight = np.searchsorted(np.quantile(bundles.count[plain], [0.5, 0.875]), bundles.count)
        opacity = palette.wire * np.clip(np.sqrt(180 / plain.sum()), 1, 1 / palette.wire)
        for rank, width in enumerate(WIDTHS):
            rows = plain & (weight == rank)
            paint = faded(colours[rows], min(1, opacity * (0.8 + 0.4 * rank)))
            sketch.lines(curves[rows], width, paint)
    bridges = bundles.kind == Kind.BRIDGE
    dim = np.where(bridges, np.clip(8 / (bridges.sum() + 1), 1.5 * palette.wire, 1), 1)
    for dashed in (False, True):
        rows = ~plain & (_is_dashed(bundles.kind) == dashed)
        fine = bundle_curves(board, a[rows], b[rows], FINE_SEGMENTS)
        sketch.lines(fine, 1.2, faded(colours[rows], dim[rows]), dashed)

    # Heads meet at a card's port, so a bundle that runs only one way says so in its middle too.
    enters = np.r_[b[bundles.onward > 0], a[bundles.onward < bundles.count]]
    cards, first = np.unique(enters, return_index=True)
    tints = np.r_[colours[bundles.onward > 0], colours[bundles.onward < bundles.count]][first]
    sketch.heads(board.ports[cards] + board.inward[cards], -board.inward[cards] + 0j, 10, tints)
    one_way = (bundles.onward % bundles.count == 0) & (a != b) & ~plain
    middle = curves[one_way, SEGMENTS // 2 - 1 : SEGMENTS // 2 + 2]
    along = (middle[:, 2] - middle[:, 0]) * np.where(bundles.onward[one_way] > 0, 1, -1)
    sketch.heads(middle[:, 1], along, 7, colours[one_way])

    caption = "One line for each pair of clips"
    if any(card.closed for card in board.deck.cards):
        caption = "One line for each pair of groups; double-click a group to open it"
    if bundles.left_out:
        caption += f" ({bundles.left_out:,} thin ones left out)"
    return sketch, Wires(curves, bundles.best, ~plain, bundles.count, caption)


def draw_tethers(board: Board, a: Ints, b: Ints, colours: Floats) -> Sketch:
    """A plain line for each of these pairs of cards: cheap enough to follow a drag."""
    sketch = Sketch()
    if len(a):
        sketch.lines(bundle_curves(board, a, b), 1.4, colours)
    return sketch


def tethers_of(deck: Deck, drawn: Wires, palette: Palette) -> tuple[Ints, Ints, Floats]:
    """Each pair of cards that the wires join, with the colour of its first wire."""
    links, (source, target) = deck.atlas.links, (cards[drawn.links] for cards in deck.link_cards)
    a, b = np.minimum(source, target), np.maximum(source, target)
    first = np.unique(a * len(deck.cards) + b, return_index=True)[1]
    colours = link_colours(links.kind[drawn.links[first]], links.cost[drawn.links[first]], palette)
    opacity = np.clip(FEW_ARROWS / max(len(first), 1), palette.wire, 1)
    return a[first], b[first], faded(colours, opacity)


def links_of(deck: Deck, selected: Flags) -> Ints:
    """All the links of one selected card, or those between several, in order of cost."""
    source, target = deck.link_cards
    if selected.sum() == 1:
        rows = np.flatnonzero(selected[source] | selected[target])
    else:
        rows = np.flatnonzero(selected[source] & selected[target] & (source != target))
    return rows[np.argsort(deck.atlas.links.cost[rows], kind="stable")]


def draw_arrows(board: Board, rows: Ints, palette: Palette) -> tuple[Sketch, Wires]:
    sketch, links, total = Sketch(), board.deck.atlas.links, len(rows)
    source, target = (cards[rows] for cards in board.deck.link_cards)
    pairs = (source * len(board.corners) + target) * len(Kind) + links.kind[rows]
    ranks = rank_in_group(pairs, links.cost[rows])
    ranks[links.kind[rows] >= Kind.ADDED] = -1
    kept = np.argsort(ranks, kind="stable")[:MOST_ARROWS]
    rows, ranks = rows[kept], ranks[kept]
    bold = (ranks <= 0) | (total <= FEW_ARROWS)
    curves = arrow_curves(board, links.source[rows], links.target[rows], FINE_SEGMENTS)
    colours = link_colours(links.kind[rows], links.cost[rows], palette)
    faint = arrow_curves(board, links.source[rows[~bold]], links.target[rows[~bold]], SEGMENTS)
    opacity = palette.wire * np.clip(60 / max(len(faint), 1), 0.3, 1.3)
    sketch.lines(faint, 1.0, faded(colours[~bold], opacity))
    for dashed in (False, True):
        own = bold & (_is_dashed(links.kind[rows]) == dashed)
        sketch.arrows(curves[own], 1.4, colours[own], dashed)
    caption = f"{wording.count(total, 'transition')} in the selection"
    if not bold.all():
        caption += "; the best to and from each clip is bold"
    if total > len(rows):
        caption += f", and {total - len(rows):,} of the worst are left out"
    return sketch, Wires(curves, rows, bold, np.ones(len(rows), int), caption)
