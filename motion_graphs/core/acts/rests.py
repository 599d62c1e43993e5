"""An animal's sitting or lying in a clip, with its own ways down and up."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags
from ..base.signals import spans
from ..graph.graph_model import RATE, Gait, Graph
from .stretches import Stretch

SETTLING = RATE // 2  # frames on each side of the height at which it counts as low
LONGEST_WAY = 5 * RATE
AMPLE = 2 * RATE  # frames of rest: any more is no better


@dataclass(frozen=True)
class Rest:
    first: int  # the frame on which it begins to go down, or the clip's first
    calm: Stretch
    up: Stretch | None


def find_rest(graph: Graph, low: Flags) -> Rest | None:
    """The best run of these frames: one that is long enough, and has both its ways."""
    upright = (graph.frames.gaits & Gait.CROUCH == 0) & graph.frames.clean
    options = []
    for track in np.unique(graph.track[low]).tolist():
        start, end = graph.tracks.bounds[track : track + 2].tolist()
        for first, stop in np.transpose(spans(low[start:end])) + start:
            before = np.flatnonzero(upright[max(first - LONGEST_WAY, start) : first][::-1])
            after = np.flatnonzero(upright[stop : min(stop + LONGEST_WAY, end)])
            margin = min(SETTLING, (stop - first) // 4)
            calm = Stretch(int(first + margin), int(max(stop - first - 2 * margin - 1, 1)))
            begins = max(first - before[0] - SETTLING, start) if len(before) else calm.first
            rises = min(stop + after[0] + SETTLING, end - 1) - calm.last if len(after) else 0
            rest = Rest(int(begins), calm, Stretch(calm.last, int(rises)) if rises else None)
            merit = bool(len(before)) + bool(rises) + 2 * min(calm.frames / AMPLE, 1)
            options.append((merit, rest))
    return max(options, key=lambda option: option[0])[1] if options else None
