"""The graph as a player sees it: frames on which it chooses, and the edges between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.signals import ranges, rank_in_group, running_sum
from ..graph.graph_model import Graph, Transitions
from ..graph.network import Network

SPACING = 3  # frames between choice points
MOST_OPTIONS = 255  # transitions at one of them: a choice is stored as a byte


@dataclass(frozen=True, eq=False)
class ChoicePoints:
    """Each leads to every other. An edge plays on to the next, or plays through a transition."""

    frames: Ints  # (points,)
    joins: Transitions
    origin: Ints  # (edges,) the point that each leaves, in order
    goal: Ints  # and the one that it comes to
    join: Ints  # its row of `joins`, or -1

    @cached_property
    def firsts(self) -> Ints:
        """Each point's first edge."""
        return np.searchsorted(self.origin, np.arange(len(self.frames)))

    @cached_property
    def cuts(self) -> tuple[Ints, Ints]:
        """For each edge, the frame on which it leaves its clip, and that on which it goes on."""
        stays = self.frames[self.origin]
        source, target = np.r_[self.joins.source, 0], np.r_[self.joins.target, 0]
        return (
            np.where(self.join < 0, stays, source[self.join]),
            np.where(self.join < 0, stays, target[self.join]),
        )

    def change(self, values: Floats) -> Floats:
        """For each edge, by how much a value of each frame changes, apart from at the cut."""
        source, target = self.cuts
        before = values[source] - values[self.frames[self.origin]]
        return before + values[self.frames[self.goal]] - values[target]

    def total(self, each_frame: Floats) -> Floats:
        return self.change(running_sum(each_frame.astype(float)))

    def shown(self, count: int, edges: Flags) -> Flags:
        """Which of the graph's frames these edges play, with the faded ends of their blends."""
        (source, target), flags = self.cuts, np.zeros(count, bool)
        tail, run_up = (np.r_[own, 0][self.join] for own in overhangs(self.joins))
        for first, last in (
            (self.frames[self.origin], source + tail),
            (target - run_up, self.frames[self.goal]),
        ):
            flags[ranges(first[edges], (last + 1 - first)[edges])[0]] = True
        return flags


def overhangs(joins: Transitions) -> Ints:
    """(2, joins) frames that a blend plays of its source after the cut, and its target before."""
    return np.ceil(joins.half * joins.rates.T - 1e-3).astype(int)


def choice_points(graph: Graph, joins: Transitions, kept: Flags) -> ChoicePoints:
    """The largest part of the kept frames in which a player can never be stuck. It may be empty."""
    count = len(kept)
    run = np.cumsum(np.r_[True, np.diff(graph.track) > 0] | ~kept | np.r_[True, ~kept[:-1]])
    run = np.r_[np.where(kept, run, -1), -1]

    def within_a_run(first: Ints, last: Ints) -> Flags:
        own = run[np.clip(first, -1, count)]
        return (own >= 0) & (own == run[np.clip(last, -1, count)])

    frames = np.arange(0, count, SPACING)
    leave, land = joins.leave // SPACING, -(-joins.land // SPACING)
    tail, run_up = overhangs(joins)
    links = np.flatnonzero(
        within_a_run(leave * SPACING, joins.source + tail)
        & within_a_run(joins.target - run_up, land * SPACING)
    )
    links = links[rank_in_group(leave[links], joins.level[links]) < MOST_OPTIONS]
    onward = within_a_run(frames, frames + SPACING)
    hub = Network(kept[frames], onward, leave[links], land[links], links).hub
    links = links[hub[leave[links]] & hub[land[links]]]
    plays = np.flatnonzero(onward & hub & np.r_[hub[1:], False])
    origin, goal = np.r_[plays, leave[links]], np.r_[plays + 1, land[links]]
    order, number = np.argsort(origin, kind="stable"), np.cumsum(hub) - 1
    join = np.r_[np.full(len(plays), -1), links]
    return ChoicePoints(frames[hub], joins, number[origin[order]], number[goal[order]], join[order])
