"""The way down, the sitting and the way up that suit a seat. Each may be from another clip."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats
from ..graph.graph_model import RATE, Graph
from ..library.library_model import Library
from ..request import Seat
from .find_sits import Sit
from .stretches import Stretch, shapes, unlikeness

# Each costs 1. Lengths are in hip heights.
OFF_HEIGHT = 0.04  # between the seat and the one that was sat on
UNLIKE = 0.06  # RMS, between poses that are joined
ASIDE, TUCKED = 0.2, 0.12  # of standing feet from the seat's middle line; and back under its edge
TURNED = np.radians(100)  # that made steps must turn by, to or from the way
SLOW = 2.0  # seconds that a way takes
MISSING, NOT_ASKED, GLITCH = 20.0, 1000.0, 10.0  # the costs of having no way, and of the others
LASTING = 2 * RATE  # frames of sitting that can be drawn out without looking like a loop
VARIETY = 0.6


@dataclass(frozen=True)
class Wishes:
    seat: Seat
    frames: int  # seated
    coming: complex  # the ways that the walk faces before and after, in the world
    going: complex
    seed: int


def choose_sit(
    library: Library, graph: Graph, sits: Sequence[Sit], wishes: Wishes, asked: Flags | None
) -> Sit:
    """`asked` is the frames to take each of the three from, where they have it."""
    size, seat, random = library.body.hip_height, wishes.seat, np.random.default_rng(wishes.seed)
    off = ((np.array([sit.height for sit in sits]) - seat.rise) / (OFF_HEIGHT * size)) ** 2
    firsts, lasts = np.array([(sit.seated.first, sit.seated.last) for sit in sits]).T
    begins, ends = (shapes(library, graph, frames) for frames in (firsts, lasts))
    unasked = np.zeros(len(sits)) if asked is None else NOT_ASKED * ~asked[firsts]

    def own_costs(parts: list[Stretch | None], usable: Flags) -> Floats:
        flawed = [bool(own and not graph.frames.clean[own.first : own.last].all()) for own in parts]
        costs = np.sqrt(off) + VARIETY * random.random(len(sits)) + GLITCH * np.array(flawed)
        return costs + unasked * (usable & (unasked == 0)).any()

    def best_ways(parts: list[Stretch | None], down: bool) -> tuple[Floats, list[Stretch | None]]:
        """For each sitting, the cheapest way to it or from it."""
        has, poses = np.array([own is not None for own in parts]), begins if down else ends
        costs = own_costs(parts, has) + [_awkward(graph, size, sit, wishes, down) for sit in sits]
        costs = np.where(has, costs, np.inf)
        pairs = np.array([costs + unlikeness(pose, poses) / UNLIKE for pose in poses])
        return pairs.min(axis=1).clip(max=1e6), [parts[row] for row in pairs.argmin(axis=1)]

    lengths = lasts - firsts
    short = np.maximum(1 - lengths / np.clip(wishes.frames, 1, LASTING), 0)
    costs = own_costs([sit.seated for sit in sits], lengths >= RATE) + MISSING * short
    (to, downs), (away, ups) = (
        best_ways([sit.down for sit in sits], True),
        best_ways([sit.up for sit in sits], False),
    )
    best = int((costs + to + away).argmin())
    return Sit(downs[best], sits[best].seated, ups[best], sits[best].height)


def _awkward(graph: Graph, size: float, sit: Sit, wishes: Wishes, down: bool) -> float:
    """The cost of how a way's standing end lies to the seat, and to the walk."""
    way, measured = sit.down if down else sit.up, graph.frames
    if way is None:
        return 0.0
    stands, seated = (way.first, way.last) if down else (way.last, way.first)
    faces = measured.facing[stands] / measured.facing[seated]
    feet = (measured.place[stands] - measured.place[seated]) / measured.facing[seated]
    feet = (feet + measured.feet[stands] * faces) / size
    turn = np.angle(faces * wishes.seat.facing / (wishes.coming if down else wishes.going))
    tucked = max(wishes.seat.front / size + TUCKED - feet.real.min(), 0) / TUCKED
    aside = (feet.imag.mean() / ASIDE) ** 2
    return float(tucked + aside + abs(turn) / TURNED + way.frames / RATE / SLOW)
