"""Where the cards lie: in a ring, gait after gait, so that the transitions have the middle."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from .cards import SECTIONS, ClipCard, Deck

WIDTH, HEIGHT = 236.0, 42.0  # of a card, in the node editor's units
MARGIN = 8.0  # between a card's side and its strip
STRIP_TOP, STRIP_BOTTOM = 22.0, 36.0  # below a card's top
GAP = 12.0  # between cards
HEADING = 26.0  # above the first card of a gait
ONE_DEEP = 20  # cards down one side; more are staggered in two layers, to keep the ring small
ROUNDNESS = 0.8  # how far the ring closes at its top and its bottom, from 0 to 1
STAGGER_GAP = 22.0  # between the cards of one layer: the wires of the other pass through it


def _sides(cards: tuple[ClipCard, ...]) -> tuple[list[int], list[int]]:
    """The cards on the left and on the right, top to bottom. The ring runs down, and then up."""
    half = (len(cards) + 1) // 2
    right = sorted(range(half, len(cards)), key=lambda row: -cards[row].section)
    return list(range(half)), right


def headings(cards: tuple[ClipCard, ...]) -> dict[int, str]:
    """The cards that begin a gait, on either side."""
    return {
        row: SECTIONS[cards[row].section]
        for side in _sides(cards)
        for above, row in zip([None, *side], side, strict=False)
        if above is None or cards[above].section != cards[row].section
    }


def ring(cards: tuple[ClipCard, ...]) -> Ground:
    """The top left corner of each card."""
    sides, titled = _sides(cards), headings(cards)
    staggered = len(sides[0]) > ONE_DEEP
    pitch = (HEIGHT + STAGGER_GAP) / 2 if staggered else HEIGHT + GAP
    depths, layers = np.zeros((2, len(cards)))
    for side in filter(None, sides):
        depth, layer = 0.0, 0
        for row in side:
            if row in titled:
                depth, layer = depth + HEADING + HEIGHT + GAP, 0
            else:
                depth, layer = depth + pitch, (layer + 1) % (1 + staggered)
            depths[row], layers[row] = depth, layer
        depths[side] -= (depths[side[0]] + depth) / 2
    tall = max(float(np.abs(depths).max()), 2 * HEIGHT)
    # Two layers would run into each other on a steep curve.
    roundness, girth = (ROUNDNESS / 2, 0.36) if staggered else (ROUNDNESS, 0.6)
    inner = max(girth * tall, 150) * np.sqrt(1 - roundness * (depths / tall) ** 2) + 20
    out = inner + layers * (WIDTH + 3 * GAP)
    left = np.arange(len(cards)) < len(sides[0])
    return np.round(np.where(left, -out - WIDTH, out) + 1j * (HEIGHT / 2 - depths))


def overlaps(corner: complex, corners: Ground, widths: Floats) -> Flags:
    apart = corners - corner
    return (np.abs(apart.imag) < HEIGHT) & (apart.real < WIDTH) & (-apart.real < widths)


def around(planned: Ground, fixed: dict[int, tuple[complex, float]]) -> Ground:
    """The planned corners, but with the user's `fixed` cards kept, and others moved off them."""
    corners, widths = planned.copy(), np.full(len(planned), WIDTH)
    for row, (corner, width) in fixed.items():
        corners[row], widths[row] = corner, width
    for row in range(len(planned)):
        others = np.arange(len(planned)) != row
        while row not in fixed and overlaps(corners[row], corners[others], widths[others]).any():
            corners[row] += np.copysign(WIDTH / 4, planned[row].real)
    return corners


@dataclass(frozen=True, eq=False)
class Board:
    """The cards at their present places in the editor."""

    deck: Deck
    corners: Ground  # top left
    widths: Floats

    @cached_property
    def middles(self) -> Ground:
        return self.corners + self.widths / 2 - 0.5j * HEIGHT

    @cached_property
    def centre(self) -> complex:
        """The ring's centre. A few cards dragged far away do not move it."""
        x, y = (np.quantile(v, [0.15, 0.85]).mean() for v in (self.middles.real, self.middles.imag))
        return complex(x, y)

    @cached_property
    def inward(self) -> Floats:
        """1 for a card whose wires leave to the right, and -1 to the left."""
        return np.where(self.middles.real <= self.centre.real, 1.0, -1.0)

    @cached_property
    def ports(self) -> Ground:
        return self.middles + self.inward * self.widths / 2

    @cached_property
    def mouths(self) -> Ground:
        """Where a card's wires come clear of the cards just above and below it."""
        apart = self.ports - self.ports[:, None]
        ahead = apart.real * self.inward[:, None]
        beside = (np.abs(apart.imag) < HEIGHT) & (self.inward == self.inward[:, None])
        lead = np.where(beside & (ahead < 2 * WIDTH), ahead, 0).max(axis=1)
        return self.ports + self.inward * lead

    def on_strip(self, card: Ints, share: Floats, down: float = STRIP_BOTTOM) -> Ground:
        return self.corners[card] + MARGIN + share * (self.widths[card] - 2 * MARGIN) - 1j * down

    def frame_points(self, frames: Floats, down: float = STRIP_BOTTOM) -> Ground:
        return self.on_strip(*self.deck.locate(frames), down)

    def card_at(self, point: complex) -> int | None:
        off = point - self.middles
        inside = np.flatnonzero((abs(off.real) <= self.widths / 2) & (abs(off.imag) <= HEIGHT / 2))
        return int(inside[-1]) if len(inside) else None

    def frame_at(self, point: complex) -> int | None:
        card = self.card_at(point)
        if card is None:
            return None
        along = point.real - self.corners[card].real - MARGIN
        return int(self.deck.frame_at(card, along / (self.widths[card] - 2 * MARGIN)))
