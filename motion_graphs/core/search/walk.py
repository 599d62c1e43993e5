"""What the search found: the frames to play, where to cut, and what to meet on the way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..graph.distance import stacked
from ..graph.graph_model import Graph, Transitions
from ..request import Seat
from .beam import Move
from .pacing import Pacing


@dataclass(frozen=True)
class Mark:
    """A moment that the take is held to: an arrival, or the end of a wait."""

    name: str
    tick: int
    seconds: float
    place: complex | None = None  # where it was asked to be
    facing: complex | None = None
    progress: float = 0.0  # along the path
    reached: bool = True  # near enough for polish to do the rest
    due: float = 0.0  # the time asked for, if one was
    arrival: bool = True
    needs: float = 0.0  # the time that would work, where the one asked for is too soon
    ended: bool = True  # on the stop, or the hand-off, that was asked for
    pacing: Pacing = Pacing()  # noqa: RUF009  # of the way to it
    lasts: float = 0.0  # seconds of the wait that ends here, whatever its ticks


@dataclass(frozen=True)
class Footwork:
    """Ticks for which the walk stands, while made steps move and turn it."""

    first: int
    last: int
    shift: complex
    turn: float  # radians
    after_stop: bool  # as a StepMove's
    before_start: bool
    at_seat: bool = False  # it ends, or begins, part of the way down, with the hips behind the feet


@dataclass(frozen=True)
class Sitting:
    name: str  # of its waypoint; empty for a seat that the take begins on
    seat: Seat
    ticks: tuple[int, ...]  # at which it starts down, is seated, starts up, and stands
    away: tuple[int, ...]  # and at which it leaves the walk's way for the seat, and is back
    height: float  # of the seat that it was captured on


@dataclass(frozen=True, eq=False)
class Walk:
    """A tick is one frame of the graph. A piece is what plays between two cuts."""

    frames: Ints  # (ticks,) good only for the graph that it was found in
    bends: Floats  # (ticks,) radians
    progress: Floats  # (ticks,)
    strides: Floats  # (ticks - 1,) the share of each one's travel that is made
    cuts: Ints  # the tick of each
    joins: Transitions  # the transition of each
    keys: Ints  # (pieces,) of their clips
    mirrored: Flags
    clip_seconds: Floats  # (pieces,) where each begins in its clip
    place: complex  # of the hips, on the first tick
    turn: complex  # from the first clip to the world
    marks: tuple[Mark, ...]  # the last is on the last tick
    footwork: tuple[Footwork, ...] = ()
    placed: tuple[int, ...] = ()  # the cuts whose transitions were made for a placed clip
    sittings: tuple[Sitting, ...] = ()

    def at_seats(self, ticks: Floats, margin: int = 0) -> Flags:
        """Where it is off its way, and as near to a seat as it must be."""
        flags = np.zeros(len(ticks), bool)
        for first, last in (sitting.away for sitting in self.sittings):
            flags |= (ticks > first - margin) & (
                ticks < last + margin + (last == len(self.frames) - 1)
            )
        return flags


def walk_of(
    graph: Graph,
    start: tuple[int, complex, complex],
    moves: list[Move],
    marks: list[Mark],
    placed: Sequence[Transitions] = (),
) -> Walk:
    """Spell out the moves from a first frame, place and turn.

    `placed` transitions are numbered on from the graph's own. Each cuts as its move begins, and the
    piece before it holds its clip's last pose for as long as it runs past that.
    """
    own = len(graph.transitions)
    joins = stacked([graph.transitions, *placed]) if placed else graph.transitions
    frame, place, turn = start
    ends = np.cumsum([0] + [move.frames for move in moves])
    taken = [(tick, move.transition) for tick, move in zip(ends, moves, strict=False)]
    taken = [(tick, join) for tick, join in taken if join >= 0]
    cuts, ahead = np.zeros(len(taken), int), [frame]  # of each piece's frames, over its ticks
    for count, (tick, join) in enumerate(taken):
        cuts[count] = tick if join >= own else joins.source[join] - ahead[-1]
        ahead.append(joins.target[join] - cuts[count])
    ticks = np.arange(ends[-1] + 1)
    piece = np.searchsorted(cuts, ticks, side="right")
    bends = np.zeros(len(ticks))
    np.add.at(bends, ends[1:], [move.bend for move in moves])
    progress = np.interp(ticks, ends, [0, *(move.progress for move in moves)])
    used = joins[np.array([join for _, join in taken], int)]
    firsts = np.r_[frame, used.target]
    track = graph.track[firsts]
    frames = np.minimum(ticks + np.array(ahead)[piece], graph.tracks.bounds[track + 1][piece] - 1)
    return Walk(
        frames=frames,
        bends=bends,
        progress=progress,
        strides=np.repeat([move.stride for move in moves], np.diff(ends)),
        cuts=cuts,
        joins=used,
        keys=graph.tracks.keys[track],
        mirrored=graph.tracks.mirrored[track],
        clip_seconds=graph.clip_seconds(firsts, track),
        place=complex(place),
        turn=complex(turn),
        marks=tuple(marks),
        placed=tuple(count for count, (_, join) in enumerate(taken) if join >= own),
    )
