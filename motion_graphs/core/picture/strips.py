"""The cards: each clip's name and tags, and a strip of its frames with its choice points."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..graph.graph_model import Gait
from .atlas import Kind
from .cards import Deck
from .layout import HEIGHT, MARGIN, STRIP_BOTTOM, STRIP_TOP, Board, headings
from .palette import Palette, faded
from .sketch import Label, Measure, Sketch, box_outlines

CELLS = 200  # along a strip: about one a pixel
GROUP_CELLS = 50
DOTS = 26  # along a strip; choice points that are nearer share one
RADIUS = 5.0  # of a card's corners
TITLE_SIZE, TAG_SIZE, HEADING_SIZE = 12.0, 10.0, 14.0
CAPITAL = 0.73  # a capital letter's height, in font sizes
LEGIBLE = 0.7  # the least zoom at which a name of the usual size can be read
LETTERINGS = (1.0, 1.3, 1.7, 2.2)  # few, as each is a new picture; the last fills its line
UNUSABLE, GLITCH = 3, 4  # the looks of a cell, after the three gaits


@dataclass(frozen=True, eq=False)
class Strips:
    """What is on the strips, wherever the cards lie. Places are shares of a strip."""

    card: Ints  # (runs,) of cells that look alike
    start: Floats
    stop: Floats
    look: Ints
    dot_card: Ints
    dot: Floats
    choices: Ints  # (dots,) how many transitions leave there


def strips_of(deck: Deck) -> Strips:
    atlas, count = deck.atlas, deck.atlas.frame_count
    gaits = atlas.gaits[:count]
    looks = np.select(
        [~atlas.graph.frames.clean[:count], ~atlas.usable[:count], gaits & Gait.RUN > 0],
        [GLITCH, UNUSABLE, 2],
        gaits & Gait.WALK > 0,
    )
    # Each cell shows what most of its frames are; on a clip's own card a glitch always shows.
    closed = np.array([card.closed for card in deck.cards])
    cells = np.minimum(deck.lengths, np.where(closed, GROUP_CELLS, CELLS))
    firsts = np.cumsum(cells) - cells
    cell = firsts[deck.card] + deck.offset * cells[deck.card] // deck.lengths[deck.card]
    votes = np.bincount(cell * 5 + looks, minlength=cells.sum() * 5).reshape(-1, 5)
    owner = np.repeat(np.arange(len(cells)), cells)
    look = np.where((votes[:, GLITCH] > 0) & ~closed[owner], GLITCH, votes.argmax(axis=1))
    starts = np.flatnonzero(np.diff(owner * 5 + look, prepend=-1))
    stops, card = np.r_[starts[1:], len(look)], owner[starts]
    start, stop = ((edge - firsts[card]) / cells[card] for edge in (starts, stops))

    links = atlas.links
    on, share = deck.locate(links.source[links.kind != Kind.DISABLED])
    spot = on * DOTS + (share * DOTS).astype(int)
    choices = np.bincount(spot)
    taken = np.flatnonzero(choices)
    dot = np.bincount(spot, share)[taken] / choices[taken]
    return Strips(card, start, stop, look[starts], taken // DOTS, dot, choices[taken])


def lettering(zoom: float) -> float:
    """How much names are enlarged, so that they can still be read from afar."""
    return next((more for more in LETTERINGS if more * zoom >= LEGIBLE), LETTERINGS[-1])


def draw_cards(
    board: Board,
    strips: Strips,
    selected: Flags,
    palette: Palette,
    measure: Measure,
    enlarged: float = 1.0,
    only: Flags | None = None,
) -> Sketch:
    sketch, cards = Sketch(), board.deck.cards
    only = np.ones(len(cards), bool) if only is None else only
    low, high = board.corners - 1j * HEIGHT, board.corners + board.widths
    outlines = box_outlines(low - 1 - 1j, high + 1 + 1j, RADIUS)
    closed = np.array([card.closed for card in cards])
    # A group is a pile of cards.
    sketch.polygons(outlines[only & closed, :-1] + 3.5 - 3.5j, palette.edge)
    sketch.polygons(outlines[only, :-1], palette.card)
    sketch.lines(outlines[only & ~selected], 1.0, palette.edge)
    sketch.lines(outlines[only & selected], 2.0, palette.selected)

    colours, runs = np.array([*palette.gaits, palette.unusable, palette.fault]), only[strips.card]
    sketch.boxes(
        board.on_strip(strips.card, strips.start)[runs],
        board.on_strip(strips.card, strips.stop, STRIP_TOP)[runs],
        colours[strips.look[runs]],
    )
    # A group's dots would say only that its clips have some.
    shown = (only & ~closed)[strips.dot_card]
    dots = board.on_strip(strips.dot_card, strips.dot, (STRIP_TOP + STRIP_BOTTOM) / 2)[shown]
    radii = 2.1 + 1.2 * np.sqrt(strips.choices / strips.choices.max(initial=1))
    sketch.specks(dots, radii[shown], faded(palette.route, 0.9))

    size = enlarged * TITLE_SIZE
    baseline = (STRIP_TOP + CAPITAL * size) / 2
    for row in np.flatnonzero(only).tolist():
        card, room = cards[row], board.widths[row] - 2 * MARGIN
        at = board.corners[row] + MARGIN - 1j * baseline
        # The name comes first, but a group's size always has its place.
        tags = min(measure(card.tags, TAG_SIZE) + MARGIN, room / 2) if card.closed else 0
        sketch.labels.append(Label(card.title, at, size, palette.text, room=room - tags))
        tags = max(tags, room - measure(card.title, size) - 1.5 * MARGIN)
        if tags > 3 * TAG_SIZE:
            sketch.labels.append(Label(card.tags, at + room, TAG_SIZE, palette.faint, 1.0, tags))
    for row, heading in headings(cards).items():
        if only[row]:
            outer = float(board.inward[row] < 0)
            at = board.corners[row] + outer * board.widths[row] + 9j
            sketch.text(heading, at, enlarged * HEADING_SIZE, palette.text, outer)
    return sketch
