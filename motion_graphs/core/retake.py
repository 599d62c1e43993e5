"""Change part of a take and keep the rest: redo a range of it, or carry it on."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .base.arrays import Ground
from .base.errors import RequestError
from .base.signals import smooth
from .base.skeleton import from_above
from .graph.graph_model import Graph
from .library.library_model import Library
from .passes.render import joined
from .pipeline import Take, make_take
from .report import Report
from .request import Request, Waypoint
from .search.path import Path

SHORTEST = 1.0  # seconds: both hand-offs must fit
OWN_TRACK = 0.3  # metres that a redone wander may stray from where it went before
STEP_BLUR = 0.25  # seconds
SHORT_WAY = 0.5  # metres: less is no path


def continued(take: Take, more: Take) -> Take:
    """`more` begins on the take's last frame."""
    last = len(take.motion) - 1
    report = _spliced(take.report, more.report, last, last)
    return Take(joined(take.motion, more.motion[1:]), report)


def redo(
    library: Library,
    graph: Graph,
    request: Request,
    take: Take,
    first: int,
    last: int,
    seed: int,
    make: Callable[[Library, Graph, Request], Take] = make_take,
) -> Take:
    """The frames between first and last anew, taking as long and meeting the same marks."""
    motion, fps, end = take.motion, request.fps, len(take.motion) - 1
    first, last = max(first, 0), min(last, end)
    if last - first < SHORTEST * fps:
        raise RequestError(
            f"The range covers {max(last - first, 0)} frames of the take: give at least "
            f"{int(np.ceil(SHORTEST * fps))}, to blend out of what is kept and back into it"
        )
    before = motion[max(first - 1, 0) : first + 1] if first else request.before
    after = motion[last : last + 2] if last < end or request.after is not None else None
    if request.loop:
        before = before if first else motion[np.array([end - 1, 0])]
        after = after if last < end else motion[np.array([end, 1])]
    hips = from_above(motion.heads[:, library.body.hips])
    part = replace(
        _way(request, take.report, hips, first, last),
        seconds=(last - first) / fps,
        speed=0.0,
        start_still=request.start_still and not first,
        stop=request.stop and last == end,
        loop=False,
        before=before,
        after=after,
        seed=seed,
    )
    new = make(library, graph, part)
    landed = from_above(new.motion.heads[:, library.body.hips])[last - first :][:1]
    if not len(landed) or (after is not None and abs(landed[0] - hips[last]) > 1e-6):
        raise RequestError(
            "No other motion fits between the ends of that range: widen it, or try another seed"
        )
    motion = joined(motion[:first], new.motion[: last - first + 1], motion[last + 1 :])
    named = {waypoint.name for waypoint in request.waypoints} - {""}
    arrivals = tuple(arrival for arrival in new.report.arrivals if arrival.name in named)
    return Take(motion, _spliced(take.report, replace(new.report, arrivals=arrivals), first, last))


def _way(request: Request, report: Report, hips: Ground, first: int, last: int) -> Request:
    """The request's path and waypoints, cut down to the range."""
    fps, arrivals, waypoints = request.fps, list(report.arrivals), []
    tags = request.tags
    for waypoint in request.waypoints:
        arrival = next((found for found in arrivals if found.name == waypoint.name), None)
        if arrival is None:
            continue
        arrivals.remove(arrival)
        if arrival.take_frame > last:
            tags = waypoint.tags or tags
            break
        if arrival.take_frame > first:
            left = (last - arrival.take_frame) / fps
            seconds = (arrival.take_frame - first) / fps
            waypoints.append(replace(waypoint, seconds=seconds, wait=min(waypoint.wait, left)))

    track = smooth(hips, STEP_BLUR * fps, keep_slope=True)[first : last + 1]
    track[[0, -1]] = hips[[first, last]]
    travels = np.abs(np.diff(track)).sum() > SHORT_WAY
    if request.path is not None and travels:
        path = _section(request.path, hips, first, last)
        return replace(request, path=path, waypoints=tuple(waypoints), tags=tags)
    if not request.waypoints and travels:
        return replace(request, path=track, tolerance=OWN_TRACK)
    if not waypoints or abs(waypoints[-1].place - hips[last]) > SHORT_WAY / 2:
        waypoints.append(Waypoint("", complex(hips[last]), tags=tags))
    return replace(request, path=None, waypoints=tuple(waypoints))


def _section(points: Ground, hips: Ground, first: int, last: int) -> Ground:
    """The part of a path that the hips cover in the range, with their places for its ends."""
    path = Path.through(points)
    progress = path.passing(hips[0], 0)[0] if abs(hips[0] - points[0]) > SHORT_WAY else 0.0
    passed = [progress]
    for place, before in zip(hips[1 : last + 1], hips, strict=False):
        point, tangent = path.at(np.array(progress))
        progress += np.clip(((place - point) * tangent.conj()).real, 0, 2 * abs(place - before))
        passed.append(progress)
    inside = np.arange(passed[first] + SHORT_WAY / 2, passed[last] - SHORT_WAY / 2, 0.05)
    return np.r_[hips[first], path.at(inside)[0], hips[last]]


def _spliced(old: Report, new: Report, first: int, last: int) -> Report:
    """The old report, with the new in place of its frames from first to last."""
    fps = (old.frames - 1) / old.seconds
    ends = last >= old.frames - 1
    frames = max(old.frames, first + new.frames) if first == last else old.frames
    stops = [piece.take_frame for piece in old.pieces[1:]] + [old.frames - 1]
    heads, tails = [], []
    for piece, stop in zip(old.pieces, stops, strict=True):
        share = np.clip(
            (np.array([first, last]) - piece.take_frame) / max(stop - piece.take_frame, 1), 0, 1
        )
        cut, resume = (
            np.round(piece.first + share * (piece.last - piece.first)).astype(int).tolist()
        )
        if piece.take_frame < first:
            heads.append(replace(piece, last=cut))
        if stop > last:
            tails.append(replace(piece, first=resume, take_frame=max(piece.take_frame, last)))
    moved = [replace(piece, take_frame=piece.take_frame + first) for piece in new.pieces]
    arrivals = [replace(found, take_frame=found.take_frame + first) for found in new.arrivals]
    redone = {found.name for found in arrivals}
    arrivals += [
        found
        for found in old.arrivals
        if not (first < found.take_frame <= last and found.name in redone)
    ]
    left, right = (
        tuple(sorted({f for f in own if not first < f <= last} | {f + first for f in more}))
        for own, more in zip(old.footfalls, new.footfalls, strict=True)
    )
    share = new.frames / frames
    return replace(
        old,
        frames=frames,
        seconds=(frames - 1) / fps,
        pieces=(*heads, *moved, *tails),
        miss=new.miss if ends else old.miss,
        path_error=old.path_error or (new.path_error if first == last else None),
        foot_slide=old.foot_slide * (1 - share) + new.foot_slide * share,
        met=old.met and new.met,
        warnings=tuple(dict.fromkeys(old.warnings + new.warnings)),
        arrivals=tuple(sorted(arrivals, key=lambda found: found.take_frame)),
        footfalls=(left, right),
    )
