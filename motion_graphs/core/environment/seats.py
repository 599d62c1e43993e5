"""The seats of a request, as part of its set: each is walked round, and stands on the ground."""

from dataclasses import replace

import numpy as np

from ..acts.find_sits import seat_under
from ..base.arrays import Floats
from ..base.skeleton import at_height
from ..library.library_model import Body
from ..request import Request, Seat, Waypoint
from .floor_plan import ANKLE, Environment

BACK = 0.27  # hip heights from the middle of a plain chair
CLEARANCE = 0.35  # hip heights, for a request that has no set of its own
BEFORE = 0.3  # hip heights beyond its edge, where the feet are


def with_seats(
    environment: Environment | None, request: Request, body: Body
) -> tuple[Environment | None, Request]:
    """A seat may be a bare point, so each blocks a chair's room at least."""
    begun = None if request.before is None else seat_under(body, request.before.heads[-1])
    if not (begun or any(waypoint.seat for waypoint in request.waypoints)):
        return environment, request
    size = body.hip_height
    environment = environment or Environment(size, CLEARANCE * size, np.empty((0, 3, 3)))
    waypoints = tuple(_grounded(environment, waypoint) for waypoint in request.waypoints)
    if begun and (terrain := environment.terrain):
        begun = replace(
            begun, height=begun.height + terrain.start_height, floor=terrain.start_height
        )
    seats = filter(None, [begun, *(waypoint.seat for waypoint in waypoints)])
    tops = [_top(seat, size) for seat in seats if request.path is None]
    obstacles = np.concatenate([environment.obstacles, *tops])
    return replace(environment, obstacles=obstacles), replace(request, waypoints=waypoints)


def _grounded(environment: Environment, waypoint: Waypoint) -> Waypoint:
    seat, terrain, size = waypoint.seat, environment.terrain, environment.size
    if seat is None or terrain is None:
        return waypoint
    feet = seat.place + seat.facing * (seat.front + BEFORE * size)
    floor = terrain.nearest_floor(feet, seat.height - size / 2, BEFORE * size)
    return replace(waypoint, seat=replace(seat, floor=float(np.nan_to_num(floor))))


def _top(seat: Seat, size: float) -> Floats:
    """(2, 3, 3) triangles, at a height where they are in the way."""
    along = np.array([seat.front, seat.front, -BACK * size, -BACK * size])
    corners = seat.place + seat.facing * (along + 1j * seat.half_width * np.array([1, -1, -1, 1]))
    height = seat.floor + np.clip(seat.rise, 2 * ANKLE * size, size)
    return at_height(corners[[[0, 1, 2], [0, 2, 3]]], float(height))
