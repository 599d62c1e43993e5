"""The curves of the wires that show transitions. They cross the ring, and pass between cards."""

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.signals import direction
from .layout import GAP, HEIGHT, STRIP_BOTTOM, Board
from .sketch import bezier

SEGMENTS = 16  # across the middle, for a wire among many
FINE_SEGMENTS = 32
PULL = 0.62  # of the way from a gait's cards to the centre, where its wires gather
UNDER = HEIGHT + GAP / 2 - STRIP_BOTTOM  # from a strip down to the gap below its card
BEND = 7.0  # the radius of a corner there
FAN = 150.0  # how far apart the arrows between two cards bow in the middle


def _across(
    board: Board, a: Ints, b: Ints, start: Ground, end: Ground, bow: Floats | float, segments: int
) -> Ground:
    """Wires between the same two gaits run together, which keeps the middle readable."""
    sections = np.array([card.section for card in board.deck.cards]) * 2 + (board.inward > 0)
    same = sections == sections[:, None]
    hubs = same @ board.mouths / same.sum(axis=1)
    hubs += PULL * (board.centre - hubs)
    span = np.abs(end - start)
    pull = np.clip(span / (1.6 * np.abs(board.mouths - board.centre).mean() + 1), 0, 1) ** 1.5
    out, back = (board.inward[card] * (26 + 0.2 * span) for card in (a, b))
    loop = 13j * (a == b)
    near, far = start + out + loop, end + back - loop
    across = 1j * direction(end - start)
    across = np.where((across * (board.centre - start).conj()).real < 0, -across, across)
    aside = bow * np.where(board.inward[a] == board.inward[b], board.inward[a], across)
    inner = [near + pull * (hubs[a] - near) + aside, far + pull * (hubs[b] - far) + aside]
    return bezier([start, near, *inner, far, end], segments)


def bundle_curves(board: Board, a: Ints, b: Ints, segments: int = SEGMENTS) -> Ground:
    """From the side of one card to the side of another."""
    middle = _across(board, a, b, board.mouths[a], board.mouths[b], 0.0, segments - 2)
    return np.concatenate([board.ports[a, None], middle, board.ports[b, None]], axis=1)


def _way_out(board: Board, card: Ints, share: Floats) -> Ground:
    """From a frame down to the gap under its card, and along that until it is in the open."""
    point, inward = board.on_strip(card, share), board.inward[card]
    gap, port, mouth = point - 1j * UNDER, board.ports[card], board.mouths[card]
    edge = port.real + 1j * gap.imag
    # A card of the outer layer has one of the inner in front of its gap, but none before its port.
    behind = np.abs(mouth - port) > HEIGHT
    clear = mouth.real + 1j * np.where(behind, port.imag, gap.imag)
    corner = [gap + 1j * BEND, gap + 0.3 * BEND * (inward + 1j), gap + BEND * inward]
    return np.stack(
        [point, *corner, edge, np.where(behind, port + 2 * GAP * inward, edge), clear], axis=1
    )


def arrow_curves(
    board: Board, source: Floats, target: Floats, segments: int = FINE_SEGMENTS
) -> Ground:
    """From one frame to another. Within a card, an arc under its strip."""
    (a, leaves), (b, enters) = board.deck.locate(source), board.deck.locate(target)
    out, back = _way_out(board, a, leaves), _way_out(board, b, enters)[:, ::-1]
    # Each bows by its own amount, so that it can be told from its fellows, and from its reverse.
    bow = FAN * ((leaves * 7.3 + enters * 11.9 + 0.5 * (a < b)) % 1)
    middle = _across(board, a, b, out[:, -1], back[:, 0], bow, segments)
    curves = np.concatenate([out[:, :-1], middle, back[:, 1:]], axis=1)
    start, end = out[a == b, 0], back[a == b, -1]
    dip = -1j * (15 + 0.07 * np.abs(end - start)) * np.where(end.real > start.real, 1, 1.3)
    arc = [start, start + dip, end + dip, end]
    curves[a == b] = bezier(arc, curves.shape[1] - 1)
    return curves
