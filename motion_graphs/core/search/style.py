"""A kind of motion as the search sees it: which frames it may use, and what they cost.

Costs have no unit; a second of good walking costs about 1.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.signals import ranges, running_sum
from ..graph.graph_model import RATE, USUAL_POSTURE, Gait, Graph
from ..graph.network import Network


@dataclass(frozen=True)
class BaseCosts:
    """Those that hold for every request, and so can go into a style's tables."""

    time: float = 0.5  # per second
    off_tag: float = 3.5  # per second of leading into the motion asked for, or out
    pause: float = 8.0  # per second of standing that was not asked for
    transition: float = 0.45  # every blend is a little invention
    mismatch: float = 0.8  # added for a fair match, and growing with the square of a poorer one
    fair_match: float = 0.04  # RMS hip heights
    worst_mismatch: float = 4.5  # times `mismatch`: a bridge is no less needed for being rough
    bridge: float = 3.5
    made: float = 1.0  # per second of a made clip, so that capture wins where there is any
    odd_posture: float = 0.08  # hip heights beyond the usual posture that cost 1 a second
    shortfall: float = 30.0  # per metre, between walks that all fail the request


COSTS = BaseCosts()
STEADY = 0.1  # the share by which a steady pace may change in two thirds of a second


@dataclass(frozen=True, eq=False)
class Approach:
    """The cheapest way from each frame to some set of frames."""

    cost: Floats  # inf where there is none
    metres: Floats
    seconds: Floats
    # For states, which may be past where a blend begins and still short of its cut. All three
    # are (3, frames), and count from the graph's first frame, as `along` does.
    along: Floats
    between_blends: Floats
    at_best: Floats
    begun: Ints  # where the blend of at_best began, or the frame itself

    def of(self, frame: Ints, free: Ints) -> Floats:
        """(3, states) their cost, metres and seconds."""
        held = self.between_blends.take(free, axis=1, mode="clip")
        best = np.where(free > self.begun[frame], held, self.at_best.take(frame, axis=1))
        return best - self.along.take(frame, axis=1)


@dataclass(frozen=True, eq=False)
class Style:
    graph: Graph
    hip_height: float
    wanted: Flags
    allowed: Flags
    any_posture: bool

    @cached_property
    def inner(self) -> Network:
        return Network.of(self.graph.transitions, self.graph.track, self.wanted)

    @cached_property
    def outer(self) -> Network:
        """The allowed frames. A run may lead into a walk, but a walk may not break into a run."""
        running = self.graph.frames.gaits & Gait.RUN > 0
        unwanted_run = running & ~(running & self.wanted).any()
        breaks = np.cumsum(np.diff(unwanted_run.astype(np.int8), prepend=0) > 0)
        whole = Network.of(self.graph.transitions, self.graph.track + breaks, self.allowed)
        keep = unwanted_run[whole.land] <= unwanted_run[whole.leave]
        return Network(
            whole.open, whole.onward, whole.leave[keep], whole.land[keep], whole.links[keep]
        )

    @cached_property
    def home(self) -> Flags:
        """The frames from which the wanted motion can go on for ever, or else be come back to."""
        for frames in (self.inner.endless, self.wanted & self.outer.endless):
            if frames.any():
                return frames
        return self.wanted

    @cached_property
    def run_ends(self) -> Ints:
        """(2, frames) the last frame that playing on reaches: allowed, and wanted."""
        return np.stack([self.outer.run_end, self.inner.run_end])

    @cached_property
    def open_transitions(self) -> Flags:
        """(2, transitions + 1) which keep to allowed frames, and to wanted. The last plays on."""
        flags = np.zeros((2, len(self.graph.transitions) + 1), bool)
        flags[0, self.outer.links] = flags[1, self.inner.links] = flags[:, -1] = True
        return flags

    @cached_property
    def _posture_costs(self) -> Floats:
        oddness = self.graph.frames.oddness / self.hip_height * (not self.any_posture)
        return np.clip((oddness - USUAL_POSTURE) / COSTS.odd_posture, 0, 3) ** 2

    @cached_property
    def frame_costs(self) -> Floats:
        """Cost per second of playing each frame."""
        standing = self.graph.frames.gaits & Gait.STAND > 0
        unasked = np.where(standing, COSTS.pause, COSTS.off_tag) * ~self.wanted
        return COSTS.time + unasked + self._posture_costs + COSTS.made * self.graph.made

    @cached_property
    def transition_costs(self) -> Floats:
        joins = self.graph.transitions
        mismatch = np.minimum(
            (joins.level / (COSTS.fair_match * self.hip_height)) ** 2, COSTS.worst_mismatch
        )
        return COSTS.transition + COSTS.mismatch * mismatch + COSTS.bridge * joins.bridge

    @cached_property
    def paces(self) -> tuple[float, float, float]:
        """The slowest, the usual and the fastest that it keeps up, in m/s."""
        measured, frames = self.graph.frames, np.flatnonzero(self.home)
        pace, change = measured.pace, np.ptp(self.graph.paces_around[:, frames], axis=0)
        # Not in a turn, a stop or another manner, as far as that leaves any.
        kept = np.ones(len(frames), bool)
        for steady in (
            self._posture_costs[frames] < 1,
            measured.gaits[frames] & Gait.TURN == 0,
            change < STEADY * pace[frames],
        ):
            kept = kept & steady if np.count_nonzero(kept & steady) >= RATE else kept
        pace = pace[frames[kept]]
        slow, usual, fast = np.percentile(pace, [4, 55, 97]).tolist()
        return slow, usual, fast

    @cached_property
    def runs_two_ways(self) -> bool:
        gaits = Gait(int(np.bitwise_or.reduce(self.graph.frames.gaits[self.home])))
        return Gait.TROT | Gait.GALLOP in gaits

    @cached_property
    def homeward(self) -> Approach:
        return self.approach(self.home)

    def over_blends(self, each_frame: Floats) -> Floats:
        """For each link of the outer network, the sum over the frames of its blend."""
        along, joins = running_sum(each_frame), self.graph.transitions[self.outer.links]
        return along[joins.source] - along[joins.leave] + along[joins.land] - along[joins.target]

    @cached_property
    def link_costs(self) -> Floats:
        return self.over_blends(self.frame_costs / RATE) + self.transition_costs[self.outer.links]

    def cost_from(self, frames: Flags) -> Floats:
        """The least cost of getting to each frame from any of these."""
        start, playing = np.where(frames[::-1], 0, np.inf), self.frame_costs[::-1] / RATE
        return self.outer.backward.cost_to(start, playing, self.link_costs)[::-1]

    def soonest(self, frames: Flags) -> Floats:
        """From each frame, the fewest frames in which any of these can be reached."""
        ticks = np.ones(len(frames))
        return self.outer.cost_to(np.where(frames, 0, np.inf), ticks, self.over_blends(ticks))

    def approach(self, frames: Flags) -> Approach:
        return _approach(self, frames.tobytes())


