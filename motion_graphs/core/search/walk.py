"""What the search found: the frames to play, where to cut, and what to meet on the way."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..graph.graph_model import Graph, Transitions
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


@dataclass(frozen=True)
class Footwork:
    """Ticks for which the walk stands, while made steps move and turn it."""

    first: int
    last: int
    shift: complex
    turn: float  # radians
    after_stop: bool  # as a StepMove's
    before_start: bool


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


def walk_of(
    graph: Graph, start: tuple[int, complex, complex], moves: list[Move], marks: list[Mark]
) -> Walk:
    """Spell out the moves from a first frame, place and turn."""
    joins = graph.transitions
    frame, place, turn = start
    ends = np.cumsum([0] + [move.frames for move in moves])
    frames = frame + np.arange(ends[-1] + 1)
    taken = [(tick, move.transition) for tick, move in zip(ends, moves, strict=False)]
    taken = [(tick, join) for tick, join in taken if join >= 0]
    cuts = np.zeros(len(taken), int)
    for count, (tick, join) in enumerate(taken):
        cuts[count] = tick + joins.source[join] - frames[tick]
        frames[cuts[count] :] += joins.target[join] - joins.source[join]
    bends = np.zeros(len(frames))
    np.add.at(bends, ends[1:], [move.bend for move in moves])
    progress = np.interp(np.arange(len(frames)), ends, [0, *(move.progress for move in moves)])
    used = joins[np.array([join for _, join in taken], int)]
    firsts = np.r_[frame, used.target]
    track = graph.track[firsts]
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
    )
