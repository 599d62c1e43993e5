"""A take's walk on the graph: the stretches that it plays, and the transitions between them."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..graph.edits import Cut, Moment, frame_of
from ..graph.graph_model import RATE
from ..library.library_model import Library
from ..report import Report
from .atlas import Atlas
from .layout import STRIP_BOTTOM, STRIP_TOP, Board
from .palette import Palette, faded
from .sketch import Sketch, box_outlines, evenly
from .wire_curves import arrow_curves
from .wires import Wires

MOST_NUMBERED = 24  # transitions: more numbers than this hide the arrows
STOPS = 32  # along an arrow, for the dot and for a number
MIDDLE = (STRIP_TOP + STRIP_BOTTOM) / 2


@dataclass(frozen=True, eq=False)
class Route:
    """Where a take's pieces lie in the graph. A piece that the graph does not have is NaN."""

    first: Floats  # (pieces,) frames of the graph
    last: Floats
    times: Floats  # (pieces + 1,) take frames
    links: Ints  # (pieces - 1,) or -1
    crossing: float  # take frames to each side of a cut, in which the dot follows its arrow
    made: Flags  # (pieces,)


def cuts_of(library: Library, report: Report) -> list[Cut | None]:
    """Each of a take's transitions, unless one of its clips was made or has been removed."""
    rates = {clip.key: clip.fps for clip in library.clips}
    return [
        Cut(
            Moment(a.key, a.mirrored, a.last / rates[a.key]),
            Moment(b.key, b.mirrored, b.first / rates[b.key]),
        )
        if a.key in rates and b.key in rates
        else None
        for a, b in zip(report.pieces, report.pieces[1:], strict=False)
    ]


def nearest_cut(report: Report, take_frame: float) -> int | None:
    gaps = [abs(piece.take_frame - take_frame) for piece in report.pieces[1:]]
    return gaps.index(min(gaps)) if gaps else None


def route_of(atlas: Atlas, report: Report) -> Route:
    rates = {clip.key: clip.fps for clip in atlas.clips}
    ends = np.full((len(report.pieces), 2), np.nan)
    for row, piece in enumerate(report.pieces):
        if piece.key in rates:
            seconds = piece.first / rates[piece.key], piece.last / rates[piece.key]
            moments = (Moment(piece.key, False, own) for own in seconds)
            frames = [frame_of(atlas.graph, moment, slack=0.1) for moment in moments]
            ends[row] = np.nan if None in frames else frames
    found = [cut and atlas.find(cut) for cut in cuts_of(atlas.library, report)]
    times = np.array([*(piece.take_frame for piece in report.pieces), report.frames - 1], float)
    fps = (report.frames - 1) / report.seconds if report.seconds else RATE
    links = np.array([-1 if link is None else link for link in found], int)
    made = np.array([piece.made for piece in report.pieces], bool)
    return Route(ends[:, 0], ends[:, 1], times, links, atlas.graph.settings.half * fps / RATE, made)


def draw_route(
    board: Board, route: Route, palette: Palette, bold: bool, enlarged: float = 1.0
) -> tuple[list[Sketch], Wires]:
    sketch, numbers = Sketch(), Sketch()
    known = ~np.isnan(route.first)
    low = board.frame_points(route.first[known]) - 1 - 1j
    high = board.frame_points(route.last[known], STRIP_TOP) + 1 + 1j
    sketch.lines(box_outlines(low, high), 2.0, palette.route)

    # A made piece has no strip, so a tag shows where the take goes into one, or comes out.
    into, out_of = known[:-1] & route.made[1:], route.made[:-1] & known[1:]
    for frames, align in (route.last[:-1][into], 0.0), (route.first[1:][out_of], 1.0):
        for point in board.frame_points(frames, STRIP_TOP):
            numbers.discs(point, 3.5 * enlarged, palette.route)
            text = "made >" if align else "> made"
            numbers.text(text, point + 5j * enlarged, 10 * enlarged, palette.route, align)

    cuts = np.flatnonzero(known[:-1] & known[1:])
    curves = arrow_curves(board, route.last[cuts], route.first[cuts + 1])
    few = len(cuts) <= MOST_NUMBERED
    if bold:
        sketch.arrows(curves, 2.2 if few else 1.3, faded(palette.route, 1.0 if few else 0.6))
    if bold and few:
        badges = _spread_along(evenly(curves, STOPS), 20 * enlarged)
        numbers.discs(badges, 8.5 * enlarged, palette.route)
        for cut, badge in zip(cuts.tolist(), badges, strict=True):
            numbers.text(str(cut + 1), badge - 4j * enlarged, 11.5 * enlarged, palette.card, 0.5)
    live = (route.links[cuts] >= 0) & bold
    ones = np.ones(np.count_nonzero(live), int)
    return [sketch, numbers], Wires(curves[live], route.links[cuts][live], ones > 0, ones, "")


def _spread_along(curves: Floats, apart: float) -> Floats:
    """A point near the middle of each curve, clear of those on the curves before it."""
    middle = curves.shape[1] // 2
    tries = middle + np.array([0, -3, 3, -6, 6, -9, 9, -12, 12])
    points = np.zeros(len(curves), complex)
    for row, curve in enumerate(curves):
        room = np.abs(curve[tries, None] - points[:row]).min(axis=1, initial=np.inf)
        points[row] = curve[tries[np.minimum(room, apart).argmax()]]
    return points


def playhead(board: Board, route: Route, take_frame: float) -> complex | None:
    """Where the playhead's dot is: on the playing strip, or during a blend on its arrow."""
    times, count = route.times, len(route.first)
    if not count or not times[0] <= take_frame <= times[-1]:
        return None
    piece = min(int(np.searchsorted(times, take_frame, side="right")) - 1, count - 1)
    lengths = np.diff(times)
    reach = np.r_[0, np.minimum(route.crossing, np.minimum(lengths[:-1], lengths[1:]) / 2), 0]
    for cut in (piece, piece + 1):
        if abs(take_frame - times[cut]) < reach[cut]:
            ends = route.last[cut - 1 : cut], route.first[cut : cut + 1]
            if np.isnan(ends).any():
                return None
            share = (take_frame - times[cut]) / (2 * reach[cut]) + 0.5
            return complex(evenly(arrow_curves(board, *ends), STOPS)[0, round(share * STOPS)])
    if np.isnan(route.first[piece]):
        return None
    span = times[piece] + reach[piece], times[piece + 1] - reach[piece + 1]
    frame = np.interp([take_frame], span, (route.first[piece], route.last[piece]))
    return complex(board.frame_points(frame, MIDDLE)[0])


def draw_playhead(palette: Palette) -> Sketch:
    """The playhead's dot, centred on 0."""
    sketch = Sketch()
    sketch.discs(0j, 13, faded(palette.selected, 0.25))
    sketch.discs(0j, 8, palette.route)
    sketch.discs(0j, 6, palette.selected)
    return sketch
