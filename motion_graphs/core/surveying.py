"""Searches on a set. Mapping takes longer than a search, so it maps only as much as it must."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .base.arrays import Floats, Ground
from .base.errors import RequestError
from .base.skeleton import from_above
from .environment import steepness
from .environment.flood import flood
from .environment.floor_plan import MARGIN, Environment, bounds, floor_plan
from .environment.level import WIDEST_GAP, OffGroundError, steep_places, trace, walls_crossed, where
from .environment.steepness import Grades
from .environment.surface import Terrain
from .library.library_model import Body
from .passes.context import TakeContext
from .request import Request
from .search.itinerary import lay_out

Search = Callable[[Request, Grades | None], TakeContext]
TrackOf = Callable[[TakeContext], Ground]  # where the hips go, seen from above


def search_set(
    environment: Environment | None, request: Request, body: Body, search: Search, track: TrackOf
) -> TakeContext:
    terrain = environment.terrain if environment else None
    if request.path is not None:
        slopes = path_slopes(terrain, request, body) if terrain else request.slopes
        return search(request, steepness.along_path(slopes) if request.polish else None)
    if environment is None:
        return search(request, None)
    for mark in request.waypoints:
        if terrain and np.isnan(terrain.nearest_floor(mark.place, 0, WIDEST_GAP / 2)):
            raise RequestError(
                f'"{mark.name}", at {where(mark.place, request.scale)}, is off the ground'
                f' "{terrain.name}": move it, or extend the ground'
            )
    if request.before is not None:
        request = replace(request, start=complex(from_above(request.before.heads[-1, body.hips])))
    return _across(environment, request, search, track)


def path_slopes(terrain: Terrain, request: Request, body: Body) -> Floats | None:
    """As `slopes_along`, for the request's path. Refuses one that leaves the ground."""
    path = lay_out(request, body).path
    assert path is not None
    return steepness.slopes_along(trace(terrain, path.points, request.scale))


def _across(
    environment: Environment, request: Request, search: Search, track: TrackOf
) -> TakeContext:
    """Searches with no path, on ever fuller maps, until a walk meets no wall or steep ground."""
    terrain, scale = environment.terrain, request.scale
    tried: list[tuple[tuple[bool, bool], TakeContext]] = []  # crosses a wall, is too steep

    def attempt(whole: bool, edges: bool, slopes: bool = False) -> None:
        mapped = replace(request, floor_plan=floor_plan(environment, request, whole, edges, slopes))
        found = search(mapped, None)
        if terrain is None or (request.loop and request.wanders):
            tried.append(((False, False), found))
            return
        level = trace(terrain, hips := track(found), scale)
        if request.polish and steepness.slopes_along(level) is not None:
            storey = flood(terrain, *bounds(hips, MARGIN), request.start, scale)
            found = search(mapped, steepness.over(storey))
            level = trace(terrain, track(found), scale)
        walls, steep = walls_crossed(terrain, level, scale), steep_places(terrain, level, scale)
        tried.append(((bool(walls), bool(steep)), found))

    refusal = barred = None
    try:
        attempt(whole=False, edges=request.wanders and not request.loop)
    except OffGroundError as error:
        refusal = error
    except RequestError:
        if request.wanders or not len(environment.obstacles):
            raise
        attempt(whole=True, edges=False)
    # The ground's edges and slopes are known only roughly, so they count once a walk has met one.
    for slopes in True, False:
        if not any(not walls and not (steep and slopes) for (walls, steep), _ in tried):
            try:
                attempt(whole=True, edges=True, slopes=slopes)
            except RequestError as error:
                barred = error
    if refusal and not tried:
        raise refusal
    (walled, _), best = min(tried, key=lambda pair: pair[0])
    if terrain and walled and barred:
        raise RequestError(f'The way is walled in by the ground "{terrain.name}". {barred}')
    return best
