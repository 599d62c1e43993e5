"""A kind of motion as the search sees it: which frames it may use, and what they cost.

Costs have no unit; a second of good walking costs about 1.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..graph.model import RATE, Gait, Graph
from ..graph.network import Network
from ..signals import running_sum

TIME = 0.5  # a second
OFF_TAG = 2.5  # a second of leading into the motion asked for, or out of it
# Every blend is a little invention, a poor match more so, and a bridge is a last resort.
TRANSITION, MISMATCH, BRIDGE = 0.3, 0.8, 2.0
FAIR_MATCH = 0.04  # RMS hip heights, which cost MISMATCH
WORST_MISMATCH = 6.0  # times MISMATCH: a bridge is no less needed for being rough
USUAL_POSTURE, ODD_POSTURE = 0.14, 0.08  # hip heights that are free, and the step that costs 1


@dataclass(frozen=True, eq=False)
class Approach:
    """The cheapest way from each frame to some set of frames."""

    cost: Floats  # inf where there is none
    metres: Floats
    seconds: Floats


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
        return Network.of(self.graph.transitions, self.graph.track, self.allowed)

    @cached_property
    def home(self) -> Flags:
        """Where a walk can keep to the wanted motion for ever, or failing that come back to it."""
        for frames in (self.inner.endless, self.wanted & self.outer.endless):
            if frames.any():
                return frames
        return self.wanted

    @cached_property
    def run_ends(self) -> Ints:
        """(2, frames): among the allowed frames, and among the wanted."""
        return np.stack([self.outer.run_end, self.inner.run_end])

    @cached_property
    def open_transitions(self) -> Flags:
        """(2, transitions + 1) likewise. The last stands for playing on."""
        flags = np.zeros((2, len(self.graph.transitions) + 1), bool)
        flags[0, self.outer.links] = flags[1, self.inner.links] = flags[:, -1] = True
        return flags

    @cached_property
    def frame_costs(self) -> Floats:
        """A second."""
        oddness = self.graph.frames.oddness / self.hip_height * (not self.any_posture)
        posture = np.clip((oddness - USUAL_POSTURE) / ODD_POSTURE, 0, 3) ** 2
        return TIME + OFF_TAG * ~self.wanted + posture

    @cached_property
    def transition_costs(self) -> Floats:
        joins = self.graph.transitions
        mismatch = np.minimum((joins.level / (FAIR_MATCH * self.hip_height)) ** 2, WORST_MISMATCH)
        return TRANSITION + MISMATCH * mismatch + BRIDGE * joins.bridge

    @cached_property
    def paces(self) -> tuple[float, float, float]:
        """The slowest, the usual and the fastest that it keeps up, in m/s."""
        steady = self.home & (self.graph.frames.gaits & Gait.TURN == 0)
        pace = self.graph.frames.pace[steady if steady.any() else self.home]
        slow, usual, fast = np.percentile(pace, [12, 55, 92]).tolist()
        return slow, usual, fast

    @cached_property
    def homeward(self) -> Approach:
        return self.approach(self.home)

    def approach(self, frames: Flags) -> Approach:
        return _approach(self, frames.tobytes())


@lru_cache(maxsize=16)
def _approach(style: Style, frames: bytes) -> Approach:
    network, graph = style.outer, style.graph
    joins = graph.transitions[network.links]

    def over_blends(each_frame: Floats) -> Floats:
        along = running_sum(each_frame)
        return along[joins.source] - along[joins.leave] + along[joins.land] - along[joins.target]

    playing = style.frame_costs / RATE
    blending = over_blends(playing) + style.transition_costs[network.links]
    goal = np.where(np.frombuffer(frames, bool), 0.0, np.inf)
    cost = network.cost_to(goal, playing, blending)
    # One pass sums both: metres in the real part, and seconds in the imaginary.
    step = (graph.frames.pace.astype(float) + 1j) / RATE
    total = network.total_on_the_way(cost, goal, blending, step, over_blends(step))
    return Approach(cost, total.real.copy(), total.imag.copy())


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
