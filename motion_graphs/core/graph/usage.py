"""How much of each clip a take can use, and why not the rest."""

import numpy as np

from ..base.arrays import Flags
from ..base.signals import peak, ranges
from .graph_model import ClipUsage, Gait, Graph
from .network import Network

MENTION_FROM = 0.1  # the share of a clip that makes a gait worth naming
_CAUSES = (
    "has glitches",
    "has no way in, so it can only start a take",
    "is a dead end, so it can only end a take",
)


def playable(graph: Graph, hub: Flags) -> tuple[Flags, Flags]:
    """The frames that a walk from the hub can play, and those played on a way back to it."""
    joins = graph.transitions
    network = Network.of(joins, graph.track, graph.frames.clean)
    reached, returns = network.reached_from(hub), network.leading_to(hub)
    # Only a blend that runs past what is already marked can add to it.
    span = int(2 * joins.half.max(initial=0) * max(joins.rates.max(initial=1), 1)) + 1
    beside_unreached, beside_dead_end = peak(~reached, span), peak(~returns, span)
    entered = joins[reached[joins.leave] & beside_unreached[joins.target]]
    exited = joins[returns[joins.land] & beside_dead_end[joins.source]]
    # A blend plays frames too: all of its window in both clips.
    fading_in = (entered.half * entered.rates[:, 1]).astype(int)
    fading_out = (exited.half * exited.rates[:, 0]).astype(int)
    reached[ranges(entered.target - fading_in, fading_in + entered.half)[0]] = True
    returns[ranges(exited.leave, exited.half + fading_out + 1)[0]] = True
    return reached, returns


def measure_usage(graph: Graph, hub: Flags) -> tuple[ClipUsage, ...]:
    reached, returns = playable(graph, hub)
    bounds = graph.tracks.bounds[: np.count_nonzero(~graph.tracks.mirrored) + 1]
    counts = np.diff(bounds)

    def shares(*columns: Flags) -> list[list[float]]:
        """For each clip, the share of its frames that each column flags."""
        sums = [np.add.reduceat(flags[: bounds[-1]], bounds[:-1], dtype="i4") for flags in columns]
        return list((np.array(sums) / counts).T.tolist())

    clean = graph.frames.clean
    found = shares(reached & returns, ~clean, clean & ~reached, clean & reached & ~returns)
    gaits = shares(*(graph.frames.gaits & int(gait) > 0 for gait in Gait))
    gait_names = [str(gait.name).lower() for gait in Gait]
    usage = []
    keys = graph.tracks.keys.tolist()
    for key, count, (usable, *lost), held in zip(keys, counts, found, gaits, strict=False):
        causes = zip(lost, _CAUSES, strict=True)
        reason = "; ".join(f"{max(share, 0.01):.0%} {why}" for share, why in causes if share)
        if count <= 2 * graph.settings.half:
            reason = "shorter than one blend"
        names = (n for n, share in zip(gait_names, held, strict=True) if share >= MENTION_FROM)
        usage.append(ClipUsage(key, usable, reason, tuple(names)))
    return tuple(usage)
