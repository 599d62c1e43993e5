"""From a request to a take: search, motion, and an honest account of both."""

from dataclasses import dataclass

import numpy as np

from .base.arrays import Flags
from .base.skeleton import WorldPoses
from .graph.graph_model import Graph
from .library.library_model import Library
from .measure import account
from .passes.render import render
from .report import Report
from .request import Request
from .search.itinerary import Itinerary, lay_out
from .search.planner import plan
from .search.repertoire import repertoire_of
from .search.walk import Walk


@dataclass(frozen=True, eq=False)
class Take:
    motion: WorldPoses
    report: Report
    walk: Walk | None = None  # none for a take that was spliced or steered
    # (frames - 1, side, 2) the heel, or the ball, stays put until the next frame.
    stances: Flags | None = None


def make_take(
    library: Library, graph: Graph, request: Request, itinerary: Itinerary | None = None
) -> Take:
    """The itinerary is the request's own, if the caller has laid it out and added to it."""
    repertoire = repertoire_of(library, graph)
    itinerary = itinerary or lay_out(request, library.body)
    walk, segments = plan(repertoire, request, itinerary)
    rendered = render(library, graph, request, itinerary, walk)
    report = account(repertoire, request, itinerary, segments, walk, rendered)
    unplanted = len(rendered.motion) - len(rendered.ticks)
    return Take(
        rendered.motion, report, walk, np.pad(rendered.stances, ((0, unplanted), (0, 0), (0, 0)))
    )