@lru_cache(maxsize=16)
def _approach(style: Style, frames: bytes) -> Approach:
    network, graph = style.outer, style.graph
    playing, blending = style.frame_costs / RATE, style.link_costs
    goal = np.where(np.frombuffer(frames, bool), 0.0, np.inf)
    cost = network.cost_to(goal, playing, blending)
    # One pass sums both: metres in the real part, and seconds in the imaginary.
    step = (graph.frames.pace.astype(float) + 1j) / RATE
    blended = style.over_blends(step)
    total = network.total_on_the_way(cost, goal, blending, step, blended)
    along = running_sum(np.stack([playing, step.real, step.imag], axis=1))[:-1].T.copy()
    between = np.stack([cost, total.real, total.imag]) + along

    leave, land = network.leave, network.land
    source = graph.transitions.source[network.links]
    through = blending + cost[land] + along[0, leave]
    links = np.flatnonzero(through < between[0, source])
    links = links[np.argsort(-through[links])]  # the cheapest is written last
    passing, which = ranges(leave[links] + 1, source[links] - leave[links])
    better = through[links[which]] < between[0, passing]
    passing, links = passing[better], links[which[better]]
    rest = blended[links] + total[land[links]]
    at_best, begun = between.copy(), np.arange(len(cost))
    at_best[0, passing] = through[links]
    at_best[1:, passing] = np.stack([rest.real, rest.imag]) + along[1:, leave[links]]
    begun[passing] = leave[links]
    return Approach(cost, total.real.copy(), total.imag.copy(), along, between, at_best, begun)


def style_of(
    graph: Graph, hip_height: float, wanted: Flags, allowed: Flags, any_posture: bool = False
) -> Style:
    """The same object for the same frames, so that one bake's tables serve the next."""
    return _style_of(graph, hip_height, wanted.tobytes(), allowed.tobytes(), any_posture)


@lru_cache(maxsize=12)
def _style_of(graph: Graph, size: float, wanted: bytes, allowed: bytes, any_posture: bool) -> Style:
    return Style(
        graph, size, np.frombuffer(wanted, bool), np.frombuffer(allowed, bool), any_posture
    )
