"""A request, checked and laid out as a list of visits."""

from dataclasses import dataclass, replace

import numpy as np

from ..acts.find_sits import seat_under
from ..base.arrays import Ground
from ..base.capacity import LONGEST_TAKE, LONGEST_WAY
from ..base.errors import RequestError
from ..base.laps import Lap
from ..base.skeleton import from_above
from ..environment.steepness import Grades
from ..library.library_model import Body
from ..library.sampling import facing
from ..request import Request
from .gradient import climbing
from .path import Path
from .room import Room
from .seat_ways import halt_on, spot_for
from .visits import THERE, Visit, beside_seats, in_rows, visit_to

WANDER_SECONDS = 10.0
NEAR_PATH = 1.5  # metres within which a waypoint marks a place on the path
RELAXED = 0.8  # of the tolerance goes to smoothing the path; the rest is for the walk
KEYED_IN_PLACE = 1.0  # metres: an action that begins this near the last mark was keyed there
ENDS_AT_SEAT = 0.9  # hip heights from its middle to a path's end
JOINING_FROM = 0.25  # metres from the path's start: past it, the character first walks there


@dataclass(frozen=True, eq=False)
class Itinerary:
    start: complex
    facing: complex
    path: Path | None
    visits: tuple[Visit, ...]
    # The pose to end in stays where it was keyed, and is not moved to the last mark.
    ends_in_place: bool
    room: Room | None
    grades: Grades | None = None  # of steep ground

    @property
    def lap(self) -> Lap | None:
        """Of a cycle that travels."""
        return self.path.lap if self.path else None

    def on(self, grades: Grades | None) -> "Itinerary":
        """A copy for steep ground, with each leg lengthened to allow for its shorter steps."""
        visits, place, progress = [], self.start, 0.0
        for visit in self.visits:
            goal = place if visit.place is None else visit.place
            line = np.array([place, goal]) if visit.way is None else visit.way
            if self.path is not None:
                line = self.path.between(progress, visit.progress)
            visits.append(
                replace(visit, length=visit.length + climbing(grades, line, progress)[1][-1])
            )
            place, progress = goal if visit.leaves is None else visit.leaves, visit.progress
        return replace(self, visits=tuple(visits), grades=grades)


def lay_out(request: Request, body: Body) -> Itinerary:
    _check(request)
    start, faces, path, size = request.start, request.facing, None, body.hip_height
    seated: list[Visit] = []  # a take that begins on a seat first stands up from it
    if request.before is not None:
        heads = request.before.heads[-1]
        start, faces = complex(from_above(heads[body.hips])), complex(facing(body, heads))
        if seat := seat_under(body, heads):
            seated = [Visit("", start, 0, tags=request.tags, stays=True, sits=True, seat=seat)]
            start = spot_for(seat, start + 2 * size * faces, size, None)
    if request.path is not None:
        points = request.path if request.before is None else _joined(start, faces, request)
        path = Path.through(points, RELAXED * request.tolerance, request.loop)
        if request.before is None:
            start, faces = complex(path.points[0]), complex(path.tangents[0])
        visits = [*(replace(own, place=start) for own in seated), *_along(path, request, size)]
    elif request.waypoints:
        visits = in_rows([*seated, *(visit_to(own, request) for own in request.waypoints)])
        if request.loop:
            visits.append(Visit("", start, 0, tags=request.tags))
    else:
        visits = [*seated, Visit("", None, 0, tags=request.tags)]
    seat, after = visits[-1].seat, request.after
    if seat and after is not None and path is None and not seat_under(body, after.heads[0]):
        before = spot_for(seat, seat.place + 2 * size * seat.facing, size, None)
        visits.append(Visit("", before, 0, tags=request.tags))
    if path is None and any(visit.seat for visit in visits):
        bare = Room.of(request.floor_plan, []) if request.floor_plan else None
        visits = beside_seats(visits, start, size, bare, request.scale)

    in_place, last = False, visits[-1]
    if request.after is not None and last.place is not None:
        heads = request.after.heads[0]
        keyed = complex(from_above(heads[body.hips]))
        in_place = abs(keyed - (last.seat.place if last.seat else last.place)) < KEYED_IN_PLACE
        if in_place and not last.seat:
            visits[-1] = replace(last, place=keyed, facing=complex(facing(body, heads)))
    if request.direct and request.after is not None and last.place is None:
        visits[-1] = replace(last, facing=complex(facing(body, request.after.heads[0])))
    if path is None and last.place is not None:
        visits = _measured(start, faces, visits)
        last = visits[-1]
        stays = request.stop or last.halts or request.after is not None
        if (
            len(visits) == 1
            and last.length < THERE
            and not (stays or last.seconds or request.seconds)
        ):
            raise RequestError(f'The character is already at "{last.name}": move one of them')
    if request.roams and request.waypoints:
        visits.append(Visit("", None, 0, tags=request.tags))
    room = None
    if path is None and request.floor_plan is not None:
        marks = [visit.place for visit in visits if visit.place is not None]
        marks += [visit.leaves for visit in visits if visit.leaves is not None]
        room = Room.of(request.floor_plan, [start, *marks])
        visits = _around_obstacles(room, start, visits, request.scale)
    _check_times(visits, request.seconds)
    return Itinerary(start, faces, path, tuple(visits), in_place, room)


