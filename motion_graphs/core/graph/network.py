"""Reachability and least costs in a graph, for every frame at once.

A link is a transition, from the frame before its blend to the frame after, so that no two blends
overlap. A run is a stretch of one clip that can be played straight through.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.signals import running_sum
from .graph_model import Transitions

WALL = 1e6  # costs more than any real route
SAMPLE = 16  # one link in so many is followed first
PIVOTS = 6  # tries at finding the largest strongly connected part


@dataclass(frozen=True, eq=False)
class Network:
    open: Flags  # (frames,) may be played
    onward: Flags  # (frames,) and so may the next, of the same clip
    leave: Ints  # (links,)
    land: Ints
    links: Ints  # which transition each link is

    @classmethod
    def of(cls, transitions: Transitions, track: Ints, frames: Flags) -> "Network":
        """The part of a graph that keeps to these frames."""
        onward = frames & np.r_[frames[1:] & (track[1:] == track[:-1]), False]
        run = running_sum((~onward).astype(int))
        leave, land = transitions.leave, transitions.land
        whole = (run[leave] == run[transitions.source]) & (run[transitions.target] == run[land])
        links = np.flatnonzero(whole & frames[leave] & frames[land])
        return cls(frames, onward, leave[links], land[links], links)

    @cached_property
    def run_end(self) -> Ints:
        """For each frame, the last that playing on from it reaches."""
        ends = np.flatnonzero(~self.onward)
        return np.repeat(ends, np.diff(ends, prepend=-1))

    @cached_property
    def backward(self) -> "Network":
        """With time reversed, and so the frames in reverse order."""
        last = len(self.open) - 1
        onward = np.r_[self.onward[-2::-1], False]
        return Network(self.open[::-1], onward, last - self.land, last - self.leave, self.links)

    def _last(self, marked: Ints) -> Ints:
        """At the end of each run, the last of these frames that lies in it or before it, or -1."""
        frames = np.full(len(self.open), -1)
        frames[marked] = marked
        return np.maximum.accumulate(frames)

    def _up_to(self, last: Ints) -> Flags:
        """The frames from which playing on comes to their run's `_last`."""
        return np.arange(len(last)) <= last.take(self.run_end)

    def _ends(self, links: Ints | slice) -> Ints:
        """(4, links) where each leaves and lands, and the ends of those runs."""
        both = np.stack([self.leave[links], self.land[links]])
        return np.concatenate([both, self.run_end.take(both)])

    def leading_to(self, goal: Flags) -> Flags:
        """The frames from which a walk can reach a goal frame."""
        last = self._last(np.flatnonzero(goal & self.open))
        # A few of the links lead nearly everywhere, and leave little for the rest to add.
        self._extend(last, self._ends(slice(None, None, SAMPLE)))
        self._extend(last, self._ends(np.flatnonzero(~self._up_to(last).take(self.leave))))
        return self._up_to(last)

    @staticmethod
    def _extend(last: Ints, waiting: Ints) -> None:
        """Moves each run's `_last` on, to the latest of these links that leads to one."""
        while True:
            waiting = waiting.compress(waiting[0] > last.take(waiting[2]), axis=1)
            leave, land, left_run, landing_run = waiting
            new = np.flatnonzero(land <= last.take(landing_run))
            if not len(new):
                return
            np.maximum.at(last, left_run[new], leave[new])

    def reached_from(self, start: Flags) -> Flags:
        return self.backward.leading_to(start[::-1])[::-1]

    @cached_property
    def endless(self) -> Flags:
        """The frames from which a walk can go on for ever."""
        leave, land = self.leave, self.land
        while True:
            endless = self._up_to(self._last(leave))
            goes_on = endless.take(land)
            if goes_on.all():
                return endless
            leave, land = leave[goes_on], land[goes_on]

    @cached_property
    def hub(self) -> Flags:
        """A large set of frames that all lead to each other; empty where there is no cycle."""
        best, unseen = np.zeros_like(self.open), self.endless & self.backward.endless[::-1]
        busy = np.convolve(np.bincount(self.land, minlength=len(best)), np.ones(15))[: len(best)]
        for _ in range(PIVOTS):
            if np.count_nonzero(unseen) <= np.count_nonzero(best):
                break
            pivot = np.arange(len(best)) == np.where(unseen, busy, -1).argmax()
            part = self.leading_to(pivot) & self.reached_from(pivot)
            unseen &= ~part
            on_cycle = (part[self.leave] & part[self.land]).any()
            if on_cycle and np.count_nonzero(part) > np.count_nonzero(best):
                best = part
        return best

    def cost_to(self, goal: Floats, playing: Floats, blending: Floats) -> Floats:
        """The least cost from each frame to a goal, whose own cost is inf where there is none.

        playing is the cost of going on from each frame, and blending that of each link.
        """
        along = running_sum(np.where(self.onward, playing, WALL))[:-1]
        offer = np.where(self.open, goal, np.inf)
        while True:
            cost = np.minimum.accumulate((offer + along)[::-1])[::-1] - along
            through = cost[self.land] + blending
            better = (through < cost[self.leave] - 1e-3) & (through < WALL / 2)
            if not better.any():
                return np.where(cost < WALL / 2, np.maximum(cost, 0), np.inf)
            np.minimum.at(offer, self.leave[better], through[better])

    def total_on_the_way(
        self, cost: Floats, goal: Floats, blending: Floats, played: Floats, blended: Floats
    ) -> Floats:
        """A second quantity, summed along the cheapest routes that `cost_to` found."""
        here = np.arange(len(cost))
        going = self.onward & np.isfinite(cost)
        after, total = here + going, np.where(going, played, 0.0)
        through = cost[self.land] + blending
        taken = (through <= cost[self.leave] + 2e-3) & np.isfinite(through)
        after[self.leave[taken]], total[self.leave[taken]] = self.land[taken], blended[taken]
        arrived = goal <= cost + 1e-3
        after[arrived], total[arrived] = here[arrived], 0
        for _ in range(len(cost).bit_length()):
            if (after[after] == after).all():
                break
            total, after = total + total[after], after[after]
        return total
