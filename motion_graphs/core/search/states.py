"""Partial walks, many at once, and the moves that extend them."""

from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import direction
from ..graph.graph_model import Graph

UNDER_WAY = (0.2, 0.45)  # m/s, from which the hips' travel is a course and not a sway
STEP = 5  # frames that each move plays; no more than two half blends, so it cuts once at most


@dataclass(eq=False)
class States:
    frame: Ints
    free: Ints  # the first frame at which a new blend may begin
    place: Ground  # of the hips, in the world
    turn: Ground  # from the frame's clip to the world
    cost: Floats
    progress: Floats  # metres along the path, if there is one
    walked: Floats  # metres since the search began, while a foot was off the ground
    clock: Ints  # frames of travel since the last mark that had a time
    entered: Flags  # has reached the motion asked for, and must now keep to it
    # How it came from the row `parent` of the states before: a transition or -1, then a bend.
    parent: Ints
    transition: Ints
    bend: Floats
    stride: Floats  # the share of the capture's travel that it made

    @classmethod
    def starting(cls, frame: Ints, place: Ground, turn: Ground, cost: Floats) -> "States":
        zeros = np.zeros(len(frame), int)
        return cls(
            frame=frame,
            free=frame.copy(),
            place=place + zeros,
            turn=turn.astype(complex),
            cost=cost + zeros,
            progress=zeros.astype(float),
            walked=zeros.astype(float),
            clock=zeros,
            entered=zeros.astype(bool),
            parent=zeros - 1,
            transition=zeros - 1,
            bend=zeros.astype(float),
            stride=zeros + 1.0,
        )

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Ints | Flags) -> "States":
        return States(*(values[rows] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: list["States"]) -> "States":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


class Moves:
    """A graph's transitions as tables. Each has one more row, the last, for playing on."""

    def __init__(self, graph: Graph) -> None:
        joins, frames = graph.transitions, graph.frames
        self.place = frames.place.astype(complex)
        self.sway = frames.sway.astype(complex)
        self.stepping = ~frames.contacts.any(axis=2).all(axis=1)
        # A stand has no course, and nearly none in the moments around it: there, take its facing.
        going = np.interp(frames.pace, UNDER_WAY, (0, 1))
        self.course = direction(going * direction(frames.velocity) + (1 - going) * frames.facing)
        self.first = np.searchsorted(joins.source, np.arange(len(self.place) + STEP + 1))
        self.source = np.r_[joins.source, 0].astype(int)
        self.target = np.r_[joins.target, 0].astype(int)
        self.leave = np.r_[joins.leave, len(self.place)].astype(int)
        self.land = np.r_[joins.land, 0].astype(int)
        self.turn = np.r_[direction(joins.turn.astype(complex)), 1]
        # A point p of the target's clip lies at origin + turn * p in the source's.
        cut = self.place[self.source] + np.r_[joins.shift, 0]
        self.origin = cut - self.turn * self.place[self.target]

    def travel(self, frame: Ints | int, cut: Ints | int, end: Ints | int) -> Ground:
        """Of the hips, in the first frame's clip, on the way through a transition to the end."""
        return self.origin[cut] + self.turn[cut] * self.place[end] - self.place[frame]


@lru_cache(maxsize=2)
def moves_of(graph: Graph) -> Moves:
    return Moves(graph)
