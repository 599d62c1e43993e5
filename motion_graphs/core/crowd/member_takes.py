"""From a member's plan to its take."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..base.errors import RequestError
from ..base.skeleton import from_above
from ..pipeline import Take, make_take
from ..report import Report
from ..request import Request
from ..search.repertoire import Repertoire
from .lingering import lingering
from .lockstep import moments
from .tracks import Track
from .walkers import WAIT, Plan, Walker

ASTRAY = 0.5  # metres: a take that waits, and then walks through the wall, is no cure
A_TIME = re.compile(r"\d s\b")


@dataclass(frozen=True, eq=False)
class Placed:
    request: Request  # with the detours and the waits, for a range to be redone by
    take: Take
    track: Track


def perform(repertoire: Repertoire, walker: Walker, plan: Plan, number: int) -> Placed:
    """Another `number` gives another take."""
    library, request = repertoire.library, replace(plan.request, seed=plan.request.seed + number)
    take = make_take(library, repertoire.graph, request)
    waits = tuple(waypoint for waypoint in request.waypoints if waypoint.wait)
    if waits and max(take.report.miss, *take.report.path_error or ()) > ASTRAY * request.scale:
        raise RequestError("The clips cannot stop and go on there")
    report = _as_asked(take.report, walker.member.request, plan)
    take = replace(take, report=report)
    take = lingering(repertoire, take, plan.delay, plan.rest, request)
    hips = from_above(take.motion.heads[:, library.body.hips])
    track = walker.track(np.arange(len(hips)) / request.fps, hips)
    track = replace(track, moments=moments(library, take.report))
    return Placed(replace(request, waypoints=waits), take, track)


def _as_asked(report: Report, asked: Request, plan: Plan) -> Report:
    """The times that nobody asked for have no place in the report."""
    *on_the_way, end = report.arrivals
    waits = [replace(own, late=0.0, met=True) for own in on_the_way if own.name == WAIT]
    if end.late and not asked.seconds:
        on_the_way, end = list(report.arrivals), replace(end, late=0.0, met=True)
    warnings = report.warnings[sum(not arrival.met for arrival in on_the_way) :]
    unasked = [waypoint.seconds for waypoint in plan.request.waypoints]
    unasked += [plan.request.seconds] * (not asked.seconds)
    warnings = tuple(w for w in warnings if not any(w.endswith(f" {s:g} s") for s in unasked))
    if plan.delay:
        since = f" (times are from setting off, {plan.delay / asked.fps:.1f} s into the take)"
        warnings = tuple(text + since * bool(A_TIME.search(text)) for text in warnings)
    met = report.met or not warnings
    return replace(report, arrivals=(*waits, end), warnings=warnings, met=met)