def _around_obstacles(room: Room, start: complex, visits: list[Visit], scale: float) -> list[Visit]:
    def at(place: complex) -> str:
        return f"({place.real * scale:.1f}, {place.imag * scale:.1f})"

    room.require("The character starts", start, scale)
    routed = []
    for visit in visits:
        goal = start if visit.place is None else visit.place
        room.require(f'"{visit.name}" is', goal, scale)
        if not room.admits(np.array([start, goal])):
            distances = room.walking_distances(goal, start)
            if np.isinf(distances[room.cells(np.array(start))]):
                gap = 2 * room.plan.clearance * scale
                raise RequestError(
                    f'"{visit.name}", at {at(goal)}, is walled off from {at(start)}: open a gap '
                    f"wider than {gap:.2f} m, or lower the clearance"
                )
            way = room.way(start, goal, distances)
            length = max(visit.length, float(np.abs(np.diff(way)).sum()))
            visit = replace(visit, way=way, distances=distances, length=length)
        routed.append(visit)
        start = goal if visit.leaves is None else visit.leaves
    return routed


def _check(request: Request) -> None:
    amounts = {"seconds": request.seconds, "speed": request.speed, "tolerance": request.tolerance}
    for waypoint in request.waypoints:
        amounts[f'Waypoint "{waypoint.name}": seconds'] = waypoint.seconds
        amounts[f'Waypoint "{waypoint.name}": wait'] = waypoint.wait
        if not abs(waypoint.place - request.start) < LONGEST_WAY:
            raise RequestError(
                f'"{waypoint.name}" is out of reach, as a mark can be up to'
                f" {LONGEST_WAY * request.scale / 1000:.3g} km away: check its location"
            )
    for name, amount in amounts.items():
        if not 0 <= amount <= LONGEST_TAKE:
            raise RequestError(f"{name} is {amount:g}: give from 0 to {LONGEST_TAKE:g}")
    if request.path is not None and (way := np.abs(np.diff(request.path)).sum()) > LONGEST_WAY:
        raise RequestError(
            f"The path is {way * request.scale:,.0f} m long, where the limit is"
            f" {LONGEST_WAY * request.scale:,.0f} m: check its scale"
        )
    if request.seconds and request.speed:
        raise RequestError("Give seconds or speed, not both: each decides the other")
    if request.seed < 0:
        raise RequestError(f"seed is {request.seed}: give 0 or more")
    if request.loop and (request.before is not None or request.after is not None):
        raise RequestError(
            "A loop ends as it starts, so it cannot also hand off to other animation"
        )
    if request.loop and not request.polish:
        raise RequestError("A loop needs polish, to close its seam")


def _check_times(visits: list[Visit], seconds: float) -> None:
    free, since = 0.0, "the start"
    for visit in visits:
        if visit.seconds and visit.seconds <= free:
            raise visit.refusal(
                f"its time, {visit.seconds:g} s, is not after {since} at {free:g} s: "
                "times must rise along the route"
            )
        free = (visit.seconds or free) + visit.wait
        if visit.seconds or visit.wait:
            since = f'{"the wait at " if visit.wait else ""}"{visit.name}"'
        if seconds and free > seconds - (0 if visit is visits[-1] else 1e-6):
            raise visit.refusal(f"it takes until {free:g} s, but the whole take has {seconds:g} s")


def _measured(place: complex, course: complex, visits: list[Visit]) -> list[Visit]:
    measured = []
    for visit in visits:
        gap = complex(visit.place or 0) - place
        aim = gap / abs(gap) if abs(gap) > THERE else course
        turns = np.abs(np.angle([aim / course, (visit.facing or aim) / aim]))
        detour = (
            0.5 * float((turns - np.sin(turns)).sum()) * (abs(gap) > THERE or bool(visit.facing))
        )
        measured.append(replace(visit, length=abs(gap) + detour))
        place, course = visit.left_at, visit.seat.facing if visit.seat else visit.facing or aim
    return measured


def _along(path: Path, request: Request, size: float) -> list[Visit]:
    """A visit for each waypoint near the path, in the order that the path passes them."""
    visits, done = list[Visit](), 0.0
    stops = [visit_to(waypoint, request) for waypoint in request.waypoints]
    # A crowd's marks have no names, and may come to one place on each lap.
    for visit in in_rows(stops) if any(stop.perform or stop.seat for stop in stops) else stops:
        place = complex(visit.place or 0)
        progress, gap = path.passing(place, done + 0.1)
        if gap > NEAR_PATH:
            progress, gap = path.passing(place, 0.1)
        if gap > NEAR_PATH:
            continue
        if visit.seat and not visit.stays:
            progress = halt_on(path, visit.seat, size, progress)
        if not visit.stays:
            done = path.length if progress > path.length - 0.3 and not visit.seat else progress
        visits.append(replace(visit, progress=done))
    visits.sort(key=lambda visit: visit.progress)
    seat = visits[-1].seat if visits and not request.loop else None
    # A path that was drawn up to a seat ends on it.
    ends_seated = seat and abs(path.points[-1] - seat.place) < ENDS_AT_SEAT * size
    ends_seated = ends_seated and path.length - visits[-1].progress < NEAR_PATH + size
    if not visits or (visits[-1].progress < path.length and not ends_seated):
        visits.append(Visit("", None, 0, path.length, tags=request.tags))
    along = np.array([0] + [visit.progress for visit in visits])
    places = path.at(along[1:])[0].tolist()
    lengths = np.diff(along).tolist()
    return [
        replace(visit, place=place, length=length)
        for visit, place, length in zip(visits, places, lengths, strict=True)
    ]


def _joined(start: complex, faces: complex, request: Request) -> Ground:
    """The path, led into from where the character already is."""
    assert request.path is not None
    path = Path.through(request.path, RELAXED * request.tolerance)
    first, tangent = path.points[0], path.tangents[0]
    gap = abs(first - start)
    if gap < JOINING_FROM:
        return request.path
    t = np.linspace(0, 1, 40, endpoint=False)
    handle = min(gap / 2, 1.5)
    controls = (start, start + faces * handle, first - tangent * handle, first)
    weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
    return np.r_[sum(w * point for w, point in zip(weights, controls, strict=True)), request.path]
