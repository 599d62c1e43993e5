"""Highlights the transition that the user has picked, is pointing at, or is about to add."""

import numpy as np

from ..graph.graph_model import RATE
from .atlas import Atlas, Kind
from .distance_map import DistanceMap
from .layout import STRIP_TOP, Board
from .palette import Colour, Palette
from .sketch import Sketch
from .wire_curves import arrow_curves

KIND_NAMES = ("Transition", "Bridge", "Added transition", "Disabled transition")


def _ends(atlas: Atlas, link: int) -> tuple[int, int]:
    return int(atlas.links.source[link]), int(atlas.links.target[link])


def on_board(
    board: Board, link: int | None, draft: tuple[int, int] | None, palette: Palette
) -> list[Sketch]:
    sketch, core, atlas = Sketch(), Sketch(), board.deck.atlas

    def arrow(ends: tuple[int, int], colour: Colour, dashed: bool) -> None:
        frames = np.array(ends)
        curve = arrow_curves(board, frames[:1], frames[1:])
        sketch.arrows(curve, 4.0, colour, dashed)
        core.lines(curve[:, :-1], 1.3, palette.route, dashed)
        bottom, top = board.frame_points(frames), board.frame_points(frames, STRIP_TOP - 2)
        sketch.segments(bottom, top, 3.0, colour)

    if draft is not None:
        arrow(draft, palette.added, True)
    if link is not None:
        disabled = atlas.links.kind[link] == Kind.DISABLED
        arrow(_ends(atlas, link), palette.fault if disabled else palette.selected, bool(disabled))
    return [sketch, core]


def on_map(
    found: DistanceMap, link: int | None, draft: tuple[int, int] | None, palette: Palette
) -> Sketch:
    """Marks the transition on the distance map, with lines to the axes to read its frames."""
    sketch, low = Sketch(), found.axes.low

    def point_at(ends: tuple[int, int], colour: Colour) -> None:
        at = complex(found.place(*np.array(ends)[:, None])[0])
        on_axes = np.array([complex(low.real, at.imag), complex(at.real, low.imag)])
        sketch.segments(on_axes, at, 1.2, colour)
        sketch.discs(at, 6.5, colour)

    shown = [found.source, found.target]
    if draft is not None and found.atlas.graph.track[list(draft)].tolist() == shown:
        point_at(draft, palette.added)
    if link is not None and link in found.links:
        point_at(_ends(found.atlas, link), palette.selected)
    return sketch


def describe(atlas: Atlas, link: int) -> list[str]:
    """Three lines about a transition: its kind and cost, its source, and its target."""
    links = atlas.links
    (source, leaves), (target, enters) = (atlas.clip_at(frame) for frame in _ends(atlas, link))
    distance, level = (100 * v[links.row[link]] for v in (atlas.joins.distance, atlas.joins.level))
    cost = f"cost {distance:.1f} cm"
    if links.kind[link] != Kind.ADDED and distance - level > 0.05:
        cost = f"cost {level:.1f} cm ({distance:.1f} before allowing for speed)"
    return [
        f"{KIND_NAMES[links.kind[link]]}, {cost}",
        f"From {source.name}, frame {leaves}",
        f"To {target.name}{' mirrored' if links.flips[link] else ''}, frame {enters}",
    ]


def blend_seconds(atlas: Atlas, link: int) -> float:
    return 2 * int(atlas.joins.half[atlas.links.row[link]]) / RATE
