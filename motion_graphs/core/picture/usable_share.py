"""How much of a library a take can use, at the graph's own threshold or at another."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Flags
from ..graph.candidates import HEADROOM
from ..graph.graph_model import UNUSUAL, Gait, Graph
from ..graph.network import Network
from ..graph.usage import playable


@dataclass(frozen=True)
class Remains:
    transitions: int
    share: float  # of the frames
    at_least: bool  # the threshold is past what the build kept, so a new one would find more


def usable_frames(graph: Graph) -> Flags:
    """The frames that a take can reach from the graph's main hub, and return to it from."""
    frames = graph.frames
    walking = frames.clean & (frames.gaits & Gait.WALK > 0) & (frames.gaits & UNUSUAL == 0)
    for kind in (walking, frames.clean):
        hub = Network.of(graph.transitions, graph.track, kind).hub
        if hub.any():
            reached, returns = playable(graph, hub)
            return reached & returns & frames.clean
    return np.zeros_like(frames.clean)


def remains_at(graph: Graph, threshold: float) -> Remains:
    tried = replace(graph, threshold=threshold)
    share = float(usable_frames(tried).mean())
    return Remains(tried.transition_count, share, threshold > HEADROOM * graph.threshold)
