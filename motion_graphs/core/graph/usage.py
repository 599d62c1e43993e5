"""How much of each clip a take can use, and why not the rest."""

import numpy as np

from ..arrays import Flags
from ..signals import ranges
from .model import ClipUsage, Gait, Graph
from .network import Network

MENTION_FROM = 0.1  # the share of a clip that makes a gait worth naming


def playable(graph: Graph, hub: Flags) -> tuple[Flags, Flags]:
    """The frames that a walk from the hub can play, and those played on a way back to it."""
    joins = graph.transitions
    network = Network.of(joins, graph.track, graph.frames.clean)
    reached, returns = network.reached_from(hub), network.leading_to(hub)
    entered, exited = joins[reached[joins.leave]], joins[returns[joins.land]]
    # A blend plays frames too: all of its window in both clips.
    fading_in = (entered.half * entered.rates[:, 1]).astype(int)
    fading_out = (exited.half * exited.rates[:, 0]).astype(int)
    reached[ranges(entered.target - fading_in, fading_in + entered.half)[0]] = True
    returns[ranges(exited.leave, exited.half + fading_out + 1)[0]] = True
    return reached, returns


def measure_usage(graph: Graph, hub: Flags) -> tuple[ClipUsage, ...]:
    reached, returns = playable(graph, hub)
    firsts, counts = graph.tracks.bounds[:-1], np.diff(graph.tracks.bounds)
    holds = graph.frames.gaits[:, None] & np.array(list(Gait), "u1") > 0
    shares = np.add.reduceat(holds, firsts, dtype="i4") / counts[:, None]
    gait_names = [str(gait.name).lower() for gait in Gait]
    usage = []
    for track in np.flatnonzero(~graph.tracks.mirrored):
        rows = slice(*graph.tracks.bounds[track : track + 2])
        clean = graph.frames.clean[rows]
        causes = (
            (~clean, "has glitches"),
            (clean & ~reached[rows], "has no way in, so it can only start a take"),
            (clean & reached[rows] & ~returns[rows], "is a dead end, so it can only end a take"),
        )
        reason = "; ".join(
            f"{max(lost.mean(), 0.01):.0%} {why}" for lost, why in causes if lost.any()
        )
        if len(clean) <= 2 * graph.settings.half:
            reason = "shorter than one blend"
        names = [gait_names[gait] for gait in np.flatnonzero(shares[track] >= MENTION_FROM)]
        usable = float((reached[rows] & returns[rows]).mean())
        usage.append(ClipUsage(int(graph.tracks.keys[track]), usable, reason, tuple(names)))
    return tuple(usage)
