"""One transition by itself, with a little of each clip around it."""

import numpy as np

from ..graph.edits import clean_around
from ..graph.graph_model import RATE, Graph, Transitions
from ..library.library_model import Library
from ..passes.blend import blend
from ..passes.context import TakeContext
from ..passes.transfer import Transfer
from ..pipeline import Take, finish
from ..request import Request
from ..search.repertoire import repertoire_of
from ..search.walk import Walk

CONTEXT = RATE  # frames before the cut and after it, where the clips have them


def audition(
    library: Library,
    graph: Graph,
    join: Transitions,
    request: Request,
    character: Transfer | None = None,
) -> Take:
    """A take of the transition, at the request's start. With polish off, the blend shows bare."""
    source, target, half = int(join.source[0]), int(join.target[0]), int(join.half[0])
    lead = max(half, min(CONTEXT, clean_around(graph, source)[0]))
    rest = max(half, min(CONTEXT, clean_around(graph, target)[1]))
    frames = np.r_[source - lead : source, target : target + rest + 1]
    firsts = frames[[0, lead]]
    tracks = graph.track[firsts]
    walk = Walk(
        frames=frames,
        bends=np.zeros(len(frames)),
        progress=np.zeros(len(frames)),
        strides=np.ones(len(frames) - 1),
        cuts=np.array([lead]),
        joins=join,
        keys=graph.tracks.keys[tracks],
        mirrored=graph.tracks.mirrored[tracks],
        clip_seconds=graph.clip_seconds(firsts, tracks),
        place=request.start,
        turn=request.facing / complex(graph.frames.facing[frames[0]]),
        marks=(),
    )
    ticks = np.arange(int((lead + rest) * request.fps / RATE) + 1) * RATE / request.fps
    context = TakeContext(repertoire_of(library, graph), request, walk, ticks, character=character)
    return finish(blend(context), context)
