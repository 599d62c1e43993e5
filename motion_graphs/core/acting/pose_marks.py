"""Key poses as the search sees them: a start, and waypoints that have a time and a pose."""

from dataclasses import replace

import numpy as np

from ..base.errors import RequestError
from ..base.skeleton import WorldPoses, from_above
from ..cues import Cues, KeyPose
from ..library.library_model import Body
from ..library.sampling import facing
from ..request import Request, Waypoint
from ..search.itinerary import WANDER_SECONDS

AT_A_STAY = 0.6  # metres: a pose this near to a wait, a seat or a performance is part of that
USUAL_PACE = 1.2  # m/s, to guess when the untimed waypoints are passed


def mark_name(cues: Cues, pose: KeyPose) -> str:
    return f"Pose {cues.origin + pose.frame}"


def with_poses(request: Request, cues: Cues, seen: list[WorldPoses], body: Body) -> Request:
    """`seen` is each of the key poses on the library's skeleton, and on a level floor."""
    waypoints, since = list(request.waypoints), 0
    if request.roams:
        request = replace(request, seconds=request.seconds or WANDER_SECONDS)
    for cue, pose in zip(cues.poses, seen, strict=True):
        place, seconds = complex(from_above(pose.heads[0, body.hips])), cue.frame / request.fps
        faces = complex(facing(body, pose.heads[0]))
        if cue.frame == 0 and request.before is None:
            before = None if request.loop else pose
            request = replace(request, start=place, facing=faces, before=before)
        ends = request.seconds * request.fps + 0.5 - (request.after is not None or request.loop)
        is_timed = any(abs(own.seconds - seconds) * request.fps < 0.5 for own in request.waypoints)
        stays = any(own.stays and abs(own.place - place) < AT_A_STAY for own in request.waypoints)
        if 0 < cue.frame < (ends if request.seconds else np.inf) and not (is_timed or stays):
            mark = Waypoint(mark_name(cues, cue), place, faces, seconds, pose=pose)
            since = _slot(request.start, waypoints, mark, since)
            waypoints.insert(since, mark)
            since += 1
    if not (waypoints or request.roams or request.loop or request.path is not None):
        raise RequestError("The route has nowhere to go: add a waypoint, or a later key pose")
    last = max((own.seconds for own in waypoints), default=0)
    roams = request.roams and request.seconds > last + 1 / request.fps
    return replace(request, waypoints=tuple(waypoints), roams=roams)


def _slot(start: complex, waypoints: list[Waypoint], mark: Waypoint, since: int) -> int:
    """Where in the route it goes: in order of time, and else with the least detour and hurry."""
    costs, place, clock = {}, start, 0.0
    for index, following in enumerate([*waypoints, None]):
        there = abs(mark.place - place)
        onward = (
            abs(following.place - mark.place) - abs(following.place - place) if following else 0
        )
        if index >= since and not any(0 < own.seconds < mark.seconds for own in waypoints[index:]):
            costs[index] = there + onward + abs(clock + there / USUAL_PACE - mark.seconds) / 2
        if following is None or following.seconds > mark.seconds:
            break
        clock = following.seconds or clock + abs(following.place - place) / USUAL_PACE
        place, clock = following.place, clock + following.wait
    return min(costs, key=costs.__getitem__, default=len(waypoints))
