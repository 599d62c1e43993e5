"""One transition by itself, with a little of each clip around it."""

import numpy as np

from ..base.skeleton import to_world
from ..graph.edits import clean_around
from ..graph.graph_model import RATE, Graph, Transitions
from ..library.library_model import Library
from ..library.sampling import free_parents
from ..passes.blend import Splice
from ..pipeline import Take
from ..report import Report
from ..search.walk import Walk

CONTEXT = RATE  # frames before the cut and after it, where the clips have them


def audition(
    library: Library, graph: Graph, join: Transitions, fps: float, place: complex, facing: complex
) -> Take:
    """Unpolished, so that the blend can be judged. It starts at that place, facing that way."""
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
        place=place,
        turn=facing / complex(graph.frames.facing[frames[0]]),
        marks=(),
    )
    ticks = np.arange(int((lead + rest) * fps / RATE) + 1) * RATE / fps
    motion = to_world(
        free_parents(library), Splice(library, graph, walk).play(ticks, level=True).poses
    )
    report = Report(len(ticks), (len(ticks) - 1) / fps, (), 0.0, None, 0.0, True, ())
    return Take(motion, report)
