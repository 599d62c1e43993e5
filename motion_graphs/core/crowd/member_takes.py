"""From a member's plan to its walk, and the track that the others must keep clear of."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.errors import RequestError
from ..pipeline import make_take
from ..request import Request
from ..search.repertoire import Repertoire
from ..search.walk import Walk
from .lockstep import moments
from .tracks import Track
from .walkers import Plan, Walker

ASTRAY = 0.5  # metres: a take that waits, and then walks through the wall, is no cure


@dataclass(frozen=True, eq=False)
class Placed:
    """`make_take` finishes it on the member's own character and ground."""

    request: Request
    walk: Walk
    track: Track
    met: bool


def try_plan(repertoire: Repertoire, walker: Walker, plan: Plan, number: int) -> Placed:
    """Another `number` gives another take."""
    library, request = repertoire.library, replace(plan.request, seed=plan.request.seed + number)
    take = make_take(*repertoire.source, request)
    waits, report = any(waypoint.wait for waypoint in request.waypoints), take.report
    if waits and max(report.miss, *report.path_error or ()) > ASTRAY * request.scale:
        raise RequestError("The clips cannot stop and go on there")
    track = walker.track(np.arange(report.frames) / request.fps, take.motion.hips)
    track = replace(track, moments=moments(library, report))
    return Placed(request, take.context.walk, track, report.met)
